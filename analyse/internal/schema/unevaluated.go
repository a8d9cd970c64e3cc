package schema

import "slices"

// unevaluated applies rest to the members or items at i that no schema in force there covers.
func (v *Validator) unevaluated(s, rest *Schema, i int) bool {
	var few [8]*Schema
	inForce, ok := v.inForce(append(few[:0], s), i), true
	isObject := v.body[i] == '{'
	v.eachChild(i, func(c child) bool {
		for _, part := range inForce {
			if isObject && v.coversMember(part, part != s, c) || !isObject && v.coversItem(part, part != s, c) {
				return true
			}
		}
		switch {
		case v.marks.unsure != "":
			// The part of the schema that could not be read may have covered it.
		case isObject && rest.types == 0:
			ok = v.extra(rest, c.value, "unevaluatedProperties") >= 0
		default:
			ok = v.apply(rest, c.value, nil) >= 0
		}
		return ok
	})
	return ok
}

// inForce extends the list with every schema that its entries apply to the value, and that the
// value does not escape by failing it.
func (v *Validator) inForce(list []*Schema, i int) []*Schema {
	add := func(s *Schema) {
		if s != nil && !slices.Contains(list, s) {
			list = append(list, s)
		}
	}
	for k := 0; k < len(list); k++ {
		l := list[k].logic
		if l == nil {
			continue
		}
		for _, s := range l.all {
			add(s)
		}
		subtype, _ := v.pick(l.subtypes, i)
		add(subtype)
		for _, choice := range [...][]*Schema{l.anyOf, l.oneOf} {
			for _, s := range choice {
				if v.passes(s, i) {
					add(s)
				}
			}
		}
		if l.when != nil && v.passes(l.when, i) {
			add(l.when)
			add(l.then)
		} else {
			add(l.otherwise)
		}
		for _, d := range l.dependents {
			if v.memberAt(i, d.name) > 0 {
				add(d.schema)
			}
		}
	}
	return list
}

func (v *Validator) coversMember(s *Schema, inner bool, c child) bool {
	if inner && s.logic != nil && s.logic.restOfMembers != nil {
		return true
	}
	o := s.object
	if o == nil {
		return false
	}
	name := v.textAt(c.name)
	if k, ok := o.byName[string(name)]; ok && o.members[k].schema != nil || o.additional != nil {
		return true
	}
	return slices.ContainsFunc(o.patterns, func(p patternMember) bool { return v.matches(p.pattern, name, false) })
}

func (v *Validator) coversItem(s *Schema, inner bool, c child) bool {
	if a := s.array; a != nil && (a.items != nil || c.index < len(a.prefix)) {
		return true
	}
	l := s.logic
	return l != nil && (inner && l.restOfItems != nil || l.contains != nil && v.passes(l.contains, c.value))
}
