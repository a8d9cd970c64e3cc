// Package trigger finds which input brings a failure on. It compares the requests that have a problem with the
// successes of the same operation, and names what sets them apart only where chance and other inputs are ruled out.
//
// It searches a sample of bounded size, and then counts what it found over the whole run, so memory stays flat.
package trigger

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/message"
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
	var err error
	if f.existing, err = findExisting(ctx, t.Run, collections); err != nil {
		return nil, err
	}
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
	err := f.visit(ctx, f.Samples, func(key Key, met []condition, echoed []string) { samples[key].add(met, echoed) })
	if err != nil {
		return nil, err
	}
	inquiries := map[Key]*inquiry{}
	for key, faults := range samples {
		successes := samples[Key{key.Operation, Succeeded}]
		if key.Outcome == Succeeded || successes == nil || successes.size == 0 {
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
	for key, q := range inquiries {
		byOperation[key.Operation] = append(byOperation[key.Operation], q)
	}
	count := func(key Key, met []condition, _ []string) {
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
		if err := f.visit(ctx, groups, count); err != nil {
			return err
		}
	}
	return nil
}

// visit reads the requests of some groups, and shows them to use one at a time, in no set order.
func (f *finder) visit(ctx context.Context, groups []Group, use func(Key, []condition, []string)) error {
	type entry struct {
		seq int64
		key *Key
	}
	var entries []entry
	for i, g := range groups {
		for _, seq := range g.Seqs {
			if f.inputs[g.Operation] != nil {
				entries = append(entries, entry{seq, &groups[i].Key})
			}
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.seq, b.seq) })
	// An exchange with two problems has two entries.
	var seqs []int64
	var starts []int
	for i, e := range entries {
		if i == 0 || e.seq != entries[i-1].seq {
			seqs, starts = append(seqs, e.seq), append(starts, i)
		}
	}
	starts = append(starts, len(entries))
	var mu sync.Mutex
	err := f.Run.Visit(seqs, func(i int, x *run.Exchange) {
		if ctx.Err() != nil {
			return
		}
		own := entries[starts[i]:starts[i+1]]
		values := f.inputs[own[0].key.Operation].read(x, f.Router.RouteExchange(x))
		met, echoed := f.conditions(values, x.Seq), echoes(values, x)
		mu.Lock()
		defer mu.Unlock()
		for _, e := range own {
			use(*e.key, met, echoed)
		}
	})
	return cmp.Or(err, ctx.Err())
}

func (f *finder) conditions(values []value, seq int64) (met []condition) {
	// Nothing exists under a parent that does not, so in a path only the first such value counts.
	pathIsKnown := true
	for _, v := range values {
		met = slices.AppendSeq(met, v.conditions)
		inPath := strings.HasPrefix(v.input.name, "path.")
		if v.input.collection == "" || v.text == "" || v.traits.has(equals) || inPath && !pathIsKnown {
			continue
		}
		if f.existing.lacks(v.input.collection, v.text, seq) {
			met = append(met, condition{input: v.input.name, trait: unknown})
			pathIsKnown = pathIsKnown && !inPath
		}
	}
	return met
}

// shortestEcho is the length from which a name or value is not likely to be in a message by chance.
const shortestEcho = 3

// echoes lists the inputs whose name or value is in the message of a server error.
func echoes(values []value, x *run.Exchange) (inputs []string) {
	if x.Status < 500 {
		return nil
	}
	said := message.Text(x.Reply.Body)
	for _, v := range values {
		for _, text := range []string{v.input.own, v.text} {
			if len(text) >= shortestEcho && strings.Contains(said, text) {
				inputs = append(inputs, v.input.name)
			}
		}
	}
	return inputs
}
