package analyse

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/queries"
	"github.com/rejudge/rejudge/report"
)

// count judges the run, and fills the rows that come from SQL. Each goroutine fills fields of its own.
func (r *Judged) count(ctx context.Context) (rows report.Rows, err error) {
	w, err := r.workspace(ctx, facts.Core)
	if err != nil {
		return rows, err
	}
	var counters errgroup.Group
	counters.Go(func() error { return r.countTraffic(ctx, w, &rows) })
	counters.Go(func() error { return r.countFindings(ctx, w, &rows) })
	if err := counters.Wait(); err != nil {
		return rows, err
	}
	return rows, r.cleanRows(&rows)
}

// countTraffic fills the rows that no rule affects.
func (r *Judged) countTraffic(ctx context.Context, w *queries.Workspace, rows *report.Rows) error {
	if err := countAttempts(ctx, w, rows); err != nil {
		return err
	}
	if err := countSlices(ctx, w, rows); err != nil {
		return err
	}
	return r.findBaseURL(ctx, w, rows)
}

// countFindings fills the rows that come from the verdicts.
func (r *Judged) countFindings(ctx context.Context, w *queries.Workspace, rows *report.Rows) error {
	if err := r.judgeIn(ctx, w); err != nil {
		return err
	}
	var counters errgroup.Group
	counters.Go(func() error { return r.countFaults(ctx, w, rows) })
	counters.Go(func() error { return r.countProblems(ctx, w, rows) })
	counters.Go(func() (err error) {
		rows.Samples, err = r.sample(ctx, w)
		return err
	})
	return counters.Wait()
}

// cleanRows masks the paths and causes, which may quote anything.
func (r *Judged) cleanRows(rows *report.Rows) error {
	if len(rows.Problems) == 0 && len(rows.UnmatchedCommonest) == 0 {
		return nil
	}
	clean, err := r.cleaner()
	if err != nil {
		return err
	}
	for i := range rows.Problems {
		p := &rows.Problems[i]
		p.Cause, p.Endpoint = clean.sentence(p.Cause), clean.sentence(p.Endpoint)
	}
	for i, e := range rows.UnmatchedEndpoints {
		rows.UnmatchedEndpoints[i].Endpoint = clean.sentence(e.Endpoint)
	}
	for i, request := range rows.UnmatchedCommonest {
		rows.UnmatchedCommonest[i].Path = clean.sentence(request.Path)
	}
	return nil
}
