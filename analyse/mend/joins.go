package mend

import (
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// joins gives, for each schema that is part of an allOf, every schema that some value must fit along with it.
type joins map[*tree.Node][]*tree.Node

func (p *plan) findJoins() joins {
	all := joins{}
	for _, file := range p.document.Files().All {
		p.addJoins(all, file.Root)
	}
	return all
}

func (p *plan) addJoins(all joins, n *tree.Node) {
	if n.Get("allOf") != nil || n.Get("$ref") != nil && n.Get("properties") != nil {
		parts := p.partsOf(n)
		for _, part := range parts {
			all[part] = append(all[part], parts...)
		}
	}
	for _, item := range n.Items() {
		p.addJoins(all, item)
	}
	for _, member := range n.Members {
		p.addJoins(all, member)
	}
}

// partsOf lists a schema and all that it inherits from.
func (p *plan) partsOf(n *tree.Node) []*tree.Node {
	parts := []*tree.Node{n}
	for i := 0; i < len(parts); i++ {
		for _, next := range append([]*tree.Node{p.target(parts[i])}, parts[i].Get("allOf").Items()...) {
			if next != nil && !slices.Contains(parts, next) {
				parts = append(parts, next)
			}
		}
	}
	return parts
}

// declare reports whether a schema that is joined to the owner has the member.
func (all joins) declare(owner *tree.Node, name string) bool {
	return slices.ContainsFunc(all[owner], func(n *tree.Node) bool { return n.Get("properties").Get(name) != nil })
}
