package facts

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rejudge/rejudge/analyse/internal/resource"
	"github.com/rejudge/rejudge/capture/run"
)

const (
	// samplesEach is how many exchanges of each sort a collection is learnt from.
	samplesEach = 32
	// maxSorts bounds the survey of a run with no document, where any path may be another collection.
	maxSorts = 1 << 13
	// shortRun is how far refused writes are sampled. They only teach where no write of their sort succeeded.
	shortRun = 10_000
)

// sort is the exchanges that do one thing to the items of one collection, with or without success.
type sort struct {
	template  string
	action    resource.Action
	succeeded bool
}

// picks holds the first exchanges of each sort, in the order in which the sorts were met.
type picks struct {
	sorts []sort
	seqs  map[sort][]int64
}

func (p *picks) add(s sort, seq int64) {
	if p.seqs[s] == nil && len(p.sorts) < maxSorts {
		if p.seqs == nil {
			p.seqs = map[sort][]int64{}
		}
		p.sorts = append(p.sorts, s)
		p.seqs[s] = make([]int64, 0, samplesEach)
	}
	if seqs := p.seqs[s]; seqs != nil && len(seqs) < samplesEach {
		p.seqs[s] = append(seqs, seq)
	}
}

// learnCollections reads the addresses of the whole run, and the bodies of a sample.
func (p *pass) learnCollections(ctx context.Context, r *run.Run) (map[string]*resource.Collection, error) {
	seqs, err := p.pickSamples(ctx, r)
	if err != nil {
		return nil, err
	}
	surveys := map[string]*resource.Survey{}
	var bodies bodyReader
	for parts, err := range r.Parts(read(Usual)...) {
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			for x, err := range part.Among(seqs) {
				if err != nil {
					return nil, err
				}
				s := p.subjectOf(x)
				s.locate(&p.setting)
				if surveys[s.itemSite.template] == nil {
					surveys[s.itemSite.template] = &resource.Survey{}
				}
				surveys[s.itemSite.template].Add(resource.Sample{
					Action: s.action, Operation: s.operation, Get: s.itemSite.get, Name: s.itemName(),
					Sent: bodies.sent(&s), Shown: bodies.shown(&s),
				})
			}
		}
	}
	collections := map[string]*resource.Collection{}
	for template, survey := range surveys {
		collections[template] = survey.Learn()
	}
	return collections, nil
}

// pickSamples returns the Seq of each sample, rising.
func (p *pass) pickSamples(ctx context.Context, r *run.Run) ([]int64, error) {
	var all picks
	for parts, err := range r.Parts("seq", "method", "origin", "target", "status") {
		if err != nil {
			return nil, err
		}
		each := make([]picks, len(parts))
		var pickers errgroup.Group
		pickers.SetLimit(runtime.GOMAXPROCS(0))
		for i, part := range parts {
			pickers.Go(func() error { return p.pickFrom(ctx, part, &each[i]) })
		}
		if err := pickers.Wait(); err != nil {
			return nil, err
		}
		for _, own := range each {
			for _, s := range own.sorts {
				for _, seq := range own.seqs[s] {
					all.add(s, seq)
				}
			}
		}
	}
	var seqs []int64
	for _, s := range all.sorts {
		seqs = append(seqs, all.seqs[s]...)
	}
	slices.Sort(seqs)
	return seqs, nil
}

func (p *pass) pickFrom(ctx context.Context, part run.Part, into *picks) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for x, err := range part.All() {
		if err != nil {
			return err
		}
		succeeded := x.Succeeded()
		showsItem := x.Method == "GET" && succeeded
		sendsItem := x.Method == "PUT" || x.Method == "PATCH" || x.Method == "POST" && succeeded
		sendsItem = sendsItem && (succeeded || x.Seq <= shortRun)
		if !showsItem && !sendsItem || slices.Contains(p.setAside, x.Origin) {
			continue
		}
		s := p.subjectOf(x)
		s.locate(&p.setting)
		into.add(sort{s.itemSite.template, s.action, succeeded}, x.Seq)
	}
	return nil
}
