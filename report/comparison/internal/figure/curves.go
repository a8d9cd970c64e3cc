package figure

import (
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Curves shows how values grew.
type Curves struct {
	Title, XLabel, YLabel string
	X                     []float64
	Lines                 []Line
}

// Line is a mean and a range at each X.
type Line struct {
	Series
	Mean, Min, Max []float64
}

// points leaves out those in the middle of a level stretch, which are most.
func points(xs, ys []float64) (kept plotter.XYs) {
	for i, y := range ys {
		if i == 0 || i == len(ys)-1 || ys[i-1] != y || ys[i+1] != y {
			kept = append(kept, plotter.XY{X: xs[i], Y: y})
		}
	}
	return kept
}

func (l Line) hasBand() bool { return !slices.Equal(l.Min, l.Max) }

// Key says how to read the bands, if there are any.
func (c Curves) Key() string {
	if !slices.ContainsFunc(c.Lines, Line.hasBand) {
		return ""
	}
	return "A line is the mean of the runs. Its band spans the lowest to the highest run."
}

// layOut draws the curves above their legend.
func (c Curves) layOut() (picture, error) {
	p := newPlot(c.Title, c.XLabel, c.YLabel)
	for _, l := range c.Lines {
		if !l.hasBand() {
			continue
		}
		back := points(c.X, l.Min)
		slices.Reverse(back)
		band, err := plotter.NewPolygon(append(points(c.X, l.Max), back...))
		if err != nil {
			return picture{}, err
		}
		band.Color, band.Width = l.colour(36), 0
		p.Add(band)
	}
	letters, widest := lettering(text.XLeft, text.YCenter), vg.Length(0)
	for _, l := range c.Lines {
		line, err := plotter.NewLine(points(c.X, l.Mean))
		if err != nil {
			return picture{}, err
		}
		line.LineStyle, widest = l.stroke(), max(widest, letters.Width(l.label()))
		p.Add(line)
	}
	if p.Y.Min, p.Y.Max = 0, p.Y.Max*1.05; p.Y.Max == 0 {
		p.Y.Max = 1
	}
	const swatch = 20
	columns := max(1, int((width-2*margin)/(widest+swatch+12)))
	legend := vg.Length((len(c.Lines)+columns-1)/columns) * lineHeight
	paint := func(page draw.Canvas) {
		p.Draw(draw.Crop(page, 0, 0, legend+4, 0))
		for i, l := range c.Lines {
			x, y := page.Min.X+vg.Length(i%columns)*(widest+swatch+12), page.Min.Y+legend-(vg.Length(i/columns)+0.5)*lineHeight
			page.StrokeLine2(l.stroke(), x, y, x+swatch, y)
			page.FillText(letters, vg.Point{X: x + swatch + 3, Y: y}, l.label())
		}
	}
	return picture{height + legend, paint}.withKey(c.Key()), nil
}
