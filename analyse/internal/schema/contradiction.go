package schema

import (
	"fmt"
	"maps"
	"slices"
)

// excuseContradictions finds where a schema contradicts itself. No API can obey it there, so that is a
// flaw in the document, and a value that reaches the place is not judged.
func (c *Compiler) excuseContradictions(fresh []*Schema) {
	// Backwards, so that a flaw is mostly found in the schema that has it before those that inherit it.
	for _, s := range slices.Backward(fresh) {
		if s.logic != nil && s.logic.subtypes != nil {
			continue
		}
		parts := s.parts(false)
		if why := contradiction(parts); why != "" {
			c.void(s, "no value can fit the schema: "+why)
			continue
		}
		excused := c.impossibleMembers(s, parts)
		if len(excused) > 0 {
			*s = *s.excusing(excused, map[*Schema]*Schema{})
		}
	}
}

// void makes s judge no value.
func (c *Compiler) void(s *Schema, why string) {
	s.types = Any
	s.object, s.array = nil, nil
	s.text, s.number = nil, nil
	s.enums, s.logic = nil, nil
	c.flawed(s, s.source, why)
}

// contradiction says why no value but null can fit all of some schemas. It is empty if one may.
func contradiction(parts []*Schema) string {
	types := Any
	for _, part := range parts {
		if part.types == 0 {
			// The schema false forbids a value on purpose.
			return ""
		}
		types &= part.ownTypes()
	}
	switch types &^ Null {
	case 0:
		if types == 0 && !slices.ContainsFunc(parts, func(s *Schema) bool { return s.nullable }) {
			return "its types and listed values have nothing in common"
		}
	case String:
		return textContradiction(parts)
	case Integer, Number:
		return boundsContradiction(parts)
	case Array:
		return countContradiction(parts, "minItems is above maxItems", func(s *Schema) *span {
			if s.array == nil {
				return nil
			}
			return &s.array.count
		})
	}
	return ""
}

// ownTypes are those that the type, enums and choices of s leave.
func (s *Schema) ownTypes() Type {
	types := s.types
	for _, e := range s.enums {
		types &= e.types
	}
	if s.logic == nil {
		return types
	}
	for _, choice := range [][]*Schema{s.logic.anyOf, s.logic.oneOf} {
		var either Type
		for _, alternative := range choice {
			either |= alternative.types
		}
		if choice != nil {
			types &= either
		}
	}
	return types
}

func textContradiction(parts []*Schema) string {
	var enums []enum
	for _, part := range parts {
		enums = append(enums, part.enums...)
	}
	if len(enums) > 1 && !shareAString(enums) {
		return "its lists of values have none in common"
	}
	return countContradiction(parts, "minLength is above maxLength", func(s *Schema) *span {
		if s.text == nil {
			return nil
		}
		return &s.text.length
	})
}

func shareAString(enums []enum) bool {
	for value := range enums[0].strings {
		lacks := func(e enum) bool {
			_, listed := e.strings[value]
			return !listed
		}
		if !slices.ContainsFunc(enums, lacks) {
			return true
		}
	}
	return false
}

func countContradiction(parts []*Schema, words string, countOf func(*Schema) *span) string {
	both := span{0, unlimited}
	for _, part := range parts {
		if count := countOf(part); count != nil {
			both = span{max(both.least, count.least), min(both.most, count.most)}
		}
	}
	if both.least > both.most {
		return words
	}
	return ""
}

func boundsContradiction(parts []*Schema) string {
	var bounds []bound
	for _, part := range parts {
		if part.number != nil {
			bounds = append(bounds, part.number.bounds...)
		}
	}
	for _, low := range bounds {
		for _, high := range bounds {
			if low.upper || !high.upper {
				continue
			}
			order := low.limit.compare(high.limit)
			if order > 0 || order == 0 && (low.exclusive || high.exclusive) {
				return "its minimum is above its maximum"
			}
		}
	}
	return ""
}

// impossibleMembers finds the members that one part of s declares or requires and another rules out.
// For each it returns a schema that passes no value for certain.
func (c *Compiler) impossibleMembers(s *Schema, parts []*Schema) map[string]*Schema {
	if len(parts) == 1 && !s.isClosed() {
		return nil
	}
	declared := map[string][]*Schema{}
	for _, part := range parts {
		for _, m := range part.ownMembers() {
			if m.schema != nil || m.required {
				declared[m.name] = append(declared[m.name], m.schema.parts(false)...)
			}
		}
	}
	excused := map[string]*Schema{}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		var why string
		stillApply := declared[name]
		if slices.ContainsFunc(parts, func(part *Schema) bool { return part.shutsOut(name) }) {
			why = "additionalProperties: false rules out a member that the schema declares or requires elsewhere"
		} else if clash := contradiction(declared[name]); clash != "" && len(declared[name]) > 1 {
			why = fmt.Sprintf("no value can fit the member %q in all parts of allOf: %s", name, clash)
			stillApply = nil
		} else {
			continue
		}
		excused[name] = c.blank(s.source)
		excused[name].logical().all = stillApply
		c.flawed(excused[name], s.source, why)
	}
	return excused
}

func (s *Schema) ownMembers() []member {
	if s.object == nil {
		return nil
	}
	return s.object.members
}

func (s *Schema) isClosed() bool {
	return s.object != nil && s.object.additional != nil && s.object.additional.types == 0 && s.object.patterns == nil
}

func (s *Schema) shutsOut(name string) bool {
	return s.isClosed() && !slices.ContainsFunc(s.object.members, func(m member) bool {
		return m.name == name && m.schema != nil
	})
}

// excusing copies s and the parts of its allOf, with other schemas for some members. The parts are
// copied because they are sound where they stand alone.
func (s *Schema) excusing(excused map[string]*Schema, copies map[*Schema]*Schema) *Schema {
	if copied := copies[s]; copied != nil {
		return copied
	}
	copied := new(*s)
	copies[s] = copied
	copied.flat = nil
	if o := s.object; o != nil {
		copied.object = &objectRules{
			members: slices.Clone(o.members), byName: maps.Clone(o.byName), count: o.count,
			patterns: o.patterns, additional: o.additional, names: o.names, needs: o.needs,
		}
		for _, name := range slices.Sorted(maps.Keys(excused)) {
			i := copied.object.mention(name)
			copied.object.members[i].schema = excused[name]
		}
		copied.object.link()
	}
	if s.logic != nil && len(copies) < maxParts {
		copied.logic = new(*s.logic)
		copied.logic.all = nil
		for _, part := range s.logic.all {
			copied.logic.all = append(copied.logic.all, part.excusing(excused, copies))
		}
	}
	return copied
}
