package analyse

import (
	"context"
	"database/sql"
	"encoding/json"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/trigger"
	"github.com/rejudge/rejudge/report"
)

// countProblems groups the findings.
func countProblems(ctx context.Context, s *Session, rows *report.Rows) error {
	type row struct {
		report.ProblemRow
		examples []byte
	}
	fields := func(p *row) []any {
		return []any{&p.Problem, &p.ID, &p.Cause, &p.Operation, &p.Endpoint, &p.Count, &p.FirstSeq, &p.examples}
	}
	found, err := Select(ctx, s, ownSQL("problems"), fields, sql.Named("examples", report.WriteUpsPerOperationAndKind))
	if err != nil || len(found) == 0 {
		return err
	}
	// A path, or the cause that a user's rule gives, may quote anything.
	clean, err := s.runs[0].cleaner()
	if err != nil {
		return err
	}
	for _, p := range found {
		p.Cause, p.Endpoint = clean.sentence(p.Cause), clean.sentence(p.Endpoint)
		p.Examples = evidenceList(p.examples)
		rows.Problems = append(rows.Problems, p.ProblemRow)
	}
	return nil
}

// findTriggers says which inputs bring on the problems in which the server failed. It takes a document to declare them.
func (r *Judged) findTriggers(ctx context.Context, s *Session, rows *report.Rows) error {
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
	samples, err := selectGroups(ctx, s, "trigger-samples", sql.Named("passed", strings.Join(passed, " ")))
	if err != nil || len(samples) == 0 {
		return err
	}
	document, err := r.Document()
	if err != nil {
		return err
	}
	between := func(operations []string, first, last int64) ([]trigger.Group, error) {
		names, err := json.Marshal(operations)
		if err != nil {
			return nil, err
		}
		return selectGroups(ctx, s, "trigger-outcomes",
			sql.Named("operations", string(names)), sql.Named("first", first), sql.Named("last", last))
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

func selectGroups(ctx context.Context, s *Session, query string, arguments ...any) ([]trigger.Group, error) {
	type row struct {
		trigger.Group
		seqs []byte
	}
	fields := func(g *row) []any { return []any{&g.Operation, &g.Outcome, &g.Total, &g.seqs} }
	rows, err := Select(ctx, s, ownSQL(query), fields, arguments...)
	groups := make([]trigger.Group, len(rows))
	for i, g := range rows {
		groups[i] = g.Group
		groups[i].Seqs = evidenceList(g.seqs)
	}
	return groups, err
}
