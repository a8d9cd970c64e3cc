package report

import (
	"fmt"
	"slices"
	"time"
)

// chart is the timeline as stacked bars, in a box of Slices by 100.
type chart struct {
	Title   string
	Classes []string
	Bars    []bar
	Slices  int
	Peak    int64
	// Times label the start, the middle and the end.
	Times    [3]time.Duration
	Interval time.Duration
}

type bar struct {
	Class, Y, Height, Title string
	X                       int
}

// newCharts draws all requests and then, on a scale of their own, the failures: a few would vanish among the rest.
func newCharts(t Timeline) []chart {
	charts := []chart{
		newChart(t, "All requests", func(string) bool { return true }),
		newChart(t, "Failures alone", func(class string) bool { return class == "5xx" || class == NoReply }),
	}
	return filter(charts, func(c chart) bool { return c.Peak > 0 })
}

func newChart(t Timeline, title string, drawn func(class string) bool) chart {
	c := chart{Title: title, Slices: len(t.Intervals), Interval: time.Duration(t.Interval)}
	length := c.Interval * time.Duration(c.Slices)
	c.Times = [3]time.Duration{0, rounded(length / 2), rounded(length)}
	for _, slice := range t.Intervals {
		var total int64
		for _, class := range filter(slice.ByClass.Classes(), drawn) {
			total += slice.ByClass[class]
			c.Classes = append(c.Classes, class)
		}
		c.Peak = max(c.Peak, total)
	}
	slices.Sort(c.Classes)
	c.Classes = slices.Compact(c.Classes)
	for x, slice := range t.Intervals {
		y := 100.0
		// The worst are at the foot, where they are easy to compare.
		for _, class := range slices.Backward(filter(slice.ByClass.Classes(), drawn)) {
			const leastHeight = 3
			count := slice.ByClass[class]
			height := max(100*float64(count)/float64(c.Peak), leastHeight)
			height = min(height, y)
			y -= height
			title := fmt.Sprintf("from %s: %s × %s", c.Interval*time.Duration(x), Number(count), class)
			c.Bars = append(c.Bars, bar{class, fmt.Sprintf("%.2f", y), fmt.Sprintf("%.2f", height), title, x})
		}
	}
	return c
}

// rounded keeps no more digits than an axis needs.
func rounded(d time.Duration) time.Duration {
	if d >= 10*time.Second {
		return d.Round(time.Second)
	}
	return d.Round(time.Millisecond)
}

// sliceRow is one slice of the timeline, for those who cannot see the chart or want its numbers.
type sliceRow struct {
	From  time.Duration
	Cells []string
	Total int64
}

func sliceRows(t Timeline, classes []string) []sliceRow {
	rows := make([]sliceRow, len(t.Intervals))
	for i, slice := range t.Intervals {
		rows[i] = sliceRow{From: time.Duration(t.Interval) * time.Duration(i), Cells: slice.ByClass.cells(classes)}
		for _, count := range slice.ByClass {
			rows[i].Total += count
		}
	}
	return rows
}
