package schema

import (
	"cmp"
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// Breach is a violation as one who would change the schema needs it.
type Breach struct {
	// Keyword is "type" also for a value whose type no alternative has, and "oneOf" only for alternatives that overlap.
	Keyword string
	// Member is the one that is missing, for "required".
	Member string
	// In is the schema that has the keyword. Site is the first that applies to the value, as it is written, so it
	// may be a reference. Site is nil for the whole body.
	In, Site *tree.Node
	// Value lasts as long as the body.
	Value []byte
}

// Breaches validates a reply, and reports every way in which it is off its schema. A value that fits no alternative of
// a choice is held to the one that it comes nearest.
func (v *Validator) Breaches(s *Schema, body []byte, breached func(Breach)) Verdict {
	v.breached = breached
	defer func() { v.breached = nil }()
	return v.Validate(s, body, Reply).Verdict
}

func (v *Validator) breach(x Violation) {
	b := Breach{Keyword: x.Keyword, In: x.in.source, Site: v.site()}
	if end := v.skip(v.faultAt); end >= 0 {
		b.Value = v.body[v.faultAt:end]
	}
	switch x.Keyword {
	case "required":
		b.Member = x.detail
	case "anyOf":
		v.breachChoice(b, x.in.logic.anyOf)
		return
	case "oneOf":
		v.breachChoice(b, x.in.logic.oneOf)
		return
	}
	v.breached(b)
}

func (v *Validator) breachChoice(choice Breach, alternatives []*Schema) {
	at, report := v.faultAt, v.breached
	var nearest []Breach
	for _, s := range alternatives {
		if s.admits&typeAt(v.body[at]) == 0 {
			continue
		}
		var found []Breach
		v.breached = func(b Breach) { found = append(found, b) }
		passed := v.apply(s, at, nil) >= 0 && found == nil
		v.breached = report
		if passed {
			report(choice)
			return
		}
		if nearest == nil || found != nil && distance(found) < distance(nearest) {
			nearest = found
		}
	}
	if nearest == nil && v.gaveUp == "" {
		choice.Keyword = "type"
		report(choice)
	}
	for _, b := range nearest {
		report(b)
	}
	if choice.Keyword == "oneOf" && slices.ContainsFunc(nearest, Breach.tellsApart) {
		// With that keyword eased, the values of other alternatives may fit this one too.
		report(choice)
	}
}

// tellsApart reports whether the keyword is one by which alternatives usually differ.
func (b Breach) tellsApart() bool {
	return slices.Contains([]string{"required", "enum", "const", "additionalProperties"}, b.Keyword)
}

// distance weighs what speaks against an alternative. A wrong constant says most that another was meant.
func distance(breaches []Breach) (total int) {
	for _, b := range breaches {
		total += cmp.Or(map[string]int{"const": 100, "enum": 10, "required": 3}[b.Keyword], 1)
	}
	return total
}

// site finds where the document gives the blamed value its schema.
func (v *Validator) site() *tree.Node {
	top := v.blamed()
	first := slices.IndexFunc(v.trail, func(a application) bool { return a.at == top.at })
	if first == 0 {
		return nil
	}
	applied, holder := v.trail[first].schema, v.trail[first-1]
	if a := holder.schema.array; a != nil && a.items == applied && a.prefix == nil && v.body[holder.at] == '[' {
		return holder.schema.source.Get("items")
	}
	if o := holder.schema.object; o != nil {
		for _, m := range o.members {
			if m.schema == applied && v.memberAt(holder.at, m.name) == top.at {
				return holder.schema.source.Get("properties").Get(m.name)
			}
		}
		if o.additional == applied {
			return holder.schema.source.Get("additionalProperties")
		}
	}
	return applied.source
}
