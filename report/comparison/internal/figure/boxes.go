package figure

import (
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Boxes is a box plot. The boxes lie on their sides, which leaves room for any name.
type Boxes struct {
	Title, Label string
	Samples      []Sample
}

// Sample is one box. It has at least one value.
type Sample struct {
	Series
	Values []float64
}

// hinges are Tukey's, as R draws them. The library's own quartiles lean low when there is an odd number of values.
func hinges(values []float64) (lower, upper float64) {
	sorted := slices.Sorted(slices.Values(values))
	half, last := (len(sorted)+1)/2, len(sorted)-1
	return (sorted[(half-1)/2] + sorted[half/2]) / 2, (sorted[last-(half-1)/2] + sorted[last-half/2]) / 2
}

// BoxesKey says how to read a box plot.
const BoxesKey = "Boxes show the median and quartiles, whiskers the range, and dots the runs."

// layOut draws each box with its values on it, since quartiles of a few runs mislead.
func (b Boxes) layOut() (picture, error) {
	p := newPlot(b.Title, b.Label, "")
	names := make([]string, len(b.Samples))
	for i, s := range b.Samples {
		row := len(names) - 1 - i
		box, err := plotter.NewBoxPlot(14, float64(row), plotter.Values(s.Values))
		if err != nil {
			return picture{}, err
		}
		box.Quartile1, box.Quartile3 = hinges(s.Values)
		box.AdjLow, box.AdjHigh, box.Outside = box.Min, box.Max, nil
		box.Horizontal, box.FillColor = true, s.colour(70)
		box.BoxStyle, box.WhiskerStyle = thin(), thin()
		dots := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: s.colour(255), Radius: 1.6, Shape: draw.CircleGlyph{}}}
		for j, value := range s.Values {
			// Fanned out a little, so that equal values all show.
			dots.XYs = append(dots.XYs, plotter.XY{X: value, Y: float64(row) + 0.24*((float64(j)+0.5)/float64(len(s.Values))-0.5)})
		}
		names[row] = s.label()
		p.Add(box, dots)
	}
	p.NominalY(names...)
	p.Y.Min, p.Y.Max = -0.5, float64(len(names))-0.5
	room := (p.X.Max - p.X.Min) / 10
	if room == 0 {
		room = 1
	}
	if p.X.Min < 0 {
		p.X.Min -= room
	} else {
		p.X.Min = max(0, p.X.Min-room)
	}
	p.X.Max += room
	return picture{max(height, 60+vg.Length(len(names))*22), p.Draw}.withKey(BoxesKey), nil
}
