// Package mend works out the changes that make a document true to the traffic of some runs.
//
// It gathers evidence (the gaps of package usage, and each way in which a reply is off its schema), turns that into
// edits of the document's nodes, and then writes the edits as the actions of an overlay.
//
// It never blesses a bug: no 5xx is evidence, and nothing that a request is held to is loosened.
package mend

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/overlay"
	"github.com/rejudge/rejudge/analyse/internal/usage"
	"github.com/rejudge/rejudge/capture/run"
)

// Mend is the changes to one document.
type Mend struct {
	// Left says in sentences what the traffic has and the changes leave out.
	Left []string
	// Inferred means that there was no document, so the changes are to an empty one.
	Inferred bool

	document *contract.Document
	actions  []overlay.Action
}

// emptyDocument is what a first document is made from. It has a server only to hold a base path that the user gave.
func emptyDocument(ctx context.Context, r *analyse.Judged) (*contract.Document, error) {
	basePath, err := r.BasePath(ctx)
	if err != nil {
		return nil, err
	}
	info := member("title", overlay.Text("Inferred from recorded traffic")).With("version", overlay.Text("0.0.0"))
	root := member("openapi", overlay.Text("3.1.0")).With("info", info)
	if basePath != "" {
		root.With("servers", overlay.List(member("url", overlay.Text(basePath))))
	}
	root.With("paths", overlay.Object())
	return contract.Parse(&run.Document{Root: "openapi", Files: map[string][]byte{"openapi": root.JSON()}})
}

// Runs mends the document that the runs share.
func Runs(ctx context.Context, runs []*analyse.Judged) (*Mend, error) {
	document, err := analyse.SharedDocument(runs)
	if err != nil {
		return nil, err
	}
	m := &Mend{document: document, Inferred: document == nil}
	if m.Inferred {
		if m.document, err = emptyDocument(ctx, runs[0]); err != nil {
			return nil, err
		}
	}
	e, err := gather(ctx, runs, m.document)
	if err != nil {
		return nil, err
	}
	// Once the missing operations and successes are declared, all that they answered is a gap like any other.
	p := newPlan(e.tally)
	p.addOperations()
	p.addSuccesses(e)
	m.take(p)
	if len(m.actions) > 0 {
		extended, err := overlay.Apply(m.document, m.actions, nil)
		if err != nil {
			return nil, err
		}
		if e, err = gather(ctx, runs, extended); err != nil {
			return nil, err
		}
	}
	p = newPlan(e.tally)
	p.addGaps(e)
	p.addMisfits(e)
	m.take(p)
	return m, nil
}

func (m *Mend) take(p *plan) {
	m.actions = append(m.actions, p.actions()...)
	for _, sentence := range p.left {
		if !slices.Contains(m.Left, sentence) {
			m.Left = append(m.Left, sentence)
		}
	}
}

// Actions is how many the overlay has.
func (m *Mend) Actions() int { return len(m.actions) }

// DocumentIsJSON reports whether the document that was mended is written in JSON.
func (m *Mend) DocumentIsJSON() bool {
	return !m.Inferred && json.Valid(m.document.Source.Files[m.document.Source.Root])
}

// WriteOverlay writes an OpenAPI Overlay 1.0, in YAML or JSON.
func (m *Mend) WriteOverlay(w io.Writer, asJSON bool) error {
	title := fmt.Sprintf("What recorded traffic says about %s", cmp.Or(m.document.Title, "the API"))
	return overlay.Write(w, title, m.actions, asJSON)
}

// WriteDocument writes the document's root file with the changes made, in YAML or JSON.
func (m *Mend) WriteDocument(w io.Writer, asJSON bool) error {
	patched, err := overlay.Patch(m.document, m.actions, nil)
	if err != nil {
		return err
	}
	return patched.Write(w, asJSON)
}

func gather(ctx context.Context, runs []*analyse.Judged, document *contract.Document) (*evidence, error) {
	e := &evidence{
		document: document, tally: usage.NewTally(document, usage.WithShapes), misfits: map[misfitKey]*misfit{},
		malformed: map[*contract.Operation]int64{}, untyped: map[*contract.Operation]int64{},
	}
	for _, r := range runs {
		if err := r.Tally(ctx, e.tally, e.checkReply); err != nil {
			return nil, err
		}
	}
	return e, nil
}
