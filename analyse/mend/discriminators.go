package mend

import (
	"cmp"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// discriminators gives, for each schema, the members that tell it from its relatives. Such a member may be required by
// the schema that declares it, by a subtype, or by a schema that either is made of.
func (p *plan) discriminators() map[*tree.Node][]string {
	g := newLinks(p)
	members := map[*tree.Node][]string{}
	for n := range reach([]*tree.Node{p.root}, g.next) {
		declared := n.Get("discriminator")
		name := cmp.Or(declared.Text(), declared.Get("propertyName").Text())
		if name == "" {
			continue
		}
		family := append([]*tree.Node{n}, n.Get("oneOf").Items()...)
		family = append(family, n.Get("anyOf").Items()...)
		for _, s := range g.subtypes(n) {
			family = append(family, s.schema)
		}
		for _, relative := range family {
			for _, part := range p.partsOf(relative) {
				members[part] = append(members[part], name)
			}
		}
	}
	return members
}
