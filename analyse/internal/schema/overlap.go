package schema

import (
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// toldApartByFormat reports whether a value fits several alternatives only because formats are not asserted.
func (v *Validator) toldApartByFormat(l *logicRules, i int) bool {
	if !l.byFormat {
		return false
	}
	var fitting []*Schema
	for _, s := range l.oneOf {
		if v.attempt(s, i, nil).end >= 0 {
			fitting = append(fitting, s)
		}
	}
	differs := func(s *Schema) bool { return !sameButForFormat(s.source, fitting[0].source) }
	if !slices.ContainsFunc(fitting, differs) {
		return true
	}
	if v.formats {
		return false
	}
	strict := Validator{body: v.body, direction: v.direction, formats: true, depth: v.depth, work: v.work}
	sure := 0
	for _, s := range fitting {
		if o := strict.attempt(s, i, nil); o.end >= 0 && !o.marks.doubtful {
			sure++
		}
	}
	v.work = strict.work
	return sure < 2
}

// sameButForFormat compares two schemas as they are written, without their formats and annotations.
func sameButForFormat(a, b *tree.Node) bool {
	if a.Kind() != b.Kind() || a.Text() != b.Text() {
		return false
	}
	if a.Kind() == tree.Array {
		return slices.EqualFunc(a.Items(), b.Items(), sameButForFormat)
	}
	for name, value := range a.Members {
		if !isAnnotation(name, value) && !sameButForFormat(value, b.Get(name)) {
			return false
		}
	}
	for name, value := range b.Members {
		if !isAnnotation(name, value) && a.Get(name) == nil {
			return false
		}
	}
	return true
}

// isAnnotation tells the keyword title from a member called title by its value, which for a member is a schema.
func isAnnotation(name string, value *tree.Node) bool {
	return value.Kind() != tree.Object && slices.Contains([]string{"format", "title", "description", "example"}, name)
}
