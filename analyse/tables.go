package analyse

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"slices"
	"strings"
	"time"

	"github.com/rejudge/rejudge/report"
)

// The report's tables are read from the named queries, so that `rejudge query` cannot give other numbers.
//
//go:embed sql/*.sql
var sqlFiles embed.FS

func ownSQL(name string) string {
	text, _ := sqlFiles.ReadFile("sql/" + name + ".sql")
	return string(text)
}

func single[T any](value *T) []any { return []any{value} }

// RepliesByClass counts the attempts of a session's one run by class of status.
func (s *Session) RepliesByClass(ctx context.Context) (report.ByClass, error) {
	type row struct {
		class    string
		attempts int64
	}
	rows, err := Select(ctx, s, ownSQL("replies-by-class"), func(r *row) []any { return []any{&r.class, &r.attempts} })
	byClass := report.ByClass{}
	for _, r := range rows {
		byClass[r.class] = r.attempts
	}
	return byClass, err
}

// Length returns when a session's one run began and how long it took. Both are zero if it has no times.
func (s *Session) Length(ctx context.Context) (time.Time, time.Duration, error) {
	fields := func(micros *[2]int64) []any { return []any{&micros[0], &micros[1]} }
	spans, err := Select(ctx, s, ownSQL("length"), fields)
	if len(spans) == 0 {
		return time.Time{}, 0, err
	}
	began, ended := time.UnixMicro(spans[0][0]).UTC(), time.UnixMicro(spans[0][1])
	return began, ended.Sub(began), nil
}

// countAttempts fills the rows that no rule affects.
func countAttempts(ctx context.Context, s *Session, rows *report.Rows) (err error) {
	rows.Attempts, err = Select(ctx, s, ownSQL("attempts"), func(a *report.AttemptRow) []any {
		return []any{&a.Operation, &a.Status, &a.Count, &a.Unanswered, &a.OnOpenConnection}
	})
	if err != nil {
		return err
	}
	if rows.RepliesByClass, err = s.RepliesByClass(ctx); err != nil {
		return err
	}
	serverErrors, err := Select(ctx, s, ownSQL("server-errors"), func(e *report.ServerErrors) []any {
		return []any{&e.OperationsAnswering500, &e.OperationsAnsweringAny5xx}
	})
	if err != nil {
		return err
	}
	rows.ServerErrors = serverErrors[0]
	if !slices.ContainsFunc(rows.Attempts, func(a report.AttemptRow) bool { return a.Operation == "" }) {
		return nil
	}
	return countUnmatched(ctx, s, rows)
}

// countUnmatched fills the rows on requests that fit no operation.
func countUnmatched(ctx context.Context, s *Session, rows *report.Rows) (err error) {
	rows.UnmatchedCommonest, err = Select(ctx, s, ownSQL("unmatched"), func(c *report.RequestCount) []any {
		return []any{&c.Method, &c.Path, &c.Count}
	})
	if err != nil {
		return err
	}
	rows.UnmatchedEndpoints, err = Select(ctx, s, ownSQL("unmatched-endpoints"),
		func(e *report.EndpointRow) []any { return []any{&e.Endpoint, &e.Status, &e.Count} },
		sql.Named("most", report.EndpointsListed))
	if err != nil {
		return err
	}
	clean, err := s.runs[0].cleaner()
	for i, e := range rows.UnmatchedEndpoints {
		rows.UnmatchedEndpoints[i].Endpoint = clean.sentence(e.Endpoint)
	}
	return cmp.Or(err, s.runs[0].cleanUnmatched(rows.UnmatchedCommonest))
}

// countSlices fills the timeline.
func countSlices(ctx context.Context, s *Session, rows *report.Rows) (err error) {
	rows.StartedAt, rows.Elapsed, err = s.Length(ctx)
	if err != nil || rows.StartedAt.IsZero() {
		return err
	}
	rows.Interval = report.SliceLength(rows.Elapsed)
	rows.Slices, err = Select(ctx, s, ownSQL("slices"),
		func(row *report.SliceRow) []any { return []any{&row.Slice, &row.Class, &row.Count} },
		sql.Named("start", rows.StartedAt.UnixMicro()),
		sql.Named("length", rows.Interval.Microseconds()),
		sql.Named("last", int64(max(rows.Elapsed-1, 0)/rows.Interval)))
	return err
}

// findBaseURL puts the commonest origin before the base path.
func findBaseURL(ctx context.Context, s *Session, rows *report.Rows) error {
	origins, err := Select(ctx, s, ownSQL("origin"), single[string])
	rows.API.BaseURL = strings.Join(origins, "") + s.runs[0].facts.BasePath
	return err
}

// countFaults fills the rows that come from the verdicts.
func countFaults(ctx context.Context, s *Session, rows *report.Rows) error {
	type fault struct {
		report.FaultRow
		first, last sql.NullTime
	}
	faults, err := Select(ctx, s, ownSQL("faults"), func(f *fault) []any {
		return []any{&f.ID, &f.Operation, &f.Class, &f.Count, &f.FirstSeq, &f.first, &f.last}
	})
	if err != nil {
		return err
	}
	for _, f := range faults {
		f.First, f.Last = f.first.Time.UTC(), f.last.Time.UTC()
		rows.Faults = append(rows.Faults, f.FaultRow)
	}
	faulty, err := Select(ctx, s, ownSQL("faulty"), single[int64])
	if err != nil {
		return err
	}
	rows.FaultyExchanges = faulty[0]
	rows.NotChecked, err = Select(ctx, s, ownSQL("not-checked"), func(n *report.NotCheckedRow) []any {
		return []any{&n.ID, &n.Operation, &n.Reason, &n.Count}
	})
	if err == nil && len(s.judge.Suppressions) > 0 {
		rows.Suppressed, err = Select(ctx, s, ownSQL("suppressed"), func(n *report.SuppressedRow) []any {
			return []any{&n.ID, &n.Problem, &n.Cause, &n.Operation, &n.Endpoint, &n.Reason, &n.Count}
		})
	}
	return err
}
