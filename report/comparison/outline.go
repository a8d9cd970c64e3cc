package comparison

import (
	"fmt"
	"slices"
	"strconv"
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
	// name is that of its file and its LaTeX label.
	name    string
	Caption string
	Head    []string
	// Words is how many columns at the left hold words. The rest hold numbers.
	Words int
	Rows  [][]entry
	// Long marks a listing, which the console cuts and the page folds away. It names the CSV table that has it all.
	Long string
}

// entry is one cell of a table. Best marks the highest of its row, or the one tool that found a fault.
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

// markHighest marks the cells that have the highest of the known values, unless all those are the same.
func markHighest(cells []entry, values []Number) {
	known := slices.DeleteFunc(slices.Clone(values), func(n Number) bool { return !n.Known() })
	if len(known) == 0 || slices.Min(known) == slices.Max(known) {
		return
	}
	for i, value := range values {
		cells[i].Best = value == slices.Max(known)
	}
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
	if len(c.APIs) > 1 {
		o.Sections = append(o.Sections, c.allAPIs())
	}
	for _, api := range c.APIs {
		s := section{Title: api, Tables: []table{c.summary(api)}, plots: topic{api: api}}
		if c.SideBySide {
			s.Title = "Metrics"
		}
		if crashes := c.crashes(api); len(crashes.Rows) > 0 {
			s.Tables = append(s.Tables, crashes)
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
	taken := names{}
	for _, s := range o.Sections {
		for i := range s.Tables {
			s.Tables[i].name = taken.claim(s.Tables[i].name)
		}
	}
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
	t := table{
		name:    "summary-" + api,
		Caption: api + ": mean (median; range) over the repetitions",
		Head:    append([]string{"Metric"}, c.Tools...),
		Words:   1,
	}
	if c.SideBySide {
		t.Caption, t.Head = c.Runs[0].Path+" and "+c.Runs[1].Path, append(t.Head, "Difference")
	} else {
		runs := []string{"Runs"}
		for _, tool := range c.Tools {
			runs = append(runs, c.countRuns(api, tool))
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
		knownHere := slices.ContainsFunc(m.Cells, func(cell Cell) bool { return cell.API == api && cell.hasValue() })
		if !m.Minor && knownHere && (foundHere || !m.PerKind) {
			row := t.add(texts...)
			if !m.Neutral {
				c.markBest(row[1:], &m, api)
			}
		}
	}
	return t
}

// markBest marks the tools with the highest mean on an API. It goes by their ranks, which allow for rounding.
func (c *Comparison) markBest(cells []entry, m *Metric, api string) {
	var places []Number
	for _, tool := range c.Tools {
		places = append(places, -m.Cell(api, tool).Rank)
	}
	markHighest(cells, places)
}

func (c *Comparison) countRuns(api, tool string) string {
	crashed := 0
	for _, r := range c.Runs {
		if r.API == api && r.Tool == tool && r.ToolCrashed {
			crashed++
		}
	}
	text := report.Number(c.Metrics[0].Cell(api, tool).Runs)
	if crashed > 0 {
		text += fmt.Sprintf(" (%d crashed)", crashed)
	}
	return text
}

func (c *Comparison) crashes(api string) table {
	t := table{
		name:    "crashes-" + api,
		Caption: "Runs on " + api + " whose tool crashed; each counts with what it had found",
		Head:    []string{title(c.noun()), "Run", "Exit code"},
		Words:   2,
	}
	for _, r := range c.Runs {
		if r.API != api || !r.ToolCrashed {
			continue
		}
		ending := "killed by a signal"
		if r.ToolExitCode != nil {
			ending = strconv.Itoa(*r.ToolExitCode)
		}
		t.add(r.Tool, r.Path, ending)
	}
	return t
}

func (u Unit) spread(c Cell) string {
	text := u.show(c.Mean)
	if len(c.Values) > 0 && u.show(c.Min) != u.show(c.Max) {
		text += fmt.Sprintf(" (%s; %s)", u.show(c.Median), u.span(c.Min, c.Max))
	}
	if len(c.Values) > 0 && len(c.Values) < c.Runs {
		text += fmt.Sprintf(" n=%d", len(c.Values))
	}
	return text
}

// span writes a range, with a word where a dash would be taken for a minus.
func (u Unit) span(from, to Number) string {
	if from < 0 {
		return u.show(from) + " to " + u.show(to)
	}
	return u.show(from) + "–" + u.show(to)
}

func (u Unit) difference(n Number) string {
	if n > 0 {
		return "+" + u.show(n)
	}
	return u.show(n)
}

func title(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
