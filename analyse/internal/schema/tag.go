package schema

import (
	"bytes"
	"slices"
)

// tag is a member that every alternative of a choice requires, each with values of its own. An
// object that fits one alternative can then fit no other, so the others need not be tried.
type tag struct {
	name        string
	quoted      []byte
	alternative map[string]*Schema
}

// tagWindow is how far into an object a tag is looked for.
const tagWindow = 2048

func findTag(l *logicRules) *tag {
	alternatives := slices.Concat(l.anyOf, l.oneOf)
	for _, m := range alternatives[0].objectRules().members {
		// Without the opening quote: a search that starts with the commonest byte is slow.
		t := &tag{name: m.name, quoted: []byte(m.quoted[1:]), alternative: map[string]*Schema{}}
		if !slices.ContainsFunc(alternatives, func(s *Schema) bool { return !t.add(s, m.name) }) {
			return t
		}
	}
	return nil
}

func (s *Schema) objectRules() *objectRules {
	if s.flat != nil {
		s = s.flat
	}
	if s.object == nil {
		return &objectRules{}
	}
	return s.object
}

func (t *tag) add(s *Schema, name string) bool {
	o := s.objectRules()
	k, ok := o.byName[name]
	if !ok {
		return false
	}
	m := o.members[k]
	if !m.required || s.oneWay[name] != 0 || m.schema == nil || m.schema.nullable || m.schema.meantNullable ||
		m.schema.enums == nil || m.schema.enums[0].types != String {
		return false
	}
	for value := range m.schema.enums[0].strings {
		if t.alternative[value] != nil {
			return false
		}
		t.alternative[value] = s
	}
	return true
}

// guess searches the text without parsing it, unless the tag that it finds seems to be that of an
// object within. A wrong guess costs only time.
func (v *Validator) guess(t *tag, i int) *Schema {
	before, _, found := bytes.Cut(v.body[i:min(len(v.body), i+tagWindow)], t.quoted)
	if !found {
		return nil
	}
	start := skipSpace(v.body, i+len(before)+len(t.quoted))
	if bytes.Count(before, []byte("{")) > 1+bytes.Count(before, []byte("}")) {
		if start = v.memberAt(i, t.name); start == 0 {
			return nil
		}
	}
	if at(v.body, start) == '"' {
		if end, _ := scanString(v.body, start); end > 0 {
			return t.alternative[string(v.body[start+1:end-1])]
		}
	}
	return nil
}
