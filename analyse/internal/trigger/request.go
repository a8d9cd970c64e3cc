package trigger

import (
	"bytes"
	"errors"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// A value is what one request sent for an input. An array's elements are a value each.
type value struct {
	input  *input
	traits traits
	// text is that of a scalar.
	text string
}

// conditions yields all that the value meets, but for the trait unknown, which takes the rest of the run.
func (v value) conditions(yield func(condition) bool) {
	for t := range present + 1 {
		if !v.traits.has(t) {
			continue
		}
		c := condition{input: v.input.name, trait: t}
		if t == equals {
			c.value = v.text
		}
		if !yield(c) {
			return
		}
	}
}

// mostElements is how many of an array are looked at.
const mostElements = 200

// reading gathers the values of one request. What the recording does not show gets none, and is not called absent.
type reading []value

func (d *inputs) read(x *run.Exchange, route contract.Route) []value {
	r := make(reading, 0, 8)
	_, query, _ := strings.Cut(x.Target, "?")
	fields := gather(httptext.DecodedFields(query))
	for i, p := range d.declared {
		in := d.parameters[i]
		switch p.In {
		case "path":
			if text, certain := route.Parameter(p.Name); certain && route.Operation == d.operation {
				r.text(in, httptext.Decoded(text))
			}
		case "query":
			r.field(in, fields, p.Name, p.Serialisation)
		case "header", "cookie":
			if x.Request.HeadersState.Complete() {
				r.field(in, headerFields(x.Request.Headers, p), p.Name, p.Serialisation)
			}
		}
	}
	if d.body != nil {
		r.body(d, &x.Request)
	}
	return r
}

func gather(fields iter.Seq2[string, string]) map[string][]string {
	gathered := map[string][]string{}
	for name, text := range fields {
		gathered[name] = append(gathered[name], text)
	}
	return gathered
}

// headerFields gathers the headers, or the cookies, that have a parameter's name.
func headerFields(headers run.Headers, p *contract.Parameter) map[string][]string {
	var texts []string
	for name, line := range headers.All() {
		if p.In == "header" && run.SameName(name, p.Name) {
			texts = append(texts, string(line))
		}
		if p.In == "cookie" && run.SameName(name, "Cookie") {
			texts = append(texts, cookiesNamed(string(line), p.Name)...)
		}
	}
	return map[string][]string{p.Name: texts}
}

func cookiesNamed(header, name string) (texts []string) {
	for cookie := range httptext.Cookies(header) {
		if cookie.Name == name {
			texts = append(texts, cookie.Value)
		}
	}
	return texts
}

func (r *reading) add(in *input, s traits, text string) {
	s.addIf(present, !s.has(absent))
	*r = append(*r, value{in, s, text})
}

// field reads a parameter or a member of a form.
func (r *reading) field(in *input, fields map[string][]string, name string, style contract.Serialisation) {
	texts := fields[name]
	switch {
	case len(texts) == 0 && len(in.members) > 0:
		// An object is sent as its members.
		for own, member := range in.members {
			if style.Style == "deepObject" {
				own = name + "[" + own + "]"
			}
			r.field(member, fields, own, style)
		}
	case len(texts) == 0:
		r.add(in, 1<<absent, "")
	case in.items != nil && texts[0] != "":
		if !style.Explode {
			texts = strings.Split(texts[0], style.Delimiter())
		}
		r.add(in, lengthTraits(len(texts)), "")
		in = in.items
		fallthrough
	default:
		for _, text := range texts[:min(len(texts), mostElements)] {
			r.text(in, text)
		}
	}
}

// text reads a value that is written without a type, as the type that its schema asks for.
func (r *reading) text(in *input, text string) {
	_, err := strconv.ParseFloat(text, 64)
	isNumber := (err == nil || errors.Is(err, strconv.ErrRange)) && strings.ContainsAny(text, "0123456789")
	switch {
	case isNumber && in.types&schema.Number != 0:
		r.number(in, text)
	case in.types&schema.Boolean != 0 && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		r.scalar(in, schema.Boolean, 0, strings.ToLower(text))
	case text == "" || in.types&(schema.Array|schema.Object) != 0:
		r.scalar(in, in.types, textTraits(text), text)
	default:
		r.scalar(in, schema.String, textTraits(text), text)
	}
}

func (r *reading) number(in *input, text string) {
	// A number that is out of range reads as infinite, which is very large too.
	n, _ := strconv.ParseFloat(text, 64)
	kind := schema.Integer
	if n != math.Trunc(n) {
		kind = schema.Fraction
	}
	r.scalar(in, kind, numberTraits(n), text)
}

func (r *reading) scalar(in *input, kind schema.Type, s traits, text string) {
	if mask.Holds(text) {
		r.add(in, 0, "")
		return
	}
	fits := in.types&kind != 0
	s.addIf(mistyped, !fits)
	s.addIf(equals, fits && kind == schema.Boolean || slices.Contains(in.enum, text))
	r.add(in, s, text)
}

func (r *reading) body(d *inputs, m *run.Message) {
	whole, contentType := d.body, string(m.Headers.Get("Content-Type"))
	if !m.BodyState.Complete() && m.BodyState != run.Lossy {
		return
	}
	in, essence := d.bodies[d.operation.Body.Media(contentType)], httptext.Essence(contentType)
	if contentType == "" {
		in = whole
	}
	switch {
	case len(m.Body) == 0:
		r.add(whole, 1<<absent, "")
	case in != nil && httptext.IsForm(essence):
		r.add(in, 0, "")
		fields := gather(httptext.Form(contentType, m.Body))
		for name, member := range in.members {
			r.field(member, fields, name, contract.Serialisation{Explode: true})
		}
	case in != nil && (httptext.IsJSON(essence) || contentType == ""):
		r.json(in, bytes.TrimSpace(m.Body))
	default:
		r.add(whole, 0, "")
	}
}

func (r *reading) json(in *input, raw []byte) {
	switch text := string(raw[:min(len(raw), len("false "))]); {
	case text == "null":
		r.add(in, 1<<null, "")
	case text == "true" || text == "false":
		r.scalar(in, schema.Boolean, 0, text)
	case strings.HasPrefix(text, `"`):
		decoded := string(httptext.JSONString(raw))
		r.scalar(in, schema.String, textTraits(decoded), decoded)
	case schema.IsNumber(raw):
		r.number(in, string(raw))
	default:
		r.container(in, raw)
	}
}

func (r *reading) container(in *input, raw []byte) {
	before, children := len(*r), 0
	sent := map[*input]bool{}
	kind := httptext.JSONChildren(raw, func(name, child []byte) {
		children++
		if member := in.members[string(name)]; name != nil && member != nil {
			sent[member] = true
			r.json(member, child)
		} else if name == nil && in.items != nil && children <= mostElements {
			r.json(in.items, child)
		}
	})
	s := lengthTraits(children)
	switch kind {
	case httptext.JSONObject:
		s.addIf(mistyped, in.types&schema.Object == 0)
		for _, member := range in.members {
			if !sent[member] {
				r.add(member, 1<<absent, "")
			}
		}
	case httptext.JSONArray:
		s.addIf(mistyped, in.types&schema.Array == 0)
	default:
		*r, s = (*r)[:before], 1<<mistyped
	}
	r.add(in, s, "")
}
