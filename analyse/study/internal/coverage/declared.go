// Package coverage measures how much of a document a run exercised: by the eight criteria of
// Martin-Lopez et al. that Restats implements, and by RESTgym's count of operations.
//
// Restats' slips in parsing are left out on purpose; docs/studies.md lists them.
package coverage

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// Criterion is one kind of thing that a document declares and a run may exercise.
type Criterion int

// The criteria.
const (
	Path Criterion = iota
	Operation
	Parameter
	ParameterValue
	RequestType
	ResponseType
	StatusCode
	StatusClass
	// Criteria is how many there are.
	Criteria
)

// Declared numbers the items of a document under each criterion. It is safe for concurrent use.
type Declared struct {
	// Items is how many there are under each criterion.
	Items      [Criteria]int
	operations []operation
}

type operation struct {
	parameters []parameter
	// in says which locations have a parameter.
	in location
	// A list's items are numbered on from its first.
	requestTypes, responseTypes         contract.Content
	classes                             []byte
	firstRequestType, firstResponseType int
	firstStatusCode, firstStatusClass   int
}

type location uint8

const (
	inQuery location = 1 << iota
	inHeader
	inCookie
	inForm
)

type parameter struct {
	name string
	in   location
	// members are the names that an exploded object is sent under; whole marks one that is the whole query.
	members []string
	whole   bool
	// separator divides the elements of a list; it is empty for a single value.
	separator        string
	values           []value
	item, firstValue int
}

// value is an enumerated value. A number is also compared as one, so that 1.0 is 1.
type value struct {
	text     string
	number   float64
	isNumber bool
}

// Declare lists what a document declares.
func Declare(d *contract.Document) *Declared {
	c := &Declared{}
	c.Items[Path], c.Items[Operation] = len(d.Paths), len(d.Operations)
	swagger := strings.HasPrefix(d.Version, "2")
	// An operation of Swagger's that names no media type is given */*, which the document never declared.
	declaresAny := false
	for _, data := range d.Source.Files {
		declaresAny = declaresAny || bytes.Contains(data, []byte("*/*"))
	}
	add := func(types, more contract.Content) contract.Content {
		for _, m := range more {
			if (declaresAny || m.Type != "*/*") && !slices.ContainsFunc(types, func(t *contract.Media) bool { return t.Type == m.Type }) {
				types = append(types, m)
			}
		}
		return types
	}
	for _, declared := range d.Operations {
		var o operation
		c.declareParameters(&o, declared, swagger)
		if declared.Body != nil && slices.Contains([]string{"POST", "PUT", "PATCH"}, declared.Method) {
			o.requestTypes = add(nil, declared.Body.Content)
		}
		for _, r := range declared.Responses {
			o.responseTypes = add(o.responseTypes, r.Content)
			if r.Status != "" && '0' <= r.Status[0] && r.Status[0] <= '9' && !slices.Contains(o.classes, r.Status[0]) {
				o.classes = append(o.classes, r.Status[0])
			}
		}
		o.firstRequestType, o.firstResponseType = c.number(RequestType, len(o.requestTypes)), c.number(ResponseType, len(o.responseTypes))
		o.firstStatusCode, o.firstStatusClass = c.number(StatusCode, len(declared.Responses)), c.number(StatusClass, len(o.classes))
		c.operations = append(c.operations, o)
	}
	return c
}

// number sets aside n numbers and returns the first.
func (c *Declared) number(criterion Criterion, n int) int {
	c.Items[criterion] += n
	return c.Items[criterion] - n
}

func (c *Declared) declareParameters(o *operation, declared *contract.Operation, swagger bool) {
	add := func(name string, in location, s *schema.Schema, how contract.Serialisation) {
		p := parameter{name: name, in: in, values: valuesOf(s), item: c.number(Parameter, 1)}
		if items := s.Items(); items != nil {
			p.values, p.separator = valuesOf(items), how.Delimiter()
		} else if how.Explode && how.Style == "form" {
			for _, member := range s.Members() {
				p.members = append(p.members, member.Name)
			}
		}
		p.firstValue = c.number(ParameterValue, len(p.values))
		o.parameters, o.in = append(o.parameters, p), o.in|in
	}
	for _, p := range declared.Parameters {
		if in, counted := map[string]location{"query": inQuery, "querystring": inQuery, "header": inHeader, "cookie": inCookie}[p.In]; counted {
			add(p.Name, in, p.Schema, p.Serialisation)
			o.parameters[len(o.parameters)-1].whole = p.In == "querystring"
		}
	}
	// Swagger's form fields are parameters, though the contract keeps them as OpenAPI 3's body.
	if swagger && declared.Body != nil && len(declared.Body.Content) > 0 {
		if form := declared.Body.Content[0]; form.Encodings != nil {
			for _, member := range form.Schema.Members() {
				add(member.Name, inForm, member.Schema, form.Encodings[member.Name].Serialisation)
			}
		}
	}
}

func valuesOf(s *schema.Schema) (values []value) {
	for _, n := range s.Enumerated() {
		v := value{text: string(n.JSON())}
		switch n.Kind() {
		case tree.String:
			v.text = n.Text()
		case tree.Number:
			v.number, _ = strconv.ParseFloat(v.text, 64)
			v.isNumber = true
		case tree.Null, tree.Array, tree.Object:
			// None of these has one spelling as a parameter.
			continue
		}
		if !slices.ContainsFunc(values, func(other value) bool { return other.text == v.text }) {
			values = append(values, v)
		}
	}
	if len(values) == 0 && s.Types()&^schema.Null == schema.Boolean {
		return []value{{text: "true"}, {text: "false"}}
	}
	return values
}
