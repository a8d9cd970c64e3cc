package analyse

import (
	"context"
	"errors"

	"github.com/rejudge/rejudge/report"
)

// Report judges the run.
func (r *Judged) Report(ctx context.Context) (*report.Report, error) {
	rows, err := r.Rows(ctx)
	if err != nil {
		return nil, err
	}
	return report.Build(rows, r.judge.Catalogue), nil
}

// Reports judges each input in turn.
func (j *Judge) Reports(ctx context.Context, inputs []Input) ([]*report.Report, error) {
	reports := make([]*report.Report, len(inputs))
	for i, in := range inputs {
		r, err := j.Open(ctx, in)
		if err != nil {
			return nil, err
		}
		reports[i], err = r.Report(ctx)
		if err = errors.Join(err, r.Close()); err != nil {
			return nil, err
		}
	}
	return reports, nil
}
