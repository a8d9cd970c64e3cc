package study

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/study/internal/curve"
	"github.com/rejudge/rejudge/capture/importer"
)

// measures is what is kept of a run. No budget, grouping or catalogue changes it.
type measures struct {
	Whole extent
	// Start is when the first request was sent. It and every other time count only if Timed.
	Start                     int64
	Timed, Answered, CutShort bool
	// Series and Unknown are by metric. Unknown says why a metric is not.
	Series  map[string]series
	Unknown map[string]string
	Faults  []firstFault
	// Kinds are those that the run could have shown. Unplaced are those shown by a request that fits no operation.
	Kinds, Unplaced []string
	Checkpoints     []checkpoint
	// Code holds samples of code coverage, by metric, against seconds from Start.
	Code map[string]curve.Steps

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

// fault is one kind on one operation, which is "METHOD /template" or, outside the document, a name.
type fault struct{ Operation, ID string }

type firstFault struct {
	Fault fault
	At    curve.Moment
}

// unjudged is a kind for which some exchange could not be judged, and whether that was for want of an order.
type unjudged struct {
	id        string
	unordered bool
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
	shown := map[string]bool{}
	for _, f := range c.faults {
		if shown[f.Fault.ID] = true; f.Fault.Operation == "" {
			m.Unplaced = append(m.Unplaced, f.Fault.ID)
		} else {
			f.Fault.Operation, f.At.Request = p.operations[f.Fault.Operation].String(), p.position(f.At.Request)
			m.Faults = append(m.Faults, f)
		}
	}
	// In a recording with no bodies or no headers at all, a rule that wanted them has seen nothing. Nor has one whose
	// sequences were all too quick for a coarse clock.
	blind, coarse := !p.sawBody || !p.sawHeaders, r.Run.Manifest.Source.ClockStep > time.Millisecond
	m.Kinds = slices.DeleteFunc(p.scope.Ran, func(id string) bool {
		return !shown[id] && slices.ContainsFunc(c.unchecked, func(u unjudged) bool { return u.id == id && (blind || coarse && u.unordered) })
	})
	if len(m.Kinds) == 0 && m.Unknown[faults] == "" {
		delete(m.Series, faults)
		m.Unknown[faults] = "none of the chosen checks could judge the run"
	}
	m.CutShort = r.Run.Manifest.CutShort
	return m, p.timeline, m.readCode(r)
}

func (m *measures) readCode(r *analyse.Judged) error {
	samples, err := importer.Coverage(r.Run)
	if err != nil || !m.Timed {
		return err
	}
	slices.SortStableFunc(samples, func(a, b importer.CoverageSample) int { return a.Time.Compare(b.Time) })
	m.Code = map[string]curve.Steps{}
	for _, sample := range samples {
		for id, share := range map[string]float64{branchCoverage: sample.Branch, lineCoverage: sample.Line, methodCoverage: sample.Method} {
			if share >= 0 {
				m.Code[id] = append(m.Code[id], curve.Point{X: seconds(sample.Time.UnixMicro() - m.Start), Y: share})
			}
		}
	}
	return nil
}

func seconds(micros int64) float64 { return float64(micros) / 1e6 }
