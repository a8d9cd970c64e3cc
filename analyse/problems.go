package analyse

import (
	"context"

	"github.com/rejudge/rejudge/analyse/internal/trigger"
	"github.com/rejudge/rejudge/queries"
	"github.com/rejudge/rejudge/report"
)

// countProblems groups the findings, and looks for their triggers.
func (r *Judged) countProblems(ctx context.Context, w *queries.Workspace, rows *report.Rows) error {
	type row struct {
		report.ProblemRow
		examples []byte
	}
	fields := func(p *row) []any {
		return []any{&p.Problem, &p.ID, &p.Cause, &p.Operation, &p.Endpoint, &p.Count, &p.FirstSeq, &p.examples}
	}
	found, err := queries.Read(ctx, w, ownSQL("problems"), fields, queries.Number("examples", report.WriteUpsPerOperationAndKind))
	if err != nil {
		return err
	}
	for _, p := range found {
		p.Examples = evidenceList(p.examples)
		rows.Problems = append(rows.Problems, p.ProblemRow)
	}
	return r.findTriggers(ctx, w, rows)
}

// findTriggers says which inputs bring on the problems in which the server failed. It takes a document to declare them.
func (r *Judged) findTriggers(ctx context.Context, w *queries.Workspace, rows *report.Rows) error {
	if r.DocumentHash == "" || len(rows.Problems) == 0 {
		return nil
	}
	// A 500 may be off its schema too, but the request is not what brings that on.
	var passed []string
	for _, rule := range r.judge.Selection.Chosen {
		if rule.JudgesContent {
			passed = append(passed, rule.ID)
		}
	}
	samples, err := selectGroups(ctx, w, "trigger-samples", queries.Texts("passed", passed))
	if err != nil || len(samples) == 0 {
		return err
	}
	document, err := r.Document()
	if err != nil {
		return err
	}
	between := func(operations []string, first, last int64) ([]trigger.Group, error) {
		return selectGroups(ctx, w, "trigger-outcomes",
			queries.Texts("operations", operations), queries.Number("first", first), queries.Number("last", last))
	}
	triggers, err := trigger.Find(ctx, trigger.Traffic{
		Run: r.Run, Document: document, Router: r.facts.Router(document, r.basePath),
		Samples: samples, Between: between,
	})
	for i, p := range rows.Problems {
		// An operation that takes any method has a row for each, and its triggers go with the first.
		key := trigger.Key{Operation: string(p.Operation), Outcome: p.Problem}
		rows.Problems[i].Triggers = triggers[key]
		delete(triggers, key)
	}
	return err
}

func selectGroups(ctx context.Context, w *queries.Workspace, query string, parameters ...queries.Parameter) ([]trigger.Group, error) {
	type row struct {
		trigger.Group
		seqs []byte
	}
	fields := func(g *row) []any { return []any{&g.Operation, &g.Outcome, &g.Total, &g.seqs} }
	rows, err := queries.Read(ctx, w, ownSQL(query), fields, parameters...)
	groups := make([]trigger.Group, len(rows))
	for i, g := range rows {
		groups[i] = g.Group
		groups[i].Seqs = evidenceList(g.seqs)
	}
	return groups, err
}
