package trigger

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// input is something that the document lets a request carry. Names that a fuzzer makes up are never inputs, so they
// are never blamed.
type input struct {
	// name is as in body.tags[].name, and own is its last part.
	name, own string
	schema    *schema.Schema
	types     schema.Type
	// enum lists the declared values, as text.
	enum []string
	// collection is that of the things which the input's values name, and empty if they name none.
	collection string

	members map[string]*input
	items   *input
}

// inputs are those of one operation. They never change, and are safe for concurrent use.
type inputs struct {
	operation *contract.Operation
	// parameters go with those declared, and bodies with the media types of the operation's body.
	declared   []*contract.Parameter
	parameters []*input
	bodies     map[*contract.Media]*input
	// body is the body as a whole, under its first media type. It is nil if there is none to read.
	body *input
	// all has each input by its name, so that a member is one input in whichever media type it comes.
	all map[string]*input
}

// A schema may refer to itself, so inputs are listed only this deep, and only until there are this many.
const (
	deepestInput = 6
	mostInputs   = 3000
)

func declare(o *contract.Operation) *inputs {
	d := &inputs{operation: o, bodies: map[*contract.Media]*input{}, all: map[string]*input{}}
	// The path's parameters come in the order of the path, so that a parent is read before its child.
	d.declared = slices.SortedStableFunc(slices.Values(o.Parameters), func(a, b *contract.Parameter) int {
		return strings.Index(o.Template, "{"+a.Name+"}") - strings.Index(o.Template, "{"+b.Name+"}")
	})
	for _, p := range d.declared {
		in := d.add(p.In+"."+p.Name, p.Name, p.Schema)
		if p.In == "path" {
			in.collection = collectionOf(segmentBefore(o.Template, p.Name))
		}
		d.parameters = append(d.parameters, in)
	}
	level := append([]*input{}, d.parameters...)
	if o.Body != nil {
		for _, media := range o.Body.Content {
			d.bodies[media] = d.add("body", "body", media.Schema)
			level = append(level, d.bodies[media])
		}
		d.body = d.all["body"]
	}
	for range deepestInput {
		var next []*input
		for _, in := range level {
			next = append(next, d.expand(in)...)
		}
		level = next
	}
	return d
}

// deciding returns only those inputs that must be read to tell which of some conditions a request meets.
func (d *inputs) deciding(conditions []condition) *inputs {
	isAsked := func(whole string) bool {
		return slices.ContainsFunc(conditions, func(c condition) bool { return isWithin(c.input, whole) })
	}
	few := &inputs{operation: d.operation, bodies: d.bodies}
	for i, p := range d.declared {
		// Whether a value in the path counts as unknown depends on those before it.
		if p.In == "path" || isAsked(d.parameters[i].name) {
			few.declared = append(few.declared, p)
			few.parameters = append(few.parameters, d.parameters[i])
		}
	}
	if isAsked("body") {
		few.body = d.body
	}
	return few
}

// add returns a new input, or the one that has this name and schema already.
func (d *inputs) add(name, own string, s *schema.Schema) *input {
	if known := d.all[name]; known != nil && known.schema == s {
		return known
	}
	in := &input{name: name, own: own, schema: s, types: s.Types(), collection: referredTo(own)}
	for _, value := range s.Enumerated() {
		if value.Kind() != tree.Null {
			in.enum = append(in.enum, value.Text())
		}
	}
	if d.all[name] == nil {
		d.all[name] = in
	}
	return in
}

func (d *inputs) expand(in *input) (children []*input) {
	if in.members != nil || len(d.all) > mostInputs {
		return nil
	}
	in.members = map[string]*input{}
	for _, m := range in.schema.Members() {
		in.members[m.Name] = d.add(in.name+"."+m.Name, m.Name, m.Schema)
		children = append(children, in.members[m.Name])
	}
	if items := in.schema.Items(); items != nil {
		in.items = d.add(in.name+"[]", in.own, items)
		children = append(children, in.items)
	}
	return children
}

// segmentBefore returns "pets" for the parameter id of /pets/{id}.
func segmentBefore(template, parameter string) string {
	before, _, _ := strings.Cut(template, "{"+parameter+"}")
	segments := strings.Split(before, "/")
	return segments[max(0, len(segments)-2)]
}

// referredTo returns the collection that a name such as petId or pet_ids refers to, and otherwise nothing.
func referredTo(name string) string {
	name = strings.TrimSuffix(name, "s")
	for _, suffix := range [...]string{"_id", "-id", "Id", "ID", "_uuid", "Uuid"} {
		if noun, found := strings.CutSuffix(name, suffix); found && noun != "" {
			return collectionOf(noun)
		}
	}
	return ""
}

// anyCollection stands for one that has no name of its own, as under /repos/{owner}/{repo}.
const anyCollection = "*"

// collectionOf gives the singular and the plural one spelling, so that categoryId meets /categories.
func collectionOf(noun string) string {
	stem := strings.TrimRight(strings.ToLower(noun), "seiy")
	if stem == "" || strings.Contains(noun, "{") {
		return anyCollection
	}
	return stem
}

// isWithin reports whether one input is the other, or a part of it.
func isWithin(name, whole string) bool {
	rest, found := strings.CutPrefix(name, whole)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
