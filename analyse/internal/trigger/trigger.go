// Package trigger finds which input brings a failure on. It compares the requests that have a problem with the
// successes of the same operation, and names what sets them apart only where chance and other inputs are ruled out.
//
// It searches a sample of bounded size, and then counts what it found over the whole run, so memory stays flat.
package trigger

import (
	"context"
	"maps"
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

// The outcomes of a Group that are no problem's hash.
const (
	Succeeded = "succeeded"
	Refused   = "refused"
)

// Key is one operation and one outcome.
type Key struct{ Operation, Outcome string }

// Group is some exchanges of one operation with one outcome.
type Group struct {
	Key
	Seqs []int64
	// Total is how many the run has, if Seqs is a sample.
	Total int
}

// Traffic is a run, sorted by outcome.
type Traffic struct {
	Run      *run.Run
	Document *contract.Document
	Router   *contract.Router
	// Samples has a random sample of each problem to explain, and of the successes of its operation.
	Samples []Group
	// Between returns every exchange of some operations whose Seq lies between two others, inclusive.
	Between func(operations []string, first, last int64) ([]Group, error)
}

type finder struct {
	Traffic
	inputs   map[string]*inputs
	existing *existing
}

// Find returns the triggers of each problem on each operation.
func Find(ctx context.Context, t Traffic) (map[Key][]report.Trigger, error) {
	f := &finder{Traffic: t, inputs: map[string]*inputs{}}
	collections := map[string]bool{}
	for _, o := range t.Document.Operations {
		if !slices.ContainsFunc(t.Samples, func(g Group) bool { return g.Operation == o.Name }) {
			continue
		}
		f.inputs[o.Name] = declare(o)
		for _, in := range f.inputs[o.Name].all {
			collections[in.collection] = true
		}
	}
	delete(collections, "")
	f.existing = newExisting(collections)
	inquiries, err := f.search(ctx)
	if err != nil || len(inquiries) == 0 {
		return nil, err
	}
	if err := f.countAll(ctx, inquiries); err != nil {
		return nil, err
	}
	triggers := map[Key][]report.Trigger{}
	for key, q := range inquiries {
		triggers[key] = q.triggers(key.Operation)
	}
	return triggers, nil
}

// search returns an inquiry for each problem that has a suspect.
func (f *finder) search(ctx context.Context) (map[Key]*inquiry, error) {
	samples := map[Key]*sample{}
	for _, g := range f.Samples {
		samples[g.Key] = newSample(g.Total)
	}
	err := f.read(ctx, f.Samples, f.existing.learn, func(key Key, r request) { samples[key].add(r) })
	if err != nil {
		return nil, err
	}
	for _, s := range samples {
		s.resolve(f.existing)
	}
	inquiries := map[Key]*inquiry{}
	for key, faults := range samples {
		successes := samples[Key{key.Operation, Succeeded}]
		if key.Outcome == Succeeded || successes == nil || len(successes.requests) == 0 {
			continue
		}
		if found := suspects(faults, successes); len(found) > 0 {
			inquiries[key] = &inquiry{suspects: found, tallies: map[uint]*tally{}}
		}
	}
	return inquiries, ctx.Err()
}

// page is how many exchanges are listed at a time.
const page = 250_000

func (f *finder) countAll(ctx context.Context, inquiries map[Key]*inquiry) error {
	byOperation := map[string][]*inquiry{}
	suspected := map[string][]condition{}
	for key, q := range inquiries {
		byOperation[key.Operation] = append(byOperation[key.Operation], q)
		for _, s := range q.suspects {
			suspected[key.Operation] = append(suspected[key.Operation], s.conditions...)
		}
	}
	for operation, conditions := range suspected {
		f.inputs[operation] = f.inputs[operation].deciding(conditions)
	}
	count := func(key Key, r request) {
		met := slices.Concat(r.met, f.existing.unknown(r.references, r.seq))
		if q := inquiries[key]; q != nil {
			q.count(met, tally{faults: 1})
		}
		for _, q := range byOperation[key.Operation] {
			switch key.Outcome {
			case Succeeded:
				q.count(met, tally{successes: 1})
			case Refused:
				q.count(met, tally{refusals: 1})
			}
		}
	}
	for first := int64(1); first <= f.Run.Len(); first += page {
		groups, err := f.Between(slices.Sorted(maps.Keys(byOperation)), first, first+page-1)
		if err != nil {
			return err
		}
		if err := f.read(ctx, groups, nil, count); err != nil {
			return err
		}
	}
	return nil
}
