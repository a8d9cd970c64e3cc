package proof

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/proof/internal/draft"
	"github.com/rejudge/rejudge/report"
)

// TriggerCheck sets a trigger, which the report inferred from the recording, beside what the tries showed.
type TriggerCheck struct {
	// Verdict is "confirmed" if the case needs every input of the trigger, and "corrected" if it does without one.
	Verdict string   `json:"verdict"`
	Inputs  []string `json:"inputs"`
	Text    string   `json:"text"`
}

func triggersOf(ctx context.Context, r *analyse.Judged) (map[string][]report.Trigger, error) {
	built, err := r.Report(ctx)
	if err != nil {
		return nil, err
	}
	triggers := map[string][]report.Trigger{}
	for _, p := range built.Problems {
		triggers[p.Problem] = p.Triggers
	}
	return triggers, nil
}

// checkTriggers prefers one that is confirmed: a problem may have several, and a case shows only one of them.
// A trigger that lies in an input's absence is neither, since shrinking adds nothing.
func checkTriggers(triggers []report.Trigger, operation string, reduced *draft.Draft) (check *TriggerCheck) {
	kept, removed := reduced.Failing()
	for _, t := range triggers {
		if t.Operation != operation {
			continue
		}
		var needed, needless bool
		for _, input := range t.Inputs {
			needed = needed || hasInput(kept, input)
			needless = needless || hasInput(removed, input) && !hasInput(kept, input)
		}
		switch {
		case needless:
			check = &TriggerCheck{"corrected", t.Inputs, t.Text}
		case needed:
			return &TriggerCheck{"confirmed", t.Inputs, t.Text}
		}
	}
	return check
}

// hasInput takes any element of an array for any other.
func hasInput(names []string, wanted string) bool {
	index := regexp.MustCompile(`\[[\d*]*]`)
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.EqualFold(index.ReplaceAllString(name, ""), index.ReplaceAllString(wanted, ""))
	})
}
