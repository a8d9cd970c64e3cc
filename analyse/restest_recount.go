package analyse

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/migrate"
	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/escape"
)

// Recount sets the counts in a tool's own report beside those that its exchanges give now.
type Recount []RecountRow

// RecountRow is one count. Either side is nil if it was not measured.
type RecountRow struct {
	What                 string
	Recorded, Recomputed *int64
}

// Differs reports whether both sides were measured and disagree.
func (r RecountRow) Differs() bool {
	return r.Recorded != nil && r.Recomputed != nil && *r.Recorded != *r.Recomputed
}

// RecountOf judges the run at dir with RESTest's checks, if it was imported with RESTest's report.
// Otherwise the recount is empty.
func RecountOf(ctx context.Context, dir string, o Options) (Recount, error) {
	stored, err := run.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = stored.Close() }()
	data, err := stored.Attachment(importer.ReportAttachment)
	if err != nil || data == nil {
		return nil, err
	}
	claims, err := migrate.Parse(data, nil)
	if err != nil {
		return nil, err
	}
	o.Checks = []string{"restest"}
	judge, err := NewJudge(ctx, o)
	if err != nil {
		return nil, err
	}
	reports, err := judge.Reports(ctx, []Input{{Path: dir}})
	if err != nil {
		return nil, err
	}
	return recount(&claims[0].Claim, reports[0]), nil
}

func recount(theirs *migrate.Claim, ours *report.Report) Recount {
	rows := Recount{{"requests", &theirs.Requests, &ours.Totals.Requests}}
	if theirs.Replies != nil {
		classes := maps.Clone(ours.Replies.ByClass)
		maps.Copy(classes, theirs.Replies.ByClass)
		for _, class := range slices.Sorted(maps.Keys(classes)) {
			rows = append(rows, RecountRow{"attempts, " + class, new(theirs.Replies.ByClass[class]), new(ours.Replies.ByClass[class])})
		}
	}
	if theirs.ServerErrors != nil {
		widen := func(n *int) *int64 {
			if n == nil {
				return nil
			}
			return new(int64(*n))
		}
		rows = append(rows,
			RecountRow{"operations answering 500", widen(theirs.ServerErrors.OperationsAnswering500), widen(ours.ServerErrors.OperationsAnswering500)},
			RecountRow{"operations answering 5xx", widen(theirs.ServerErrors.OperationsAnsweringAny5xx), widen(ours.ServerErrors.OperationsAnsweringAny5xx)})
	}
	recorded, recomputed := map[string]int64{}, map[string]int64{}
	for _, kind := range theirs.Kinds {
		recorded[kind.ID] = kind.Count
	}
	for _, kind := range ours.FaultsByCategory {
		recomputed[kind.ID] = kind.Count
	}
	for _, check := range ours.Checks {
		row := RecountRow{What: fmt.Sprintf("%s (F%d)", check.Title, check.Code)}
		if count, found := recorded[check.ID]; found || theirs.Measures(check.ID) {
			row.Recorded = &count
		}
		if check.State == report.Ran {
			row.Recomputed = new(recomputed[check.ID])
		}
		if row.Recorded != nil || row.Recomputed != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

// Write prints the recount as a table, or nothing if it is empty.
func (r Recount) Write(w io.Writer) error {
	if len(r) == 0 {
		return nil
	}
	number := func(n *int64) string {
		if n == nil {
			return "not measured"
		}
		return report.Number(*n)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "Against report.json:\trecorded\trecomputed")
	for _, row := range r {
		mark := ""
		if row.Differs() {
			mark = "  differs"
		}
		_, _ = fmt.Fprintf(table, "  %s\t%s\t%s%s\n", escape.Terminal(row.What), number(row.Recorded), number(row.Recomputed), mark)
	}
	if slices.ContainsFunc(r, func(row RecountRow) bool { return row.Recomputed == nil }) {
		_, _ = fmt.Fprintln(table, "The store does not hold the document; give it with --spec to recompute the rest.")
	}
	return table.Flush()
}
