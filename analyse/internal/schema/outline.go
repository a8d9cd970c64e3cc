package schema

import (
	"maps"
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// Outline is what one schema says of a value's structure by its own keywords, without those of its allOf.
type Outline struct {
	Members  []Member
	Required []string
	// Items and Additional may be nil.
	Items, Additional *Schema
	Choices           []Choice
	// Open means that the schema describes members which it does not list. Closed means that it forbids them.
	Open, Closed bool
}

// Choice is an anyOf, a oneOf, or the subtypes that a discriminator chooses among.
type Choice struct {
	Alternatives []*Schema

	discriminator *discriminator
	// onlyByName means that an object which names no alternative is none of them.
	onlyByName bool
}

// Source is where the schema is written. For a bare reference, that is its target.
func (s *Schema) Source() *tree.Node { return s.source }

// Name is the name that the schema is declared under, or empty if it is written in place.
func (s *Schema) Name() string {
	list := s.source.Parent
	if list == nil {
		return ""
	}
	for _, key := range []string{"schemas", "definitions", "$defs"} {
		if list.Parent.Get(key) == list {
			return nameOf(s.source)
		}
	}
	return ""
}

// Parts lists s and every schema that applies with it through allOf, nearest first.
func (s *Schema) Parts() []*Schema { return s.parts(false) }

// Outline reads the schema's own keywords.
func (s *Schema) Outline() Outline {
	outline := Outline{Open: s.flaw != ""}
	if s.array != nil {
		outline.Items = s.array.items
	}
	if s.object != nil {
		outline.addMembers(s.object)
	}
	if s.logic != nil {
		outline.addLogic(s.logic)
	}
	return outline
}

func (outline *Outline) addMembers(o *objectRules) {
	for _, m := range o.members {
		if m.required {
			outline.Required = append(outline.Required, m.name)
		}
		if m.schema != nil {
			outline.Members = append(outline.Members, Member{
				Name: m.name, Schema: m.schema, Required: m.required,
				ReadOnly: m.only == Reply, WriteOnly: m.only == Request,
			})
		}
	}
	outline.Open = outline.Open || o.patterns != nil
	outline.addRest(o.additional)
}

// addRest takes the schema for the members that are not listed.
func (outline *Outline) addRest(rest *Schema) {
	switch {
	case rest == nil:
	case rest.types == 0:
		outline.Closed = true
	default:
		outline.Open = true
		outline.Additional = rest
	}
}

func (outline *Outline) addLogic(l *logicRules) {
	outline.Open = outline.Open || l.when != nil || l.dependents != nil
	outline.addRest(l.restOfMembers)
	for _, alternatives := range [][]*Schema{l.anyOf, l.oneOf} {
		if alternatives != nil {
			outline.Choices = append(outline.Choices, Choice{alternatives, l.discriminator, false})
		}
	}
	if l.subtypes != nil {
		byID := func(a, b *Schema) int { return a.id - b.id }
		subtypes := slices.Compact(slices.SortedFunc(maps.Values(l.subtypes.byValue), byID))
		outline.Choices = append(outline.Choices, Choice{subtypes, l.subtypes, true})
	}
}

// Chosen appends the positions of the alternatives that a JSON value is: the one that it names, else the only one of
// its type, else those that it fits.
func (v *Validator) Chosen(chosen []int, c Choice, value []byte, d Direction) []int {
	*v = Validator{body: value, direction: d, formats: d == Request, scratch: v.scratch, active: v.active[:0]}
	start := firstValue(value)
	named, _ := v.pick(c.discriminator, start)
	isNamed := func(s *Schema) bool { return named != nil && s.source == named.source }
	if i := slices.IndexFunc(c.Alternatives, isNamed); i >= 0 {
		return append(chosen, i)
	}
	if c.onlyByName {
		return chosen
	}
	before := len(chosen)
	for i, s := range c.Alternatives {
		if s.admits&typeAt(at(value, start)) != 0 {
			chosen = append(chosen, i)
		}
	}
	if len(chosen) == before+1 {
		return chosen
	}
	misfits := func(i int) bool { return v.attempt(c.Alternatives[i], start, nil).end < 0 }
	return chosen[:before+len(slices.DeleteFunc(chosen[before:], misfits))]
}

// TypeOf is the type of a JSON value. A number is an Integer only if it is written as one.
func TypeOf(value []byte) Type {
	start := firstValue(value)
	t := typeAt(at(value, start))
	if t&Number == 0 {
		return t
	}
	if _, bare := scanNumber(value, start); bare {
		return Integer
	}
	return Fraction
}

// Names lists the types as a schema writes them.
func (t Type) Names() (names []string) {
	if t&Fraction != 0 {
		t |= Number
	}
	for _, known := range typeNames {
		if t&known.types == known.types {
			names = append(names, known.name)
			t &^= known.types
		}
	}
	return names
}
