package schema

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"
)

func (v *Validator) object(s *Schema, i int) int {
	if s.object == nil {
		return v.skipContainer(i)
	}
	if v.depth >= MaxDepth {
		return v.giveUp(i, tooDeep)
	}
	v.depth++
	i = v.members(s, i)
	v.depth--
	return i
}

func (v *Validator) members(s *Schema, start int) int {
	b, o := v.body, s.object
	var seen uint64
	count, next := 0, 0
	simple := o.patterns == nil && o.names == nil && !v.masked
	i := skipSpace(b, start+1)
	for more := at(b, i) != '}'; more; count++ {
		// Guessing the name saves scanning it and looking it up.
		name, k := i, int(o.follows[next].Load())
		if k < len(o.members) && hasPrefixAt(b, i, o.members[k].quoted) {
			i = skipSpace(b, i+len(o.members[k].quoted))
		} else if k, i = v.lookUp(o, i); i < 0 {
			return i
		} else if k >= 0 && o.lessons.Load() > 0 {
			o.lessons.Add(-1)
			o.follows[next].Store(int32(k))
		}
		var declared *Schema
		if k >= 0 {
			m := &o.members[k]
			declared, next, seen = m.schema, k+1, seen|1<<k
			if m.only != 0 && m.only != v.direction {
				// Generated clients leave a readOnly member blank, and APIs ignore it.
				if v.marks.misplaced = cmp.Or(v.marks.misplaced, i); v.direction == Request && (hasPrefixAt(b, i, "null") || hasPrefixAt(b, i, `""`)) {
					declared = Anything
				}
			}
		}
		if declared != nil && simple {
			i = v.value(declared, i)
		} else {
			i = v.member(o, declared, name, i)
		}
		if i < 0 {
			return i
		}
		if i = skipSpace(b, i); at(b, i) == ',' {
			i = skipSpace(b, i+1)
		} else {
			more = false
		}
	}
	if i = closing(b, i, '}'); i < 0 {
		return i
	}
	if (o.required&^seen != 0 || o.tracked) && !v.presence(s, start) ||
		!o.count.holds(count) && !v.badCount(start, "Properties", "member", o.count, count) {
		return ^i
	}
	return i
}

// Anything lets any JSON value pass.
var Anything = &Schema{types: Any, admits: Any, plain: true}

func hasPrefixAt(b []byte, i int, prefix string) bool {
	return i+len(prefix) <= len(b) && string(b[i:i+len(prefix)]) == prefix
}

// lookUp reads a name. It returns its position among the members, or -1, and the value's start.
func (v *Validator) lookUp(o *objectRules, i int) (k, value int) {
	end, value, escaped := scanName(v.body, i)
	if value >= 0 {
		if k, ok := o.byName[string(v.decoded(i, end, escaped))]; ok {
			return k, value
		}
	}
	return -1, value
}

// member checks one member against every keyword that may apply to it.
func (v *Validator) member(o *objectRules, declared *Schema, name, i int) int {
	if v.masked && holdsMask(v.textAt(name)) {
		return v.skip(i)
	}
	if o.names != nil && !v.passes(o.names, name) &&
		(!v.explaining || !v.report(i, "propertyNames", "a name that the schema allows", v.found(name))) {
		return ^i
	}
	end, covered := 0, declared != nil
	if covered {
		end = v.apply(declared, i, nil)
	}
	for _, p := range o.patterns {
		if end >= 0 && v.matches(p.pattern, v.textAt(name), false) {
			end, covered = v.apply(p.schema, i, nil), true
		}
	}
	switch {
	case covered:
		return end
	case o.patterns != nil && v.marks.unsure != "":
		// A pattern that gave no answer may have covered the name.
		return v.skip(i)
	}
	return v.extra(o.additional, i, "additionalProperties")
}

// extra checks a member that no other keyword covers.
func (v *Validator) extra(s *Schema, i int, keyword string) int {
	if s == nil || s.types != 0 {
		return v.value(s, i)
	}
	if !v.explaining || !v.report(i, keyword, "no such member", v.found(i)) {
		return ^i
	}
	return v.skip(i)
}

// presence checks required and the dependencies, by reading the names again.
func (v *Validator) presence(s *Schema, start int) bool {
	o := s.object
	v.present = append(v.present[:0], make([]bool, len(o.members))...)
	nameMasked := false
	v.eachChild(start, func(c child) bool {
		name := v.textAt(c.name)
		if k, ok := o.byName[string(name)]; ok {
			v.present[k] = true
		}
		nameMasked = nameMasked || v.masked && holdsMask(name)
		return true
	})
	if nameMasked {
		return true
	}
	for k := range o.members {
		if m := &o.members[k]; m.required && !v.present[k] && !v.excused(s, start, m.name) && !v.missing(start, "required", m.name) {
			return false
		}
	}
	for _, d := range o.needs {
		if v.present[d.given] && !v.present[d.needed] && !v.missing(start, "dependentRequired", o.members[d.needed].name) {
			return false
		}
	}
	return true
}

// excused reports whether a required member travels only the other way. That may be said by
// another branch of an allOf than the one that requires it.
func (v *Validator) excused(s *Schema, i int, name string) bool {
	only := s.oneWay[name]
	if host := v.hostAt(i); only == 0 && host != nil {
		only = host.oneWay[name]
	}
	return only != 0 && only != v.direction
}

// anyArray stands in for a schema that says nothing about arrays.
var anyArray = arrayRules{count: span{0, unlimited}}

func (v *Validator) array(a *arrayRules, i int) int {
	if v.depth >= MaxDepth {
		return v.giveUp(i, tooDeep)
	}
	v.depth++
	i = v.items(cmp.Or(a, &anyArray), i)
	v.depth--
	return i
}

func (v *Validator) items(a *arrayRules, start int) int {
	b, count := v.body, 0
	i := skipSpace(b, start+1)
	for more := at(b, i) != ']'; more; count++ {
		s := a.items
		if count < len(a.prefix) {
			s = a.prefix[count]
		}
		if i = v.value(s, i); i < 0 {
			return i
		}
		if i = skipSpace(b, i); at(b, i) == ',' {
			i = skipSpace(b, i+1)
		} else {
			more = false
		}
	}
	if i = closing(b, i, ']'); i < 0 {
		return i
	}
	if !a.count.holds(count) && !v.badCount(start, "Items", "item", a.count, count) ||
		a.unique && count > 1 && !v.distinct(start) && !v.badContent(start, i, "uniqueItems", "no item twice") {
		return ^i
	}
	return i
}

func (v *Validator) distinct(start int) bool {
	v.digests = v.digests[:0]
	v.eachChild(start, func(c child) bool {
		sum, _ := v.digest(c.value)
		v.digests = append(v.digests, sum)
		return true
	})
	slices.SortFunc(v.digests, func(a, b xxh3.Uint128) int { return cmp.Or(cmp.Compare(a.Hi, b.Hi), cmp.Compare(a.Lo, b.Lo)) })
	return len(slices.Compact(v.digests)) == len(v.digests)
}
