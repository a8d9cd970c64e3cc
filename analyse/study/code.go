package study

import (
	"math"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/curve"
	"github.com/rejudge/rejudge/capture/codecoverage"
	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report/comparison"
)

// readCode takes a run's code coverage: samples by the clock, or one report on the whole run.
func (m *measures) readCode(r *run.Run) error {
	samples, err := codecoverage.Of(r)
	m.setCode(samples)
	return err
}

func (m *measures) setCode(samples []codecoverage.Sample) {
	m.Code = map[string]curve.Steps{}
	m.FinalCode = map[string]float64{}
	for _, sample := range samples {
		shares := map[string]float64{branchCoverage: sample.Branch, lineCoverage: sample.Line, methodCoverage: sample.Method}
		for id, share := range shares {
			switch {
			case math.IsNaN(share):
			case sample.Time.IsZero() || !m.Timed:
				m.FinalCode[id] = share
			default:
				m.Code[id] = append(m.Code[id], curve.Point{X: seconds(sample.Time.UnixMicro() - m.Start), Y: share})
			}
		}
	}
}

func (e *entry) hasCode() bool {
	return e.measures != nil && len(e.measures.Code)+len(e.measures.FinalCode) > 0
}

// findLateCode looks beside the recording of a run that was imported with no code coverage, since a report is
// often made after the traffic. What lies there may change, so it is never kept with the measures.
func (e *entry) findLateCode() {
	if e.input.Source() == "" || e.hasCode() {
		return
	}
	samples, gaps := importer.CodeCoverageBeside(e.input.Source())
	if len(samples)+len(gaps) > 0 {
		e.measures.setCode(samples)
		e.codeGaps = gaps
	}
}

// remarkOnCode notes why runs lack code coverage, which would otherwise drop out of the means unseen.
func (s *study) remarkOnCode(entries []*entry) {
	anyHasCode := slices.ContainsFunc(entries, (*entry).hasCode)
	for _, e := range entries {
		for _, gap := range e.codeGaps {
			s.notes.add(strings.TrimSuffix(gap, "."), e.Path)
		}
		if anyHasCode && e.measures != nil && !e.hasCode() && len(e.codeGaps) == 0 {
			s.notes.add("There is no value for code coverage: no report of it came with the run", e.Path)
		}
	}
}

// takeFinalCode gives a run the values of a report on all of it. Those have no curve, and cannot be cut.
func (s *study) takeFinalCode(e *entry) {
	for id, share := range e.measures.FinalCode {
		if e.extent.Requests < e.measures.Whole.Requests {
			s.notes.add("There is no value for code coverage: its report is on the whole run, which the budget cuts", e.Path)
			return
		}
		e.Values[id] = comparison.Number(share)
	}
}

// codeGrowth reads samples that were taken by the clock. As in RESTgym, a checkpoint has the nearest,
// and so does the end of a run that is cut.
func codeGrowth(e *entry, samples curve.Steps) growth {
	m := e.measures
	g := growth{byTime: samples, final: samples[len(samples)-1].Y}
	if end := seconds(e.extent.Micros); e.extent.Requests < m.Whole.Requests {
		g.final = samples.Nearest(end)
		g.byTime = slices.DeleteFunc(slices.Clone(samples), func(p curve.Point) bool { return p.X > end })
	}
	for i, c := range m.Checkpoints[:e.extent.Requests/curve.Stride] {
		middle := (c.Middle + 500_000) / 1e6 * 1e6
		g.byRequests = append(g.byRequests, curve.Point{X: float64((i + 1) * curve.Stride), Y: samples.Nearest(seconds(middle - m.Start))})
	}
	return g
}
