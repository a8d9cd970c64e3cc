package analyse

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/migrate"
	"github.com/rejudge/rejudge/report"
)

// Baseline names the earlier result that runs are compared with. The zero value is none.
type Baseline struct {
	// Path is a run, a recording or any tool's report.
	Path string
	// Spec is the document that Path is judged against. With no Path, each run is its own baseline
	// under that document.
	Spec string
}

// ReportsAgainst is Reports, with each report compared with the baseline.
func (j *Judge) ReportsAgainst(ctx context.Context, inputs []Input, b Baseline) (reports []*report.Report, err error) {
	if b == (Baseline{}) {
		return j.Reports(ctx, inputs)
	}
	before := j
	if b.Spec != "" {
		o := j.Options
		o.Spec = b.Spec
		if before, err = NewJudge(ctx, o); err != nil {
			return nil, err
		}
	}
	if b.Path == "" {
		return j.reportsAcrossDocuments(ctx, inputs, before)
	}
	earlier, err := before.earlier(ctx, b)
	if err != nil {
		return nil, fmt.Errorf("--baseline: %w", err)
	}
	if reports, err = j.Reports(ctx, inputs); err != nil {
		return nil, err
	}
	for _, r := range reports {
		r.Compare(report.JoinEarlier(earlier, r.API.Title), j.Catalogue)
	}
	return reports, nil
}

// earlier has one result for each run that the baseline reports on.
func (j *Judge) earlier(ctx context.Context, b Baseline) ([]report.Earlier, error) {
	// A folder with both a recording and a report is judged again, by the same rules as the run.
	isReport := discover.IsFile(b.Path) && migrate.IsReport(b.Path)
	holdsReport := migrate.IsReport(filepath.Join(b.Path, "report.json")) && !importer.IsRecording(b.Path)
	if isReport || holdsReport {
		if b.Spec != "" {
			return nil, fmt.Errorf("%s is a report, which cannot be judged against --baseline-spec: "+
				"give the run instead", b.Path)
		}
		return earlierReports(b.Path)
	}
	in, err := discover.One(ctx, b.Path)
	if err != nil {
		return nil, err
	}
	reports, err := j.Reports(ctx, []Input{in})
	if err != nil {
		return nil, err
	}
	return []report.Earlier{reports[0].AsEarlier(b.Path)}, nil
}

func earlierReports(path string) ([]report.Earlier, error) {
	reports, err := migrate.Read(path, nil)
	if errors.Is(err, migrate.ErrAmbiguous) {
		return nil, fmt.Errorf("%w; `rejudge migrate` takes --from, and writes a report that needs none", err)
	}
	if err != nil {
		return nil, err
	}
	all := make([]report.Earlier, len(reports))
	for i, r := range reports {
		if !r.ByOperation {
			return nil, fmt.Errorf("%s does not say where its faults were "+
				"(faultsByOperation, or foundFaults in a WFC report): give the whole report", path)
		}
		if all[i], err = r.Baseline(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return all, nil
}
