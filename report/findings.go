package report

import (
	"cmp"
	"runtime"

	"golang.org/x/sync/errgroup"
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
		Curl:        exportCommand(rows.RunPath, x.Seq),
		Status:      x.Status,
		StatusClass: Class(x.Status),
		Interaction: NewInteraction(x, OperationName(sample.Operation), MostBodyBytesKept),
		Seq:         x.Seq,
		Evidence:    append([]int64{}, sample.Evidence...),
	}
	if len(x.Request.Body) <= MostBodyBytesKept {
		finding.Curl = Curl(x)
	}
	return finding
}
