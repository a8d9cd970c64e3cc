package mend

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/overlay"
	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// writer turns a plan's edits into actions, on a walk from the document's paths to each edited node.
//
// Most edits are made where their node stands. Two kinds of schema cannot be changed there, and get a copy that can:
// one that must be loosened for replies though requests use it too, and one in another file, where no overlay reaches.
type writer struct {
	*graph
	list []overlay.Action
	// responses holds each operation's list of them, below which the walk is in a reply.
	responses map[*tree.Node]bool
	written   map[overlay.Path]bool
	copies    map[copyKey]string
	taken     map[string]bool
}

type copyKey struct {
	schema   *tree.Node
	loosened bool
}

// spot is where the walk is in the document as the actions so far have left it.
type spot struct {
	path                      overlay.Path
	inReply, inSchema, inCopy bool
}

func (s spot) at(path overlay.Path) spot {
	s.path = path
	return s
}

func (p *plan) actions() []overlay.Action {
	if len(p.edits) == 0 {
		return nil
	}
	w := &writer{
		graph: newGraph(p), responses: map[*tree.Node]bool{}, written: map[overlay.Path]bool{},
		copies: map[copyKey]string{}, taken: map[string]bool{},
	}
	for _, o := range p.document.Operations {
		w.responses[o.Node.Get("responses")] = true
	}
	w.makeEdits(p.root, spot{path: overlay.Root})
	for _, key := range []string{"paths", "x-ms-paths"} {
		w.visit(p.root.Get(key), spot{path: overlay.Root.Member(key)})
	}
	return w.list
}

func (w *writer) update(at overlay.Path, why string, value *overlay.Value) {
	w.list = append(w.list, overlay.Action{Target: string(at), Description: why, Update: value})
}

func (w *writer) remove(at overlay.Path, why string) {
	w.list = append(w.list, overlay.Action{Target: string(at), Description: why, Remove: true})
}

func (w *writer) visit(n *tree.Node, here spot) {
	if !w.edited[n] || w.written[here.path] {
		return
	}
	w.written[here.path] = true
	here.inReply = here.inReply || w.responses[n]
	if here.inReply && !here.inCopy && w.inRequests[n] && w.loosened[n] && w.isReferredTo(n) {
		w.leave("A request refers into the middle of a reply's schema, at %s, so that is not loosened.",
			w.document.Files().Location(n))
		here.inReply = false
	}
	w.followReference(n, here)
	for i, item := range n.Items() {
		w.visit(item, here.at(here.path.Item(i)))
	}
	moved := w.makeEdits(n, here)
	w.followSubtypes(n, here.at(cmp.Or(moved["discriminator"], here.path.Member("discriminator"))))
	for name, member := range n.Members {
		below := here.at(cmp.Or(moved[name], here.path.Member(name)))
		below.inSchema = here.inSchema || name == "schema"
		w.visit(member, below)
	}
}

// isReferredTo tells a schema that a request reaches by $ref from one that it shares by a YAML alias, which an
// overlay sees as two.
func (w *writer) isReferredTo(n *tree.Node) bool {
	for holder := range w.inRequests {
		if w.target(holder) == n {
			return true
		}
	}
	return false
}

func (w *writer) followReference(n *tree.Node, here spot) {
	target := w.target(n)
	if !w.edited[target] {
		return
	}
	if !here.inSchema && target.File != w.root.File {
		why := "An overlay cannot change another file, so what this refers to is written here. " + w.reason(target)
		w.remove(here.path.Member("$ref"), why)
		w.update(here.path, why, w.copyOf(target))
		delete(w.written, here.path)
		w.visit(target, here)
		return
	}
	if ref := w.enter(target, here); ref != "" {
		why := fmt.Sprintf("This now refers to %s. %s", path.Base(ref), w.reason(target))
		w.update(here.path, why, member("$ref", overlay.Text(ref)))
	}
}

// followSubtypes keeps each value of a discriminator leading to its schema, where a copy has another name.
// here is the discriminator's spot.
func (w *writer) followSubtypes(n *tree.Node, here spot) {
	for _, s := range w.subtypes(n) {
		ref := w.enter(s.schema, here)
		if ref == "" {
			continue
		}
		name := path.Base(ref)
		why := fmt.Sprintf("The value %q now picks %s. %s", s.value, name, w.reason(s.schema))
		if w.isSwagger() {
			theCopy := overlay.Root.Member("definitions").Member(name)
			w.update(theCopy, why, member("x-discriminator-value", overlay.Text(s.value)))
		} else {
			w.update(here.path, why, member("mapping", member(s.value, overlay.Text(ref))))
		}
	}
}

// enter walks on into what is referred to. If that takes a copy, it returns the reference to the copy.
func (w *writer) enter(target *tree.Node, from spot) (ref string) {
	if !w.edited[target] {
		return ""
	}
	key := copyKey{target, from.inReply && from.inSchema && w.loosened[target]}
	loosensRequests := key.loosened && w.inRequests[target]
	if target.File == w.root.File && !loosensRequests {
		w.visit(target, spot{path: pathOf(target), inReply: !w.inRequests[target], inSchema: from.inSchema})
		return ""
	}
	if w.copies[key] == "" {
		w.copySchema(key, from)
	}
	return w.copies[key]
}

func (w *writer) copySchema(key copyKey, from spot) {
	file := path.Base(key.schema.File.Name)
	original := cmp.Or(key.schema.Name(), strings.TrimSuffix(file, path.Ext(file)))
	why := fmt.Sprintf("An overlay cannot change another file, so %s is copied here to be mended.", original)
	suffix := "Mended"
	if key.loosened && w.inRequests[key.schema] {
		why = fmt.Sprintf("Requests use %s too and must be held to it as before, so replies get a copy.", original)
		suffix = "Reply"
	}
	name := w.freeName(original + suffix)
	update, list, ref := member(name, w.copyOf(key.schema)), overlay.Root, "#"
	keys := []string{"components", "schemas"}
	if w.isSwagger() {
		keys = []string{"definitions"}
	}
	for i, step := range keys {
		list = list.Member(step)
		ref += "/" + step
		update = member(keys[len(keys)-1-i], update)
	}
	w.copies[key] = ref + "/" + name
	// The action starts at the root, since the document may have no list of schemas yet.
	w.update(overlay.Root, why+" "+w.reason(key.schema), update)
	w.visit(key.schema, spot{path: list.Member(name), inReply: from.inReply, inSchema: true, inCopy: true})
}

// freeName gives a name that a component may have, and that none has yet.
func (w *writer) freeName(wanted string) string {
	wanted = regexp.MustCompile(`[^\w.-]`).ReplaceAllString(wanted, "_")
	name := wanted
	for i := 2; w.taken[name] || w.named.Get(name) != nil; i++ {
		name = wanted + strconv.Itoa(i)
	}
	w.taken[name] = true
	return name
}

func (w *writer) copyOf(n *tree.Node) *overlay.Value { return overlay.FromWith(n, w.fromRoot) }

// fromRoot rewrites a reference so that it means the same in the root file.
func (w *writer) fromRoot(ref *tree.Node) string {
	if ref.File == w.root.File {
		return ref.Text()
	}
	name, _ := tree.Join(ref.File.Name, ref.Text())
	if name == w.root.File.Name {
		name = ""
	} else if !tree.IsURL(name) {
		name = (&url.URL{Path: name}).String()
	}
	if _, fragment, found := strings.Cut(ref.Text(), "#"); found {
		return name + "#" + fragment
	}
	return cmp.Or(name, "#")
}

func pathOf(n *tree.Node) overlay.Path {
	switch n.Parent.Kind() {
	case tree.Absent:
		return overlay.Root
	case tree.Array:
		return pathOf(n.Parent).Item(slices.Index(n.Parent.Items(), n))
	}
	return pathOf(n.Parent).Member(n.Name())
}
