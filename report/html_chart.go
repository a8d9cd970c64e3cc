package report

import (
	"fmt"
	"slices"
	"time"
)

// chart is the timeline as stacked bars, in a box of TimelineSlices by 100.
type chart struct {
	Bars             []bar
	Slices           int
	Peak             int64
	Interval, Length time.Duration
}

type bar struct {
	Class, Y, Height, Title string
	X                       int
}

func newChart(t Timeline) chart {
	c := chart{Slices: len(t.Intervals), Interval: time.Duration(t.Interval)}
	c.Length = c.Interval * time.Duration(c.Slices)
	for _, slice := range t.Intervals {
		var total int64
		for _, count := range slice.ByClass {
			total += count
		}
		c.Peak = max(c.Peak, total)
	}
	for x, slice := range t.Intervals {
		y := 100.0
		for _, class := range slices.Backward(slice.ByClass.Classes()) { // the worst at the foot, where it is easy to compare
			count := slice.ByClass[class]
			height := 100 * float64(count) / float64(c.Peak)
			y -= height
			title := fmt.Sprintf("from %s: %s × %s", c.Interval*time.Duration(x), Number(count), class)
			c.Bars = append(c.Bars, bar{class, fmt.Sprintf("%.2f", max(y, 0)), fmt.Sprintf("%.2f", height), title, x})
		}
	}
	return c
}
