package comparison

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report/comparison/internal/figure"
	"github.com/rejudge/rejudge/report/escape"
)

// Figure is one plot.
type Figure struct {
	// Name is a file name that no other figure has, made of ASCII letters, digits and punctuation that is safe.
	Name    string
	Caption string
	SVG     []byte

	topic topic
}

// gallery gathers figures, and the first error in drawing one.
type gallery struct {
	*Comparison
	figures []Figure
	taken   map[string]bool
	err     error
}

// Figures draws the curves, box plots, overlap plots and critical-difference diagrams.
func (c *Comparison) Figures() ([]Figure, error) {
	g := gallery{Comparison: c, taken: map[string]bool{}}
	for _, o := range c.Overlaps {
		if len(o.Finders) > 1 && len(o.Groups) > 0 {
			g.overlap(o)
		}
	}
	for i := range c.Metrics {
		m := &c.Metrics[i]
		if !m.Focus {
			continue
		}
		for _, api := range c.APIs {
			for _, curve := range c.Curves {
				if curve.Metric == m.ID && curve.API == api {
					g.curve(m, curve)
				}
			}
			if !c.SideBySide {
				g.boxes(m, api)
			}
		}
		if m.Ranking != nil {
			g.ranks(m)
		}
	}
	return g.figures, g.err
}

func (g *gallery) add(about topic, caption string, drawing figure.Drawing, name ...string) {
	stem := strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' {
			return c
		}
		return '_'
	}, escape.Cut(strings.Join(name, "-"), 150))
	unique := stem
	// Some file systems take no notice of case.
	for n := 2; g.taken[strings.ToLower(unique)]; n++ {
		unique = fmt.Sprint(stem, "-", n)
	}
	svg, err := drawing.SVG()
	g.taken[strings.ToLower(unique)], g.err = true, errors.Join(g.err, err)
	g.figures = append(g.figures, Figure{unique + ".svg", caption, svg, about})
}

// series gives a tool the same colour in every figure.
func (g *gallery) series(tool string) figure.Series {
	return figure.Series{Name: tool, Index: slices.Index(g.Tools, tool)}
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

func (g *gallery) curve(m *Metric, c Curve) {
	drawing := figure.Curves{XLabel: title(c.Axis), YLabel: m.heading(), X: Floats(c.X)}
	for _, l := range c.Lines {
		drawing.Lines = append(drawing.Lines, figure.Line{Series: g.series(l.Tool), Mean: m.plotted(l.Mean), Min: m.plotted(l.Min), Max: m.plotted(l.Max)})
	}
	caption := "By " + c.Axis + "."
	if !g.SideBySide {
		drawing.Title, caption = c.API, fmt.Sprintf("%s by %s: the mean, with the range shaded.", c.API, c.Axis)
	}
	g.add(topic{metric: m.ID}, caption, drawing, "curve", m.ID, c.Axis, c.API)
}

func (g *gallery) boxes(m *Metric, api string) {
	drawing := figure.Boxes{Title: api, Label: m.heading()}
	for _, cell := range m.Cells {
		if cell.API == api && len(cell.Values) > 0 {
			drawing.Samples = append(drawing.Samples, figure.Sample{Series: g.series(cell.Tool), Values: m.plotted(cell.Values)})
		}
	}
	if len(drawing.Samples) > 0 {
		g.add(topic{metric: m.ID}, api+" at the end: median, quartiles and range, with a dot for each run.", drawing, "boxes", m.ID, api)
	}
}

// plottedGroups is how many groups an overlap plot has room for.
const plottedGroups = 20

func (g *gallery) overlap(o Overlap) {
	drawing := figure.Overlap{Label: "Distinct (operation, kind)"}
	if !g.SideBySide {
		drawing.Title = o.API
	}
	for _, f := range o.Finders {
		drawing.Sets = append(drawing.Sets, g.series(f.Tool))
	}
	for _, group := range o.Groups[:min(len(o.Groups), plottedGroups)] {
		drawing.Groups = append(drawing.Groups, figure.Group{Members: group.Tools, Size: group.Faults})
	}
	caption := "Each bar counts the faults found by exactly those marked below it."
	if len(o.Groups) > plottedGroups {
		caption += fmt.Sprintf(" The largest %d of %d groups are shown.", plottedGroups, len(o.Groups))
	}
	g.add(topic{api: o.API}, caption, drawing, "overlap", o.API)
}

func (g *gallery) ranks(m *Metric) {
	drawing := figure.Ranks{Title: m.Title, Ranks: Floats(m.Ranking.MeanRanks), Critical: float64(m.Ranking.CriticalDifference)}
	for _, tool := range m.Ranking.Tools {
		drawing.Series = append(drawing.Series, g.series(tool))
	}
	g.add(topic{metric: m.ID}, "Mean ranks over the APIs. A bar joins those that Nemenyi's test cannot tell apart.", drawing, "ranks", m.ID)
}
