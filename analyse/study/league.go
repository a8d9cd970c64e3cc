package study

import (
	"slices"

	"github.com/rejudge/rejudge/analyse/study/internal/stats"
	"github.com/rejudge/rejudge/report/comparison"
)

// term is one part of a score: a row for each API, with a value for each tool. It is nil if one is missing.
type term [][]float64

// league scores the tools as REST League's rules for 2027 do, as far as those say. It is nil with fewer than two.
func league(c *comparison.Comparison) *comparison.League {
	tools, apis := complete(c, c.Metric(errorsRESTgym))
	if len(tools) < 2 || len(apis) == 0 {
		return nil
	}
	// Several metrics make one term by their mean.
	termOf := func(suffix string, ids ...string) (t term) {
		for _, id := range ids {
			m := c.Metric(id + suffix)
			if m == nil {
				return nil
			}
			for i, row := range means(m, apis, tools) {
				if i == len(t) {
					t = append(t, make([]float64, len(tools)))
				}
				for j, value := range row {
					if t[i][j] += value / float64(len(ids)); !comparison.Number(value).Known() {
						return nil
					}
				}
			}
		}
		return t
	}
	l := &comparison.League{APIs: apis, Reading: "Each metric is averaged over the APIs first and then made a Z-score, with the sample standard deviation; " +
		"where all tools are equal each scores 0. Fault detection is RESTgym's unique 5xx. Effectiveness adds RESTgym's operations covered"}
	final := []term{termOf("", errorsRESTgym), termOf("", restgymOperations)}
	areas := []term{termOf(restgymTimeArea, errorsRESTgym), termOf(restgymTimeArea, restgymOperations)}
	if code := termOf("", codeCoverage()...); code != nil {
		final, areas = append(final, code), append(areas, termOf(restgymTimeArea, codeCoverage()...))
		l.Reading += " and the mean of branch, line and method coverage."
	} else {
		l.Reading += "; the term for code coverage is left out, since not every tool has it on every API."
	}
	l.Reading += " Efficiency is the same sum over RESTgym's time areas. The rules could also mean a Z-score per API, then averaged, which is given beside it."
	scores := func(z func(term) []float64) (all []comparison.Score) {
		detection, effectiveness, efficiency := sum(z, final[:1], len(tools)), sum(z, final, len(tools)), sum(z, areas, len(tools))
		for i, tool := range tools {
			all = append(all, comparison.Score{Tool: tool, FaultDetection: detection[i], Effectiveness: effectiveness[i], Efficiency: efficiency[i]})
		}
		return all
	}
	l.Scores, l.PerAPI = scores(averagedFirst), scores(scoredFirst)
	return l
}

// sum adds up the Z-scores of some terms. It is unknown if one of them is.
func sum(z func(term) []float64, terms []term, tools int) []comparison.Number {
	total := make([]comparison.Number, tools)
	for _, t := range terms {
		if t == nil {
			return slices.Repeat([]comparison.Number{comparison.Unknown()}, tools)
		}
		for i, score := range z(t) {
			total[i] += comparison.Number(score)
		}
	}
	return total
}

func averagedFirst(t term) []float64 { return stats.ZScores(t.averages()) }

func scoredFirst(t term) []float64 {
	scored := make(term, len(t))
	for i, row := range t {
		scored[i] = stats.ZScores(row)
	}
	return scored.averages()
}

// averages gives each tool's over the APIs.
func (t term) averages() []float64 {
	averages := make([]float64, len(t[0]))
	for tool := range averages {
		var values []float64
		for _, row := range t {
			values = append(values, row[tool])
		}
		averages[tool] = stats.Summarise(values).Mean
	}
	return averages
}
