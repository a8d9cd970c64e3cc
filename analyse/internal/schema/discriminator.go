package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// discriminator is a member whose value names the schema that an object must fit.
type discriminator struct {
	member  string
	byValue map[string]*Schema
	// fallback is for an object that names none. It may be nil.
	fallback *Schema
}

// pick returns the schema that the value at i names, or nil. stated means that it has the member at all.
func (v *Validator) pick(d *discriminator, i int) (named *Schema, stated bool) {
	if d == nil || at(v.body, i) != '{' {
		return nil, false
	}
	// memberAt trusts the syntax, and choose has not checked it yet.
	if v.skip(i) < 0 {
		return nil, false
	}
	value := v.memberAt(i, d.member)
	if value == 0 {
		return d.fallback, false
	}
	if v.body[value] == '"' {
		return cmp.Or(d.byValue[string(v.textAt(value))], d.fallback), true
	}
	return cmp.Or(d.byValue[string(v.body[value:v.skip(value)])], d.fallback), true
}

// lineage is how a document's named schemas inherit from one another through allOf.
type lineage struct {
	named *tree.Node
	heirs map[*tree.Node][]*tree.Node
	// families has, for each schema that was asked about, what stands for it and its heirs, or nil.
	families map[*tree.Node]*Schema
}

func (c *Compiler) lineage() *lineage {
	if c.inheritance != nil {
		return c.inheritance
	}
	root := c.files.All[0].Root
	l := &lineage{
		named:    cmp.Or(root.Get("components").Get("schemas"), root.Get("definitions")),
		heirs:    map[*tree.Node][]*tree.Node{},
		families: map[*tree.Node]*Schema{},
	}
	for _, n := range l.named.Members {
		heir, _ := c.follow(n)
		for _, parent := range c.parents(heir) {
			l.heirs[parent] = append(l.heirs[parent], heir)
		}
	}
	c.inheritance = l
	return l
}

// parents are the schemas that n refers to in its allOf.
func (c *Compiler) parents(n *tree.Node) []*tree.Node {
	var parents []*tree.Node
	for _, part := range n.Get("allOf").Items() {
		if part.Get("$ref").Kind() != tree.String {
			continue
		}
		if parent, err := c.follow(part); err == nil && parent != part {
			parents = append(parents, parent)
		}
	}
	return parents
}

// reachable lists n and all that next leads to from it, nearest first.
func reachable(n *tree.Node, next func(*tree.Node) []*tree.Node) []*tree.Node {
	found := []*tree.Node{n}
	for i := 0; i < min(len(found), maxParts); i++ {
		for _, other := range next(found[i]) {
			if !slices.Contains(found, other) {
				found = append(found, other)
			}
		}
	}
	return found
}

// declaredDiscriminator is the discriminator of n or of the nearest schema that it inherits from.
func (c *Compiler) declaredDiscriminator(n *tree.Node) *tree.Node {
	for _, ancestor := range reachable(n, c.parents) {
		if declared := ancestor.Get("discriminator"); memberOf(declared) != "" {
			return declared
		}
	}
	return nil
}

// memberOf reads a discriminator as OpenAPI 3 writes it, or as Swagger does: just the name.
func memberOf(declared *tree.Node) string {
	if declared.Kind() == tree.String {
		return declared.Text()
	}
	return declared.Get("propertyName").Text()
}

// isInheritance reports whether n is the reference by which a named schema takes on its parent's keywords.
func (l *lineage) isInheritance(n *tree.Node) bool {
	list := n.Parent
	if list == nil || list.Parent == nil || list.Parent.Get("allOf") != list {
		return false
	}
	heir := list.Parent
	return heir.Parent == nil || heir.Parent == l.named
}

// family returns a schema that applies the heir of base that a value names, and otherwise base itself.
// It is nil unless base has a discriminator and heirs, and leaves the choice among them to no oneOf.
func (c *Compiler) family(base *Schema) *Schema {
	l, n := c.lineage(), base.source
	if family, asked := l.families[n]; asked {
		return family
	}
	l.families[n] = nil
	isMapped := n.Get("discriminator").Get("mapping") != nil
	if l.heirs[n] == nil && !isMapped || n.Get("oneOf") != nil || n.Get("anyOf") != nil {
		return nil
	}
	declared := c.declaredDiscriminator(n)
	if declared == nil {
		return nil
	}
	heirs := reachable(n, func(parent *tree.Node) []*tree.Node { return l.heirs[parent] })
	if isMapped {
		heirs = append(heirs, c.mapped(declared)...)
	}
	family := c.blank(n)
	family.logical().all = []*Schema{base}
	family.logic.subtypes = c.discriminate(declared, heirs)
	c.fresh = append(c.fresh, family)
	l.families[n] = family
	return family
}

// choiceDiscriminator reads the discriminator of a oneOf or anyOf, or the one that its alternatives inherit.
func (c *Compiler) choiceDiscriminator(s *Schema, list *tree.Node) *discriminator {
	declared := s.source.Get("discriminator")
	var alternatives []*tree.Node
	for _, n := range list.Items() {
		alternative, err := c.follow(n)
		if err != nil {
			continue
		}
		alternatives = append(alternatives, alternative)
		if memberOf(declared) == "" {
			declared = c.declaredDiscriminator(alternative)
		}
	}
	if memberOf(declared) == "" {
		return nil
	}
	return c.discriminate(declared, alternatives)
}

// discriminate works out the values that name each candidate.
func (c *Compiler) discriminate(declared *tree.Node, candidates []*tree.Node) *discriminator {
	d := &discriminator{member: memberOf(declared), byValue: map[string]*Schema{}}
	ownValue := map[*tree.Node]bool{}
	for value, ref := range declared.Get("mapping").Members {
		if target := c.mappingTarget(ref); slices.Contains(candidates, target) {
			d.byValue[value] = c.plain(target)
			ownValue[target] = true
		}
	}
	for _, n := range candidates {
		stated := cmp.Or(n.Get("x-discriminator-value").Text(), n.Get("x-ms-discriminator-value").Text())
		value := cmp.Or(stated, nameOf(n))
		if !ownValue[n] && value != "" && d.byValue[value] == nil {
			d.byValue[value] = c.plain(n)
		}
	}
	if target := c.mappingTarget(declared.Get("defaultMapping")); target != nil {
		d.fallback = c.plain(target)
	}
	return d
}

// nameOf is the name that a schema is declared under. One that is written in place has none.
func nameOf(n *tree.Node) string {
	if n.Parent.Kind() != tree.Object {
		return ""
	}
	return n.Name()
}

func (c *Compiler) mapped(declared *tree.Node) []*tree.Node {
	var targets []*tree.Node
	for _, ref := range declared.Get("mapping").Members {
		if target := c.mappingTarget(ref); target != nil {
			targets = append(targets, target)
		}
	}
	return targets
}

// mappingTarget takes a schema's name or a reference. It is nil if that leads nowhere.
func (c *Compiler) mappingTarget(ref *tree.Node) *tree.Node {
	if ref.Kind() != tree.String {
		return nil
	}
	target := c.lineage().named.Get(ref.Text())
	if target == nil && strings.ContainsAny(ref.Text(), "#/.") {
		target, _ = c.target(ref)
	}
	target, _ = c.follow(target)
	return target
}
