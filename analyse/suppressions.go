package analyse

import (
	"fmt"
	"slices"

	"github.com/rejudge/rejudge/queries"
	"github.com/rejudge/rejudge/report"
)

// unusedSuppressions has a sentence on each suppression that took no finding out, and why.
func (r *Judged) unusedSuppressions(rows report.Rows) (sentences []string) {
	all := r.judge.Suppressions
	used := map[int]bool{}
	for _, row := range rows.Suppressed {
		fits := func(s queries.Suppression) bool { return s.Fits(row.ID, row.Problem, row.Operation, row.Endpoint) }
		used[slices.IndexFunc(all, fits)] = true
	}
	for i, s := range all {
		if used[i] {
			continue
		}
		why := "it took no finding out of this run"
		switch {
		case s.EndedOn != "":
			why = "that ended on " + s.EndedOn
		case s.Operation != "" && !r.hasOperation(s.Operation, rows):
			why = "this run has no such operation"
		}
		sentences = append(sentences, fmt.Sprintf("The settings suppress %s (%s), and %s.", s.Subject(), s.Reason, why))
	}
	return sentences
}

func (r *Judged) hasOperation(name string, rows report.Rows) bool {
	declared := func(o queries.Operation) bool { return name == o.Name || name == o.Method+" "+o.Template }
	return slices.ContainsFunc(r.facts.Operations, declared) ||
		slices.ContainsFunc(rows.Attempts, func(a report.AttemptRow) bool { return a.Operation == name }) ||
		slices.ContainsFunc(rows.UnmatchedEndpoints, func(e report.EndpointRow) bool { return e.Endpoint == name })
}
