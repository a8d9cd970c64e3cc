package schema

import (
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// Member is a property that a schema declares.
type Member struct {
	Name                string
	Schema              *Schema
	ReadOnly, WriteOnly bool
	// Required is set if a schema that declares the member also requires it.
	Required bool
	// Deprecated is set if the member's own schema says so.
	Deprecated bool
}

// Types is the set of types that the schema may let pass. A nil schema lets any.
func (s *Schema) Types() Type {
	if s == nil {
		return Any
	}
	return s.admits
}

// Members lists the declared properties, with those of allOf, anyOf and oneOf, each name once.
// It walks the schema, so keep the result.
func (s *Schema) Members() []Member {
	var members []Member
	at := map[string]int{}
	for _, part := range s.parts(true) {
		if part.object == nil {
			continue
		}
		for _, m := range part.object.members {
			if m.schema == nil {
				continue
			}
			i, seen := at[m.name]
			if !seen {
				i, at[m.name] = len(members), len(members)
				members = append(members, Member{Name: m.name, Schema: m.schema})
			}
			members[i].Required = members[i].Required || m.required
			members[i].Deprecated = members[i].Deprecated || m.schema.source.Get("deprecated").True()
			members[i].ReadOnly = members[i].ReadOnly || m.only == Reply
			members[i].WriteOnly = members[i].WriteOnly || m.only == Request
		}
	}
	return members
}

// Items is the first schema declared for an array's elements, or nil.
func (s *Schema) Items() *Schema {
	for _, part := range s.parts(true) {
		if part.array != nil && part.array.items != nil {
			return part.array.items
		}
	}
	return nil
}

// Additional is the first schema declared for an object's other members, or nil.
func (s *Schema) Additional() *Schema {
	for _, part := range s.parts(true) {
		if part.object != nil && part.object.additional != nil {
			return part.object.additional
		}
	}
	return nil
}

// Enumerated lists the values of every enum, with those of allOf, anyOf and oneOf.
func (s *Schema) Enumerated() (values []*tree.Node) {
	for _, part := range s.parts(true) {
		values = append(values, part.source.Get("enum").Items()...)
	}
	return values
}

// Alternatives counts the branches of anyOf and oneOf that admit a type.
func (s *Schema) Alternatives(t Type) (n int) {
	for _, part := range s.parts(true) {
		if part.logic == nil {
			continue
		}
		for _, branch := range slices.Concat(part.logic.anyOf, part.logic.oneOf) {
			if branch.admits&t != 0 {
				n++
			}
		}
	}
	return n
}

// Binary reports whether the schema describes a file's bytes rather than text.
func (s *Schema) Binary() bool {
	return slices.ContainsFunc(s.parts(true), func(part *Schema) bool {
		n := part.source
		format := n.Get("format").Text()
		// Azure's documents write a download as an object with the format file.
		return format == "binary" || format == "file" || n.Get("type").Text() == "file" ||
			n.Get("contentMediaType") != nil && n.Get("contentEncoding") == nil
	})
}

// Says reports whether the schema gives a keyword, such as title or format, this text.
func (s *Schema) Says(keyword, text string) bool {
	return slices.ContainsFunc(s.parts(false), func(part *Schema) bool { return part.source.Get(keyword).Text() == text })
}

// maxParts keeps a chain of thousands of allOf from taking quadratic time to compile.
const maxParts = 500

// parts lists s and every schema that applies with it through allOf and, if asked, through choices.
func (s *Schema) parts(choices bool) []*Schema {
	if s == nil {
		return nil
	}
	parts := []*Schema{s}
	if s.logic == nil {
		return parts
	}
	seen := map[*Schema]bool{s: true}
	for i := 0; i < min(len(parts), maxParts); i++ {
		l := parts[i].logic
		if l == nil {
			continue
		}
		next := l.all
		if choices {
			next = slices.Concat(l.all, l.anyOf, l.oneOf)
		}
		for _, part := range next {
			if !seen[part] {
				seen[part] = true
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// children lists every schema that s refers to.
func (s *Schema) children() []*Schema {
	var all []*Schema
	if o := s.object; o != nil {
		all = append(all, o.additional, o.names)
		for _, m := range o.members {
			all = append(all, m.schema)
		}
		for _, p := range o.patterns {
			all = append(all, p.schema)
		}
	}
	if a := s.array; a != nil {
		all = append(append(all, a.prefix...), a.items)
	}
	if l := s.logic; l != nil {
		all = slices.Concat(all, l.all, l.anyOf, l.oneOf,
			[]*Schema{l.not, l.when, l.then, l.otherwise, l.contains, l.restOfMembers, l.restOfItems})
		for _, d := range l.dependents {
			all = append(all, d.schema)
		}
	}
	return slices.DeleteFunc(all, func(child *Schema) bool { return child == nil })
}

// Default is the first default that the schema declares, or nil.
func (s *Schema) Default() *tree.Node {
	for _, part := range s.parts(true) {
		if value := part.source.Get("default"); value != nil {
			return value
		}
	}
	return nil
}
