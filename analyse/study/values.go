package study

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse/study/internal/sheet"
	"github.com/rejudge/rejudge/report/comparison"
)

// columnMetrics has one for each numeric column of the table of values.
func (s *study) columnMetrics() (metrics []metric) {
	if s.table == nil {
		return nil
	}
	for _, column := range s.table.Columns {
		m := comparison.Metric{ID: column.Name, Title: column.Name, Unit: comparison.Plain}
		if column.IsShare {
			m.Unit = comparison.Share
		}
		metrics = append(metrics, metric{Metric: m})
	}
	return metrics
}

// checkColumns refuses a column that has the name of a metric which the runs give.
func (s *study) checkColumns(own []metric) error {
	for _, column := range s.columnMetrics() {
		if slices.ContainsFunc(own, func(m metric) bool { return strings.EqualFold(m.ID, column.ID) }) {
			return fmt.Errorf("%s: the runs give a metric called %s too; rename the column", s.Values, column.ID)
		}
	}
	return nil
}

// compareTable takes the table of values alone for a study, with a run for each row.
func (s *study) compareTable() (*comparison.Comparison, error) {
	if s.Budget.given() {
		return nil, errors.New("--budget cuts runs, and a table of values has none to cut")
	}
	metrics := s.columnMetrics()
	if err := focus(metrics, s.Focus, idsOf(metrics)); err != nil {
		return nil, err
	}
	if len(s.table.Rows) < 2 {
		return nil, fmt.Errorf("%s has fewer than two runs, and a comparison takes two or more", s.Values)
	}
	for i, row := range s.table.Rows {
		e := &entry{labels: row.Labels, row: &s.table.Rows[i]}
		e.Path = s.Values + ":" + strconv.Itoa(row.Line)
		s.entries = append(s.entries, e)
	}
	c, err := s.group()
	if err != nil {
		return nil, err
	}
	if err := s.checkRepeatedRows(); err != nil {
		return nil, err
	}
	s.begin(c, metrics)
	for _, api := range c.APIs {
		s.remark(api, c, s.byAPI(api))
	}
	s.conclude(c, metrics)
	return c, nil
}

func idsOf(metrics []metric) (ids []string) {
	for _, m := range metrics {
		ids = append(ids, m.ID)
	}
	return ids
}

// checkRepeatedRows refuses one repetition in two rows, which would make a difference look more certain than it is.
func (s *study) checkRepeatedRows() error {
	first := map[[3]string]int{}
	for _, e := range s.entries {
		key := [3]string{e.API, e.Tool, repetitionOf(e.row)}
		if line := first[key]; line != 0 && e.Repetition != "" {
			return fmt.Errorf("%s: lines %d and %d are both repetition %s of %s on %s; take one out, or tell them apart with --by",
				s.Values, line, e.row.Line, e.Repetition, e.Tool, e.API)
		}
		first[key] = e.row.Line
	}
	return nil
}

// repetitionOf joins all that a row says of its repetition. One seed may be run twice, and one run's number may
// come with each seed.
func repetitionOf(row *sheet.Row) string {
	var parts []string
	for _, label := range sheet.RepetitionLabels() {
		parts = append(parts, strings.TrimLeft(row.Labels[label], "0"))
	}
	return strings.Join(parts, "\n")
}

// remarkOnTable notes what the table of values holds and the study does not show.
func (s *study) remarkOnTable() {
	if s.table == nil {
		return
	}
	if s.table.HadControls {
		s.notes.add("The rows of base are taken for a control run and left out; "+
			"to keep them, rename the column SUT to api", s.Values)
	}
	for _, column := range s.table.Unused {
		s.notes.add("A column of "+s.Values+" that holds no numbers is no metric, only a label for --by; "+
			"write a time or an amount as a plain number, with no unit", column)
	}
}

// matchRows gives each row of the table of values to the run that it is about.
func (s *study) matchRows() error {
	if s.table == nil {
		return nil
	}
	for i := range s.table.Rows {
		row := &s.table.Rows[i]
		runs := slices.DeleteFunc(slices.Clone(s.entries), func(e *entry) bool { return !e.isIn(row) })
		about := fmt.Sprintf("%s: line %d is about %s on %s, repetition %q,",
			s.Values, row.Line, row.Labels["tool"], row.Labels["api"], row.Labels["repetition"])
		switch {
		case len(runs) == 0:
			example := s.entries[0]
			return fmt.Errorf("%s and there is no such run; %s, for one, is %s on %s, repetition %q",
				about, example.Path, example.labels["tool"], example.labels["api"], example.Repetition)
		case len(runs) > 1:
			return fmt.Errorf("%s which fits both %s and %s", about, runs[0].Path, runs[1].Path)
		case runs[0].row != nil:
			return fmt.Errorf("%s and so is line %d", about, runs[0].row.Line)
		}
		runs[0].row = row
	}
	for _, e := range s.entries {
		if e.row == nil {
			s.notes.add("A run has no row in the table of values, so it has none of those", e.Path)
		}
	}
	if s.Budget.given() {
		s.notes.add("The values of a table are taken as they are, whatever the budget", s.Values)
	}
	return nil
}

// isIn reports whether the run has the row's API, tool and repetition, and agrees with it on any other label that both have.
func (e *entry) isIn(row *sheet.Row) bool {
	for label, value := range row.Labels {
		own, has := e.labels[label]
		switch label {
		case "repetition":
			if !isSameRepetition(value, own) && !isSameRepetition(value, e.labels["seed"]) {
				return false
			}
		case "api", "tool":
			if !strings.EqualFold(own, value) {
				return false
			}
		default:
			if has && own != value {
				return false
			}
		}
	}
	return true
}

// isSameRepetition passes over leading zeros, which spreadsheets drop.
func isSameRepetition(a, b string) bool {
	return b != "" && strings.TrimLeft(a, "0") == strings.TrimLeft(b, "0")
}

// takeRow copies the entry's row, if it has one, into its values.
func (s *study) takeRow(e *entry) {
	if e.row == nil {
		return
	}
	for i, column := range s.table.Columns {
		e.Values[column.Name] = comparison.Number(e.row.Values[i])
	}
}
