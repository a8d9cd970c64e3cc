package study

import (
	"math"

	"github.com/rejudge/rejudge/analyse/internal/curve"
	"github.com/rejudge/rejudge/analyse/study/internal/stats"
	"github.com/rejudge/rejudge/report/comparison"
)

// curveSteps is how many equal steps a curve is written in. Areas are taken from the exact curve.
const curveSteps = 100

// curves gathers the growth of one API's runs.
type curves struct {
	api  string
	ends map[string]float64
	// heights holds, for each step, a value for each run.
	heights map[line]*[curveSteps + 1][]float64
}

type line struct{ metric, axis, tool string }

func newCurves(api string, f frame) *curves {
	return &curves{api, map[string]float64{comparison.OverTime: f.seconds, comparison.OverRequests: f.requests}, map[line]*[curveSteps + 1][]float64{}}
}

// x is worked out in millionths, as times are, so that a step which falls on an event includes it.
func (c *curves) x(axis string, step int) float64 {
	return math.Floor(math.Round(c.ends[axis]*1e6)*float64(step)/curveSteps) / 1e6
}

func (c *curves) add(metric string, e *entry, g growth) {
	for axis, steps := range map[string]curve.Steps{comparison.OverTime: g.byTime, comparison.OverRequests: g.byRequests} {
		if c.ends[axis] == 0 || axis == comparison.OverTime && !e.measures.Timed {
			continue
		}
		l := line{metric, axis, e.Tool}
		if c.heights[l] == nil {
			c.heights[l] = new([curveSteps + 1][]float64)
		}
		for step, heights := range c.heights[l] {
			c.heights[l][step] = append(heights, steps.At(c.x(axis, step)))
		}
	}
}

func (c *curves) finish(metrics []metric, tools []string) (all []comparison.Curve) {
	for _, m := range metrics {
		for _, axis := range []string{comparison.OverTime, comparison.OverRequests} {
			drawn := comparison.Curve{Metric: m.ID, API: c.api, Axis: axis}
			for _, tool := range tools {
				if heights := c.heights[line{m.ID, axis, tool}]; heights != nil {
					drawn.Lines = append(drawn.Lines, summariseLine(tool, heights[:]))
				}
			}
			if len(drawn.Lines) > 0 {
				for step := range curveSteps + 1 {
					drawn.X = append(drawn.X, comparison.Number(c.x(axis, step)))
				}
				all = append(all, drawn)
			}
		}
	}
	return all
}

func summariseLine(tool string, heights [][]float64) comparison.Line {
	l := comparison.Line{Tool: tool}
	for _, values := range heights {
		s := stats.Summarise(values)
		l.Mean, l.Min, l.Max = append(l.Mean, comparison.Number(s.Mean)), append(l.Min, comparison.Number(s.Min)), append(l.Max, comparison.Number(s.Max))
	}
	return l
}
