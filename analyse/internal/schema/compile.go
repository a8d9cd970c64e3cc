package schema

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// Dialect is the kind of JSON Schema that a document is written in.
type Dialect uint8

// The dialects. Swagger2 and OpenAPI30 are draft 4 with x-nullable and nullable; OpenAPI 3.1 and
// 3.2 use Draft2020.
const (
	Draft4 Dialect = iota
	Swagger2
	OpenAPI30
	Draft2020
)

// Flaw is something wrong in a schema.
type Flaw struct {
	At      *tree.Node
	Message string
	// Ignored means that validation goes on without the flawed part, and withholds no verdict.
	Ignored bool
}

// Compiler compiles the schemas of one document, each once. It is for one goroutine, and must be
// done before its schemas are used from others.
type Compiler struct {
	// Flaws lists what was wrong in the schemas compiled so far.
	Flaws []Flaw
	// AsMeant departs from JSON Schema where that would blame a value for the way that the document was
	// generated: for a schema that no value can fit, and for alternatives that only format sets apart.
	AsMeant bool

	files       *tree.Files
	dialect     Dialect
	schemas     map[*tree.Node]*Schema
	made        int
	fresh       []*Schema
	patterns    map[string]*pattern
	ids         identifiers
	library     *library
	inheritance *lineage
}

// NewCompiler returns a compiler for schemas in the given files.
func NewCompiler(files *tree.Files, d Dialect) *Compiler {
	return &Compiler{files: files, dialect: d, schemas: map[*tree.Node]*Schema{}, patterns: map[string]*pattern{}}
}

// Compile compiles the schema at n and all that it refers to. It returns nil only for a nil n.
func (c *Compiler) Compile(n *tree.Node) *Schema {
	s := c.schema(n)
	// A queue, not recursion: a chain of references can be as long as the document.
	for i := 0; i < len(c.fresh); i++ {
		// A family of subtypes has no keywords of its own, and comes with its logic.
		if c.fresh[i].logic == nil {
			c.fill(c.fresh[i])
		}
	}
	if c.AsMeant {
		c.excuseContradictions(c.fresh)
	}
	c.link(c.fresh)
	c.fresh = c.fresh[:0]
	return s
}

// schema returns the Schema for n, which may not be filled in yet. A bare reference is its target.
func (c *Compiler) schema(n *tree.Node) *Schema {
	if n == nil {
		return nil
	}
	s := c.plain(n)
	if s.unusable != "" || c.lineage().isInheritance(n) {
		return s
	}
	return cmp.Or(c.family(s), s)
}

// plain is the schema at n as it is written, with no regard to its subtypes.
func (c *Compiler) plain(n *tree.Node) *Schema {
	if s := c.schemas[n]; s != nil {
		return s
	}
	target, err := c.follow(n)
	if err != nil {
		return c.unusable(n, err.Error())
	}
	s := c.schemas[target]
	if s == nil {
		s = c.add(target)
		c.fresh = append(c.fresh, s)
	}
	c.schemas[n] = s
	return s
}

// follow returns n or, if that is a bare reference, what it leads to.
func (c *Compiler) follow(n *tree.Node) (*tree.Node, error) {
	for range tree.MaxHops + 1 {
		if !c.isBareReference(n) {
			return n, nil
		}
		var err error
		if n, err = c.resolve(n); err != nil {
			return nil, err
		}
	}
	return nil, tree.ErrLoop
}

func (c *Compiler) add(n *tree.Node) *Schema {
	s := c.blank(n)
	c.schemas[n] = s
	return s
}

// blank makes a schema that lets any value pass.
func (c *Compiler) blank(n *tree.Node) *Schema {
	c.made++
	return &Schema{id: c.made, source: n, files: c.files, types: Any, admits: Any, wholeByForm: c.dialect != Draft2020}
}

func (c *Compiler) unusable(n *tree.Node, why string) *Schema {
	s := c.add(n)
	c.flawed(s, n, why)
	s.unusable = s.flaw
	return s
}

// isBareReference reports whether n is a $ref with nothing beside it that counts.
func (c *Compiler) isBareReference(n *tree.Node) bool {
	if n.Get("$ref").Kind() != tree.String || isMetaSchema(n.Get("$ref").Text()) {
		return false
	}
	if c.dialect != Draft2020 {
		// Draft 4 ignores the siblings of a $ref, but to ignore these would blame the API for doing
		// what the document's author wrote.
		return !n.Get(c.nullableKeyword()).True() && !n.Get("readOnly").True() && !n.Get("writeOnly").True()
	}
	for name := range n.Members {
		if name != "$ref" && name != "description" && name != "summary" {
			return false
		}
	}
	return true
}

func (c *Compiler) nullableKeyword() string {
	switch c.dialect {
	case Swagger2:
		return "x-nullable"
	case OpenAPI30:
		return "nullable"
	}
	return "\x00none"
}

// flawed notes a flaw that leaves any value reaching s undecided, unless it fails on other grounds.
func (c *Compiler) flawed(s *Schema, at *tree.Node, why string) {
	c.Flaws = append(c.Flaws, Flaw{At: at, Message: why})
	s.flaw = why
}

func (c *Compiler) ignored(at *tree.Node, why string) {
	c.Flaws = append(c.Flaws, Flaw{At: at, Message: why, Ignored: true})
}

// link works out what depends on other schemas, once all are filled in.
func (c *Compiler) link(fresh []*Schema) {
	for _, s := range fresh {
		s.admits = 0
		if s.object != nil {
			s.object.link()
		}
		s.plain = s.text == nil && s.number == nil && s.enums == nil && s.logic == nil && s.flaw == ""
	}
	// Backwards, because a schema is queued before those it refers to.
	for _, s := range slices.Backward(fresh) {
		s.admitted(0)
		for _, part := range s.parts(false) {
			s.adoptOneWay(part.object)
		}
	}
	for _, s := range slices.Backward(fresh) {
		s.flat, s.onlyChoice = s.flatten(), s.isOnlyChoice()
	}
	for _, s := range fresh {
		if s.onlyChoice {
			s.logic.tag = findTag(s.logic)
		}
	}
	for spreading := c.library != nil; spreading; {
		spreading = false
		for _, s := range slices.Backward(fresh) {
			if !s.foreign && slices.ContainsFunc(s.children(), func(child *Schema) bool { return child.foreign }) {
				s.foreign, s.library, spreading = true, c.library, true
			}
		}
	}
}

func (o *objectRules) link() {
	for i := range o.members {
		m := &o.members[i]
		for _, part := range m.schema.parts(false) {
			if part.readOnly {
				m.only = Reply
			} else if part.writeOnly {
				m.only = Request
			}
		}
	}
	o.index()
}

func (o *objectRules) index() {
	o.follows = make([]atomic.Int32, len(o.members)+1)
	o.lessons.Store(int32(8 * len(o.members)))
	for i, m := range o.members {
		o.follows[i+1].Store(int32(i + 1))
		if m.required && i < 64 {
			o.required |= 1 << i
		}
		o.tracked = o.tracked || m.required && i >= 64 || o.needs != nil
	}
}

func (s *Schema) adoptOneWay(o *objectRules) {
	if o == nil {
		return
	}
	for _, m := range o.members {
		if m.only != 0 {
			if s.oneWay == nil {
				s.oneWay = map[string]Direction{}
			}
			s.oneWay[m.name] = m.only
		}
	}
}

// admitted fills in admits, which may err only towards more types.
func (s *Schema) admitted(depth int) Type {
	if s.admits != 0 {
		return s.admits
	}
	t := s.types
	for _, e := range s.enums {
		t &= e.types
	}
	s.admits = Any // What a loop sees.
	if l := s.logic; l != nil && depth < tree.MaxHops {
		for _, part := range l.all {
			t &= part.admitted(depth + 1)
		}
		for _, choice := range [][]*Schema{l.anyOf, l.oneOf} {
			var either Type
			for _, part := range choice {
				either |= part.admitted(depth + 1)
			}
			if choice != nil {
				t &= either
			}
		}
	}
	if s.nullable {
		t |= Null
	}
	if t == 0 && s.logic != nil {
		// Zero would mean "not worked out yet", and a contradiction would be worked out over and over.
		t = Any
	}
	s.admits = t
	return t
}
