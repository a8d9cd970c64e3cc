package analyse

import (
	"cmp"
	"context"
	"maps"
	"runtime/debug"
	"slices"
	"strconv"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/derived"
	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/analyse/rules"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/queries"
	"github.com/rejudge/rejudge/report"
)

// established is a run's facts, with all that reports and views take from the document, so that a
// cached run is judged again without parsing that.
type established struct {
	facts.Overview
	Title            string
	DeclaresSecurity bool
	Schemes          []mask.Scheme
	Operations       []queries.Operation
	Places           []place
	Issues           []report.DocumentIssue

	tier facts.Tier
	path string
}

// place is where an operation is declared. File is empty for the document's root, whose name may change.
type place struct {
	File string
	Line int
}

func (r *Judged) factsKey(tier facts.Tier) string {
	return derived.Key(r.evidenceKey(), strconv.Itoa(int(tier)))
}

// findFacts looks for kept facts of at least the given tier.
func (r *Judged) findFacts(tier facts.Tier) bool {
	if r.facts != nil && r.facts.tier >= tier {
		return true
	}
	for t := tier; t <= facts.Deep; t++ {
		key := r.factsKey(t)
		if e, found := derived.Load[established](r.Cache, "overview", key); found {
			if e.path, found = r.Cache.Find("facts.parquet", key); found {
				e.tier, r.facts = t, &e
				return true
			}
		}
	}
	return false
}

// establish makes sure that there are facts of at least the given tier.
func (r *Judged) establish(ctx context.Context, tier facts.Tier) error {
	if r.findFacts(tier) {
		return nil
	}
	document, err := r.Document()
	if err = cmp.Or(r.verify(), err); err != nil {
		return err
	}
	var e established
	path, err := r.Cache.Make("facts.parquet", r.factsKey(tier), func(path string) (err error) {
		e, err = r.writeFacts(ctx, document, tier, path)
		return err
	})
	if err != nil {
		return err
	}
	e.tier, e.path, r.facts = tier, path, &e
	return derived.Store(r.Cache, "overview", r.factsKey(tier), e)
}

// writeFacts starts again when a slow pattern is abandoned on the way, so that no verdict depends on
// which exchanges came first. It then takes its own copy of the document, which other runs share.
func (r *Judged) writeFacts(ctx context.Context, document *contract.Document, tier facts.Tier, path string) (established, error) {
	clean, err := r.cleaner()
	if err != nil {
		return established{}, err
	}
	for shared, abandoned := true, 0; ; shared = false {
		overview, err := facts.Write(ctx, facts.Request{
			Run: r.Run, Document: document, BasePath: r.basePath, Origins: r.judge.Options.Origins, Tier: tier,
			Secrets:  clean.masker,
			Progress: func(done int64) { r.judge.Options.Progress("judging "+r.Input.Path, done, r.Run.Len()) },
		}, path)
		slow := document.AbandonedPatterns()
		switch {
		case err != nil || len(slow) == abandoned:
			e := describe(document, slow)
			e.Overview = overview
			return e, err
		case shared:
			if document, err = contract.Parse(document.Source); err != nil {
				return established{}, err
			}
		default:
			abandoned = len(slow)
		}
	}
}

func describe(d *contract.Document, slow []contract.Issue) (e established) {
	if d == nil {
		return e
	}
	e.Title, e.DeclaresSecurity, e.Schemes = d.Title, len(d.Schemes) > 0, d.MaskSchemes()
	for _, o := range d.Operations {
		// No recording shows a client certificate, so an operation that takes one may seem open.
		unseen := slices.ContainsFunc(o.Security, func(r contract.Requirement) bool {
			return len(r) > 0 && !slices.ContainsFunc(r, func(s *contract.Scheme) bool { return s.In != "" })
		})
		row := queries.Operation{
			Name: o.Name, Method: o.Method, Template: o.Template, Summary: o.Summary,
			ResponsesInPart: o.ResponsesInPart, Secured: o.Secured() && !unseen, Public: o.Public() || unseen,
		}
		for _, response := range o.Responses {
			row.Statuses = append(row.Statuses, response.Status)
		}
		at := place{o.File, o.Line}
		if o.File == d.Source.Root {
			at.File = ""
		}
		e.Operations, e.Places = append(e.Operations, row), append(e.Places, at)
	}
	for _, issue := range slices.Concat(d.Issues, slow) {
		e.Issues = append(e.Issues, report.DocumentIssue{Location: issue.Location, Message: issue.Message, Operation: issue.Operation, Effect: string(issue.Effect)})
	}
	return e
}

func (r *Judged) situation() rules.Situation {
	selection := r.judge.Selection
	s := rules.Situation{Source: r.Run.Manifest.Source, HasDocument: r.DocumentHash != "", UseIntent: selection.UseIntent, UseWire: selection.UseWire}
	if r.facts != nil {
		s.HasNames, s.HasIntent = r.facts.HasNames, r.facts.HasIntent
	}
	return s
}

// rulesTier is the tier that the chosen rules read.
func (r *Judged) rulesTier() facts.Tier { return r.judge.Selection.Tier(r.situation()) }

// After the facts of more exchanges than this, the heap is handed back before DuckDB takes its share.
const heapWorthFreeing = 20_000

// workspace opens facts of at least the given tier, and enough for the rules, to SQL of our own.
func (r *Judged) workspace(ctx context.Context, tier facts.Tier) (*queries.Workspace, error) {
	r.startDB(ctx)
	if err := r.establish(ctx, max(tier, r.rulesTier())); err != nil {
		return nil, err
	}
	if r.work != nil && r.work.Views.Runs[0].Facts == r.facts.path {
		return r.work, nil
	}
	if r.Run.Len() > heapWorthFreeing {
		debug.FreeOSMemory()
	}
	db, err := r.db()
	if err != nil {
		return nil, err
	}
	w, err := queries.NewWorkspace(ctx, db, r.judge.views([]*Judged{r}))
	if err == nil {
		r.work = w
	}
	return w, queries.Own(err)
}

// findVerdicts looks for kept verdicts.
func (r *Judged) findVerdicts() bool {
	if r.verdicts == "" {
		r.verdicts, _ = r.Cache.Find("verdicts.parquet", r.verdictsKey())
	}
	return r.verdicts != ""
}

// judgeAll makes sure that there are verdicts, and facts of at least the given tier.
func (r *Judged) judgeAll(ctx context.Context, tier facts.Tier) error {
	if r.findVerdicts() {
		return r.establish(ctx, tier)
	}
	w, err := r.workspace(ctx, tier)
	if err != nil {
		return err
	}
	return r.judgeIn(ctx, w)
}

// judgeIn runs the rules unless their verdicts are kept, and gives the workspace the views of those.
func (r *Judged) judgeIn(ctx context.Context, w *queries.Workspace) (err error) {
	if !r.findVerdicts() {
		r.verdicts, err = r.Cache.Make("verdicts.parquet", r.verdictsKey(), func(path string) error {
			return r.judge.Selection.Judge(ctx, w, r.situation(), path)
		})
		if err != nil {
			return err
		}
	}
	w.DefineVerdicts(r.judge.views([]*Judged{r}))
	return nil
}

// Workspace judges the run, and opens it to SQL of our own that reads facts of at most the given tier. It lasts until
// the run is released or closed.
func (r *Judged) Workspace(ctx context.Context, tier facts.Tier) (*queries.Workspace, error) {
	w, err := r.workspace(ctx, tier)
	if err != nil {
		return nil, err
	}
	return w, r.judgeIn(ctx, w)
}

// views describes what has been derived so far.
func (j *Judge) views(runs []*Judged) *queries.Views {
	v := &queries.Views{Facts: facts.Columns(), Kinds: j.kinds(), Suppressions: j.Suppressions}
	lowest := facts.Deep
	for _, r := range runs {
		m := &r.Run.Manifest
		row := queries.Run{
			Name: r.Input.Path, API: r.Labels["api"], Tool: r.Labels["tool"], Seed: r.Labels["seed"], Repetition: r.Labels["repetition"], Labels: r.Labels,
			Source: m.Source.Format, StartedAt: m.StartedAt, EndedAt: m.EndedAt, CutShort: m.CutShort, Stored: r.Run.Len(), Skipped: m.Source.Skipped,
			ClockStepNanos: int64(m.Source.ClockStep), Credentials: string(m.Source.Credentials),
			RedirectsHidden: m.Source.RedirectsHidden, Incomplete: m.Source.Incomplete, HasDocument: r.DocumentHash != "",
			Segments: r.Run.SegmentPaths(), Verdicts: r.verdicts, Coverage: r.coverage, ErrorBuckets: r.errorBuckets,
		}
		if e := r.facts; e != nil {
			row.Title, row.BasePath, row.DeclaresSecurity, row.Operations = e.Title, e.BasePath, e.DeclaresSecurity, e.Operations
			row.HasOperations = row.HasDocument || e.HasNames
			row.Facts, row.SetAside = e.path, slices.Sorted(maps.Keys(e.SetAside))
			row.FactsTextBytes = e.TextBytes
			lowest = min(lowest, e.tier)
		}
		v.Runs = append(v.Runs, row)
	}
	v.Lacking = lowest.Lacking()
	return v
}
