package mend

import (
	"cmp"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// graph is how the parts of a document lead to one another: by holding, by $ref and by a discriminator.
type graph struct {
	*plan
	// named is the list of named schemas, and heirs gives those of them that inherit from each schema.
	named *tree.Node
	heirs map[*tree.Node][]*tree.Node
	// inRequests holds what some request is held to. edited holds what leads to an edit, and loosened what leads to one
	// that loosens.
	inRequests, edited, loosened map[*tree.Node]bool
}

// newLinks returns a graph that knows the way from each part to the next, and nothing of the edits.
func newLinks(p *plan) *graph {
	g := &graph{plan: p, heirs: map[*tree.Node][]*tree.Node{}}
	g.named = cmp.Or(p.root.Get("components").Get("schemas"), p.root.Get("definitions"))
	for _, n := range g.named.Members {
		heir := follow(p.document, n)
		for _, part := range heir.Get("allOf").Items() {
			if parent := follow(p.document, part); parent != part {
				g.heirs[parent] = append(g.heirs[parent], heir)
			}
		}
	}
	return g
}

func newGraph(p *plan) *graph {
	g := newLinks(p)
	holders := map[*tree.Node][]*tree.Node{}
	reach([]*tree.Node{p.root}, func(n *tree.Node) []*tree.Node {
		next := g.next(n)
		for _, below := range next {
			holders[below] = append(holders[below], n)
		}
		return next
	})
	var edited, loosened []*tree.Node
	for n, edits := range p.edits {
		edited = append(edited, n)
		for _, e := range edits {
			if e.loosens {
				loosened = append(loosened, n)
			}
		}
	}
	above := func(n *tree.Node) []*tree.Node { return holders[n] }
	g.edited = reach(edited, above)
	g.loosened = reach(loosened, above)
	g.inRequests = reach(g.requests(), g.next)
	return g
}

// reach returns the nodes and all that next leads to from them.
func reach(nodes []*tree.Node, next func(*tree.Node) []*tree.Node) map[*tree.Node]bool {
	found := map[*tree.Node]bool{}
	for len(nodes) > 0 {
		n := nodes[len(nodes)-1]
		nodes = nodes[:len(nodes)-1]
		if n != nil && !found[n] {
			found[n] = true
			nodes = append(nodes, next(n)...)
		}
	}
	return found
}

// reason is the evidence for the nearest edit that n leads to. One that loosens comes first, since that is why a schema
// of the root file is copied.
func (g *graph) reason(n *tree.Node) string {
	queue, seen := []*tree.Node{n}, map[*tree.Node]bool{n: true}
	for i := 0; i < len(queue); i++ {
		for _, e := range g.edits[queue[i]] {
			if e.loosens || !g.loosened[n] {
				return e.why
			}
		}
		for _, below := range g.next(queue[i]) {
			if g.edited[below] && !seen[below] {
				seen[below] = true
				queue = append(queue, below)
			}
		}
	}
	return ""
}

// requests lists what describes one. That includes those that the API sends, of which replies show nothing.
func (g *graph) requests() []*tree.Node {
	nodes := []*tree.Node{g.root.Get("webhooks")}
	for _, o := range g.document.Operations {
		nodes = append(nodes, o.Node.Get("parameters"), o.Node.Get("requestBody"), o.Node.Parent.Get("parameters"))
		nodes = append(nodes, o.Node.Get("callbacks"))
	}
	return nodes
}

func (g *graph) next(n *tree.Node) (nodes []*tree.Node) {
	add := func(below *tree.Node) {
		if below.Kind() >= tree.Array {
			nodes = append(nodes, below)
		}
	}
	for _, item := range n.Items() {
		add(item)
	}
	for _, member := range n.Members {
		add(member)
	}
	add(g.target(n))
	for _, s := range g.subtypes(n) {
		add(s.schema)
	}
	return nodes
}

// target is what n refers to, or nil.
func (p *plan) target(n *tree.Node) *tree.Node {
	if n.Get("$ref").Kind() != tree.String {
		return nil
	}
	target, _ := p.document.Files().Target(n.Get("$ref"))
	return target
}

// subtype is a schema that a discriminator picks, with the value that picks it.
type subtype struct {
	value  string
	schema *tree.Node
}

// subtypes lists what the discriminator of n maps to, and then its other alternatives and heirs,
// which go by their names.
func (g *graph) subtypes(n *tree.Node) (list []subtype) {
	declared := n.Get("discriminator")
	if declared.Kind() != tree.String && declared.Get("propertyName").Kind() != tree.String {
		return nil
	}
	listed := map[*tree.Node]bool{n: true, nil: true}
	for value, ref := range declared.Get("mapping").Members {
		target := g.named.Get(ref.Text())
		if target == nil {
			target, _ = g.document.Files().Target(ref)
		}
		list = append(list, subtype{value, target})
		listed[target] = true
	}
	family := []*tree.Node{n}
	for _, keyword := range []string{"oneOf", "anyOf"} {
		for _, alternative := range n.Get(keyword).Items() {
			family = append(family, g.target(alternative))
		}
	}
	visited := map[*tree.Node]bool{}
	for i := 0; i < len(family); i++ {
		relative := family[i]
		if !visited[relative] && relative != nil {
			visited[relative] = true
			family = append(family, g.heirs[relative]...)
		}
		if !listed[relative] {
			listed[relative] = true
			list = append(list, subtype{relative.Name(), relative})
		}
	}
	return list
}
