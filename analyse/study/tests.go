package study

import (
	"slices"

	"github.com/rejudge/rejudge/analyse/study/internal/stats"
	"github.com/rejudge/rejudge/report/comparison"
)

// summarise fills in a metric's cells and, in a study of more than two runs, its tests.
func (s *study) summarise(c *comparison.Comparison, m *metric) {
	m.Pairs = []comparison.Pair{}
	tested := !c.SideBySide && (m.Focus || !m.Neutral && (!m.PerKind || !m.Minor))
	for _, api := range c.APIs {
		cells := cellsOf(s.byAPI(api), m.ID)
		m.Cells = append(m.Cells, cells...)
		for i, a := range cells {
			for _, b := range cells[i+1:] {
				if tested && len(a.Values) > 0 && len(b.Values) > 0 {
					m.Pairs = append(m.Pairs, testPair(a, b))
				}
			}
		}
	}
	correct(m.Pairs)
	if tested {
		m.Ranking = rank(c, &m.Metric)
		m.Overall = overall(c, &m.Metric)
	}
}

// cellsOf sums up the entries of one API, which are in order of tool.
func cellsOf(entries []*entry, metric string) (cells []comparison.Cell) {
	for _, e := range entries {
		if len(cells) == 0 || cells[len(cells)-1].Tool != e.Tool {
			cells = append(cells, comparison.EmptyCell(e.API, e.Tool))
		}
		cell := &cells[len(cells)-1]
		if cell.Runs++; e.Values[metric].Known() {
			cell.Values = append(cell.Values, e.Values[metric])
		}
	}
	var means []float64
	var ranked []*comparison.Cell
	for i := range cells {
		if cell := &cells[i]; len(cell.Values) > 0 {
			s := stats.Summarise(comparison.Floats(cell.Values))
			cell.Mean, cell.Median = comparison.Number(s.Mean), comparison.Number(s.Median)
			cell.Min, cell.Max = comparison.Number(s.Min), comparison.Number(s.Max)
			means, ranked = append(means, s.Mean), append(ranked, cell)
		}
	}
	for i, rank := range stats.Ranks(means) {
		ranked[i].Rank = comparison.Number(rank)
	}
	return cells
}

func testPair(a, b comparison.Cell) comparison.Pair {
	t := stats.MannWhitney(comparison.Floats(a.Values), comparison.Floats(b.Values))
	p := comparison.Pair{
		API: a.API, A: a.Tool, B: b.Tool, RunsA: len(a.Values), RunsB: len(b.Values),
		U: comparison.Number(t.U), A12: comparison.Number(t.A12), Effect: stats.Effect(t.A12),
		Method: string(t.Method), P: comparison.Number(t.P), TooFew: t.TooFew,
	}
	return p
}

// correct treats the pairs as one family. One with no p-value still counts in it, as a p of 1.
func correct(pairs []comparison.Pair) {
	raw := make([]float64, len(pairs))
	for i, p := range pairs {
		if raw[i] = 1; p.P.Known() {
			raw[i] = float64(p.P)
		}
	}
	holm, bonferroni, discoveries := stats.Holm(raw), stats.Bonferroni(raw), stats.BenjaminiHochberg(raw)
	for i := range pairs {
		p := &pairs[i]
		if p.Holm, p.Bonferroni, p.BenjaminiHochberg = p.P, p.P, p.P; p.P.Known() {
			p.Holm, p.Bonferroni, p.BenjaminiHochberg = comparison.Number(holm[i]), comparison.Number(bonferroni[i]), comparison.Number(discoveries[i])
		}
		p.Higher = higher(*p)
	}
}

// higher names the tool that is significantly higher once all the tests are allowed for, if one is.
func higher(p comparison.Pair) string {
	switch {
	case p.TooFew || !p.Holm.Known() || p.Holm >= stats.Alpha:
		return ""
	case p.A12 < 0.5:
		return p.B
	}
	return p.A
}

// complete returns the tools that have a value of the metric anywhere, and the APIs on which all of them have one.
func complete(c *comparison.Comparison, m *comparison.Metric) (tools, apis []string) {
	tools = slices.DeleteFunc(slices.Clone(c.Tools), func(tool string) bool {
		return !slices.ContainsFunc(m.Cells, func(cell comparison.Cell) bool { return cell.Tool == tool && cell.Mean.Known() })
	})
	apis = slices.DeleteFunc(slices.Clone(c.APIs), func(api string) bool {
		return slices.ContainsFunc(tools, func(tool string) bool { return !m.Cell(api, tool).Mean.Known() })
	})
	return tools, apis
}

// means returns a row for each API, with a mean for each tool.
func means(m *comparison.Metric, apis, tools []string) [][]float64 {
	rows := make([][]float64, len(apis))
	for i, api := range apis {
		for _, tool := range tools {
			rows[i] = append(rows[i], float64(m.Cell(api, tool).Mean))
		}
	}
	return rows
}

// rank is nil with fewer than two tools or two APIs.
func rank(c *comparison.Comparison, m *comparison.Metric) *comparison.Ranking {
	tools, apis := complete(c, m)
	if len(tools) < 2 || len(apis) < 2 {
		return nil
	}
	t := stats.Friedman(means(m, apis, tools))
	r := &comparison.Ranking{
		APIs: apis, Tools: tools, ChiSquared: comparison.Number(t.ChiSquared), Freedom: t.Freedom, P: comparison.Number(t.P),
		TooFew: t.TooFew, CriticalDifference: comparison.Number(t.CriticalDifference),
	}
	for a, meanRank := range t.MeanRanks {
		r.MeanRanks = append(r.MeanRanks, comparison.Number(meanRank))
		for b := a + 1; b < len(tools); b++ {
			r.Nemenyi = append(r.Nemenyi, comparison.RankPair{
				A: tools[a], B: tools[b], Difference: comparison.Number(t.MeanRanks[b] - meanRank), P: comparison.Number(t.Nemenyi(a, b)),
			})
		}
	}
	return r
}
