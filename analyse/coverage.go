package analyse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/derived"
	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/analyse/internal/usage"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

// overview is how a run is routed, and the title of its document.
type overview struct {
	facts.Routing
	Title string
}

// overview takes no facts that are not there already, since routing alone is several times as quick.
func (r *Judged) overview(ctx context.Context) (overview, error) {
	if r.DocumentHash == "" && !r.maySetAside() {
		return overview{}, r.verify()
	}
	if r.findFacts(facts.Core) {
		return overview{r.facts.Routing, r.facts.Title}, nil
	}
	return derived.Value(r.Cache, "routing", r.evidenceKey(), func() (o overview, err error) {
		document, err := r.Document()
		if err = cmp.Or(r.verify(), err); err != nil {
			return o, err
		}
		if document != nil {
			o.Title = document.Title
		}
		request := facts.Request{Run: r.Run, Document: document, BasePath: r.basePath, Origins: r.judge.Options.Origins}
		o.Routing, err = facts.Route(ctx, request)
		return o, err
	})
}

// each reads the exchanges that are not set aside.
func (r *Judged) each(ctx context.Context, routing facts.Routing, use func(*run.Exchange)) error {
	for x, err := range r.Run.All(usage.Columns()...) {
		if err == nil && x.Seq%4096 == 0 {
			r.judge.Options.Progress("reading "+r.Input.Path, x.Seq, r.Run.Len())
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
		if routing.SetAside[x.Origin] == 0 {
			use(x)
		}
	}
	return nil
}

// Tally adds the run to a tally, which may be of another document than the run's. If also is not nil, it is given each
// exchange too, with its operation in that document or nil.
func (r *Judged) Tally(ctx context.Context, t *usage.Tally, also func(*run.Exchange, *contract.Operation)) error {
	overview, err := r.overview(ctx)
	if err != nil {
		return err
	}
	switch {
	case r.basePath != nil:
		t.BasePaths = []string{contract.CleanBasePath(*r.basePath)}
	case overview.Inferred:
		t.BasePaths = []string{overview.BasePath}
	default:
		t.BasePaths = t.Document.BasePaths
	}
	locate := overview.Locator(t.Document, r.basePath)
	return r.each(ctx, overview.Routing, func(x *run.Exchange) {
		path, operation, _ := locate(x)
		t.Add(x, path, operation, usage.Moment{})
		if also != nil {
			also(x, operation)
		}
	})
}

// cover makes sure that there is the file behind the view coverage.
func (r *Judged) cover(ctx context.Context) error {
	const name = "coverage.parquet"
	if r.coverage == "" {
		r.coverage, _ = r.Cache.Find(name, r.evidenceKey())
	}
	if r.coverage != "" {
		return nil
	}
	document, err := r.Document()
	if err != nil {
		return err
	}
	tally := usage.NewTally(document, usage.Everything)
	if err := r.Tally(ctx, tally, nil); err != nil {
		return err
	}
	r.coverage, err = r.Cache.Make(name, r.evidenceKey(), tally.Write)
	return err
}

// SharedDocument returns the one document that all the runs are judged against, or nil if none has any.
func SharedDocument(runs []*Judged) (*contract.Document, error) {
	first := runs[0]
	if i := slices.IndexFunc(runs, func(r *Judged) bool { return r.DocumentHash != first.DocumentHash }); i >= 0 {
		return nil, fmt.Errorf("%s and %s do not have the same document: give one for all with --spec",
			first.Input.Path, runs[i].Input.Path)
	}
	return first.Document()
}

// Coverage says how much of its document each run covered or, with total, how much all did together.
func (j *Judge) Coverage(ctx context.Context, inputs []Input, total bool) (all []*report.Coverage, err error) {
	together := 1
	if total {
		together = len(inputs)
	}
	for some := range slices.Chunk(inputs, together) {
		runs, err := j.OpenAll(ctx, some)
		if err != nil {
			return nil, err
		}
		coverage, err := j.coverage(ctx, runs)
		if err = errors.Join(err, CloseAll(runs)); err != nil {
			return nil, err
		}
		all = append(all, coverage)
	}
	return all, nil
}

func (j *Judge) coverage(ctx context.Context, runs []*Judged) (*report.Coverage, error) {
	if len(runs) > 1 {
		if _, err := SharedDocument(runs); err != nil {
			return nil, err
		}
	}
	coverage := &report.Coverage{Notes: []string{}}
	var files []string
	for _, r := range runs {
		if r.DocumentHash == "" {
			return nil, fmt.Errorf("%s has no document to cover: give one with --spec, "+
				"or infer one with `rejudge mend --format document`", r.Input.Path)
		}
		overview, err := r.overview(ctx)
		if err != nil {
			return nil, err
		}
		if err := r.cover(ctx); err != nil {
			return nil, err
		}
		files = append(files, r.coverage)
		coverage.Title = overview.Title
		coverage.Runs = append(coverage.Runs, r.Input.Path)
		coverage.Notes = slices.Compact(append(coverage.Notes, overview.Notes()...))
	}
	if err := usage.Summarise(coverage, files); err != nil {
		return nil, err
	}
	coverage.Hold(j.demands)
	return coverage, nil
}

// reportWithCoverage is Report with the coverage too, if that is to be shown or the settings demand some.
func (r *Judged) reportWithCoverage(ctx context.Context) (*report.Report, error) {
	built, err := r.Report(ctx)
	isWanted := !r.judge.demands.IsZero() || r.judge.Options.Coverage && r.DocumentHash != ""
	if err != nil || !isWanted {
		return built, err
	}
	coverage, err := r.judge.coverage(ctx, []*Judged{r})
	if err != nil {
		return nil, err
	}
	built.SetCoverage(coverage)
	return built, nil
}
