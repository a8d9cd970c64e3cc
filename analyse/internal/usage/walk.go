package usage

import (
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
		if m.item != nil {
			r.see(m.item, c.value)
		}
		return m.places
	})
	if !declared && decided {
		r.missMember(places, string(c.name), sample{json: c.value})
	}
	r.walk(below, c.value)
}

// walkForm reads a form as the members of one object. A field called a[b] or a.b belongs to the member a.
func (r *reader) walkForm(top *place, contentType string, body []byte) {
	for name, text := range httptext.Form(contentType, body) {
		m := top.members[name]
		if end := strings.IndexAny(name, "[."); m == nil && end > 0 {
			m = top.members[name[:end]]
		}
		if m == nil {
			r.missMember([]*place{top}, name, sample{text: text, isText: true})
			continue
		}
		if m.item != nil {
			r.see(m.item, nil)
		}
		r.walk(m.places, []byte(text))
	}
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
