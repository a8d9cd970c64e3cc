package report

import (
	"fmt"
	"slices"
	"strings"
)

// Breaking is a change to the document that takes something away from recorded calls that succeeded.
type Breaking struct {
	// Operation, Method and Path are the old document's. They are empty for a change to the base path.
	Operation OperationName
	Method    string
	Path      string
	// Change is a sentence.
	Change string
	Calls  int64
}

// BreakingChange is the id of a failure that a change to the document causes.
const BreakingChange = "REJUDGE_BREAKING_CHANGE"

// AddBreaking makes each change a new failure. Call it after Compare.
func (r *Report) AddBreaking(changes []Breaking) {
	b := r.Baseline
	for _, breaking := range changes {
		endpoint := strings.TrimSpace(breaking.Method + " " + breaking.Path)
		why := fmt.Sprintf("%s That touches %s.", breaking.Change, Counted(breaking.Calls, "recorded call"))
		failure := Failure{ID: BreakingChange, Title: "Change breaks recorded calls", Text: why}
		if endpoint != "" {
			failure.Text = endpoint + ": " + why
		}
		if slices.ContainsFunc(r.Operations, func(o Operation) bool { return o.Name == breaking.Operation }) {
			failure.Operation = breaking.Operation
		}
		b.New = append(b.New, Change{
			Operation: breaking.Operation, Endpoint: endpoint, Kind: failure.kind(), Count: breaking.Calls, Why: why,
		})
		b.withdrawFixes(breaking.Operation)
		r.Fail(failure)
	}
}

// withdrawFixes is for an operation whose calls the new document no longer describes, so that fewer rules judge them.
func (b *Baseline) withdrawFixes(operation OperationName) {
	for _, change := range b.Fixed {
		if change.Operation == operation {
			change.Why = "the new document no longer describes some of its calls"
			b.NotExercised = append(b.NotExercised, change)
		}
	}
	b.Fixed = filter(b.Fixed, func(change Change) bool { return change.Operation != operation })
	slices.SortFunc(b.NotExercised, compareChanges)
}
