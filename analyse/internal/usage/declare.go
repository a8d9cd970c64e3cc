package usage

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/capture/httptext"
)

// Depth says how much of the model is wanted.
type Depth uint8

// Each depth includes those before it.
const (
	// OnlyCriteria reads no body but a Swagger form, and notes no gap.
	OnlyCriteria Depth = iota
	Everything
	// WithShapes also learns the Shape of each gap.
	WithShapes
)

// declarer lists the items of a document's operations.
type declarer struct {
	depth   Depth
	swagger bool
	// declaresAny is false if */* can only be what an operation of Swagger's is given for naming no media type.
	declaresAny bool
	outlines    map[*schema.Schema]*outline
}

func newDeclarer(d *contract.Document, depth Depth) *declarer {
	c := &declarer{depth: depth, outlines: map[*schema.Schema]*outline{}}
	c.swagger = d.Dialect() == schema.Swagger2
	for _, data := range d.Source.Files {
		c.declaresAny = c.declaresAny || bytes.Contains(data, []byte("*/*"))
	}
	return c
}

// operation holds the items of one operation, in the ways that an exchange looks them up.
type operation struct {
	*contract.Operation
	items []*Item

	self                     *Item
	parameters               []*parameter
	requestTypes, replyTypes mediaTypes
	statuses                 map[*contract.Response]*Item
	classes                  map[int]*Item
	headers                  map[*contract.Response][]*Item
	bodies                   map[*contract.Media]*place

	// needed holds the parts that some call would have had to be recorded with, and recorded those that one was.
	needed, recorded part
	gaps             gaps
}

type mediaTypes struct {
	content contract.Content
	items   []*Item
}

// find returns the item that covers a Content-Type, or nil.
func (t mediaTypes) find(contentType string) *Item {
	if i := slices.Index(t.content, t.content.Media(contentType)); i >= 0 {
		return t.items[i]
	}
	return nil
}

type parameter struct {
	*Item
	// members are the names that an exploded object is sent under. takesAll marks one that any name belongs to.
	members  []string
	takesAll bool
	// hasParts means that it may be a list or an object, and so be sent as name[part].
	hasParts bool
	// isJSON means that its value is written in JSON, where a string has quotes.
	isJSON bool
	// separator divides the elements of a list; it is empty for a single value.
	separator string
	values    []value
}

// value is an enumerated value. A number is also compared as one, so that 1.0 is 1.
type value struct {
	*Item
	number   float64
	isNumber bool
}

// InForm is the location of a Swagger parameter that is a field of the body.
const InForm = "formData"

func (o *operation) add(thing Thing, shownBy part) *Item {
	item := &Item{Thing: thing, shownBy: shownBy}
	o.items = append(o.items, item)
	return item
}

func (c *declarer) declare(declared *contract.Operation) *operation {
	o := &operation{Operation: declared, statuses: map[*contract.Response]*Item{}, classes: map[int]*Item{}}
	o.self = o.add(Thing{Kind: Operation}, 0)
	c.declareParameters(o)
	if o.Body != nil && slices.Contains([]string{"POST", "PUT", "PATCH"}, o.Method) {
		c.declareTypes(o, &o.requestTypes, RequestType, requestHeaders, o.Body.Content)
	}
	for _, r := range o.Responses {
		c.declareTypes(o, &o.replyTypes, ReplyType, replyHeaders, r.Content)
		o.statuses[r] = o.add(Thing{Kind: Status, Name: r.Status}, 0)
		class, err := strconv.Atoi(r.Status[:1])
		if err == nil && o.classes[class] == nil {
			o.classes[class] = o.add(Thing{Kind: StatusClass, Name: r.Status[:1] + "xx"}, 0)
		}
	}
	if c.depth > OnlyCriteria {
		c.declareContents(o)
	}
	return o
}

func (c *declarer) declareTypes(o *operation, types *mediaTypes, kind Kind, shownBy part, content contract.Content) {
	for _, m := range content {
		listed := slices.ContainsFunc(types.content, func(other *contract.Media) bool { return other.Type == m.Type })
		if !listed && (c.declaresAny || m.Type != "*/*") {
			types.content = append(types.content, m)
			types.items = append(types.items, o.add(Thing{Kind: kind, Name: m.Type}, shownBy))
		}
	}
}

// declareContents adds what the criteria leave out: reply headers, and what is in the bodies.
func (c *declarer) declareContents(o *operation) {
	o.headers = map[*contract.Response][]*Item{}
	o.bodies = map[*contract.Media]*place{}
	if o.Body != nil && c.swaggerForm(o) == nil {
		c.declareBody(o, o.Body.Content, schema.Request, "")
	}
	for _, r := range o.Responses {
		for _, header := range r.Headers {
			item := o.add(Thing{Kind: ReplyHeader, Location: r.Status, Name: header.Name}, replyHeaders)
			item.Required = header.Required
			o.headers[r] = append(o.headers[r], item)
		}
		c.declareBody(o, r.Content, schema.Reply, r.Status)
	}
}

// swaggerForm is nil unless the body is made of parameters, which the contract keeps as OpenAPI 3 would write them.
func (c *declarer) swaggerForm(o *operation) *contract.Media {
	if c.swagger && o.Body != nil && len(o.Body.Content) > 0 && o.Body.Content[0].Encodings != nil {
		return o.Body.Content[0]
	}
	return nil
}

func (c *declarer) declareParameters(o *operation) {
	for _, p := range o.Parameters {
		// No call can leave out a parameter of the path.
		if p.In != "path" {
			o.declareParameter(p)
		}
	}
	form := c.swaggerForm(o)
	if form == nil {
		return
	}
	for _, m := range form.Schema.Members() {
		o.declareParameter(&contract.Parameter{
			Name: m.Name, In: InForm, Required: m.Required, Schema: m.Schema,
			Serialisation: form.Encodings[m.Name].Serialisation,
		})
	}
}

func (o *operation) declareParameter(declared *contract.Parameter) {
	thing := Thing{Kind: Parameter, Location: declared.In, Name: declared.Name}
	p := &parameter{
		takesAll: declared.In == "querystring",
		hasParts: declared.Schema.Types()&(schema.Array|schema.Object) != 0,
		isJSON:   httptext.IsJSON(httptext.Essence(declared.ContentType)),
	}
	if p.takesAll {
		thing.Location = "query"
	}
	shownBy := requestHeaders
	switch thing.Location {
	case "query":
		shownBy = 0
	case InForm:
		shownBy = requestBody
	}
	p.Item = o.add(thing, shownBy)
	p.Required = declared.Required
	o.parameters = append(o.parameters, p)

	enumerated := declared.Schema
	if items := declared.Schema.Items(); items != nil {
		enumerated = items
		p.separator = declared.Delimiter()
	} else if declared.Explode && declared.Style == "form" {
		for _, m := range declared.Schema.Members() {
			p.members = append(p.members, m.Name)
		}
	}
	for _, n := range valuesOf(enumerated) {
		v := value{Item: o.add(Thing{ParameterValue, thing.Location, thing.Name, n.Text()}, shownBy)}
		v.Within = p.Item
		if n.Kind() == tree.Number {
			v.number, _ = strconv.ParseFloat(n.Text(), 64)
			v.isNumber = true
		}
		p.values = append(p.values, v)
	}
}

// valuesOf leaves out null, arrays and objects, since none of them has one spelling as a parameter.
func valuesOf(s *schema.Schema) (values []*tree.Node) {
	for _, n := range s.Enumerated() {
		isScalar := n.Kind() == tree.String || n.Kind() == tree.Number || n.Kind() == tree.Bool
		if isScalar && !slices.ContainsFunc(values, func(other *tree.Node) bool { return other.Text() == n.Text() }) {
			values = append(values, n)
		}
	}
	if len(values) == 0 && s.Types()&^schema.Null == schema.Boolean {
		return tree.NewStrings("true", "false").Items()
	}
	return values
}

func (p *parameter) isNamed(name string) bool {
	if p.Location == "header" {
		return strings.EqualFold(p.Name, name)
	}
	return name == p.Name || p.takesAll
}

// hasPart reports whether a field holds a member or an item of the parameter.
func (p *parameter) hasPart(name string) bool {
	rest, begins := strings.CutPrefix(name, p.Name)
	return p.hasParts && begins && strings.HasPrefix(rest, "[") || slices.Contains(p.members, name)
}

func (v value) is(text string) bool {
	if v.Value == text || !v.isNumber {
		return v.Value == text
	}
	number, err := strconv.ParseFloat(text, 64)
	return err == nil && number == v.number
}
