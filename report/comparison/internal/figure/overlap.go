package figure

import (
	"image/color"
	"slices"
	"strconv"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Overlap is an UpSet plot: a bar for each combination of sets, above dots that say which. Unlike a
// Venn diagram, it works for any number of sets.
type Overlap struct {
	Title, Label string
	Sets         []Series
	// Groups has at least one, the largest first.
	Groups []Group
}

// Group is what belongs to exactly the named sets.
type Group struct {
	Members []string
	Size    int
}

func (o Overlap) layOut() (picture, error) { //nolint:unparam // Other drawings can fail.
	const bars vg.Length = 110
	names, centred := lettering(text.XRight, text.YCenter), lettering(text.XCenter, text.YCenter)
	matrix, widest := vg.Length(len(o.Sets))*lineHeight, vg.Length(0)
	for _, s := range o.Sets {
		widest = max(widest, names.Width(s.label()))
	}
	paint := func(page draw.Canvas) {
		title := o.Label
		if o.Title != "" {
			title += " on " + o.Title
		}
		page.FillText(centred, vg.Point{X: page.Center().X, Y: page.Max.Y - lineHeight/2}, heading(title))
		left, floor := page.Min.X+widest+6, page.Min.Y+matrix+3
		step := min(48, (page.Max.X-left)/vg.Length(len(o.Groups)))
		rowY := func(row int) vg.Length { return page.Min.Y + matrix - (vg.Length(row)+0.5)*lineHeight }
		for row, s := range o.Sets {
			page.FillText(names, vg.Point{X: left - 6, Y: rowY(row)}, s.label())
		}
		sizes := centred
		sizes.Font.Size = min(fontSize, step*1.7/vg.Length(len(strconv.Itoa(o.Groups[0].Size))))
		for column, g := range o.Groups {
			x, top := left+(vg.Length(column)+0.5)*step, floor+bars*vg.Length(g.Size)/vg.Length(o.Groups[0].Size)
			page.SetColor(color.Gray{Y: 90})
			page.Fill(vg.Rectangle{Min: vg.Point{X: x - step*0.36, Y: floor}, Max: vg.Point{X: x + step*0.36, Y: top}}.Path())
			page.FillText(sizes, vg.Point{X: x, Y: top + lineHeight/2}, strconv.Itoa(g.Size))
			var members []vg.Point
			for row, s := range o.Sets {
				if slices.Contains(g.Members, s.Name) {
					members = append(members, vg.Point{X: x, Y: rowY(row)})
				}
			}
			page.StrokeLines(thin(), members)
			for row, s := range o.Sets {
				dot := draw.GlyphStyle{Color: color.Gray{Y: 225}, Radius: 2, Shape: draw.CircleGlyph{}}
				if slices.Contains(g.Members, s.Name) {
					dot.Color, dot.Radius = s.colour(255), 3.6
				}
				page.DrawGlyph(dot, vg.Point{X: x, Y: rowY(row)})
			}
		}
	}
	return picture{matrix + bars + 4*lineHeight, paint}, nil
}
