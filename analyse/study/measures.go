package study

import (
	"context"
	"errors"
	"slices"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/internal/curve"
	"github.com/rejudge/rejudge/analyse/rules"
)

// measures is what is kept of a run. No budget, grouping or catalogue changes it.
type measures struct {
	Whole extent
	// Start is when the tool was started or, if that is not known, when the first request was sent.
	// It and every other time count only if Timed.
	Start                     int64
	Timed, Answered, CutShort bool
	// Series and Unknown are by metric. Unknown says why a metric is not.
	Series   map[string]series
	Unknown  map[string]string
	Faults   []firstFault
	Problems []firstProblem
	// Kinds are those that the run could have shown.
	Kinds []string
	// HasUnplaced means that a request which fits no operation showed a fault that is not among Faults.
	HasUnplaced bool
	Checkpoints []checkpoint
	// Code holds samples of code coverage, by metric, against seconds from Start.
	Code map[string]curve.Steps
	// FinalCode holds the code coverage of the whole run, by metric, where it has no samples.
	FinalCode map[string]float64

	// BasePath and Operations let a report's operations be matched with the document's.
	BasePath   string
	Operations []operation
	Notes      []string
}

// series is when each of the things that a metric counts was first seen.
type series struct {
	First []curve.Moment
	// Of is how many there could be, for a metric that is a share.
	Of int
}

// fault is one kind on one operation, which is "METHOD /template" or, outside the document, a name. For a kind that
// is about a path, it may be the template alone.
type fault struct{ Operation, ID string }

type firstFault struct {
	Fault fault
	At    curve.Moment
}

// checkpoint is every hundredth exchange: when it was sent, and when it was half done.
type checkpoint struct{ Sent, Middle int64 }

type operation struct{ Name, Method, Template string }

func (o operation) String() string {
	if o.Method == "" {
		return o.Name
	}
	return o.Method + " " + o.Template
}

func (s *study) measure(ctx context.Context, r *analyse.Judged) (*measures, timeline, error) {
	c, err := s.count(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	p, err := s.newPass(ctx, r, c)
	if err != nil {
		return nil, nil, err
	}
	if err := errors.Join(p.read(ctx, r.Run), p.close()); err != nil {
		return nil, nil, err
	}
	m := p.measures
	s.addFindings(p)
	source := r.Run.Manifest.Source
	sight := rules.Sight{Headers: p.sawHeaders, Bodies: p.hasBodies(), ClockStep: source.ClockStep}
	m.Kinds = slices.DeleteFunc(p.scope.Ran, func(id string) bool { return !s.rule(id).CanShow(sight) })
	m.startWithTool(source.ToolRun)
	if len(m.Kinds) == 0 && m.Unknown[faults] == "" {
		delete(m.Series, faults)
		m.Unknown[faults] = "none of the chosen checks could judge the run"
	}
	m.CutShort = r.Run.Manifest.CutShort
	return m, p.timeline, m.readCode(r.Run)
}

func seconds(micros int64) float64 { return float64(micros) / 1e6 }
