package schema

import "slices"

// maxFlattened is the most schemas that are merged into one.
const maxFlattened = 32

// flatten merges s with its allOf, so that an object under an inherited schema is read once and
// not once for each ancestor. It returns nil unless the parts only list and require members.
func (s *Schema) flatten() *Schema {
	parts := s.parts(false)
	if len(parts) < 2 || len(parts) > maxFlattened {
		return nil
	}
	var objects []*objectRules
	for _, part := range parts {
		if part.types&Object == 0 || part.enums != nil || part.flaw != "" ||
			part.logic != nil && (part.logic.keywords()&^allOfKeyword != 0 || slices.Contains(part.logic.all, s)) {
			return nil
		}
		if part.object != nil {
			objects = append(objects, part.object)
		}
	}
	flat := &Schema{types: Object, admits: Object, plain: true, oneWay: s.oneWay}
	if len(objects) == 1 {
		flat.object = objects[0]
		return flat
	}
	merged := flat.members()
	for _, o := range objects {
		if o.patterns != nil || o.additional != nil || o.names != nil || o.needs != nil || o.count != merged.count {
			return nil
		}
		for _, m := range o.members {
			i := merged.mention(m.name)
			into := &merged.members[i]
			into.schema, into.required, into.only = both(into.schema, m.schema), into.required || m.required, max(into.only, m.only)
		}
	}
	merged.index()
	return flat
}

// both is a schema that passes what a and b pass. Either may be nil.
func both(a, b *Schema) *Schema {
	if a == nil || b != nil && a.onlyTypes() {
		a, b = b, a
	}
	switch {
	case b == nil || a == b:
		return a
	case !b.onlyTypes() || a.meantNullable:
		return &Schema{types: Any, admits: a.admits & b.admits, logic: &logicRules{all: []*Schema{a, b}}}
	}
	narrowed, types := *a, b.types
	if b.nullable {
		types |= Null
	}
	narrowed.types, narrowed.nullable = a.types&types, a.nullable && types&Null != 0
	return &narrowed
}

func (s *Schema) onlyTypes() bool {
	return s.plain && s.object == nil && s.array == nil && s.format == nil && !s.meantNullable
}

// The groups of keywords in logicRules.
const (
	allOfKeyword = 1 << iota
	anyOfKeyword
	oneOfKeyword
	otherKeywords
)

func (l *logicRules) keywords() (set int) {
	other := l.not != nil || l.when != nil || l.dependents != nil || l.contains != nil || l.restOfMembers != nil || l.restOfItems != nil ||
		l.subtypes != nil
	for i, used := range [...]bool{l.all != nil, l.anyOf != nil, l.oneOf != nil, other} {
		if used {
			set |= 1 << i
		}
	}
	return set
}

// isOnlyChoice reports whether one anyOf or oneOf is all that s says about objects.
func (s *Schema) isOnlyChoice() bool {
	return s.logic != nil && s.object == nil && s.enums == nil && s.flaw == "" &&
		(s.logic.keywords() == anyOfKeyword || s.logic.keywords() == oneOfKeyword)
}
