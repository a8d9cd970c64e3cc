package schema

import (
	"cmp"
	"fmt"
)

// logic checks the keywords that read the sound value at i again. Like every check below, it
// returns false to stop: at the first violation or, when explaining, once there are enough.
func (v *Validator) logic(s *Schema, t Type, i, end int) bool {
	l := s.logic
	host := cmp.Or(v.hostAt(i), s)
	if host.oneWay == nil {
		host = nil
	}
	if subtype, _ := v.pick(l.subtypes, i); subtype != nil {
		return v.apply(subtype, i, nil) >= 0
	}
	for _, part := range l.all {
		if v.apply(part, i, host) < 0 {
			return false
		}
	}
	if v.masked && holdsMask(v.body[i:end]) {
		// A masked credential may be what made a choice or a condition come out wrong.
		return true
	}
	return (l.anyOf == nil || v.anyOf(l, i, new(tally))) && (l.oneOf == nil || v.oneOf(l, i, new(tally))) &&
		(l.not == nil || v.not(l.not, i, end)) && (l.when == nil || v.condition(l, i)) &&
		(t != Object || v.dependents(l, i) && (l.restOfMembers == nil || v.unevaluated(s, l.restOfMembers, i))) &&
		(t != Array || (l.contains == nil || v.contains(l, i)) && (l.restOfItems == nil || v.unevaluated(s, l.restOfItems, i)))
}

// tally counts the attempts that passed, and how many of them for certain.
type tally struct {
	passed, certain, end int
	marks                marks
}

func (t *tally) add(o outcome) {
	if o.end >= 0 {
		if t.passed++; o.marks.unsure == "" {
			t.certain++
		}
		t.end = o.end
		t.marks.add(o.marks)
	}
}

// choose leaves even the syntax to the alternatives, which saves reading the value once more.
func (v *Validator) choose(l *logicRules, i int) int {
	if l.tag != nil {
		if s := v.guess(l.tag, i); s != nil {
			if o := v.attempt(s, i, nil); o.end >= 0 {
				v.marks.add(o.marks)
				return o.end
			}
		}
	}
	var t tally
	if l.anyOf != nil && v.anyOf(l, i, &t) || l.oneOf != nil && v.oneOf(l, i, &t) {
		return t.end
	}
	return ^i
}

// named applies the one alternative that a value names.
func (v *Validator) named(s *Schema, i int, t *tally) bool {
	t.end = v.apply(s, i, nil)
	return t.end >= 0
}

func (v *Validator) anyOf(l *logicRules, i int, t *tally) bool {
	if s, _ := v.pick(l.discriminator, i); s != nil {
		return v.named(s, i, t)
	}
	for _, s := range l.anyOf {
		o := v.attempt(s, i, nil)
		if t.add(o); t.certain > 0 {
			v.marks.add(o.marks)
			return true
		}
	}
	v.marks.add(t.marks)
	return t.passed > 0 || v.noneFits(l.anyOf, "anyOf", i)
}

func (v *Validator) oneOf(l *logicRules, i int, t *tally) bool {
	named, stated := v.pick(l.discriminator, i)
	if named != nil {
		return v.named(named, i, t)
	}
	for _, s := range l.oneOf {
		t.add(v.attempt(s, i, nil))
	}
	switch {
	case t.passed == 0:
		return v.noneFits(l.oneOf, "oneOf", i)
	case t.certain > 1 && v.direction == Request && (t.marks.doubtful || t.marks.misplaced != 0 || l.discriminator != nil):
		// An API may tell the alternatives apart by what the schema does not check.
		t.marks.doubtful = true
	case t.certain > 1 && stated:
		v.unsure("the discriminator has no mapping for the value")
	case t.certain > 1 && !v.toldApartByFormat(l, i):
		return v.explaining && v.report(i, "oneOf", fmt.Sprintf("exactly one of %d alternatives", len(l.oneOf)),
			fmt.Sprintf("%s, which fits %d", v.found(i), t.certain))
	}
	v.marks.add(t.marks)
	return true
}

// noneFits explains a failed choice by the alternative that was evidently meant, if one was.
func (v *Validator) noneFits(alternatives []*Schema, keyword string, i int) bool {
	if !v.explaining {
		return false
	}
	var meant *Schema
	var types Type
	candidates := 0
	for _, s := range alternatives {
		if types |= s.admits; s.admits&typeAt(v.body[i]) != 0 {
			meant = s
			candidates++
		}
	}
	switch {
	case candidates == 0:
		return v.report(i, keyword, types.words(), v.found(i))
	case candidates == 1 && v.attempt(meant, i, nil).end < 0:
		return v.apply(meant, i, nil) >= 0
	}
	return v.report(i, keyword, fmt.Sprintf("one of %d alternatives", len(alternatives)), v.found(i)+", which fits none")
}

// memberAt is the offset of the named member's value, or 0.
func (v *Validator) memberAt(i int, name string) (value int) {
	if v.body[i] == '{' {
		v.eachChild(i, func(c child) bool {
			if string(v.textAt(c.name)) == name {
				value = c.value
			}
			return value == 0
		})
	}
	return value
}

func (v *Validator) not(s *Schema, i, end int) bool {
	o := v.attempt(s, i, nil)
	if o.end >= 0 && o.marks.unsure != "" {
		v.unsure(o.marks.unsure)
		return true
	}
	return o.end < 0 || v.badContent(i, end, "not", "a value that the schema does not rule out")
}

func (v *Validator) condition(l *logicRules, i int) bool {
	o, branch := v.attempt(l.when, i, nil), l.then
	if o.end < 0 {
		branch = l.otherwise
	} else if o.marks.unsure != "" {
		v.unsure(o.marks.unsure)
		return true
	}
	return branch == nil || v.apply(branch, i, nil) >= 0
}

func (v *Validator) dependents(l *logicRules, i int) bool {
	for _, d := range l.dependents {
		if v.memberAt(i, d.name) > 0 && v.apply(d.schema, i, nil) < 0 {
			return false
		}
	}
	return true
}

func (v *Validator) contains(l *logicRules, i int) bool {
	var t tally
	v.eachChild(i, func(c child) bool {
		t.add(v.attempt(l.contains, c.value, nil))
		return true
	})
	switch {
	case t.passed < l.containsCount.least:
		return v.badCount(i, "Contains", "matching item", l.containsCount, t.passed)
	case t.certain > l.containsCount.most:
		return v.badCount(i, "Contains", "matching item", l.containsCount, t.certain)
	}
	v.marks.add(t.marks)
	return true
}
