package study

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/comparison"
)

type kind struct {
	report.Ref
	title string
}

// kinds lists those of the chosen rules, by code, and then those that the catalogue has no code for.
func (s *study) kinds() (kinds []kind) {
	for _, rule := range s.judge.Selection.Chosen {
		kinds = append(kinds, kind{report.Ref{ID: rule.ID, Code: report.Code(rule.Number(s.judge.Catalogue))}, rule.Title})
	}
	slices.SortFunc(kinds, func(a, b kind) int {
		if (a.Code == 0) != (b.Code == 0) {
			return int(b.Code - a.Code)
		}
		return strings.Compare(a.Tag()+a.ID, b.Tag()+b.ID)
	})
	return kinds
}

// openToAll lists the kinds that every run of one API could have shown. Totals count only these: any
// other is unknown for some run, and a sum would take it for zero there. A run with no reply has no
// say, as it has none in a budget.
func (s *study) openToAll(entries []*entry) (open []string) {
	for _, kind := range s.kinds() {
		var lacking []*entry
		found := false
		for _, e := range entries {
			if e.kinds != nil && !slices.Contains(e.kinds, kind.ID) && (e.claim != nil || e.measures.Answered) {
				lacking = append(lacking, e)
			}
			found = found || e.count(kind.ID) > 0
		}
		if lacking == nil {
			open = append(open, kind.ID)
		} else if found {
			s.narrowed = true
			for _, e := range lacking {
				s.notes.add(kind.Tag()+" is left out of every total of faults on "+e.API+", since some runs could not have shown it; its own row and "+faultsAnyKind+" count it", e.Path)
			}
		}
	}
	return open
}

// count is how many of the entry's faults are of these kinds.
func (e *entry) count(kinds ...string) (n comparison.Number) {
	for f := range e.found {
		if slices.Contains(kinds, f.ID) {
			n++
		}
	}
	return n
}

// countFaults fills in the totals of an entry whose faults are known, and the count of each kind.
func (s *study) countFaults(e *entry, open []string) {
	for _, id := range e.kinds {
		e.Values[faults+"."+id] = e.count(id)
	}
	if e.Values[faultsAnyKind] = e.count(e.kinds...); len(open) > 0 {
		e.Values[faults] = e.count(open...)
	} else {
		s.notes.add("There is no value for faults: there is no kind that all the runs could have shown", e.API)
	}
}
