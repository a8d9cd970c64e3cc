package comparison

import (
	"fmt"
	"slices"

	"github.com/rejudge/rejudge/report"
)

func (c *Comparison) whoFoundWhat(o Overlap) []table {
	if len(o.Faults) == 0 {
		return nil
	}
	totals := table{
		name: "finders-" + o.API,
		Caption: fmt.Sprintf("Who found what on %s: %d distinct (operation, kind), %d of them found by all",
			o.API, len(o.Faults), o.ByAll),
		Head: []string{title(c.noun()), "In any run", "In every run", "By it alone"}, Words: 1,
	}
	var unshared string
	if o.Unshared > 0 {
		unshared = fmt.Sprintf("; %d that one of them could not have shown", o.Unshared)
		totals.Caption += fmt.Sprintf("; %d could not have been shown by all, and are credited to none alone",
			o.Unshared)
	}
	each := table{
		name:    "faults-" + o.API,
		Caption: "Repetitions that showed each fault on " + o.API + ", the rarest first",
		Head:    []string{"Operation", "Kind"}, Words: 2, Long: "faults",
	}
	for _, f := range o.Finders {
		totals.add(f.Tool, report.Number(f.Union), report.Number(f.InEveryRun), report.Number(f.Only))
		each.Head = append(each.Head, f.Tool)
	}
	rarestFirst := func(a, b Fault) int { return a.finders() - b.finders() }
	for _, f := range slices.SortedStableFunc(slices.Values(o.Faults), rarestFirst) {
		row := entries([]string{f.Operation, kindInWords(f.Title, f.ID, f.Code)})
		for _, finder := range o.Finders {
			row = append(row, c.foundBy(f, finder))
		}
		each.Rows = append(each.Rows, row)
	}
	if c.SideBySide {
		each.Caption = fmt.Sprintf("Who found what: %d by both, %d only by %s",
			o.ByAll, o.Finders[0].Only, o.Finders[0].Tool)
		if len(o.Finders) == 1 {
			each.Caption = "The faults of " + o.Finders[0].Tool + "; the other's are not known"
		} else {
			each.Caption += fmt.Sprintf(", %d only by %s%s", o.Finders[1].Only, o.Finders[1].Tool, unshared)
		}
		return []table{each}
	}
	return []table{totals, each}
}

// finders counts the tools that found the fault.
func (f Fault) finders() (n int) {
	for _, runs := range f.FoundIn {
		if runs > 0 {
			n++
		}
	}
	return n
}

// isOneToolsAlone reports whether one tool found the fault, and there are others, all of which could have.
func (f Fault) isOneToolsAlone() bool {
	for _, runs := range f.FoundIn {
		if !runs.Known() {
			return false
		}
	}
	return len(f.FoundIn) > 1 && f.finders() == 1
}

// foundBy says how often one tool found a fault.
func (c *Comparison) foundBy(f Fault, finder Finder) entry {
	runs := f.FoundIn[finder.Tool]
	if !runs.Known() {
		return entry{Text: none}
	}
	text := fmt.Sprintf("%d/%d", int(runs), f.OutOf[finder.Tool])
	if c.SideBySide {
		text = []string{"no", "yes"}[int(runs)]
	}
	if runs > 0 && f.isOneToolsAlone() {
		return entry{Text: text + ", alone", Best: true}
	}
	return entry{Text: text}
}
