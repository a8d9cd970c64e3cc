package usage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/capture/httptext"
)

// mostExpanded is how many members a body may have before a schema that is used in several places is counted only in
// the first. Documents whose schemas all refer to one another would otherwise have billions.
const mostExpanded = 2000

// place is a position in a body where the document describes an object, an array or a choice. A schema that holds
// itself leads back to the place that it already has, which is how it is counted once.
type place struct {
	name string
	// members has an entry for each declared name, and for an alternative's too.
	members           map[string]*member
	items, additional []*place
	choices           []choice
	// open means that the document provides for members that it does not list.
	open bool
	// owner is the schema that a member which the document lacks would be added to. closed means that it forbids one.
	owner  *tree.Node
	closed bool
}

type member struct {
	// item is nil for a member that travels only the other way, or that only an alternative declares.
	item   *Item
	places []*place
	// otherWay means that it is readOnly in a request, or writeOnly in a reply.
	otherWay bool
	// types are those that any of its declarations allows.
	types schema.Type
}

type choice struct {
	schema.Choice
	// Both have an entry for each alternative, which may be nil.
	items  []*Item
	places []*place
}

// outline is a schema's Outline, worked out once.
type outline struct {
	schema.Outline
	schema *schema.Schema
}

func (c *declarer) outlineOf(s *schema.Schema) *outline {
	if c.outlines[s] == nil {
		c.outlines[s] = &outline{s.Outline(), s}
	}
	return c.outlines[s]
}

func (o *outline) isEmpty() bool {
	return o.Members == nil && o.Required == nil && o.Items == nil && o.Choices == nil && !o.Open && !o.Closed
}

// expansion turns the schemas of one request body or response into places, from the top down.
type expansion struct {
	*declarer
	operation                   *operation
	direction                   schema.Direction
	location                    string
	memberKind, alternativeKind Kind
	shownBy                     part

	queue []*step
	named map[Thing]*Item
	first map[string]*place
}

// step is a place that is yet to be filled in.
type step struct {
	place *place
	parts []*outline
	// key is the same for places that the same schemas describe.
	key    string
	within *Item
	above  *step
	// applied holds the schemas that describe this same value further up, since an alternative may inherit from them.
	applied []*outline
}

func (c *declarer) declareBody(o *operation, content contract.Content, d schema.Direction, location string) {
	e := &expansion{
		declarer: c, operation: o, direction: d, location: location,
		memberKind: ReplyMember, alternativeKind: ReplyAlternative, shownBy: replyBody,
		named: map[Thing]*Item{}, first: map[string]*place{},
	}
	if d == schema.Request {
		e.memberKind = RequestMember
		e.alternativeKind = RequestAlternative
		e.shownBy = requestBody
	}
	tops := map[*schema.Schema]*place{}
	for _, m := range content {
		isForm := httptext.IsForm(m.Type) && d == schema.Request
		if !isForm && !httptext.IsJSON(m.Type) && !strings.Contains(m.Type, "*") {
			continue
		}
		if tops[m.Schema] == nil {
			tops[m.Schema] = e.placeOf(m.Schema, "", step{})
		}
		o.bodies[m] = tops[m.Schema]
	}
	for i := 0; i < len(e.queue); i++ {
		e.fill(e.queue[i])
	}
}

// placeOf returns nil for a schema that says nothing of structure. next has the fields that the caller knows.
func (e *expansion) placeOf(s *schema.Schema, name string, next step) *place {
	for _, part := range s.Parts() {
		o := e.outlineOf(part)
		if !o.isEmpty() && !slices.Contains(next.applied, o) {
			next.parts = append(next.parts, o)
			next.key += strconv.Itoa(part.ID()) + " "
		}
	}
	if next.parts == nil {
		return nil
	}
	for above := next.above; above != nil; above = above.above {
		if above.key == next.key {
			return above.place
		}
	}
	first := e.first[next.key]
	if first != nil && len(e.named)+len(e.queue) > mostExpanded {
		return first
	}
	next.place = &place{name: name, members: map[string]*member{}}
	e.first[next.key] = cmp.Or(first, next.place)
	e.queue = append(e.queue, new(next))
	return next.place
}

// item returns the same Item for a name that several schemas or media types declare.
func (e *expansion) item(kind Kind, name string, within *Item) *Item {
	thing := Thing{Kind: kind, Location: e.location, Name: name}
	if e.named[thing] == nil {
		item := e.operation.add(thing, e.shownBy)
		item.Within = within
		item.types = schema.Any
		e.named[thing] = item
	}
	return e.named[thing]
}

func appendPlace(places []*place, p *place) []*place {
	if p == nil || slices.Contains(places, p) {
		return places
	}
	return append(places, p)
}

func (e *expansion) fill(s *step) {
	p := s.place
	below := step{within: s.within, above: s}
	for _, part := range s.parts {
		for _, m := range part.Members {
			// One part of an allOf may say readOnly of a member that another declares.
			if m.ReadOnly && e.direction == schema.Request || m.WriteOnly && e.direction == schema.Reply {
				p.member(m.Name).otherWay = true
			}
		}
	}
	for _, part := range s.parts {
		for _, m := range part.Members {
			e.addMember(s, m)
		}
		p.items = appendPlace(p.items, e.placeOf(part.Items, p.name+"[]", below))
		p.additional = appendPlace(p.additional, e.placeOf(part.Additional, MemberName(p.name, AnyName), below))
		p.open = p.open || part.Open
	}
	for _, part := range s.parts {
		for _, name := range part.Required {
			if m := p.members[name]; m != nil && m.item != nil {
				m.item.Required = true
			}
		}
		for _, c := range part.Choices {
			e.addChoice(s, c)
		}
	}
	if owner := ownerAmong(s.parts); owner != nil {
		p.owner = owner.schema.Source()
		p.closed = owner.Closed
	}
}

// MemberName is the name of a member of the object that has the name above.
func MemberName(above, name string) string {
	if above == "" {
		return name
	}
	return above + "." + name
}

func (p *place) member(name string) *member {
	if p.members[name] == nil {
		p.members[name] = &member{}
	}
	return p.members[name]
}

func (e *expansion) addMember(s *step, declared schema.Member) {
	m := s.place.member(declared.Name)
	m.types |= declared.Schema.Types()
	if m.otherWay {
		return
	}
	m.item = e.item(e.memberKind, MemberName(s.place.name, declared.Name), s.within)
	m.item.types &= declared.Schema.Types()
	m.item.schema = cmp.Or(m.item.schema, declared.Schema)
	m.places = appendPlace(m.places, e.placeOf(declared.Schema, m.item.Name, step{within: m.item, above: s}))
}

func (e *expansion) addChoice(s *step, declared schema.Choice) {
	// A choice between one schema and null is only a way to write "nullable".
	isNull := func(alternative *schema.Schema) bool { return alternative.Types() == schema.Null }
	counts := len(slices.DeleteFunc(slices.Clone(declared.Alternatives), isNull)) > 1
	c := choice{Choice: declared}
	for i, alternative := range declared.Alternatives {
		next := step{within: s.within, above: s, applied: slices.Concat(s.applied, s.parts)}
		name := s.place.name
		var item *Item
		if counts {
			name += "(" + cmp.Or(alternative.Name(), strconv.Itoa(i+1)) + ")"
			item = e.item(e.alternativeKind, name, s.within)
			next.within = item
		}
		c.items = append(c.items, item)
		c.places = append(c.places, e.placeOf(alternative, name, next))
		for _, m := range alternative.Members() {
			s.place.member(m.Name).types |= m.Schema.Types()
		}
	}
	s.place.choices = append(s.place.choices, c)
}

// ownerAmong prefers the schema that forbids other members, and then an heir's own members to those that it inherits.
func ownerAmong(parts []*outline) *outline {
	for _, suits := range []func(*outline) bool{
		func(o *outline) bool { return o.Closed },
		func(o *outline) bool { return o.Members != nil && o.schema.Name() == "" },
		func(o *outline) bool { return o.Members != nil },
	} {
		if i := slices.IndexFunc(parts, suits); i >= 0 {
			return parts[i]
		}
	}
	return nil
}
