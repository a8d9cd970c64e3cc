package comparison

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report"
)

// outline is a comparison as people read it. The console, Markdown, LaTeX and HTML all render this,
// so they cannot disagree. Its text is raw: each format escapes it.
type outline struct {
	Title, Scope string
	Sections     []section
}

type section struct {
	Title  string
	Tables []table
	// Remarks follow the tables.
	Remarks []string
	// plots says which figures belong here.
	plots topic
	notes bool
}

// topic is what a figure is about: an API's faults, or a metric.
type topic struct{ api, metric string }

type table struct {
	Caption string
	Head    []string
	// Words is how many columns at the left hold words. The rest hold numbers.
	Words int
	Rows  [][]entry
	// Long marks a listing, which the console cuts and the page folds away. It names the CSV table that has it all.
	Long string
}

// entry is one cell of a table. Best marks the highest of its row.
type entry struct {
	Text string
	Best bool
}

func entries(texts []string) []entry {
	row := make([]entry, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

func (t *table) add(texts ...string) []entry {
	t.Rows = append(t.Rows, entries(texts))
	return t.Rows[len(t.Rows)-1]
}

func (c *Comparison) outline() outline {
	o := outline{
		Title: fmt.Sprintf("%s of %s on %s", report.Counted(len(c.Runs), "run"), report.Counted(len(c.Tools), c.noun()), report.Counted(len(c.APIs), "API")),
		Scope: fmt.Sprintf("Judged by %s %s with %s, numbered by catalogue %s.", c.Tool.Name, c.Tool.Version, report.Counted(len(c.Checks), "check"), c.FaultCatalogue.Version),
	}
	if !c.IsJudged() {
		o.Scope = fmt.Sprintf("The values come from a table, and were analysed by %s %s.", c.Tool.Name, c.Tool.Version)
	}
	if c.SideBySide {
		o.Title = "Two runs side by side"
	}
	if c.Budget != "" {
		o.Scope += " Every run is cut to " + c.Budget + "."
	}
	for _, api := range c.APIs {
		s := section{Title: api, Tables: []table{c.summary(api)}, plots: topic{api: api}}
		if c.SideBySide {
			s.Title = "Metrics"
		}
		for _, overlap := range c.Overlaps {
			if overlap.API == api {
				s.Tables = append(s.Tables, c.whoFoundWhat(overlap)...)
			}
		}
		o.Sections = append(o.Sections, s)
	}
	for i := range c.Metrics {
		if m := &c.Metrics[i]; m.Focus {
			o.Sections = append(o.Sections, c.tests(m))
		}
	}
	if c.League != nil {
		o.Sections = append(o.Sections, c.league())
	}
	o.Sections = append(o.Sections, section{Title: "Notes", Remarks: c.Notes, notes: true}, section{Title: "Methods", Remarks: c.Methods})
	return o
}

func (s section) hasText() bool { return len(s.Tables)+len(s.Remarks) > 0 }

// noun is what the compared things are called.
func (c *Comparison) noun() string {
	if slices.Equal(c.By, []string{"tool"}) {
		return "tool"
	}
	return "group"
}

func (m *Metric) heading() string {
	if m.Unit == Share {
		return m.Title + " (%)"
	}
	return m.Title
}

func (c *Comparison) summary(api string) table {
	t := table{Caption: api + ": mean (median; range) over the repetitions", Head: append([]string{"Metric"}, c.Tools...), Words: 1}
	if c.SideBySide {
		t.Caption, t.Head = c.Runs[0].Path+" and "+c.Runs[1].Path, append(t.Head, "Difference")
	} else {
		runs := []string{"Runs"}
		for _, tool := range c.Tools {
			runs = append(runs, report.Number(c.Metrics[0].Cell(api, tool).Runs))
		}
		t.add(runs...)
	}
	for _, m := range c.Metrics {
		texts := []string{m.heading()}
		for _, tool := range c.Tools {
			texts = append(texts, m.Unit.spread(m.Cell(api, tool)))
		}
		if c.SideBySide {
			texts = append(texts, m.Unit.difference(m.Cells[1].Mean-m.Cells[0].Mean))
		}
		// A kind that was found only on another API would be a row of zeros here.
		foundHere := slices.ContainsFunc(m.Cells, func(cell Cell) bool { return cell.API == api && cell.Max > 0 })
		if !m.Minor && (foundHere || !m.PerKind) {
			t.add(texts...)
		}
	}
	return t
}

func (u Unit) spread(c Cell) string {
	text := u.show(c.Mean)
	if len(c.Values) > 0 && u.show(c.Min) != u.show(c.Max) {
		text += fmt.Sprintf(" (%s; %s–%s)", u.show(c.Median), u.show(c.Min), u.show(c.Max))
	}
	if len(c.Values) > 0 && len(c.Values) < c.Runs {
		text += fmt.Sprintf(" n=%d", len(c.Values))
	}
	return text
}

func (u Unit) difference(n Number) string {
	if n > 0 {
		return "+" + u.show(n)
	}
	return u.show(n)
}

func (c *Comparison) whoFoundWhat(o Overlap) []table {
	if len(o.Faults) == 0 {
		return nil
	}
	totals := table{
		Caption: fmt.Sprintf("Who found what on %s: %d distinct (operation, kind), %d of them found by all", o.API, len(o.Faults), o.ByAll),
		Head:    []string{title(c.noun()), "In any run", "In every run", "By it alone"}, Words: 1,
	}
	var unshared string
	if o.Unshared > 0 {
		unshared = fmt.Sprintf("; %d that one of them could not have shown", o.Unshared)
		totals.Caption += fmt.Sprintf("; %d could not have been shown by all, and are credited to none alone", o.Unshared)
	}
	each := table{Caption: "Repetitions that showed each fault on " + o.API + ", the rarest first", Head: []string{"Operation", "Kind"}, Words: 2, Long: "faults"}
	for _, f := range o.Finders {
		totals.add(f.Tool, report.Number(f.Union), report.Number(f.InEveryRun), report.Number(f.Only))
		each.Head = append(each.Head, f.Tool)
	}
	finders := func(f Fault) (n int) {
		for _, runs := range f.FoundIn {
			if runs > 0 {
				n++
			}
		}
		return n
	}
	for _, f := range slices.SortedStableFunc(slices.Values(o.Faults), func(a, b Fault) int { return finders(a) - finders(b) }) {
		texts := []string{f.Operation, report.Ref{ID: f.ID, Code: f.Code}.Tag()}
		for _, finder := range o.Finders {
			switch runs := f.FoundIn[finder.Tool]; {
			case !runs.Known():
				texts = append(texts, none)
			case c.SideBySide:
				texts = append(texts, []string{"no", "yes"}[int(runs)])
			default:
				texts = append(texts, fmt.Sprintf("%d/%d", int(runs), finder.Runs))
			}
		}
		each.add(texts...)
	}
	if c.SideBySide {
		each.Caption = fmt.Sprintf("Who found what: %d by both, %d only by %s", o.ByAll, o.Finders[0].Only, o.Finders[0].Tool)
		if len(o.Finders) == 1 {
			each.Caption = "The faults of " + o.Finders[0].Tool + "; the other's are not known"
		} else {
			each.Caption += fmt.Sprintf(", %d only by %s%s", o.Finders[1].Only, o.Finders[1].Tool, unshared)
		}
		return []table{each}
	}
	return []table{totals, each}
}

func title(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
