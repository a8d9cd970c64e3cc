package analyse

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/rejudge/rejudge/analyse/internal/usage"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/report"
)

// reportsAcrossDocuments shows what a change to the document does to the same traffic.
func (j *Judge) reportsAcrossDocuments(ctx context.Context, inputs []Input, before *Judge) ([]*report.Report, error) {
	for _, in := range inputs {
		info, err := os.Stat(in.Path)
		if in.Recording && (err != nil || !info.IsDir() && !info.Mode().IsRegular()) {
			return nil, fmt.Errorf("--baseline-spec reads the traffic twice, and %s can be read only once: "+
				"import it first", in.Path)
		}
	}
	reports := make([]*report.Report, len(inputs))
	for i, in := range inputs {
		was, err := before.Open(ctx, in)
		if err != nil {
			return nil, err
		}
		now, err := j.Open(ctx, in)
		if err == nil {
			reports[i], err = now.reportSince(ctx, was)
			err = errors.Join(err, now.Close())
		}
		if err = errors.Join(err, was.Close()); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

// reportSince judges the run beside itself under an older document.
func (r *Judged) reportSince(ctx context.Context, was *Judged) (*report.Report, error) {
	if r.DocumentHash == "" {
		return nil, fmt.Errorf("%s has no document to set beside --baseline-spec: "+
			"give the new one with --spec", r.Input.Path)
	}
	earlier, err := was.Report(ctx)
	if err = errors.Join(err, was.Release()); err != nil {
		return nil, err
	}
	current, err := r.reportWithCoverage(ctx)
	if err != nil {
		return nil, err
	}
	breaking, err := r.breakingSince(ctx, was)
	if err != nil {
		return nil, err
	}
	baseline := earlier.AsEarlier(mask.ShareText(was.judge.Options.Spec))
	// The traffic is the same, so no operation can have stopped succeeding.
	baseline.Called = nil
	current.Compare(baseline, r.judge.Catalogue)
	current.AddBreaking(breaking)
	if then, now := earlier.Unmatched.Requests, current.Unmatched.Requests; then != now {
		current.Notes = append(current.Notes, fmt.Sprintf(
			"Requests that fit no operation: %s under the old document, %s under the new.",
			report.Number(then), report.Number(now)))
	}
	return current, nil
}

func (r *Judged) breakingSince(ctx context.Context, was *Judged) ([]report.Breaking, error) {
	before, err := was.Document()
	if err != nil {
		return nil, err
	}
	after, err := r.Document()
	if err != nil {
		return nil, err
	}
	overview, err := was.overview(ctx)
	if err != nil {
		return nil, err
	}
	// Both are routed as the old one was. A base path inferred for the new one would hide that it has moved.
	routeBefore, routeAfter := overview.Router(before, was.basePath), overview.Router(after, was.basePath)
	changes := usage.NewChanges(before, after, routeBefore, routeAfter, was.Run.Manifest.Source)
	if err := was.each(ctx, overview.Routing, changes.Add); err != nil {
		return nil, err
	}
	return changes.List(), nil
}
