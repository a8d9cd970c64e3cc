package coverage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/study/internal/curve"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// Tally follows one run. Any status counts: a 404 covers its operation.
type Tally struct {
	declared *Declared
	first    [Criteria][]curve.Moment
	// needed and recorded say, for each criterion, whether an exchange would have needed its headers
	// or its body to be judged, and whether one that did had them.
	needed, recorded [Criteria]bool
	at               curve.Moment
}

// Start returns an empty tally.
func (c *Declared) Start() *Tally {
	t := &Tally{declared: c}
	for criterion, items := range c.Items {
		t.first[criterion] = make([]curve.Moment, items)
	}
	return t
}

// Add takes an exchange with its path and its operation, either of which may be nil.
func (t *Tally) Add(x *run.Exchange, path *contract.Path, declared *contract.Operation, at curve.Moment) {
	if t.at = at; declared == nil {
		if path != nil {
			t.see(Path, path.Index)
		}
		return
	}
	o := &t.declared.operations[declared.Index]
	t.see(Path, declared.Path.Index)
	t.see(Operation, declared.Index)
	t.addParameters(x, o)
	t.addType(RequestType, &x.Request, o.requestTypes, o.firstRequestType)
	if x.Status == 0 {
		return
	}
	t.addType(ResponseType, &x.Reply, o.responseTypes, o.firstResponseType)
	if i := slices.Index(declared.Responses, declared.Response(x.Status)); i >= 0 {
		t.see(StatusCode, o.firstStatusCode+i)
	}
	if i := slices.Index(o.classes, byte('0'+x.Status/100)); i >= 0 {
		t.see(StatusClass, o.firstStatusClass+i)
	}
}

func (t *Tally) see(criterion Criterion, item int) { t.first[criterion][item].See(t.at) }

func (t *Tally) need(criterion Criterion, m *run.Message) {
	t.needed[criterion] = true
	t.recorded[criterion] = t.recorded[criterion] || m.HeadersState != run.NotRecorded || len(m.Headers) > 0
}

func (t *Tally) addType(criterion Criterion, m *run.Message, types contract.Content, first int) {
	if len(types) == 0 {
		return
	}
	t.need(criterion, m)
	// Once every type has been seen, only an exchange that was sent earlier can change anything.
	if !slices.ContainsFunc(t.first[criterion][first:first+len(types)], func(seen curve.Moment) bool { return seen.Request == 0 || seen.Micros > t.at.Micros }) {
		return
	}
	if i := slices.Index(types, types.Media(string(m.Headers.Get("Content-Type")))); i >= 0 {
		t.see(criterion, first+i)
	}
}

func (t *Tally) addParameters(x *run.Exchange, o *operation) {
	if _, query, found := strings.Cut(x.Target, "?"); found && o.in&inQuery != 0 {
		for name, value := range httptext.DecodedFields(query) {
			t.addField(o, inQuery, name, value)
		}
	}
	if o.in&^inQuery == 0 {
		return
	}
	for _, p := range o.parameters {
		if p.in != inQuery {
			if t.need(Parameter, &x.Request); len(p.values) > 0 {
				t.need(ParameterValue, &x.Request)
			}
		}
	}
	for name, value := range x.Request.Headers.All() {
		t.addField(o, inHeader, string(name), string(value))
		if o.in&inCookie != 0 && strings.EqualFold(string(name), "Cookie") {
			for cookie := range httptext.Cookies(string(value)) {
				t.addField(o, inCookie, cookie.Name, cookie.Value)
			}
		}
	}
	if o.in&inForm != 0 {
		for name, value := range httptext.Form(string(x.Request.Headers.Get("Content-Type")), x.Request.Body) {
			t.addField(o, inForm, name, value)
		}
	}
}

func (t *Tally) addField(o *operation, in location, name, text string) {
	for i := range o.parameters {
		if p := &o.parameters[i]; p.in == in && p.isNamed(name) {
			t.see(Parameter, p.item)
			t.addValue(p, text)
			if p.separator != "" && len(p.values) > 0 {
				for element := range strings.SplitSeq(text, p.separator) {
					t.addValue(p, strings.TrimSpace(element))
				}
			}
		}
	}
}

func (p *parameter) isNamed(name string) bool {
	if p.in == inHeader {
		return strings.EqualFold(p.name, name)
	}
	rest, begins := strings.CutPrefix(name, p.name)
	return begins && (rest == "" || rest[0] == '[') || p.whole || slices.Contains(p.members, name)
}

func (t *Tally) addValue(p *parameter, text string) {
	for i, v := range p.values {
		same := v.text == text
		if v.isNumber && !same {
			number, err := strconv.ParseFloat(text, 64)
			same = err == nil && number == v.number
		}
		if same {
			t.see(ParameterValue, p.firstValue+i)
		}
	}
}

// Covered returns when each item that was exercised first was. It is not known if the recording
// lacks the headers that would show it.
func (t *Tally) Covered(criterion Criterion) (first []curve.Moment, known bool) {
	first = slices.DeleteFunc(slices.Clone(t.first[criterion]), func(m curve.Moment) bool { return m.Request == 0 })
	return first, t.recorded[criterion] || !t.needed[criterion]
}
