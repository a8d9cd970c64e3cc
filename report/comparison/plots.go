package comparison

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/comparison/internal/figure"
)

// plot is one figure, with all that a reader who cannot see it needs.
type plot struct {
	// Caption says what is plotted and how to read it. Description says what it shows.
	Caption, Description string
	Numbers              table

	name    string
	topic   topic
	drawing figure.Drawing
}

// plots lists the overlap plots, curves, box plots and critical-difference diagrams that have something to show.
func (c *Comparison) plots() (plots []plot) {
	for _, o := range c.Overlaps {
		if len(o.Finders) > 1 && len(o.Groups) > 0 {
			plots = append(plots, c.overlapPlot(o))
		}
	}
	for i := range c.Metrics {
		if m := &c.Metrics[i]; m.Focus {
			plots = append(plots, c.plotsOf(m)...)
		}
	}
	taken := names{}
	for i := range plots {
		plots[i].name = taken.claim(plots[i].name)
	}
	return plots
}

func (c *Comparison) plotsOf(m *Metric) (plots []plot) {
	for _, api := range c.APIs {
		for _, curve := range c.Curves {
			if curve.Metric == m.ID && curve.API == api && curve.rises() {
				plots = append(plots, c.curvePlot(m, curve))
			}
		}
		if !c.SideBySide && m.hasMoreThanZeros(api) {
			plots = append(plots, c.boxPlot(m, api))
		}
	}
	// With no p, all are tied on every API.
	if m.Ranking != nil && m.Ranking.P.Known() {
		plots = append(plots, c.rankPlot(m))
	}
	return plots
}

func isNotZero(n Number) bool { return n != 0 }

func (c Curve) rises() bool {
	return slices.ContainsFunc(c.Lines, func(l Line) bool { return slices.ContainsFunc(l.Max, isNotZero) })
}

func (m *Metric) hasMoreThanZeros(api string) bool {
	return slices.ContainsFunc(m.Cells, func(cell Cell) bool {
		return cell.API == api && slices.ContainsFunc(cell.Values, isNotZero)
	})
}

// series gives a tool the same colour in every figure.
func (c *Comparison) series(tool string) figure.Series {
	return figure.Series{Name: tool, Index: slices.Index(c.Tools, tool)}
}

func (m *Metric) plotted(numbers []Number) []float64 {
	values := Floats(numbers)
	if m.Unit == Share {
		for i := range values {
			values[i] *= 100
		}
	}
	return values
}

// describe follows an opening with each row's name and its last number.
func describe(opening string, numbers table) string {
	var rows []string
	for _, row := range numbers.Rows {
		rows = append(rows, row[0].Text+", "+row[len(row)-1].Text)
	}
	return opening + ": " + strings.Join(rows, "; ") + "."
}

// listedSteps is how many points of a curve are given as numbers. They are evenly spread, and the last is its end.
const listedSteps = 4

func (c *Comparison) curvePlot(m *Metric, curve Curve) plot {
	drawing := figure.Curves{XLabel: title(curve.Axis), YLabel: m.heading(), X: Floats(curve.X)}
	subject := m.heading()
	if !c.SideBySide {
		drawing.Title = curve.API
		subject += " on " + curve.API
	}
	subject += ", by " + curve.Axis

	numbers := table{Head: []string{title(c.noun())}, Words: 1}
	var steps []int
	for i := range listedSteps {
		step := (len(curve.X) - 1) * (i + 1) / listedSteps
		steps = append(steps, step)
		numbers.Head = append(numbers.Head, "At "+Plain.show(curve.X[step]))
	}
	for _, l := range curve.Lines {
		drawing.Lines = append(drawing.Lines, figure.Line{
			Series: c.series(l.Tool), Mean: m.plotted(l.Mean), Min: m.plotted(l.Min), Max: m.plotted(l.Max),
		})
		texts := []string{l.Tool}
		for _, step := range steps {
			text := m.Unit.show(l.Mean[step])
			if l.Min[step] != l.Max[step] {
				text += " (" + m.Unit.span(l.Min[step], l.Max[step]) + ")"
			}
			texts = append(texts, text)
		}
		numbers.add(texts...)
	}
	return plot{
		Caption:     strings.TrimSpace(subject + ". " + drawing.Key()),
		Description: describe("Curves of "+subject+". At the end", numbers),
		Numbers:     numbers,
		name:        "curve-" + m.ID + "-" + curve.Axis + "-" + curve.API,
		topic:       topic{metric: m.ID},
		drawing:     drawing,
	}
}

func (c *Comparison) boxPlot(m *Metric, api string) plot {
	drawing := figure.Boxes{Title: api, Label: m.heading()}
	numbers := table{Head: []string{title(c.noun()), "Each run", "Median"}, Words: 2}
	for _, cell := range m.Cells {
		if cell.API != api || len(cell.Values) == 0 {
			continue
		}
		sample := figure.Sample{Series: c.series(cell.Tool), Values: m.plotted(cell.Values)}
		drawing.Samples = append(drawing.Samples, sample)
		var values []string
		for _, value := range cell.Values {
			values = append(values, m.Unit.show(value))
		}
		numbers.add(cell.Tool, strings.Join(values, "; "), m.Unit.show(cell.Median))
	}
	subject := m.heading() + " on " + api
	return plot{
		Caption:     subject + ". " + figure.BoxesKey,
		Description: describe("Box plot of "+subject+". The medians", numbers),
		Numbers:     numbers,
		name:        "boxes-" + m.ID + "-" + api,
		topic:       topic{metric: m.ID},
		drawing:     drawing,
	}
}

// plottedGroups is how many groups an overlap plot has room for.
const plottedGroups = 20

func (c *Comparison) overlapPlot(o Overlap) plot {
	drawing := figure.Overlap{Label: "Distinct (operation, kind)"}
	subject := "Who found what"
	if !c.SideBySide {
		drawing.Title = o.API
		subject += " on " + o.API
	}
	for _, f := range o.Finders {
		drawing.Sets = append(drawing.Sets, c.series(f.Tool))
	}
	numbers := table{Head: []string{"Found by exactly", "Faults"}, Words: 1}
	for _, group := range o.Groups[:min(len(o.Groups), plottedGroups)] {
		drawing.Groups = append(drawing.Groups, figure.Group{Members: group.Tools, Size: group.Faults})
		numbers.add(strings.Join(group.Tools, " and "), report.Number(group.Faults))
	}
	caption := subject + ". Each bar counts the faults found by exactly those marked below it."
	if len(o.Groups) > plottedGroups {
		caption += fmt.Sprintf(" The largest %d of %d groups are shown.", plottedGroups, len(o.Groups))
	}
	return plot{
		Caption:     caption,
		Description: describe(subject+". Bars of the faults found by exactly", numbers),
		Numbers:     numbers,
		name:        "overlap-" + o.API,
		topic:       topic{api: o.API},
		drawing:     drawing,
	}
}

func (c *Comparison) rankPlot(m *Metric) plot {
	r := m.Ranking
	drawing := figure.Ranks{Title: m.Title, Ranks: Floats(r.MeanRanks), Critical: float64(r.CriticalDifference)}
	numbers := table{Head: []string{title(c.noun()), "Mean rank"}, Words: 1}
	for i, tool := range r.Tools {
		drawing.Series = append(drawing.Series, c.series(tool))
		numbers.add(tool, r.MeanRanks[i].fixed(2))
	}
	return plot{
		Caption:     m.Title + ": mean ranks over the APIs. A bar joins those that Nemenyi's test cannot tell apart.",
		Description: describe("Critical-difference diagram of "+m.Title+". The mean ranks", numbers),
		Numbers:     numbers,
		name:        "ranks-" + m.ID,
		topic:       topic{metric: m.ID},
		drawing:     drawing,
	}
}
