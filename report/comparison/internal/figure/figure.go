// Package figure draws the plots of a study as SVG and PDF, with gonum/plot. Every label is taken to be hostile.
package figure

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/rejudge/rejudge/report/escape"
)

// Series is one of the compared things. Its Index chooses its colour.
type Series struct {
	Name  string
	Index int
}

// The size of a plot suits one column of a paper.
const (
	width      vg.Length = 320
	height     vg.Length = 210
	margin     vg.Length = 6
	fontSize   vg.Length = 9
	lineHeight vg.Length = 13
)

// colour is from Okabe and Ito's palette, which the colour-blind can tell apart.
func (s Series) colour(alpha uint8) color.Color {
	palette := [...]uint32{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000}
	rgb := palette[s.Index%len(palette)]
	return color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: alpha}
}

// stroke has dashes too, for print and for lines that lie on one another.
func (s Series) stroke() draw.LineStyle {
	dashes := [...][]vg.Length{nil, {5, 2}, {1.5, 1.5}, {6, 2, 1.5, 2}}
	return draw.LineStyle{Color: s.colour(255), Width: 1.4, Dashes: dashes[s.Index%len(dashes)]}
}

// label keeps the end of a long name too, since that is where paths and versions differ.
func (s Series) label() string {
	name := []rune(escape.Terminal(s.Name))
	if len(name) <= 28 {
		return string(name)
	}
	return string(name[:11]) + "…" + string(name[len(name)-16:])
}

func heading(text string) string { return escape.Cut(escape.Terminal(text), 64) }

func lettering(x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: color.Black, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: fontSize},
		XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler,
	}
}

func thin() draw.LineStyle { return draw.LineStyle{Color: color.Black, Width: 0.6} }

func newPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = heading(title), heading(x), heading(y)
	for _, style := range []*text.Style{&p.Title.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label} {
		style.Font = lettering(0, 0).Font
	}
	p.Title.Padding, p.X.Label.Padding, p.Y.Label.Padding = 4, 3, 3
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.TickerFunc(roundTicks), plot.TickerFunc(roundTicks)
	p.X.Tick.Length, p.Y.Tick.Length = 3, 3
	return p
}

// roundTicks steps by 1, 2 or 5 times a power of ten.
// The library's own ticks give labels such as 7.5 faults.
func roundTicks(from, to float64) (ticks []plot.Tick) {
	step := math.Pow(10, math.Floor(math.Log10((to-from)/6)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (to-from)/step > 6 {
			step *= factor
		}
	}
	if to-from >= 1 {
		step = max(step, 1)
	}
	decimals := max(0, -int(math.Floor(math.Log10(step)+1e-9)))
	for i := math.Ceil(from / step); i*step <= to+step/1e6; i++ {
		label := strconv.FormatFloat(math.Abs(i*step), 'f', decimals, 64)
		if i < 0 {
			label = "-" + label
		}
		ticks = append(ticks, plot.Tick{Value: i * step, Label: label})
	}
	return ticks
}

// withKey puts a sentence that explains the plot under it, so that the two cannot be parted.
func (p picture) withKey(key string) picture {
	if key == "" {
		return p
	}
	return picture{p.height + lineHeight, func(canvas draw.Canvas) {
		p.paint(draw.Crop(canvas, 0, 0, lineHeight, 0))
		letters := lettering(text.XLeft, text.YBottom)
		letters.Font.Size = fontSize - 1
		canvas.FillText(letters, canvas.Min, key)
	}}
}
