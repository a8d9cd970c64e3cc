package usage

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
)

// deepest is how far down a body is read. Each level reads all that is below it again.
const deepest = 64

// walker is the state of a reader within one body.
type walker struct {
	direction schema.Direction
	location  string
	wantsGaps bool
	depth     int
	// inForm means that the values on the way down are decoded copies, and no part of the body.
	inForm bool

	validator schema.Validator
	// children is a stack that holds those of every container on the way down.
	children []child
}

type child struct{ name, value []byte }

func (w *walker) start(d schema.Direction, location string, wantsGaps bool) {
	w.direction = d
	w.location = location
	w.wantsGaps = wantsGaps
}

// walk reads a JSON value that all the places describe.
func (r *reader) walk(places []*place, value []byte) {
	if len(places) == 0 || len(value) == 0 || r.depth == deepest {
		return
	}
	places, decided := r.withAlternatives(places, value)
	from := len(r.children)
	kind := httptext.JSONChildren(value, func(name, value []byte) {
		r.children = append(r.children, child{name, value})
	})
	children := r.children[from:]
	r.depth++
	switch kind {
	case httptext.JSONArray:
		items := gather(places, func(p *place) []*place { return p.items })
		for _, c := range children {
			r.walk(items, c.value)
		}
	case httptext.JSONObject:
		for _, c := range children {
			r.walkMember(places, c, decided)
		}
	}
	r.depth--
	r.children = r.children[:from]
}

// withAlternatives adds the places of the alternatives that the value is.
// decided is false if it is none of some choice.
func (r *reader) withAlternatives(places []*place, value []byte) (all []*place, decided bool) {
	all, decided = slices.Clip(places), true
	for i := 0; i < len(all); i++ {
		for _, c := range all[i].choices {
			chosen := r.validator.Chosen(nil, c.Choice, value, r.direction)
			decided = decided && len(chosen) > 0
			for _, k := range chosen {
				if c.items[k] != nil {
					r.see(c.items[k], value)
				}
				all = appendPlace(all, c.places[k])
			}
		}
	}
	return all, decided
}

// gather joins what each place has below it, with no copy if only one has any.
func gather(places []*place, below func(*place) []*place) (all []*place) {
	for _, p := range places {
		if all == nil {
			all = slices.Clip(below(p))
			continue
		}
		for _, next := range below(p) {
			all = appendPlace(all, next)
		}
	}
	return all
}

func (r *reader) walkMember(places []*place, c child, decided bool) {
	declared := false
	below := gather(places, func(p *place) []*place {
		m := p.members[string(c.name)]
		if m == nil {
			return p.additional
		}
		declared = true
		r.seeMember(m, c.value)
		return m.places
	})
	if !declared && decided {
		r.missMember(places, string(c.name), sample{json: c.value})
	}
	r.walk(below, c.value)
}

func (r *reader) seeMember(m *member, value []byte) {
	switch {
	case m.item == nil:
	case r.inForm:
		r.see(m.item, nil)
	default:
		r.see(m.item, value)
	}
}

// walkForm reads a form as the members of one object.
func (r *reader) walkForm(top *place, contentType string, body []byte) {
	r.inForm = true
	defer func() { r.inForm = false }()
	places, decided := []*place{top}, true
	if top.choices != nil {
		places, decided = r.withAlternatives(places, top.formAsJSON(contentType, body))
	}
	for field, text := range httptext.Form(contentType, body) {
		name := top.memberOf(field)
		if top.members[name] == nil && decided {
			r.missMember(places, field, sample{text: text, isText: true})
		}
		for _, p := range places {
			if m := p.members[name]; m != nil {
				r.seeMember(m, nil)
				r.walk(m.places, []byte(text))
			}
		}
	}
}

// memberOf names the member that a field of a form belongs to. That of a[b] or a.b is a, unless it is declared itself.
func (p *place) memberOf(field string) string {
	if end := strings.IndexAny(field, "[."); p.members[field] == nil && end > 0 {
		return field[:end]
	}
	return field
}

// formAsJSON writes a form as the object that it stands for, so that its alternative can be told.
func (p *place) formAsJSON(contentType string, body []byte) []byte {
	object := []byte("{")
	for field, text := range httptext.Form(contentType, body) {
		name := p.memberOf(field)
		types := schema.String
		if m := p.members[name]; m != nil {
			types = m.types
		}
		object = append(schema.AppendString(object, name), ':')
		object = append(appendField(object, text, types), ',')
	}
	return append(bytes.TrimSuffix(object, []byte(",")), '}')
}

// appendField writes the text of a field as a JSON value of one of the types, if it can be one.
func appendField(object []byte, text string, types schema.Type) []byte {
	switch {
	case types&schema.String != 0:
	case json.Valid([]byte(text)) && types&schema.TypeOf([]byte(text)) != 0:
		return append(object, text...)
	case types&schema.Array != 0:
		return append(schema.AppendString(append(object, '['), text), ']')
	}
	return schema.AppendString(object, text)
}

// missMember notes a member that no place declares. An object whose schema lists no member at all is free-form.
func (r *reader) missMember(places []*place, name string, value sample) {
	if !r.wantsGaps || slices.ContainsFunc(places, func(p *place) bool { return p.open }) {
		return
	}
	var owner *place
	for _, p := range places {
		if p.owner != nil && (owner == nil || !owner.closed) {
			owner = p
		}
	}
	if owner == nil {
		return
	}
	thing := Thing{Kind: ReplyMember, Location: r.location, Name: name}
	if r.direction == schema.Request {
		thing.Kind = RequestMember
	}
	r.miss(gapKey{thing, owner}, value)
}
