package analyse

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"slices"
	"time"

	"github.com/rejudge/rejudge/queries"
	"github.com/rejudge/rejudge/report"
)

//go:embed sql/*.sql
var sqlFiles embed.FS

func ownSQL(name string) string {
	text, _ := sqlFiles.ReadFile("sql/" + name + ".sql")
	return string(text)
}

// from selects some columns of a named query, which makes the report's tables and the query's the same SQL.
func from(name, columns string) string {
	query, _ := queries.FindNamed(name)
	return fmt.Sprintf("SELECT %s FROM (%s\n)", columns, query)
}

// commonestUnmatched is how many unmatched requests a report names.
const commonestUnmatched = 10

// countAttempts fills the rows that no rule affects, and returns the commonest origin.
func countAttempts(ctx context.Context, s *Session, rows *report.Rows) (origin string, err error) {
	rows.Attempts, err = Select(ctx, s, from("attempts", "coalesce(operation, ''), coalesce(status, 0), attempts, unanswered, on_open_connection"),
		func(a *report.AttemptRow) []any {
			return []any{&a.Operation, &a.Status, &a.Count, &a.Unanswered, &a.OnOpenConnection}
		})
	if err == nil && slices.ContainsFunc(rows.Attempts, func(a report.AttemptRow) bool { return a.Operation == "" }) {
		rows.UnmatchedCommonest, err = Select(ctx, s,
			fmt.Sprintf("%s ORDER BY requests DESC, method, path LIMIT %d", from("unmatched", "coalesce(method, ''), coalesce(path, ''), requests"), commonestUnmatched),
			func(c *report.RequestCount) []any { return []any{&c.Method, &c.Path, &c.Count} })
	}
	if err != nil {
		return "", err
	}
	type span struct {
		began, ended sql.NullInt64
		origin       sql.NullString
	}
	spans, err := Select(ctx, s, ownSQL("span"), func(s *span) []any { return []any{&s.began, &s.ended, &s.origin} })
	if err != nil {
		return "", err
	}
	if whole := spans[0]; whole.began.Valid {
		rows.StartedAt = time.UnixMicro(whole.began.Int64).UTC()
		rows.Elapsed = time.UnixMicro(whole.ended.Int64).Sub(rows.StartedAt)
		err = countSlices(ctx, s, rows)
	}
	return spans[0].origin.String, err
}

func countSlices(ctx context.Context, s *Session, rows *report.Rows) error {
	rows.Interval = report.SliceLength(rows.Elapsed)
	type slice struct {
		report.SliceRow
		status int
	}
	last := max(rows.Elapsed-1, 0) / rows.Interval
	counted, err := Select(ctx, s, fmt.Sprintf(ownSQL("slices"), rows.StartedAt.UnixMicro(), rows.Interval.Microseconds(), last),
		func(s *slice) []any { return []any{&s.Slice, &s.status, &s.Count} })
	for _, c := range counted {
		c.Class = report.Class(c.status)
		rows.Slices = append(rows.Slices, c.SliceRow)
	}
	return err
}

// countFaults fills the rows that come from the verdicts.
func countFaults(ctx context.Context, s *Session, rows *report.Rows) error {
	type fault struct {
		report.FaultRow
		first, last sql.NullTime
	}
	faults, err := Select(ctx, s, from("faults", "id, coalesce(operation, ''), status_class, faults, first_seq, first_seen_at, last_seen_at"),
		func(f *fault) []any {
			return []any{&f.ID, &f.Operation, &f.Class, &f.Count, &f.FirstSeq, &f.first, &f.last}
		})
	if err != nil {
		return err
	}
	for _, f := range faults {
		f.First, f.Last = f.first.Time.UTC(), f.last.Time.UTC()
		rows.Faults = append(rows.Faults, f.FaultRow)
	}
	faulty, err := Select(ctx, s, ownSQL("faulty"), func(n *int64) []any { return []any{n} })
	if err != nil {
		return err
	}
	rows.FaultyExchanges = faulty[0]
	rows.NotChecked, err = Select(ctx, s, from("not-checked", "id, coalesce(operation, ''), reason, replies"),
		func(n *report.NotCheckedRow) []any { return []any{&n.ID, &n.Operation, &n.Reason, &n.Count} })
	if err == nil && len(s.judge.Suppressions) > 0 {
		rows.Suppressed, err = Select(ctx, s, ownSQL("suppressed"),
			func(n *report.SuppressedRow) []any { return []any{&n.ID, &n.Operation, &n.Reason, &n.Count} })
	}
	return err
}
