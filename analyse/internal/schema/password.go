package schema

import "slices"

// IsPassword reports whether the schema, or that of its items, has the format "password".
func (s *Schema) IsPassword() bool {
	hasFormat := func(part *Schema) bool { return part.source.Get("format").Text() == "password" }
	return slices.ContainsFunc(s.parts(true), hasFormat) || slices.ContainsFunc(s.Items().parts(true), hasFormat)
}

// Passwords lists the names of the members that are passwords, at any depth.
func (s *Schema) Passwords() (names []string) {
	if s == nil {
		return nil
	}
	seen := map[*Schema]bool{s: true}
	for queue := []*Schema{s}; len(queue) > 0; queue = queue[1:] {
		if object := queue[0].object; object != nil {
			for _, m := range object.members {
				if m.schema.IsPassword() && !slices.Contains(names, m.name) {
					names = append(names, m.name)
				}
			}
		}
		for _, child := range queue[0].children() {
			if !seen[child] {
				seen[child] = true
				queue = append(queue, child)
			}
		}
	}
	return names
}
