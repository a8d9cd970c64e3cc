package schema

import (
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

func (c *Compiler) objectKeyword(s *Schema, name string, value *tree.Node) bool {
	switch name {
	case "properties":
		c.is(s, name, value, tree.Object)
		for name, n := range value.Members {
			o := s.members()
			i := o.mention(name)
			o.members[i].schema = c.schema(n)
		}
	case "required":
		c.required(s, value)
	case "patternProperties":
		c.is(s, name, value, tree.Object)
		for text, n := range value.Members {
			s.members().patterns = append(s.members().patterns, patternMember{c.pattern(text, n), c.schema(n)})
		}
	case "additionalProperties":
		s.members().additional = c.schema(value)
	case "minProperties":
		c.count(s, name, value, &s.members().count.least)
	case "maxProperties":
		c.count(s, name, value, &s.members().count.most)
	case "dependencies":
		c.dependencies(s, value)
	default:
		return false
	}
	return true
}

func (c *Compiler) required(s *Schema, value *tree.Node) {
	if value.Kind() == tree.Bool {
		// A Swagger parameter is its own schema, and there the boolean is in its place.
		if s.source.Get("in") == nil {
			c.ignored(value, "required must list names, in the object's schema; a boolean here is ignored")
		}
		return
	}
	c.is(s, "required", value, tree.Array)
	for _, name := range value.Items() {
		o := s.members()
		i := o.mention(name.Text())
		o.members[i].required = true
	}
}

func (c *Compiler) dependencies(s *Schema, value *tree.Node) {
	for given, n := range value.Members {
		if n.Kind() != tree.Array {
			s.logical().dependents = append(s.logical().dependents, dependent{given, c.schema(n)})
		}
		for _, needed := range n.Items() {
			o := s.members()
			o.needs = append(o.needs, dependency{o.mention(given), o.mention(needed.Text())})
		}
	}
}

func (c *Compiler) arrayKeyword(s *Schema, name string, value *tree.Node) bool {
	switch name {
	case "items":
		if value.Kind() != tree.Array {
			s.elements().items = c.schema(value)
			break
		}
		s.elements().prefix = c.list(s, name, value)
		s.array.items = c.schema(s.source.Get("additionalItems"))
	case "minItems":
		c.count(s, name, value, &s.elements().count.least)
	case "maxItems":
		c.count(s, name, value, &s.elements().count.most)
	case "uniqueItems":
		s.elements().unique = value.True()
	default:
		return false
	}
	return true
}

func (c *Compiler) logicKeyword(s *Schema, name string, value *tree.Node) bool {
	switch name {
	case "allOf":
		s.logical().all = append(s.logical().all, c.list(s, name, value)...)
	case "anyOf":
		s.logical().anyOf = c.list(s, name, value)
		s.logic.discriminator = c.choiceDiscriminator(s, value)
	case "oneOf":
		s.logical().oneOf = c.list(s, name, value)
		s.logic.byFormat = c.AsMeant
		s.logic.discriminator = c.choiceDiscriminator(s, value)
	case "not":
		if value.Kind() != tree.Null {
			s.logical().not = c.schema(value)
		}
	default:
		return false
	}
	return true
}

// modernKeyword reads what draft 4 lacks.
func (c *Compiler) modernKeyword(s *Schema, name string, value *tree.Node) {
	switch name {
	case "const":
		s.enums = append(s.enums, newEnum(name, []*tree.Node{value}))
	case "prefixItems":
		s.elements().prefix = c.list(s, name, value)
	case "propertyNames":
		s.members().names = c.schema(value)
	case "dependentRequired", "dependentSchemas":
		c.dependencies(s, value)
	case "if":
		l := s.logical()
		l.when, l.then, l.otherwise = c.schema(value), c.schema(s.source.Get("then")), c.schema(s.source.Get("else"))
	case "contains":
		s.logical().contains = c.schema(value)
	case "minContains":
		c.count(s, name, value, &s.logical().containsCount.least)
	case "maxContains":
		c.count(s, name, value, &s.logical().containsCount.most)
	case "unevaluatedProperties":
		s.logical().restOfMembers = c.schema(value)
	case "unevaluatedItems":
		s.logical().restOfItems = c.schema(value)
	case "nullable":
		if s.meantNullable = value.True(); s.meantNullable {
			c.ignored(value, `nullable means nothing from OpenAPI 3.1 on and is ignored; add "null" to the type`)
		}
	case "$dynamicRef":
		c.leaveToLibrary(s)
		_, _ = c.target(value) // The library can only use files that are open, and reports those that are not.
	case "$schema":
		if meta := value.Text(); !isMetaSchema(meta) && !strings.HasPrefix(meta, "https://spec.openapis.org/") {
			if _, err := c.files.Open(meta); err == nil {
				c.leaveToLibrary(s)
			}
		}
	}
}

func (c *Compiler) list(s *Schema, name string, value *tree.Node) []*Schema {
	c.is(s, name, value, tree.Array)
	var schemas []*Schema
	for _, n := range value.Items() {
		schemas = append(schemas, c.schema(n))
	}
	return schemas
}

// mention returns the position of the named member, adding it if it is new.
func (o *objectRules) mention(name string) int {
	i, ok := o.byName[name]
	if !ok {
		i = len(o.members)
		o.byName[name] = i
		o.members = append(o.members, member{name: name, quoted: string(AppendString(nil, name)) + ":"})
	}
	return i
}

func (s *Schema) members() *objectRules {
	if s.object == nil {
		s.object = &objectRules{byName: map[string]int{}, count: span{0, unlimited}}
		// In the order of properties even if required comes first: that is the best guess at a body's.
		for name := range s.source.Get("properties").Members {
			s.object.mention(name)
		}
	}
	return s.object
}

func (s *Schema) elements() *arrayRules {
	if s.array == nil {
		s.array = &arrayRules{count: span{0, unlimited}}
	}
	return s.array
}

func (s *Schema) logical() *logicRules {
	if s.logic == nil {
		s.logic = &logicRules{containsCount: span{1, unlimited}}
	}
	return s.logic
}
