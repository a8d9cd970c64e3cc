package report

import (
	"cmp"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report/escape"
)

func writeUps(rows *Rows, k kinds) []Finding {
	findings := make([]Finding, len(rows.Samples))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, sample := range rows.Samples {
		workers.Go(func() error {
			findings[i] = writeUp(sample, k.category(sample.ID), rows)
			return nil
		})
	}
	_ = workers.Wait() // none can fail
	return findings
}

func writeUp(sample Sample, category Category, rows *Rows) Finding {
	x, share := shared(sample.Exchange, rows.Schemes)
	finding := Finding{
		Category:    category,
		Problem:     sample.Problem,
		Cause:       shareCause(sample.Cause),
		requestSize: sample.RequestSize,
		Operation:   OperationName(sample.Operation),
		Summary:     share(cmp.Or(sample.Summary, category.Title)),
		Details:     shareDetails(sample.Details, x, share),
		Curl:        curlOrExport(x, rows.RunPath),
		Status:      x.Status,
		StatusClass: Class(x.Status),
		Interaction: NewInteraction(x, OperationName(sample.Operation), MostBodyBytesKept),
		Seq:         x.Seq,
		Evidence:    append([]int64{}, sample.Evidence...),
	}
	finding.fuller = NewInteraction(x, finding.Operation, safeToShow(x))
	finding.Message = escape.Cut(share(sample.Message), longestSentence)
	for _, step := range sample.Steps {
		masked, _ := shared(step, rows.Schemes)
		finding.Steps = append(finding.Steps, Step{step.Seq, step.Status, curlOrExport(masked, rows.RunPath)})
	}
	return finding
}

// safeToShow is how many bytes of a body can be shown. The mask may have missed a secret that a cut runs through, so
// the end of a long body that was cut is left out.
func safeToShow(x *run.Exchange) int {
	most := math.MaxInt
	for _, m := range []*run.Message{&x.Request, &x.Reply} {
		if m.BodyState == run.Cut {
			most = min(most, max(len(m.Body)-MostBodyBytesKept, MostBodyBytesKept))
		}
	}
	return most
}

func curlOrExport(x *run.Exchange, runPath string) string {
	if len(x.Request.Body) > MostBodyBytesKept {
		return exportCommand(runPath, x.Seq)
	}
	return Curl(x)
}

// MostSteps is the longest sequence that a report spells out.
const MostSteps = 10

// StepsOf returns, in order, the exchanges that it takes to show a finding.
func StepsOf(seq int64, evidence []int64) []int64 {
	seqs := append([]int64{seq}, evidence...)
	slices.Sort(seqs)
	return slices.Compact(seqs)
}
