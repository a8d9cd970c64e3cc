package contract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/capture/httptext"
)

func (r *reader) readRequest(o *Operation, item, operation *tree.Node) {
	var bodies, fields []*tree.Node
	for _, n := range r.parameterNodes(o, item, operation) {
		name, in := n.Get("name").Text(), n.Get("in").Text()
		if in == "path" {
			name, _ = parameterIn(name)
			o.template.widen(name, r.declaredReach(n))
		}
		switch {
		case r.swagger && in == "body":
			bodies = append(bodies, n)
		case r.swagger && in == "formData":
			fields = append(fields, n)
		case in == "path" && !o.template.has(name):
			r.issue(n, o, LeftOut, fmt.Sprintf("the path parameter %q is not in the path", name))
		case in == "header" && !r.swagger && slices.Contains([]string{"accept", "content-type", "authorization"}, strings.ToLower(name)):
			// OpenAPI 3 says to ignore these three.
		case name == "" || !slices.Contains([]string{"path", "query", "header", "cookie", "querystring"}, in):
			o.RequestInPart = true
			r.issue(n, o, Degraded, "the parameter has no name, or no location that this version of OpenAPI knows")
		default:
			o.Parameters = append(o.Parameters, r.parameter(name, in, n))
		}
	}
	for _, name := range o.template.names() {
		if name != "" && !slices.ContainsFunc(o.Parameters, func(p *Parameter) bool { return p.In == "path" && p.Name == name }) {
			o.RequestInPart = true
			r.issue(operation, o, Degraded, fmt.Sprintf("the path parameter %q is not declared", name))
		}
	}
	switch declared := operation.Get("requestBody"); {
	case r.swagger:
		r.readSwaggerBody(o, operation, bodies, fields)
	case declared.Kind() > tree.Null:
		if n := r.object(declared, o, Degraded, "the request body"); n != nil {
			o.Body = &Body{Required: n.Get("required").True(), Content: r.content(o, n.Get("content"))}
		} else {
			o.RequestInPart = true
		}
	}
}

// parameterNodes lists the path's parameters and the operation's, which replace their namesakes.
func (r *reader) parameterNodes(o *Operation, item, operation *tree.Node) []*tree.Node {
	var nodes []*tree.Node
	at := map[[2]string]int{}
	for _, list := range []*tree.Node{item.Get("parameters"), operation.Get("parameters")} {
		if list.Kind() > tree.Null && list.Kind() != tree.Array {
			o.RequestInPart = true
			r.issue(list, o, Degraded, "parameters must be a list")
		}
		for _, declared := range list.Items() {
			n := r.object(declared, o, Degraded, "the parameter")
			if n == nil {
				o.RequestInPart = true
				continue
			}
			key := [2]string{n.Get("in").Text(), n.Get("name").Text()}
			if key[0] == "header" {
				key[1] = strings.ToLower(key[1])
			} else if key[0] == "body" && list != operation.Get("parameters") {
				// An operation's body replaces its path's, whatever the two are called.
				if slices.ContainsFunc(operation.Get("parameters").Items(), func(own *tree.Node) bool { return own.Get("in").Text() == "body" }) {
					continue
				}
			}
			if i, ok := at[key]; ok {
				nodes[i] = n
			} else {
				at[key], nodes = len(nodes), append(nodes, n)
			}
		}
	}
	return nodes
}

func (r *reader) parameter(name, in string, n *tree.Node) *Parameter {
	p := &Parameter{
		Name: name, In: in, Required: in == "path" || n.Get("required").True(),
		AllowEmpty: n.Get("allowEmptyValue").True(), Serialisation: r.serialisation(in, n),
		Schema: r.schemas.Compile(r.schemaOf(n)),
	}
	for _, m := range r.content(nil, n.Get("content")) {
		p.ContentType, p.Schema = m.Type, m.Schema
		p.Encodings = m.Encodings
	}
	return p
}

// schemaOf finds a parameter's schema. In Swagger that is the parameter itself.
func (r *reader) schemaOf(parameter *tree.Node) *tree.Node {
	if r.swagger && (parameter.Get("type") != nil || parameter.Get("schema") == nil) {
		return parameter
	}
	return parameter.Get("schema")
}

func (r *reader) serialisation(in string, n *tree.Node) Serialisation {
	p := openapi3.Parameter{In: in, Style: n.Get("style").Text()}
	if r.swagger {
		format := n.Get("collectionFormat").Text()
		p.Style = map[string]string{"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}[format]
		p.Explode = new(format == "multi")
	} else if explode := n.Get("explode"); explode.Kind() > tree.Null {
		p.Explode = new(explode.True())
	}
	method, err := p.SerializationMethod()
	if err != nil {
		// A whole query string has a media type, and no style.
		return Serialisation{}
	}
	return Serialisation{Style: method.Style, Explode: method.Explode, AllowReserved: n.Get("allowReserved").True()}
}

func (r *reader) readSwaggerBody(o *Operation, operation *tree.Node, bodies, fields []*tree.Node) {
	types := r.swaggerTypes(operation, "consumes")
	switch {
	case len(bodies)+min(len(fields), 1) > 1:
		o.Body, o.RequestInPart = &Body{Content: sameContent(types, Media{})}, true
		r.issue(operation.Get("parameters"), o, Degraded, "the operation declares more than one body, so its requests' bodies are not judged")
	case len(bodies) == 1:
		o.Body = &Body{
			Required: bodies[0].Get("required").True(),
			Content:  sameContent(types, Media{Schema: r.schemas.Compile(bodies[0].Get("schema"))}),
		}
	case len(fields) > 0:
		o.Body = r.swaggerForm(types, fields)
	}
}

// swaggerForm gathers formData parameters into the object that OpenAPI 3 would declare.
func (r *reader) swaggerForm(types []string, fields []*tree.Node) *Body {
	properties, encodings := tree.NewObject(), map[string]Encoding{}
	var required []string
	for _, n := range fields {
		name := n.Get("name").Text()
		properties.Set(name, r.schemaOf(n))
		encodings[name] = Encoding{Serialisation: r.serialisation("query", n), AllowEmpty: n.Get("allowEmptyValue").True()}
		if n.Get("required").True() {
			required = append(required, name)
		}
	}
	form := tree.NewObject()
	form.Set("properties", properties)
	form.Set("required", tree.NewStrings(required...))
	types = slices.DeleteFunc(types, func(t string) bool {
		return httptext.Essence(t) != httptext.FormType && httptext.Essence(t) != httptext.MultipartType
	})
	if len(types) == 0 {
		types = []string{httptext.FormType, httptext.MultipartType}
	}
	return &Body{Required: len(required) > 0, Content: sameContent(types, Media{Schema: r.schemas.Compile(form), Encodings: encodings})}
}

// swaggerTypes reads consumes or produces. An operation that names no type takes any.
func (r *reader) swaggerTypes(operation *tree.Node, key string) []string {
	list := cmp.Or(operation.Get(key), r.root.Get(key))
	var types []string
	for _, n := range append([]*tree.Node{list}, list.Items()...) {
		if strings.TrimSpace(n.Text()) != "" {
			types = append(types, n.Text())
		}
	}
	if types == nil {
		return []string{anyType}
	}
	return types
}

func sameContent(types []string, like Media) Content {
	content := make(Content, len(types))
	for i, name := range types {
		m := like
		m.Name, m.Type = name, httptext.Essence(name)
		content[i] = &m
	}
	return content
}

func (r *reader) content(o *Operation, list *tree.Node) Content {
	var content Content
	for name, n := range list.Members {
		m := &Media{Name: name, Type: httptext.Essence(name)}
		if !strings.Contains(name, "/") {
			r.issue(n, o, LeftOut, fmt.Sprintf("%q is no media type", name))
			continue
		}
		content = append(content, m)
		target, err := r.files.Follow(n)
		if err != nil {
			// Compiled as a schema, the broken reference is reported and makes the shape unusable.
			m.Schema = r.schemas.Compile(n)
			continue
		}
		r.readSchemas(m, target)
		for member, e := range target.Get("encoding").Members {
			if m.Encodings == nil {
				m.Encodings = map[string]Encoding{}
			}
			m.Encodings[member] = Encoding{ContentType: e.Get("contentType").Text(), Serialisation: r.serialisation("query", e)}
		}
	}
	return content
}

// readSchemas reads the schemas of a media type or, in Swagger, of a response.
func (r *reader) readSchemas(m *Media, n *tree.Node) {
	m.Schema = r.schemas.Compile(n.Get("schema"))
	m.IsFile = m.Schema.Binary()
	m.Item = r.schemas.Compile(n.Get("itemSchema"))
	if declared, _ := r.files.Follow(n.Get("schema")); isGatewayStream(declared) {
		m.Item = m.Schema
	}
}
