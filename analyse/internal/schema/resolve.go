package schema

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// identifiers indexes $id and $anchor, which let a reference name a schema rather than a place.
type identifiers struct {
	indexed map[*tree.File]bool
	// named maps "address" and "address#anchor" to a schema; bases is the reverse, for $id.
	named map[string]*tree.Node
	bases map[*tree.Node]string
}

func isMetaSchema(ref string) bool {
	return strings.HasPrefix(ref, "http://json-schema.org/") || strings.HasPrefix(ref, "https://json-schema.org/")
}

// resolve returns the target of the $ref in n.
func (c *Compiler) resolve(n *tree.Node) (*tree.Node, error) { return c.target(n.Get("$ref")) }

func (c *Compiler) target(ref *tree.Node) (*tree.Node, error) {
	if c.dialect == Draft4 || c.dialect == Draft2020 {
		if target := c.identified(ref); target != nil {
			return target, nil
		}
	}
	// Generators put $id on components and still point at "#/components/...", so a reference
	// that its $id leads nowhere is read from the file.
	return c.files.Target(ref)
}

func (c *Compiler) identified(ref *tree.Node) *tree.Node {
	c.index(ref.File)
	base := ref.File.Name
	for n := ref.Parent; n != nil; n = n.Parent {
		if id, ok := c.ids.bases[n]; ok {
			base = id
			break
		}
	}
	address, fragment := tree.Join(base, ref.Text())
	resource := c.ids.named[address]
	if resource == nil {
		f, err := c.files.Open(address)
		if err != nil {
			return nil
		}
		c.index(f)
		address, resource = f.Name, f.Root
	}
	if fragment == "" || fragment[0] == '/' {
		return resource.At(fragment)
	}
	if id, ok := c.ids.bases[resource]; ok {
		address = id
	}
	return c.ids.named[address+"#"+fragment]
}

func (c *Compiler) index(f *tree.File) {
	if c.ids.indexed == nil {
		c.ids = identifiers{map[*tree.File]bool{}, map[string]*tree.Node{}, map[*tree.Node]string{}}
	}
	if !c.ids.indexed[f] {
		c.ids.indexed[f], c.ids.named[f.Name] = true, f.Root
		c.indexBelow(f.Root, f.Name, false)
	}
}

// indexBelow walks a value. In a list of named things, a name such as "enum" is no keyword.
func (c *Compiler) indexBelow(n *tree.Node, base string, isList bool) {
	if !isList && n.Kind() == tree.Object {
		base = c.identify(n, base)
	}
	for _, item := range n.Items() {
		c.indexBelow(item, base, false)
	}
	for name, member := range n.Members {
		switch {
		case member.Len() == 0:
		case isList:
			c.indexBelow(member, base, false)
		case !slices.Contains([]string{"enum", "const", "default", "example", "examples"}, name):
			lists := []string{"properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "schemas", "responses"}
			c.indexBelow(member, base, slices.Contains(lists, name))
		}
	}
}

// identify records the names that n gives itself, and returns the base for what is inside it.
func (c *Compiler) identify(n *tree.Node, base string) string {
	id := n.Get("$id")
	if c.dialect == Draft4 {
		if id = n.Get("id"); n.Get("$ref") != nil {
			return base
		}
	}
	anchors := []string{n.Get("$anchor").Text(), n.Get("$dynamicAnchor").Text(), ""}
	if id.Kind() == tree.String {
		var address string
		if address, anchors[2] = tree.Join(base, id.Text()); address != base {
			base, c.ids.named[address], c.ids.bases[n] = address, n, address
		}
	}
	for _, anchor := range anchors {
		if anchor != "" {
			c.ids.named[base+"#"+anchor] = n
		}
	}
	return base
}
