package mend

import (
	"fmt"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/overlay"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/analyse/internal/usage"
)

// plan holds the edits to one document.
type plan struct {
	document *contract.Document
	tally    *usage.Tally
	root     *tree.Node
	dialect  schema.Dialect
	edits    map[*tree.Node][]edit
	// left says what could not be mended.
	left []string
}

// edit is a change to one object of the document. Its parts are carried out in the order of the fields.
type edit struct {
	why string
	// loosens means that the schema will let more values pass, which must never reach a request.
	loosens bool

	// alternative, if it is set, makes the schema a choice between what it was and this.
	alternative *overlay.Value
	// overlapping turns the schema's oneOf into an anyOf.
	overlapping bool
	// inherit turns the schema's $ref into an allOf, since a reference can have nothing beside it.
	inherit bool
	// optional is a name to take off the list of required members.
	optional string
	remove   []string
	update   *overlay.Value
}

func newPlan(tally *usage.Tally) *plan {
	d := tally.Document
	return &plan{
		document: d, tally: tally, root: d.Files().All[0].Root, dialect: d.Dialect(),
		edits: map[*tree.Node][]edit{},
	}
}

func (p *plan) add(at *tree.Node, e edit) {
	if at.Kind() != tree.Object {
		p.leave("%s The document has no object to change at %s.", e.why, p.document.Files().Location(at))
		return
	}
	p.edits[at] = append(p.edits[at], e)
}

func (p *plan) leave(format string, arguments ...any) {
	p.left = append(p.left, fmt.Sprintf(format, arguments...))
}

func (p *plan) isSwagger() bool { return p.dialect == schema.Swagger2 }

// member returns an object with one member.
func member(name string, value *overlay.Value) *overlay.Value {
	return overlay.Object().With(name, value)
}
