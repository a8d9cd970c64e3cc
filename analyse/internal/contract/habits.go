package contract

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// Habits are ways in which a server routes that its document does not state. Only traffic shows them.
type Habits struct {
	// AnyCase means that the server ignores the letter case of a path, as ASP.NET does.
	AnyCase bool
	// Spanning lists the templates whose last parameter takes slashes, as /files/{path} does.
	Spanning []string
}

// Any reports whether there is a habit at all.
func (h Habits) Any() bool { return h.AnyCase || len(h.Spanning) > 0 }

// HabitSurvey learns a server's habits from the requests that it served. It is for one goroutine.
type HabitSurvey struct {
	strict, loose *Router
	anyCase       bool
	evidence      map[*Path]*spanEvidence
}

// spanEvidence sets the replies to /files/a beside those to /files/a/b. The second may also be an
// operation that the document leaves out, and would then be judged by a schema that is not its own.
type spanEvidence struct {
	// short has the outline of each reply to a value of one segment, and long counts those to longer ones.
	short map[string]bool
	long  map[string]int
	// values are the short values, and tails the last segments of the long ones.
	values, tails map[string]bool
	// echoed means that a reply held a whole long value.
	echoed bool
}

const (
	// mostEvidence bounds each table of one path's evidence.
	mostEvidence = 1000
	// enoughTails is more than the operations that a document is likely to leave out below one path.
	enoughTails = 5
	// declaredOutline stands for any reply whose members the operation declares.
	declaredOutline = "declared"
)

// LooseRouter routes as if the server had every habit. What it alone can route is worth a HabitSurvey.
func (d *Document) LooseRouter(basePath *string) *Router {
	all := Habits{AnyCase: true}
	for _, p := range d.Paths {
		if slices.ContainsFunc(p.Operations, (*Operation).endsInFreeText) {
			all.Spanning = append(all.Spanning, p.Template)
		}
	}
	return d.RouterWith(basePath, all)
}

// endsInFreeText reports whether the path's last segment is a parameter that may be any string.
func (o *Operation) endsInFreeText() bool {
	last := o.template[len(o.template)-1]
	if len(last.names) != 1 || last.literalLength() > 0 || last.spans {
		return false
	}
	return !slices.ContainsFunc(o.Parameters, func(p *Parameter) bool {
		isText := p.Schema.Types()&schema.String != 0 && p.Schema.Enumerated() == nil
		return p.In == "path" && p.Name == last.names[0] && !isText
	})
}

// SurveyHabits starts a survey under the document's own base paths or, if basePath is not nil, under that one.
func (d *Document) SurveyHabits(basePath *string) *HabitSurvey {
	return &HabitSurvey{strict: d.Router(basePath), loose: d.LooseRouter(basePath), evidence: map[*Path]*spanEvidence{}}
}

// Add takes an exchange with its reply's headers and body.
func (s *HabitSurvey) Add(x *run.Exchange) {
	if !x.Succeeded() {
		return
	}
	strict := s.strict.Route(x.Method, x.Target)
	if strict.Path != nil {
		s.addShort(x, strict)
		s.anyCase = s.anyCase || s.passedCatchAll(x, strict)
		return
	}
	route := s.loose.RouteExchange(x)
	if route.Operation == nil || isFallbackPage(x, route.Operation) {
		return
	}
	if strings.Count(route.Rest, "/") == len(route.Operation.template) {
		s.anyCase = true
	} else if route.Operation.endsInFreeText() {
		s.addLong(x, route)
	}
}

// passedCatchAll reports whether a request that fits a catch-all was evidently served by an operation
// whose path is in another case.
func (s *HabitSurvey) passedCatchAll(x *run.Exchange, strict Route) bool {
	if strict.Operation == nil || !strict.Spans() {
		return false
	}
	other := s.loose.RouteExchange(x).Operation
	if other == nil || other == s.loose.Route(x.Method, x.Target).Operation {
		return false
	}
	return outline(x, other) == declaredOutline && outline(x, strict.Operation) != declaredOutline
}

// isFallbackPage finds the page that a web application serves for any path that it does not know.
func isFallbackPage(x *run.Exchange, o *Operation) bool {
	if httptext.Essence(string(x.Reply.Headers.Get("Content-Type"))) != "text/html" {
		return false
	}
	response := o.Response(x.Status)
	return response == nil || !slices.ContainsFunc(response.Content, func(m *Media) bool { return m.Type == "text/html" })
}

func (s *HabitSurvey) of(p *Path) *spanEvidence {
	if s.evidence[p] == nil {
		s.evidence[p] = &spanEvidence{
			short: map[string]bool{declaredOutline: true}, long: map[string]int{},
			values: map[string]bool{}, tails: map[string]bool{},
		}
	}
	return s.evidence[p]
}

func (s *HabitSurvey) addShort(x *run.Exchange, route Route) {
	if route.Operation == nil || !route.Operation.endsInFreeText() {
		return
	}
	if e := s.of(route.Path); len(e.values) < mostEvidence && len(e.short) < mostEvidence {
		e.values[lastSegment(route.Rest)] = true
		e.short[outline(x, route.Operation)] = true
	}
}

func (s *HabitSurvey) addLong(x *run.Exchange, route Route) {
	e := s.of(route.Path)
	if len(e.tails) >= mostEvidence || len(e.long) >= mostEvidence {
		return
	}
	e.tails[lastSegment(route.Rest)] = true
	e.long[outline(x, route.Operation)]++
	segments := strings.SplitN(route.Rest, "/", len(route.Operation.template)+1)
	value := httptext.Decoded(segments[len(segments)-1])
	isLong := strings.Contains(strings.Trim(value, "/"), "/")
	e.echoed = e.echoed || isLong && bytes.Contains(x.Reply.Body, []byte(`"`+value+`"`))
}

func lastSegment(path string) string {
	return strings.Clone(httptext.LastSegment(path))
}

// outline is the same for two replies that look alike from the top. It is empty for one that shows nothing.
func outline(x *run.Exchange, o *Operation) string {
	var names []string
	switch httptext.JSONChildren(x.Reply.Body, func(name, _ []byte) { names = append(names, string(name)) }) {
	case httptext.JSONArray:
		return x.Method + " a list"
	case httptext.JSONObject:
	default:
		return ""
	}
	if len(names) == 0 {
		return ""
	}
	if declaresAll(x, o, names) {
		return declaredOutline
	}
	slices.Sort(names)
	return x.Method + " " + strings.Join(names, ",")
}

func declaresAll(x *run.Exchange, o *Operation, names []string) bool {
	response := o.Response(x.Status)
	if response == nil {
		return false
	}
	media := response.Media(string(x.Reply.Headers.Get("Content-Type")))
	if media == nil {
		return false
	}
	members := media.Schema.Members()
	return !slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(members, func(m schema.Member) bool { return m.Name == name })
	})
}

// Habits returns what the exchanges have shown.
func (s *HabitSurvey) Habits() Habits {
	habits := Habits{AnyCase: s.anyCase}
	for p, e := range s.evidence {
		if e.showsSpanning(p) {
			habits.Spanning = append(habits.Spanning, p.Template)
		}
	}
	slices.Sort(habits.Spanning)
	return habits
}

// showsSpanning wants the long values' replies to look like the short ones', and their last segments
// to look like the names of things and not like the API's own words.
func (e *spanEvidence) showsSpanning(p *Path) bool {
	alike, unlike := 0, 0
	for outline, n := range e.long {
		switch {
		case outline == "":
		case e.short[outline]:
			alike += n
		default:
			unlike += n
		}
	}
	isCalledPath := strings.HasSuffix(strings.ToLower(p.Template), "path}")
	switch {
	case len(e.tails) == 0:
		return false
	case e.echoed:
		return true
	case isCalledPath:
		return alike >= unlike || len(e.values) == 0
	}
	namesThings := len(e.tails) >= enoughTails
	for tail := range e.tails {
		namesThings = namesThings || e.values[tail]
	}
	return alike > unlike && namesThings
}
