package analyse

import (
	"context"
	"database/sql"
	"embed"
	"slices"
	"strings"
	"time"

	"github.com/rejudge/rejudge/queries"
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

// RepliesByClass counts the attempts of a run by class of status.
func RepliesByClass(ctx context.Context, w *queries.Workspace) (report.ByClass, error) {
	type row struct {
		class    string
		attempts int64
	}
	rows, err := queries.Read(ctx, w, ownSQL("replies-by-class"), func(r *row) []any { return []any{&r.class, &r.attempts} })
	byClass := report.ByClass{}
	for _, r := range rows {
		byClass[r.class] = r.attempts
	}
	return byClass, err
}

// Length returns when a run began and how long it took. Both are zero if it has no times.
func Length(ctx context.Context, w *queries.Workspace) (time.Time, time.Duration, error) {
	fields := func(micros *[2]int64) []any { return []any{&micros[0], &micros[1]} }
	spans, err := queries.Read(ctx, w, ownSQL("length"), fields)
	if len(spans) == 0 {
		return time.Time{}, 0, err
	}
	began, ended := time.UnixMicro(spans[0][0]).UTC(), time.UnixMicro(spans[0][1])
	return began, ended.Sub(began), nil
}

// countAttempts fills the rows on attempts and their replies.
func countAttempts(ctx context.Context, w *queries.Workspace, rows *report.Rows) (err error) {
	rows.Attempts, err = queries.Read(ctx, w, ownSQL("attempts"), func(a *report.AttemptRow) []any {
		return []any{&a.Operation, &a.Status, &a.Count, &a.Unanswered, &a.OnOpenConnection}
	})
	if err != nil {
		return err
	}
	if rows.RepliesByClass, err = RepliesByClass(ctx, w); err != nil {
		return err
	}
	serverErrors, err := queries.Read(ctx, w, ownSQL("server-errors"), func(e *report.ServerErrorRow) []any {
		return []any{&e.Answering500, &e.AnsweringAny5xx}
	})
	if err != nil {
		return err
	}
	rows.ServerErrors = serverErrors[0]
	if !slices.ContainsFunc(rows.Attempts, func(a report.AttemptRow) bool { return a.Operation == "" }) {
		return nil
	}
	return countUnmatched(ctx, w, rows)
}

// countUnmatched fills the rows on requests that fit no operation.
func countUnmatched(ctx context.Context, w *queries.Workspace, rows *report.Rows) (err error) {
	rows.UnmatchedCommonest, err = queries.Read(ctx, w, ownSQL("unmatched"), func(c *report.RequestCount) []any {
		return []any{&c.Method, &c.Path, &c.Count}
	})
	if err != nil {
		return err
	}
	rows.UnmatchedEndpoints, err = queries.Read(ctx, w, ownSQL("unmatched-endpoints"),
		func(e *report.EndpointRow) []any { return []any{&e.Endpoint, &e.Status, &e.Count} },
		queries.Number("most", report.EndpointsListed))
	return err
}

// countSlices fills the timeline.
func countSlices(ctx context.Context, w *queries.Workspace, rows *report.Rows) (err error) {
	rows.StartedAt, rows.Elapsed, err = Length(ctx, w)
	if err != nil || rows.StartedAt.IsZero() {
		return err
	}
	rows.Interval = report.SliceLength(rows.Elapsed)
	rows.Slices, err = queries.Read(ctx, w, ownSQL("slices"),
		func(row *report.SliceRow) []any { return []any{&row.Slice, &row.Class, &row.Count} },
		queries.Number("start", rows.StartedAt.UnixMicro()),
		queries.Number("length", rows.Interval.Microseconds()),
		queries.Number("last", int64(max(rows.Elapsed-1, 0)/rows.Interval)))
	return err
}

// findBaseURL puts the commonest origin before the base path.
func (r *Judged) findBaseURL(ctx context.Context, w *queries.Workspace, rows *report.Rows) error {
	origins, err := queries.Read(ctx, w, ownSQL("origin"), queries.Single[string])
	rows.API.BaseURL = strings.Join(origins, "") + r.facts.BasePath
	return err
}

// countFaults fills the rows on faults, and on what was suppressed or not checked.
func (r *Judged) countFaults(ctx context.Context, w *queries.Workspace, rows *report.Rows) error {
	type fault struct {
		report.FaultRow
		first, last sql.NullTime
	}
	faults, err := queries.Read(ctx, w, ownSQL("faults"), func(f *fault) []any {
		return []any{&f.ID, &f.Operation, &f.Class, &f.Count, &f.FirstSeq, &f.first, &f.last}
	})
	if err != nil {
		return err
	}
	for _, f := range faults {
		f.First, f.Last = f.first.Time.UTC(), f.last.Time.UTC()
		rows.Faults = append(rows.Faults, f.FaultRow)
	}
	faulty, err := queries.Read(ctx, w, ownSQL("faulty"), queries.Single[int64])
	if err != nil {
		return err
	}
	rows.FaultyExchanges = faulty[0]
	rows.NotChecked, err = queries.Read(ctx, w, ownSQL("not-checked"), func(n *report.NotCheckedRow) []any {
		return []any{&n.ID, &n.Operation, &n.Reason, &n.Count}
	})
	if err == nil && len(r.judge.Suppressions) > 0 {
		rows.Suppressed, err = queries.Read(ctx, w, ownSQL("suppressed"), func(n *report.SuppressedRow) []any {
			return []any{&n.ID, &n.Problem, &n.Cause, &n.Operation, &n.Endpoint, &n.Reason, &n.Count}
		})
	}
	return err
}
