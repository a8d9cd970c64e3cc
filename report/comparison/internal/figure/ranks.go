package figure

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strconv"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Ranks is a critical-difference diagram, after Demšar, of two or more series.
type Ranks struct {
	Title  string
	Series []Series
	// Ranks has the mean rank of each series.
	Ranks    []float64
	Critical float64
}

// cliques returns the first and last of each longest stretch of rising ranks that lie less than critical apart.
func cliques(sorted []float64, critical float64) (found [][2]int) {
	reached := 0
	for first := range sorted {
		last := first
		for last+1 < len(sorted) && sorted[last+1]-sorted[first] < critical {
			last++
		}
		if last > first && last > reached {
			found, reached = append(found, [2]int{first, last}), last
		}
	}
	return found
}

// layOut draws the diagram, with the best rank at the left.
func (r Ranks) layOut() (picture, error) { //nolint:unparam // Other drawings can fail.
	order := make([]int, len(r.Ranks))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(r.Ranks[a], r.Ranks[b]) })
	sorted := slices.Sorted(slices.Values(r.Ranks))
	joined, k := cliques(sorted, r.Critical), len(order)
	const cliqueGap vg.Length = 5
	bars := vg.Length(len(joined)+1) * cliqueGap
	paint := func(page draw.Canvas) {
		centred, names := lettering(text.XCenter, text.YCenter), lettering(text.XLeft, text.YCenter)
		name := func(i int) string { return fmt.Sprintf("%.2f  %s", r.Ranks[i], r.Series[i].label()) }
		widest := vg.Length(0)
		for i := range order {
			widest = max(widest, names.Width(name(i)))
		}
		// With few APIs the critical difference is longer than the axis, and must still fit.
		left, right := page.Min.X+4, page.Max.X-min(widest, width/2)-10
		x := func(rank float64) vg.Length {
			return left + (right-left)*vg.Length((rank-1)/max(float64(k-1), r.Critical))
		}
		page.FillText(centred, vg.Point{X: page.Center().X, Y: page.Max.Y - lineHeight/2}, heading(r.Title))
		ruler, axis := page.Max.Y-2*lineHeight, page.Max.Y-4*lineHeight
		page.StrokeLines(thin(), []vg.Point{{X: left, Y: ruler - 3}, {X: left, Y: ruler}, {X: x(1 + r.Critical), Y: ruler}, {X: x(1 + r.Critical), Y: ruler - 3}})
		page.FillText(names, vg.Point{X: x(1+r.Critical) + 4, Y: ruler}, fmt.Sprintf("CD = %.2f", r.Critical))
		page.StrokeLine2(thin(), left, axis, x(float64(k)), axis)
		for rank := 1; rank <= k; rank += (k + 11) / 12 {
			page.StrokeLine2(thin(), x(float64(rank)), axis, x(float64(rank)), axis+3)
			page.FillText(centred, vg.Point{X: x(float64(rank)), Y: axis + 9}, strconv.Itoa(rank))
		}
		// The worst is named first, so that no two lines cross.
		for place, i := range order {
			y := axis - bars - (vg.Length(k-1-place)+0.7)*lineHeight
			page.StrokeLines(draw.LineStyle{Color: r.Series[i].colour(255), Width: 1}, []vg.Point{{X: x(r.Ranks[i]), Y: axis}, {X: x(r.Ranks[i]), Y: y}, {X: right + 6, Y: y}})
			page.FillText(names, vg.Point{X: right + 10, Y: y}, name(i))
		}
		for i, clique := range joined {
			y := axis - vg.Length(i+1)*cliqueGap
			page.StrokeLine2(draw.LineStyle{Color: color.Black, Width: 2.4}, x(sorted[clique[0]])-2, y, x(sorted[clique[1]])+2, y)
		}
	}
	const key = "A bar joins those that are closer than the critical difference (CD)."
	return picture{5.5*lineHeight + bars + vg.Length(k)*lineHeight, paint}.withKey(key), nil
}
