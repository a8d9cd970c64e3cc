package usage

import (
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
)

// changesType reports whether a value is of the types that were declared for it, and not of those that now are.
func changesType(value []byte, was, now schema.Type) bool {
	t := schema.TypeOf(value)
	// A null that is no longer allowed is a promise more, and a mask shows no type.
	if was == schema.Any || t == schema.Null || t == schema.String && mask.Holds(value) {
		return false
	}
	return was&t != 0 && now&t == 0
}

// container is what a schema says of the values in it that are no members: a list's items and a map's values.
type container struct {
	// Each is nil if there is no such schema, or if it depends on the alternative.
	items, values *schema.Schema
	members       map[string]bool
}

// containers keeps each schema's, since working one out walks the schema.
type containers map[*schema.Schema]*container

func (all containers) of(s *schema.Schema) *container {
	if all[s] != nil {
		return all[s]
	}
	c := &container{members: map[string]bool{}}
	if s.Alternatives(schema.Array) <= 1 {
		c.items = s.Items()
	}
	if s.Alternatives(schema.Object) <= 1 {
		c.values = s.Additional()
	}
	for _, m := range s.Members() {
		c.members[m.Name] = true
	}
	all[s] = c
	return c
}

// below returns the schema for a child of a value, or nil if that is a member.
func (c *container) below(holder schema.Type, name []byte) *schema.Schema {
	if holder == schema.Array {
		return c.items
	}
	if c.members[string(name)] {
		return nil
	}
	return c.values
}

// changesWithin reports whether an item or a map's value changes its type, at any depth short of the next member.
func (all containers) changesWithin(value []byte, was, now *schema.Schema, depth int) (changes bool) {
	if was == nil || now == nil || depth == deepest {
		return false
	}
	before, after, holder := all.of(was), all.of(now), schema.TypeOf(value)
	if before.items == nil && before.values == nil {
		return false
	}
	httptext.JSONChildren(value, func(name, child []byte) {
		was, now := before.below(holder, name), after.below(holder, name)
		changes = changes || changesType(child, was.Types(), now.Types()) || all.changesWithin(child, was, now, depth+1)
	})
	return changes
}
