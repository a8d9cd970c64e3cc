package draft

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// maxDepth is how far into a JSON body members can be dropped.
const maxDepth = 32

// syntax says how an input's value is written.
type syntax uint8

const (
	opaque syntax = iota
	inJSON
	inURL
)

// input is a part of a request that can be dropped or changed: a parameter, a header, a cookie, the body, or
// a member or an element of it. Until it or something in it changes, it keeps its very bytes.
type input struct {
	// name is such as query.limit or body.tags[0].
	name string
	// lead is all that comes before the value, such as a member's name and its colon.
	lead, value string
	syntax      syntax
	// A value with parts is written as open, the parts with separator between, and shut.
	parts                 []*input
	open, separator, shut string

	dropped, simplified bool
	// fixed marks a value that no plain one can stand in for.
	fixed bool
	// triggers means that the request is served without it, or with a plain value.
	triggers bool
}

func (in *input) changed() bool {
	return in.dropped || in.simplified || slices.ContainsFunc(in.parts, (*input).changed)
}

func (in *input) text() string {
	if !slices.ContainsFunc(in.parts, (*input).changed) {
		return in.lead + in.value
	}
	var texts []string
	for _, part := range in.live() {
		texts = append(texts, part.text())
	}
	return in.lead + in.open + strings.Join(texts, in.separator) + in.shut
}

func (in *input) live() []*input {
	return slices.DeleteFunc(slices.Clone(in.parts), func(part *input) bool { return part.dropped })
}

// leaves lists what is left of an input, down to its single values.
func (in *input) leaves() (all []*input) {
	for _, part := range in.live() {
		if len(part.live()) == 0 {
			all = append(all, part)
		}
		all = append(all, part.leaves()...)
	}
	return all
}

// Step is one recorded exchange, with a request that can be cut down.
type Step struct {
	Recorded *run.Exchange

	path                 []string
	query, headers, body *input
	dropped              bool
}

func newStep(x *run.Exchange) *Step {
	path, query, _ := strings.Cut(x.Target, "?")
	s := &Step{Recorded: x, path: strings.Split(path, "/"), query: fields("query", query)}
	s.headers = &input{value: string(x.Request.Headers)}
	for line := range strings.Lines(s.headers.value) {
		s.headers.parts = append(s.headers.parts, headerLine(line))
	}
	s.body = &input{value: string(x.Request.Body)}
	if len(x.Request.Body) > 0 {
		s.body.parts = []*input{body(&x.Request)}
	}
	return s
}

func fields(name, text string) *input {
	list := &input{name: name, value: text, separator: "&"}
	for field := range httptext.Fields(text) {
		part := &input{name: name + "." + httptext.FormDecoded(field.Name), lead: field.Name, syntax: inURL}
		if !field.Bare {
			part.lead, part.value = field.Name+"=", field.Value
		}
		list.parts = append(list.parts, part)
	}
	return list
}

func headerLine(line string) *input {
	name, value, found := strings.Cut(line, ":")
	if !found {
		return &input{name: "header." + strings.TrimSpace(line), lead: line}
	}
	header := &input{name: "header." + name, lead: name + ":", value: value}
	if strings.EqualFold(name, "Cookie") && strings.Contains(value, ";") {
		header.open, header.separator, header.shut = " ", "; ", "\r\n"
		for cookie := range httptext.Cookies(strings.TrimSpace(value)) {
			part := &input{name: "cookie." + cookie.Name, lead: cookie.Name + "=", value: cookie.Value}
			header.parts = append(header.parts, part)
		}
	}
	return header
}

// isFraming is true of the headers that a replay writes by itself.
func (in *input) isFraming() bool {
	return strings.EqualFold(in.name, "header.Host") || strings.EqualFold(in.name, "header.Content-Length")
}

func body(m *run.Message) *input {
	contentType := string(m.Headers.Get("Content-Type"))
	boundary, hasBoundary := httptext.Parameter(contentType, "boundary")
	switch {
	case httptext.MayBeJSON(m.Body):
		return jsonValue("body", m.Body, 0)
	case httptext.Essence(contentType) == httptext.FormType:
		return fields("body", string(m.Body))
	case hasBoundary:
		return multipart(string(m.Body), contentType, "--"+boundary)
	}
	return &input{name: "body", value: string(m.Body)}
}

func jsonValue(name string, text []byte, depth int) *input {
	value := &input{name: name, value: string(text), syntax: inJSON, separator: ","}
	if depth == maxDepth {
		return value
	}
	var end int
	kind := httptext.JSONChildren(text, func(key, child []byte) {
		// A child is a slice of the text, so the two capacities give its offset. Its name is kept as it was written.
		start := cap(text) - cap(child)
		partName, lead := fmt.Sprintf("%s[%d]", name, len(value.parts)), ""
		if quote := bytes.IndexByte(text[end:start], '"'); quote >= 0 {
			partName, lead = name+"."+string(key), string(bytes.TrimSpace(text[end+quote:start]))
		}
		part := jsonValue(partName, child, depth+1)
		part.lead = lead
		end = start + len(child)
		value.parts = append(value.parts, part)
	})
	switch kind {
	case httptext.JSONObject:
		value.open, value.shut = "{", "}"
	case httptext.JSONArray:
		value.open, value.shut = "[", "]"
	default:
		value.parts = nil
	}
	return value
}

// multipart cuts a form at its delimiters, so that the parts which stay keep their bytes.
func multipart(text, contentType, delimiter string) *input {
	form := &input{name: "body", value: text}
	pieces := strings.Split(text, delimiter)
	var names []string
	for name := range httptext.Form(contentType, []byte(text)) {
		names = append(names, name)
	}
	if len(pieces) != len(names)+2 {
		return form
	}
	form.open, form.shut = pieces[0], delimiter+pieces[len(pieces)-1]
	for i, name := range names {
		form.parts = append(form.parts, &input{name: "body." + name, lead: delimiter, value: pieces[i+1]})
	}
	return form
}

// exchange is the recorded one, with the request as it now stands.
func (s *Step) exchange(schemes []mask.Scheme) *run.Exchange {
	x := s.Recorded.Clone()
	x.Target = strings.Join(s.path, "/")
	if query := s.query.text(); query != "" {
		x.Target += "?" + query
	}
	x.Request.Headers, x.Request.Body = run.Headers(s.headers.text()), []byte(s.body.text())
	// A request that has lost its credential is anonymous, and must not be given one from --header.
	if mask.Holds(x.Caller) {
		x.Request.HeadersState = run.Whole
		x.Caller = mask.Caller(x, schemes)
	}
	return x
}

func (s *Step) roots() []*input { return []*input{s.query, s.headers, s.body} }
