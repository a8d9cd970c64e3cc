// Package curve follows a metric through a run, by time or by requests, and gives the areas under it.
package curve

import (
	"cmp"
	"slices"
	"sort"
)

// Moment is when something was first seen. Exchanges need not be recorded in the order they were
// sent, so the two parts may come from different ones.
type Moment struct {
	// Request is a position in the run, from 1; 0 means never.
	Request int64
	// Micros is when the request was sent, in microseconds since 1970.
	Micros int64
}

// See moves the moment back to other, where that is earlier.
func (m *Moment) See(other Moment) {
	if m.Request == 0 {
		*m = other
	} else {
		*m = Moment{min(m.Request, other.Request), min(m.Micros, other.Micros)}
	}
}

// Point is a value and where along the run it was taken.
type Point struct{ X, Y float64 }

// Steps is a value that is 0 until its first point, and keeps each point's height until the next.
// The points are in order.
type Steps []Point

// Counting returns the steps that rise by height at each of the places.
func Counting(places []float64, height float64) Steps {
	slices.Sort(places)
	steps := make(Steps, len(places))
	for i, x := range places {
		steps[i] = Point{x, float64(i+1) * height}
	}
	return steps
}

// At is the value at x.
func (s Steps) At(x float64) float64 {
	if after := sort.Search(len(s), func(i int) bool { return s[i].X > x }); after > 0 {
		return s[after-1].Y
	}
	return 0
}

// Nearest is the value of the point nearest to x, the earlier of two. There must be a point.
func (s Steps) Nearest(x float64) float64 {
	after := sort.Search(len(s), func(i int) bool { return s[i].X > x })
	if after == len(s) || after > 0 && x-s[after-1].X <= s[after].X-x {
		return s[after-1].Y
	}
	return s[after].Y
}

// Area is the exact area under the steps from 0 to end.
func (s Steps) Area(end float64) (area float64) {
	for i, p := range s {
		until := end
		if i+1 < len(s) {
			until = min(end, s[i+1].X)
		}
		area += p.Y * max(0, until-max(0, p.X))
	}
	return area
}

// Stride is how many requests lie between RESTgym's checkpoints.
const Stride = 100

// Trapezoids is RESTgym's area over time: that under the straight lines between checkpoints, from
// the first to the last. There is none with fewer than two.
func Trapezoids(checkpoints []Point) (area float64, defined bool) {
	sorted := slices.SortedStableFunc(slices.Values(checkpoints), func(a, b Point) int { return cmp.Compare(a.X, b.X) })
	for i := 1; i < len(sorted); i++ {
		area += (sorted[i-1].Y + sorted[i].Y) / 2 * (sorted[i].X - sorted[i-1].X)
	}
	return area, len(sorted) >= 2
}

// Heights is RESTgym 2.0.1's area over requests: the sum of the checkpoints within that many
// requests. Later versions divide it by the number of requests.
func Heights(checkpoints []Point, requests int64) (sum float64) {
	for _, p := range checkpoints[:min(int64(len(checkpoints)), requests/Stride)] {
		sum += p.Y
	}
	return sum
}
