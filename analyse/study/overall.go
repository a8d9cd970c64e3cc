package study

import (
	"slices"

	"github.com/rejudge/rejudge/analyse/study/internal/stats"
	"github.com/rejudge/rejudge/report/comparison"
)

// overall counts the APIs on which each tool is best. It is nil with fewer than two tools, or no API that has them all.
func overall(c *comparison.Comparison, m *comparison.Metric) *comparison.Overall {
	tools, apis := complete(c, m)
	if len(tools) < 2 || len(apis) == 0 {
		return nil
	}
	rows := means(m, apis, tools)
	o := &comparison.Overall{APIs: apis}
	for i, mean := range term(rows).averages() {
		o.Standings = append(o.Standings, comparison.Standing{Tool: tools[i], Mean: comparison.Number(mean)})
	}
	for _, row := range rows {
		ranks := stats.Ranks(row)
		for i, rank := range ranks {
			if rank == slices.Min(ranks) {
				o.Standings[i].Best++
			}
			// Those that tie share their average rank, which is above 1.
			if rank == 1 {
				o.Standings[i].BestAlone++
			}
		}
	}
	return o
}

// totalKinds sums, for each tool, each kind that any tool found.
func (s *study) totalKinds(c *comparison.Comparison) {
	for _, kind := range s.kinds() {
		m := c.Metric(faults + "." + kind.ID)
		if !slices.ContainsFunc(m.Cells, func(cell comparison.Cell) bool { return cell.Max > 0 }) {
			continue
		}
		row := comparison.Kind{ID: kind.ID, Code: kind.Code, Title: kind.title}
		for _, tool := range c.Tools {
			row.Totals = append(row.Totals, totalOf(m, tool))
		}
		c.Kinds = append(c.Kinds, row)
	}
}

func totalOf(m *comparison.Metric, tool string) comparison.KindTotal {
	total := comparison.KindTotal{Tool: tool}
	for _, cell := range m.Cells {
		if cell.Tool != tool || !cell.Mean.Known() {
			continue
		}
		total.APIsWithValue++
		total.Operations += cell.Mean
		if cell.Max > 0 {
			total.APIsFound++
		}
	}
	if total.APIsWithValue == 0 {
		total.Operations = comparison.Unknown()
	}
	return total
}
