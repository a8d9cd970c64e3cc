package mend

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/overlay"
	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// makeEdits writes the actions for one node's edits. It returns the new paths of the members that those move.
func (w *writer) makeEdits(n *tree.Node, here spot) (moved map[string]overlay.Path) {
	edits := slices.DeleteFunc(slices.Clone(w.edits[n]), func(e edit) bool { return e.loosens && !here.inReply })
	if len(edits) == 0 {
		return nil
	}
	moved = map[string]overlay.Path{}
	// own is where the node's keywords are. An alternative moves them all, so the other edits must follow it.
	own := here.path
	if i := slices.IndexFunc(edits, func(e edit) bool { return e.alternative != nil }); i >= 0 {
		own = w.addAlternative(n, here, edits[i], moved)
		edits = slices.Delete(edits, i, i+1)
	}
	if i := slices.IndexFunc(edits, func(e edit) bool { return e.overlapping }); i >= 0 {
		w.remove(own.Member("oneOf"), edits[i].why)
		w.update(own, edits[i].why, member("anyOf", w.copyOf(n.Get("oneOf"))))
		moved["oneOf"] = own.Member("anyOf")
	}
	required := n.Get("required").Len()
	for _, e := range edits {
		if e.inherit {
			w.remove(own.Member("$ref"), e.why)
			e.update = member("allOf", overlay.List(member("$ref", w.reference(n, here)))).WithAll(e.update)
		}
		if e.optional != "" {
			// Draft 4 forbids an empty list.
			required--
			target := own.Member("required")
			if required > 0 {
				target = target.Equal(e.optional)
			}
			w.remove(target, e.why)
		}
		for _, keyword := range e.remove {
			w.remove(own.Member(keyword), e.why)
		}
		if e.update != nil {
			w.update(own, e.why, e.update)
		}
	}
	return moved
}

// reference is what the $ref of n has become.
func (w *writer) reference(n *tree.Node, here spot) *overlay.Value {
	if toCopy := w.enter(w.target(n), here); toCopy != "" {
		return overlay.Text(toCopy)
	}
	return overlay.Text(w.fromRoot(n.Get("$ref")))
}

// isAnnotation reports whether a keyword is about the place that a schema is in, or only for readers.
func isAnnotation(keyword string) bool {
	return strings.HasPrefix(keyword, "x-") || slices.Contains([]string{
		"title", "description", "example", "examples", "default", "deprecated", "readOnly", "writeOnly", "nullable",
		"externalDocs", "xml", "$id", "$anchor", "$defs", "$schema", "$comment",
	}, keyword)
}

// addAlternative makes a schema the first of two alternatives, and returns where it now is.
func (w *writer) addAlternative(n *tree.Node, here spot, e edit, moved map[string]overlay.Path) overlay.Path {
	first, path := overlay.Object(), here.path.Member("anyOf").Item(0)
	for keyword, value := range n.Members {
		if isAnnotation(keyword) {
			continue
		}
		if keyword == "$ref" {
			first.With(keyword, w.reference(n, here))
		} else {
			first.With(keyword, w.copyOf(value))
		}
		w.remove(here.path.Member(keyword), e.why)
		moved[keyword] = path.Member(keyword)
	}
	w.update(here.path, e.why, member("anyOf", overlay.List(first, e.alternative)).WithAll(e.update))
	return path
}
