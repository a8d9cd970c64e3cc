// Package draft cuts a sequence of requests down to the least that still passes a test. It drops requests,
// then parameters, headers and members, and then simplifies values, until nothing more can go. It sends
// nothing itself.
package draft

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
)

// Result is what a test makes of a sequence.
type Result uint8

// The results. Served is Lost with the failing request now a success, which shows what brings a crash on.
const (
	Lost Result = iota
	Served
	Shown
)

// Options describe the sequence and its test.
type Options struct {
	// Test says whether some exchanges still show the problem. It is never asked the same twice.
	Test func([]*run.Exchange) Result
	// Failing is the Seq of the request that the problem is charged to. Template is its operation's, if any.
	Failing  int64
	Template string
	// Crashes means that the server fails on that request, so its path parameters are worth varying.
	Crashes bool
	// OnlyFailing leaves the other requests as they are.
	OnlyFailing bool
	// Tag is what replay.Tagged put into names, or would put.
	Tag     string
	Schemes []mask.Scheme
}

// Draft is a sequence that shows a problem.
type Draft struct {
	options Options
	steps   []*Step
	// results remembers what Test said of each sequence, and last is what it said of the latest.
	results map[string]Result
	last    Result
	// unknown names the path parameters for which any identifier of nothing will do.
	unknown []string
}

// Reduce starts from exchanges that are known to show the problem.
func Reduce(exchanges []*run.Exchange, o Options) *Draft {
	d := &Draft{options: o, results: map[string]Result{}}
	for _, x := range exchanges {
		d.steps = append(d.steps, newStep(x))
	}
	d.results[keyOf(d.Exchanges())] = Shown
	d.dropSteps()
	d.dropAlike()
	d.dropInputs()
	d.simplify()
	// What was needed beside something that has since gone may be needed no more.
	for before := ""; before != keyOf(d.Exchanges()); {
		before = keyOf(d.Exchanges())
		d.dropEach()
	}
	return d
}

// Exchanges returns the sequence as it stands.
func (d *Draft) Exchanges() []*run.Exchange {
	var all []*run.Exchange
	dropped := map[*run.Exchange]bool{}
	for _, s := range d.steps {
		x := s.exchange(d.options.Schemes)
		all = append(all, x)
		dropped[x] = s.dropped
	}
	return replay.Without(all, func(x *run.Exchange) bool { return dropped[x] })
}

func keyOf(exchanges []*run.Exchange) string {
	var parts []string
	for _, x := range exchanges {
		parts = append(parts, x.Method, x.Target, string(x.Request.Headers), string(x.Request.Body))
	}
	return strings.Join(parts, "\x00")
}

func (d *Draft) shows() bool {
	exchanges := d.Exchanges()
	key := keyOf(exchanges)
	if _, known := d.results[key]; !known && len(exchanges) > 0 {
		d.results[key] = d.options.Test(exchanges)
	}
	d.last = d.results[key]
	return d.last == Shown
}

// A cut is some steps or inputs that are dropped together.
type cut []*bool

// try keeps the cuts if the problem outlives them.
func (d *Draft) try(cuts ...cut) bool {
	set := func(dropped bool) {
		for _, flag := range slices.Concat(cuts...) {
			*flag = dropped
		}
	}
	set(true)
	kept := d.shows()
	set(kept)
	return kept
}

// bisect makes as many of the cuts as it can: all at once, or else each half in the same way.
func (d *Draft) bisect(cuts []cut) {
	if len(cuts) == 0 || d.try(cuts...) || len(cuts) == 1 {
		return
	}
	d.bisect(cuts[:len(cuts)/2])
	d.bisect(cuts[len(cuts)/2:])
}

// open lists the steps that are left and may be changed.
func (d *Draft) open() []*Step {
	return slices.DeleteFunc(slices.Clone(d.steps), func(s *Step) bool {
		return s.dropped || d.options.OnlyFailing && s.Recorded.Seq != d.options.Failing
	})
}

// dropSteps goes from the last to the first, so that what uses a thing is gone before what made it.
func (d *Draft) dropSteps() {
	var cuts []cut
	for _, s := range slices.Backward(d.open()) {
		if s.Recorded.Seq != d.options.Failing {
			cuts = append(cuts, cut{&s.dropped})
		}
	}
	d.bisect(cuts)
}

// level lists the inputs that are left at one depth, of every step.
func (d *Draft) level(depth int) (inputs []*input) {
	for _, s := range d.open() {
		inputs = append(inputs, s.roots()...)
	}
	for range depth + 1 {
		var below []*input
		for _, in := range inputs {
			below = append(below, in.live()...)
		}
		inputs = below
	}
	return slices.DeleteFunc(inputs, (*input).isFraming)
}

// seemsNeeded is true of the inputs that most requests cannot do without. Trying the others first saves tries.
func (in *input) seemsNeeded() bool {
	return in.name == "body" || strings.EqualFold(in.name, "header.Content-Type") || mask.Holds(in.value)
}

// dropAlike drops an input from all steps at once, since a client sends much the same headers with each.
func (d *Draft) dropAlike() {
	for depth := range 2 {
		var cuts []cut
		at := map[string]int{}
		for _, in := range slices.DeleteFunc(d.level(depth), (*input).seemsNeeded) {
			if _, known := at[in.name]; !known {
				at[in.name] = len(cuts)
				cuts = append(cuts, nil)
			}
			cuts[at[in.name]] = append(cuts[at[in.name]], &in.dropped)
		}
		d.bisect(cuts)
	}
}

// dropInputs goes into the bodies, below what dropAlike has tried.
func (d *Draft) dropInputs() {
	for depth := 2; len(d.level(depth)) > 0; depth++ {
		var cuts []cut
		for _, in := range d.level(depth) {
			cuts = append(cuts, cut{&in.dropped})
		}
		d.bisect(cuts)
	}
}

// dropEach tries every step and input by itself. When none can go, the draft is minimal.
func (d *Draft) dropEach() {
	for _, s := range slices.Backward(d.open()) {
		if !d.options.OnlyFailing {
			d.try(cut{&s.dropped})
		}
	}
	for depth := 0; len(d.level(depth)) > 0; depth++ {
		for _, in := range d.level(depth) {
			d.try(cut{&in.dropped})
			in.triggers = in.triggers || d.last == Served
		}
	}
}

// Uncut returns the steps that are left, with all the inputs that they were recorded with. It is nil if
// only the last step has lost any but headers.
func (d *Draft) Uncut() []*run.Exchange {
	var all []*run.Exchange
	var kept []*Step
	for _, s := range d.steps {
		all = append(all, s.Recorded)
		if !s.dropped {
			kept = append(kept, s)
		}
	}
	if !slices.ContainsFunc(kept[:len(kept)-1], func(s *Step) bool { return s.query.changed() || s.body.changed() }) {
		return nil
	}
	return replay.Without(all, func(x *run.Exchange) bool {
		return !slices.ContainsFunc(kept, func(s *Step) bool { return s.Recorded == x })
	})
}
