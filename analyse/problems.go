package analyse

import (
	"context"
	"database/sql"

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
	for _, p := range found {
		p.Examples = evidenceList(p.examples)
		rows.Problems = append(rows.Problems, p.ProblemRow)
	}
	return err
}
