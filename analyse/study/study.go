// Package study compares tools over many runs. Each run is judged and measured once, and its
// measures are kept in its cache with the moment at which each thing was first seen. Everything else,
// a budget included, is worked out from those, so a second comparison reads no traffic.
package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/internal/derived"
	"github.com/rejudge/rejudge/analyse/study/internal/sheet"
	"github.com/rejudge/rejudge/capture/codecoverage"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report/comparison"
)

// Options say how runs are compared. The zero value compares the tools on each API, uncut.
type Options struct {
	// Judging is how every run is judged. What a tool meant by a request is never used. Its Spec may be a folder
	// that has a document for each API, under the API's name.
	Judging analyse.Options
	// Specs gives an API's document, in place of Judging's and its runs' own.
	Specs map[string]string
	// Layout says which labels the paths give.
	Layout discover.Layout
	// By names the labels that tell the compared things apart, in place of "tool".
	By     []string
	Budget Budget
	// Focus names the metrics whose tests and plots are shown.
	Focus []string
	// OnlyFocus means that no other metric will be shown, so that those which are dear need not be measured.
	OnlyFocus bool
	// OldRESTgym follows RESTgym 2.0.1 in place of the later version.
	OldRESTgym bool
	// From is the catalogue version or file of reports that do not show their own.
	From string
	// Values is a CSV file with a row for each run, whose numeric columns become metrics. It needs no runs.
	Values string
}

// ErrNothingAnswered means that no run of a study has a single reply.
var ErrNothingAnswered = errors.New("no run has a reply, so there is nothing to compare")

// study is one comparison in the making.
type study struct {
	Options
	judge *analyse.Judge
	// documents is the folder that has a document for each API, if there is one.
	documents string
	// judges are those of the APIs that have a document from Specs or from that folder.
	judges  map[string]*analyse.Judge
	entries []*entry
	// table is that of Values, or nil.
	table *sheet.Table
	// judging limits how many runs are in DuckDB at once, since each takes its full share of memory.
	judging chan struct{}
	// plans holds a plan for each document, by its hash.
	plans sync.Map
	notes notes
	// bucketsErrors means that errors are counted by RESTgym's criterion too.
	bucketsErrors bool
	// narrowed means that on some API a kind that was found is left out of the totals.
	narrowed bool
}

// entry is one run, or one report that stands for a run.
type entry struct {
	comparison.Run
	input  analyse.Input
	labels map[string]string
	// ownDocument is the hash of the document that the run was stored with.
	ownDocument string
	// crash says how the tool crashed, if it did.
	crash string
	// codeGaps say why some code coverage could not be used.
	codeGaps []string
	// identity tells copies of one run from repetitions.
	identity identity

	measures *measures
	timeline timeline
	claim    *claim
	row      *sheet.Row
	// declared has the operations of the document that was named for a report's API, if one was.
	declared matcher

	// The rest is known once the budget is.
	extent extent
	found  map[fault]bool
	// names are those of the API's operations, as found has them. It is empty if they are not listed.
	names map[string]bool
	// kinds are those that it could have shown, and nil if its faults are not known.
	kinds []string
}

func newStudy(ctx context.Context, o Options) (s *study, err error) {
	o.Judging.IgnoreIntent = true
	var documents string
	if isFolder(o.Judging.Spec) {
		documents, o.Judging.Spec = o.Judging.Spec, ""
	}
	s = &study{Options: o, documents: documents, judges: map[string]*analyse.Judge{}, judging: make(chan struct{}, 2)}
	s.bucketsErrors = o.showsRESTgymErrors()
	if o.Judging.Memory > 0 {
		s.judging = make(chan struct{}, 1)
	}
	if progress := o.Judging.Progress; progress != nil {
		// The study's own progress, by runs, says more than that of whichever run spoke last.
		o.Judging.Progress = func(stage string, done, total int64) {
			if len(s.entries) <= 2 {
				progress(stage, done, total)
			}
		}
	}
	if s.judge, err = analyse.NewJudge(ctx, o.Judging); err != nil {
		return nil, err
	}
	for _, api := range slices.Sorted(maps.Keys(o.Specs)) {
		if err := s.useDocument(ctx, api, o.Specs[api]); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Compare judges the runs, recordings and reports that the paths name or hold, and compares them.
func Compare(ctx context.Context, paths []string, o Options) (*comparison.Comparison, error) {
	s, err := newStudy(ctx, o)
	if err != nil {
		return nil, err
	}
	if o.Values != "" {
		if s.table, err = sheet.Read(o.Values, o.By...); err != nil {
			return nil, err
		}
		if len(paths) == 0 {
			return s.compareTable()
		}
	}
	metrics, err := s.metrics()
	if err != nil {
		return nil, err
	}
	var from *catalogue.Catalogue
	if o.From != "" {
		if from, err = catalogue.Load(o.From); err != nil {
			return nil, err
		}
	}
	if err := s.find(ctx, paths, from); err != nil {
		return nil, err
	}
	if err := s.findDocuments(ctx); err != nil {
		return nil, err
	}
	if err := s.loadForReports(ctx); err != nil {
		return nil, err
	}
	s.poolMeasured()
	// What can be refused from the manifests is, before any run is judged. A recording shows its
	// document only once it has been read.
	if _, err := s.group(); err != nil {
		return nil, err
	}
	if err := s.measureAll(ctx); err != nil {
		return nil, err
	}
	for _, e := range s.entries {
		e.findLateCode()
	}
	c, err := s.group()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(s.checkCopies(), s.matchRows()); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(s.entries, func(e *entry) bool { return e.claim != nil || e.measures.Answered }) {
		return nil, ErrNothingAnswered
	}
	s.fill(c, metrics)
	return c, nil
}

// Prepare leaves in each stored run's cache all that Compare needs of it under the same options.
// Any number of processes may prepare runs on one disk at once.
func Prepare(ctx context.Context, inputs []analyse.Input, judging analyse.Options) error {
	s, err := newStudy(ctx, Options{Judging: judging})
	if err != nil {
		return err
	}
	for _, in := range inputs {
		if in.Recording {
			s.judge.Options.Note(fmt.Sprintf("%s is a recording, so nothing is kept of it for `compare`; store it with `rejudge import` first.", in.Path))
		} else {
			s.entries = append(s.entries, &entry{input: in})
		}
	}
	return s.measureAll(ctx)
}

// mostAtOnce is how many runs are measured at the same time, which bounds the memory.
const mostAtOnce = 8

func (s *study) measureAll(ctx context.Context) error {
	var done atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(min(runtime.GOMAXPROCS(0), mostAtOnce))
	if s.Judging.Memory > 0 {
		workers.SetLimit(1)
	}
	for _, e := range s.entries {
		workers.Go(func() (err error) {
			if err = ctx.Err(); err == nil && e.claim == nil {
				err = s.load(ctx, e)
			}
			if s.Judging.Progress != nil {
				s.Judging.Progress("measuring runs", done.Add(1), int64(len(s.entries)))
			}
			return err
		})
	}
	return workers.Wait()
}

// load takes a run's measures from its cache, or makes them.
func (s *study) load(ctx context.Context, e *entry) (err error) {
	judge := s.judge
	if own := s.judges[e.labels["api"]]; own != nil {
		judge = own
	}
	r, err := judge.Open(ctx, e.input)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	e.labels, e.Hash, e.Document, e.ownDocument = r.Labels, r.Run.Hash(), r.DocumentHash, r.Run.DocumentHash()
	e.markEnding(r.Run.Manifest.Source.ToolRun)
	e.codeGaps = codecoverage.GapsAmong(r.Run.Manifest.Source.Gaps)
	if e.identity, err = identityOf(r.Run); err != nil {
		return err
	}
	key := derived.Key(r.Key(), fmt.Sprint(restgymRules(r.Labels["api"])))
	m, found := derived.Load[*measures](r.Cache, "measures", key)
	if !found && !s.bucketsErrors {
		// Measures with the buckets serve a study that does not show them, and not the other way round.
		key = derived.Key(r.Key())
		m, found = derived.Load[*measures](r.Cache, "measures", key)
	}
	if found && s.Budget.given() {
		e.timeline, found = derived.Load[timeline](r.Cache, "timeline", key)
	}
	if e.measures = m; found {
		return nil
	}
	var line timeline
	if e.measures, line, err = s.measure(ctx, r); err != nil {
		return err
	}
	if s.Budget.given() {
		e.timeline = line
	}
	return errors.Join(derived.Store(r.Cache, "timeline", key, line), derived.Store(r.Cache, "measures", key, e.measures))
}
