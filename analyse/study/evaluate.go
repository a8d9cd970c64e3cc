package study

import (
	"math"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/curve"
	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/comparison"
)

// frame is what the runs of one API are measured against.
type frame struct {
	limit limit
	// requests and seconds are where the curves end: at the budget, else with the longest run.
	requests, seconds float64
	// fewest is RESTgym's M, the requests of the shortest run.
	fewest int64
	// kinds are those that count in the total of faults, and problemKinds those that count in that of problems.
	kinds, problemKinds []string
}

// growth is a metric through one run. byTime counts only if the run is timed.
type growth struct {
	byRequests, byTime curve.Steps
	final              float64
}

// cut sets the extent of each run, and returns those that can be held to the budget.
func (s *study) cut(entries []*entry) (runs []*entry, f frame) {
	f = frame{limit: s.Budget.limit(entries), fewest: math.MaxInt64}
	for _, e := range entries {
		m := e.measures
		if m == nil {
			continue
		}
		if s.Budget.Time != 0 && !m.Timed {
			s.notes.add("A recording with no times cannot be cut to a time, so it has no values", e.Path)
			continue
		}
		if e.extent = m.Whole; s.Budget.given() {
			e.extent, e.timeline = e.timeline.within(f.limit, m), nil
		}
		// A tool's last request always comes a little before its time is up.
		if s.Budget.Requests > m.Whole.Requests || s.Budget.Time.Microseconds()*9/10 > m.Whole.Micros {
			s.notes.add("A run that ended before the budget counts with what it had found", e.Path)
		}
		runs, f.requests = append(runs, e), max(f.requests, float64(e.extent.Requests))
		if m.Timed {
			f.seconds = max(f.seconds, seconds(e.extent.Micros))
		}
		if m.Answered {
			f.fewest = min(f.fewest, e.extent.Requests)
		}
	}
	if f.limit.requests < math.MaxInt64 {
		f.requests = float64(f.limit.requests)
	}
	if f.limit.micros < math.MaxInt64 {
		f.seconds = seconds(f.limit.micros)
	}
	return runs, f
}

// admitFaults lists the faults that a run showed within the limit, if its faults are known.
func (e *entry) admitFaults(l limit) {
	m := e.measures
	if m.Unknown[faults] != "" {
		return
	}
	e.found, e.kinds = map[fault]bool{}, append([]string{}, m.Kinds...)
	e.names = map[string]bool{}
	for _, o := range m.Operations {
		e.names[o.String()] = true
	}
	for _, first := range m.Faults {
		if l.admits(first.At, m.Start) {
			e.found[first.Fault] = true
		}
	}
}

// evaluate fills a run's values, and shows each metric's growth to draw.
func (s *study) evaluate(e *entry, f frame, metrics []metric, draw func(id string, g growth)) {
	m := e.measures
	if e.Values[requests] = comparison.Number(e.extent.Requests); m.Timed {
		e.Values[duration] = comparison.Number(seconds(e.extent.Micros))
	}
	for _, class := range []int{2, 4, 5} {
		e.Values[replies(class)] = comparison.Number(e.extent.Replies[report.Class(100*class)])
	}
	unknown := map[string][]string{}
	for _, metric := range metrics {
		g, known := s.growth(e, f, metric.ID)
		if known {
			e.Values[metric.ID] = comparison.Number(g.final)
			s.areas(e, f, metric.ID, g)
			if metric.Focus {
				draw(metric.ID, g)
			}
		} else if why := m.Unknown[metric.ID]; why != "" {
			unknown[why] = append(unknown[why], metric.ID)
		}
	}
	s.notes.unknown(unknown, e.Path)
	s.takeFinalCode(e)
}

// growth follows a metric through the part of a run that counts.
func (s *study) growth(e *entry, f frame, id string) (g growth, known bool) {
	m := e.measures
	if samples := m.Code[id]; samples != nil {
		return codeGrowth(e, samples), true
	}
	counted, known := m.Series[id]
	if old, differs := m.Series[errorsOldRESTgym]; differs && s.OldRESTgym && id == errorsRESTgym {
		counted = old
	}
	if kind, perKind := strings.CutPrefix(id, faults+"."); perKind || id == faults {
		kinds := f.kinds
		if known = known && len(kinds) > 0; perKind {
			kinds, known = []string{kind}, slices.Contains(e.kinds, kind)
		}
		for _, first := range m.Faults {
			if slices.Contains(kinds, first.Fault.ID) {
				counted.First = append(counted.First, first.At)
			}
		}
	}
	if id == problems || id == errorProblems {
		known = len(f.problemKinds) > 0
		counted.First = s.firstProblems(m, f.problemKinds, id == errorProblems)
	}
	var positions, times []float64
	for _, at := range counted.First {
		if f.limit.admits(at, m.Start) {
			positions, times = append(positions, float64(at.Request)), append(times, seconds(at.Micros-m.Start))
		}
	}
	of := float64(max(1, counted.Of))
	return growth{curve.Counting(positions, 1/of), curve.Counting(times, 1/of), float64(len(positions)) / of}, known
}

// areas fills in those of a metric's areas that are metrics themselves.
func (s *study) areas(e *entry, f frame, id string, g growth) {
	m := e.measures
	set := func(area string, value float64, defined bool) {
		if _, wanted := e.Values[id+area]; wanted && defined {
			e.Values[id+area] = comparison.Number(value)
		}
	}
	set(areaTime, g.byTime.Area(f.seconds)/f.seconds, m.Timed && f.seconds > 0)
	// What the nth request shows holds from n - 1 to n too, so a fault in the first has a mean of 1.
	set(areaRequests, g.byRequests.Area(f.requests+1)/f.requests, f.requests > 0)
	if _, wanted := e.Values[id+restgymTimeArea]; !wanted {
		return
	}
	checkpoints := make([]curve.Point, e.extent.Requests/curve.Stride)
	for i := range checkpoints {
		checkpoints[i] = curve.Point{X: seconds(m.Checkpoints[i].Sent - m.Start), Y: g.byRequests.At(float64((i + 1) * curve.Stride))}
	}
	area, defined := curve.Trapezoids(checkpoints)
	set(restgymTimeArea, area, defined && m.Timed)
	if area = curve.Heights(checkpoints, f.fewest); !s.OldRESTgym {
		area /= float64(f.fewest)
	}
	set(restgymRequestArea, area, len(checkpoints) > 0 && f.fewest >= curve.Stride)
}
