package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// checkRows refuses a row that is no run. Counting a mean as a run makes a difference look more certain than it is.
func (t *Table) checkRows() error {
	if len(t.Columns) == 0 {
		return errors.New("no column holds numbers")
	}
	return cmp.Or(t.checkNames("api"), t.checkNames("tool"), t.checkSummaries(), t.checkRepetitions())
}

// checkNames refuses a name that is missing, or that is spelt in two ways and would split its runs.
func (t *Table) checkNames(label string) error {
	first := map[string]Row{}
	for _, row := range t.Rows {
		name := row.Labels[label]
		if name == "" {
			return fmt.Errorf("line %d has no %s; each row is one run, so take out any row of totals", row.Line, label)
		}
		other, known := first[strings.ToLower(name)]
		if !known {
			first[strings.ToLower(name)] = row
		} else if other.Labels[label] != name {
			return fmt.Errorf("line %d has the %s %q and line %d has %q; spell them alike",
				other.Line, label, other.Labels[label], row.Line, name)
		}
	}
	return nil
}

// summaryWords are what spreadsheets and people call a row that sums up others.
var summaryWords = []string{"average", "avg", "mean", "median", "overall", "sum", "total", "totals"}

func (t *Table) checkSummaries() error {
	for _, row := range t.Rows {
		for _, label := range []string{"api", "tool", "repetition"} {
			if isSummary(row.Labels[label]) {
				return fmt.Errorf("line %d has the %s %q, so it seems to sum up other rows; each row is one run, "+
					"so take it out or, if it is a run, rename it", row.Line, label, row.Labels[label])
			}
		}
	}
	return nil
}

// isSummary goes by whole words, as in "Mean of 3" and "shop Total". An API may be called mean-stack.
func isSummary(name string) bool {
	return slices.ContainsFunc(strings.Fields(strings.ToLower(name)), func(word string) bool {
		return slices.Contains(summaryWords, strings.Trim(word, ".:()"))
	})
}

// checkRepetitions refuses a row with no repetition among rows that have one, and one with no number among
// numbered ones. That finds a summary under any name, in any language.
func (t *Table) checkRepetitions() error {
	isGiven := func(row Row) bool { return !isMissing(row.Labels["repetition"]) }
	isNumbered := func(row Row) bool { return strings.ContainsFunc(row.Labels["repetition"], unicode.IsDigit) }
	for _, fits := range []func(Row) bool{isGiven, isNumbered} {
		usual := slices.IndexFunc(t.Rows, fits)
		odd := slices.IndexFunc(t.Rows, func(row Row) bool { return !fits(row) })
		if usual >= 0 && odd >= 0 {
			return unlikeRepetitions(t.Rows[odd], t.Rows[usual])
		}
	}
	return nil
}

func unlikeRepetitions(odd, usual Row) error {
	return fmt.Errorf("line %d has the repetition %q, where line %d has %q; each row is one run, "+
		"so take out any row of totals or means, and number the rest",
		odd.Line, odd.Labels["repetition"], usual.Line, usual.Labels["repetition"])
}
