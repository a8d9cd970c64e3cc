package comparison

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report"
)

func (c *Comparison) tests(m *Metric) section {
	s := section{Title: m.Title, plots: topic{metric: m.ID}}
	if len(c.APIs) > 1 {
		s.Tables = append(s.Tables, c.acrossAPIs(m))
	}
	if r := m.Ranking; r != nil {
		s.Remarks = append(s.Remarks, r.describe())
		t := table{
			name: "nemenyi-" + m.ID, Caption: m.Title + ": Nemenyi's test",
			Head: []string{"A", "B", "A's lead in mean rank", "p"}, Words: 2, Long: "nemenyi",
		}
		for _, p := range r.Nemenyi {
			t.add(p.A, p.B, p.Difference.fixed(2), p.P.asP())
		}
		s.Tables = append(s.Tables, t)
	}
	t := table{
		name: "tests-" + m.ID, Caption: m.Title + ": Mann-Whitney U test and A12", Words: 6, Long: "tests",
		Head: []string{"API", "A", "B", "Verdict", "Effect", "Method", "A12", "U", "p", "Holm's p"},
	}
	for _, p := range m.Pairs {
		t.add(p.API, p.A, p.B, p.verdict(), p.Effect, strings.Replace(p.Method, "allEqual", "all equal", 1), p.A12.fixed(2), p.U.String(), p.P.asP(), p.Holm.asP())
	}
	if len(t.Rows) > 0 {
		s.Tables = append(s.Tables, t)
	}
	return s
}

func (p Pair) verdict() string {
	switch {
	case p.TooFew:
		return "too few runs"
	case p.Higher == "":
		return "not significant"
	}
	return p.Higher + " higher"
}

func (r *Ranking) describe() string {
	over := fmt.Sprintf("Friedman's test over %s", report.Counted(len(r.APIs), "API"))
	if !r.P.Known() {
		return over + " is undefined, since all are tied on each."
	}
	text := fmt.Sprintf("%s: chi-squared = %s with %s of freedom, p = %s. Nemenyi's critical difference is %s.",
		over, r.ChiSquared.fixed(3), report.Counted(r.Freedom, "degree"), r.P.asP(), r.CriticalDifference.fixed(2))
	if r.TooFew {
		text += " There are too few APIs to conclude."
	}
	return text
}

func (c *Comparison) acrossAPIs(m *Metric) table {
	t := table{
		name:    "means-" + m.ID,
		Caption: m.heading() + ": mean (rank)",
		Head:    append([]string{"API"}, c.Tools...),
		Words:   1,
	}
	for _, api := range c.APIs {
		row := t.add(append([]string{api}, slices.Repeat([]string{none}, len(c.Tools))...)...)
		for i, tool := range c.Tools {
			if cell := m.Cell(api, tool); cell.Mean.Known() {
				row[i+1].Text = fmt.Sprintf("%s (%s)", m.Unit.show(cell.Mean), cell.Rank)
			}
		}
		c.markBest(row[1:], m, api)
	}
	r := m.Ranking
	if r == nil {
		return t
	}
	var over string
	if len(r.APIs) < len(c.APIs) {
		over = fmt.Sprintf(" on the %d with all", len(r.APIs))
	}
	means, ranks := []string{"Mean" + over}, []string{"Mean rank" + over}
	for _, tool := range c.Tools {
		means = append(means, m.Unit.show(m.overallMean(tool)))
		ranks = append(ranks, r.meanRank(tool).fixed(2))
	}
	// Counts on APIs of different sizes have no useful mean.
	if m.Unit == Share {
		t.add(means...)
	}
	t.add(ranks...)
	return t
}

func (m *Metric) overallMean(tool string) Number {
	if m.Overall != nil {
		if standing, stands := m.Overall.of(tool); stands {
			return standing.Mean
		}
	}
	return Unknown()
}

func (r *Ranking) meanRank(tool string) Number {
	if i := slices.Index(r.Tools, tool); i >= 0 {
		return r.MeanRanks[i]
	}
	return Unknown()
}

func (c *Comparison) league() section {
	l := c.League
	t := table{
		name:    "league",
		Caption: fmt.Sprintf("REST League's Z-scores over %s: averaged first (scored per API first)", report.Counted(len(l.APIs), "API")),
		Head:    []string{title(c.noun()), "Fault detection", "Effectiveness", "Efficiency"}, Words: 1,
	}
	both := func(a, b Number) string {
		if !a.Known() {
			return none
		}
		return a.fixed(3) + " (" + b.fixed(3) + ")"
	}
	for i, s := range l.Scores {
		other := l.PerAPI[i]
		t.add(s.Tool, both(s.FaultDetection, other.FaultDetection), both(s.Effectiveness, other.Effectiveness), both(s.Efficiency, other.Efficiency))
	}
	return section{Title: "REST League", Tables: []table{t}, Remarks: []string{l.Reading}}
}
