// Package overlay reads, writes and applies OpenAPI Overlays. speakeasy-api/openapi finds an action's targets and
// changes them. The files are parsed by package tree, so an overlay and its document are read like any other.
package overlay

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	library "github.com/speakeasy-api/openapi/overlay"
	"gopkg.in/yaml.v3"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/capture/run"
)

// Action is one change to a document.
type Action struct {
	// Target is a JSONPath.
	Target      string
	Description string
	// Update is merged into each target. It is nil if the action removes them, or copies into them.
	Update *Value
	Remove bool
	// copy is the JSONPath of what is merged in, from Overlay 1.1 on.
	copy string
	// place is the file and line that the action was read from.
	place string
}

// Read reads the actions of some overlay files, in order.
func Read(paths []string) (actions []Action, err error) {
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("overlay %s: %w", path, errors.Unwrap(err))
		}
		own, err := parse(path, data)
		if err != nil {
			return nil, fmt.Errorf("overlay %s: %w", path, err)
		}
		actions = append(actions, own...)
	}
	return actions, nil
}

func parse(path string, data []byte) (actions []Action, err error) {
	file, err := tree.Parse(path, data)
	if err != nil {
		return nil, err
	}
	version, list := file.Root.Get("overlay").Text(), file.Root.Get("actions")
	switch {
	case file.GarbledAt > 0:
		return nil, fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", file.GarbledAt)
	case version == "":
		return nil, errors.New(`not an OpenAPI Overlay: it has no "overlay" version at the top`)
	case version != "1" && !strings.HasPrefix(version, "1."):
		return nil, fmt.Errorf("version %.20q is not supported; rejudge reads Overlay 1.0 and 1.1", version)
	case list.Kind() != tree.Array:
		return nil, errors.New(`it has no list of "actions"`)
	}
	for _, n := range list.Items() {
		a := Action{
			Target: n.Get("target").Text(), Remove: n.Get("remove").True(), copy: n.Get("copy").Text(),
			place: fmt.Sprintf("%s:%d", path, n.Line),
		}
		if update := n.Get("update"); update != nil && !a.Remove {
			a.Update = From(update)
		}
		if a.Target == "" || n.Get("update") == nil && n.Get("remove") == nil && a.copy == "" {
			return nil, fmt.Errorf(`line %d: an action needs a "target", and "update" or "remove"`, n.Line)
		}
		actions = append(actions, a)
	}
	return actions, nil
}

// Write writes actions as an Overlay 1.0, in YAML or JSON.
func Write(w io.Writer, title string, actions []Action, asJSON bool) error {
	if len(actions) == 0 {
		// An overlay must have an action, and this one changes nothing.
		actions = []Action{{Target: "$.info", Description: "There is nothing to change.", Update: Object()}}
	}
	list := List()
	for _, a := range actions {
		entry := Object().With("target", Text(a.Target)).With("description", Text(a.Description))
		if a.Remove {
			entry.With("remove", Bool(true))
		} else {
			entry.With("update", a.Update)
		}
		list.Append(entry)
	}
	info := Object().With("title", Text(title)).With("version", Text("1.0.0"))
	return Object().With("overlay", Text("1.0.0")).With("info", info).With("actions", list).Write(w, asJSON)
}

// Patch returns a document's root file with the actions applied. note is told of each that has no target.
func Patch(d *contract.Document, actions []Action, note func(sentence string)) (*Value, error) {
	patched := From(d.Files().All[0].Root)
	root := &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{patched.node()}}
	for _, a := range actions {
		targets, err := a.apply(root)
		if err != nil {
			return nil, fmt.Errorf("overlay %s: %w", a.place, err)
		}
		if targets == 0 && note != nil {
			note(fmt.Sprintf("%s: the document has nothing at %s, so the action changes nothing.", a.place, a.Target))
		}
	}
	return patched, nil
}

// apply returns how many targets the action had.
func (a Action) apply(root *yaml.Node) (int, error) {
	// Both versions say that an update of an array is appended to it, but the library does so only for 1.1.
	o := library.Overlay{Version: "1.1.0"}
	o.Actions = []library.Action{{Target: a.Target, Remove: a.Remove, Copy: a.copy}}
	if a.Update != nil {
		o.Actions[0].Update = *a.Update.node()
	}
	path, err := o.NewPath(a.Target, nil)
	if err != nil {
		// Overlay 1.0 is older than the standard for JSONPath, and many write $.paths./pets.get.
		o.JSONPathVersion = library.JSONPathLegacy
		if path, err = o.NewPath(a.Target, nil); err != nil {
			return 0, fmt.Errorf("the target %q is no JSONPath: %w", a.Target, err)
		}
	}
	targets := path.Query(root)
	if err := o.ApplyTo(root); err != nil {
		return 0, err
	}
	for _, target := range targets {
		retype(target, &o.Actions[0].Update)
	}
	return len(targets), nil
}

// retype gives each replaced scalar the type of its new value. The library changes only its text.
func retype(target, update *yaml.Node) {
	if target.Kind == yaml.ScalarNode && update.Kind == yaml.ScalarNode {
		*target = *update
	}
	for name, member := range (*Value)(update).members {
		if own := (*Value)(target).get(name); own != nil {
			retype(own.node(), member.node())
		}
	}
}

// Apply returns the document that the actions make of d. With none, that is d.
func Apply(d *contract.Document, actions []Action, note func(sentence string)) (*contract.Document, error) {
	if len(actions) == 0 {
		return d, nil
	}
	root, err := Patch(d, actions, note)
	if err != nil {
		return nil, err
	}
	source := &run.Document{Root: d.Source.Root, Files: maps.Clone(d.Source.Files)}
	source.Files[source.Root] = root.JSON()
	patched, err := contract.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("with the overlay applied, %w", err)
	}
	keepLines(patched, d)
	return patched, nil
}

// keepLines has the operations point into the files that the user can open. One that an overlay adds is on no line.
func keepLines(patched, original *contract.Document) {
	was := map[[2]string]*contract.Operation{}
	for _, o := range original.Operations {
		was[[2]string{o.Method, o.Template}] = o
	}
	for _, o := range patched.Operations {
		o.Line = 1
		if before := was[[2]string{o.Method, o.Template}]; before != nil {
			o.File = before.File
			o.Line = before.Line
		}
	}
}
