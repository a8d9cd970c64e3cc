package comparison

import (
	"fmt"
	"slices"

	"github.com/rejudge/rejudge/report"
)

// allAPIs has the tables that sum up a study of several APIs.
func (c *Comparison) allAPIs() section {
	s := section{Title: "All APIs"}
	// A metric in focus has this table in its own section.
	if m := c.Metric(Share2xx); m != nil && !m.Focus && slices.ContainsFunc(m.Cells, Cell.hasValue) {
		s.Tables = append(s.Tables, c.acrossAPIs(m))
	}
	for _, t := range []table{c.wins(), c.kindsByTool()} {
		if len(t.Rows) > 0 {
			s.Tables = append(s.Tables, t)
		}
	}
	return s
}

func (c Cell) hasValue() bool { return len(c.Values) > 0 }

func (c *Comparison) wins() table {
	best := "is best"
	if !c.IsJudged() {
		// More of a table's own column need not be better.
		best = "has the highest mean"
	}
	t := table{
		name:    "best",
		Caption: fmt.Sprintf("On how many APIs each %s %s, ties included (and alone)", c.noun(), best),
		Head:    append([]string{"Metric", "APIs"}, c.Tools...),
		Words:   1,
	}
	for _, m := range c.Metrics {
		if m.Overall == nil || !m.Focus && m.ID != Share2xx {
			continue
		}
		texts := []string{m.Title, report.Number(len(m.Overall.APIs))}
		var counts []Number
		for _, tool := range c.Tools {
			text, count := none, Unknown()
			if standing, stands := m.Overall.of(tool); stands {
				text, count = fmt.Sprintf("%d (%d)", standing.Best, standing.BestAlone), Number(standing.Best)
			}
			texts = append(texts, text)
			counts = append(counts, count)
		}
		markHighest(t.add(texts...)[2:], counts)
	}
	return t
}

func (o *Overall) of(tool string) (Standing, bool) {
	i := slices.IndexFunc(o.Standings, func(s Standing) bool { return s.Tool == tool })
	if i < 0 {
		return Standing{}, false
	}
	return o.Standings[i], true
}

func (c *Comparison) kindsByTool() table {
	t := table{
		name:    "kinds",
		Caption: "Operations with each kind: the mean of the runs, summed over the APIs (APIs on which it was found)",
		Head:    append([]string{"Kind"}, c.Tools...),
		Words:   1,
	}
	for _, kind := range c.Kinds {
		texts := []string{kindInWords(kind.Title, kind.ID, kind.Code)}
		var sums []Number
		for _, total := range kind.Totals {
			text, sum := none, Unknown()
			switch total.APIsWithValue {
			case 0:
			case len(c.APIs):
				text, sum = fmt.Sprintf("%s (%d)", Count.show(total.Operations), total.APIsFound), total.Operations
			default:
				// A sum over fewer APIs is not set against the others.
				const partial = "%s (%d of the %d with a value)"
				text = fmt.Sprintf(partial, Count.show(total.Operations), total.APIsFound, total.APIsWithValue)
			}
			texts = append(texts, text)
			sums = append(sums, sum)
		}
		markHighest(t.add(texts...)[1:], sums)
	}
	return t
}

func kindInWords(title, id string, code report.Code) string {
	if code == 0 && title != "" {
		return title
	}
	tag := report.Ref{ID: id, Code: code}.Tag()
	if title == "" {
		return tag
	}
	return title + " (" + tag + ")"
}
