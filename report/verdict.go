package report

import (
	"fmt"
	"slices"
)

// Verdict is a report's conclusion in one word.
type Verdict string

// The verdicts. The first that applies holds.
const (
	NothingTested    Verdict = "nothingTested"
	NothingAnswered  Verdict = "nothingAnswered"
	ErrorsFound      Verdict = "errorsFound"
	NothingFits      Verdict = "nothingFits"
	AllTurnedAway    Verdict = "allTurnedAway"
	FailedOnWarnings Verdict = "failedOnWarnings"
	NoErrorsFound    Verdict = "noErrorsFound"
)

// isVoid means that the API was not put to the test, so finding no error says nothing.
func (v Verdict) isVoid() bool {
	return slices.Contains([]Verdict{NothingTested, NothingAnswered, NothingFits, AllTurnedAway}, v)
}

// voidText says why a void verdict is one.
func (r *Report) voidText() string {
	requests := Counted(r.Totals.Requests, "request")
	switch r.Verdict {
	case NothingTested:
		return "Nothing was recorded."
	case NothingAnswered:
		return fmt.Sprintf("Nothing answered: of %s, %s sat on an open connection.",
			requests, Number(r.Unanswered.OnOpenConnection))
	case NothingFits:
		return fmt.Sprintf("Nothing was tested: of %s, none fits an operation of the document. "+
			"Check --spec and --base-path.", requests)
	}
	which := "every request"
	if r.hasDocument() && r.Unmatched.Requests > 0 {
		which = "every request that fits the document"
	}
	if r.Unanswered.Requests > 0 {
		which += " got no reply or"
	}
	return "Nothing was tested: " + which + " was turned away with 401, 403, 407 or 429. " +
		"Check the credentials and the rate limit."
}

func (r *Report) hasDocument() bool { return r.Provenance.Document != "" }

// anyLetIn reports whether some request got past the API's door. With a document, only those that
// fit it count: a health check that needs no token tests nothing.
func (r *Report) anyLetIn() bool {
	if !r.hasDocument() {
		// Commonest lists more statuses than there are ways to be turned away, so it shows any other.
		return slices.ContainsFunc(r.Replies.Commonest, func(c StatusCount) bool { return !TurnedAway(c.Status) })
	}
	for _, o := range r.Operations {
		if slices.ContainsFunc(o.Statuses, func(status int) bool { return !TurnedAway(status) }) {
			return true
		}
	}
	return false
}

// FailOn is the least severity that fails a run. It can be the value of a command-line flag.
type FailOn string

// The thresholds.
const (
	FailOnError   FailOn = "error"
	FailOnWarning FailOn = "warning"
	FailNever     FailOn = "never"
)

func (f *FailOn) String() string { return string(*f) }

// Type names the flag's value in help.
func (f *FailOn) Type() string { return "error|warning|never" }

// Set accepts the name of a threshold.
func (f *FailOn) Set(name string) error {
	if !slices.Contains([]FailOn{FailOnError, FailOnWarning, FailNever}, FailOn(name)) {
		return fmt.Errorf("use %s, %s or %s", FailOnError, FailOnWarning, FailNever)
	}
	*f = FailOn(name)
	return nil
}

// ExitCode is 3 when nothing was tested, 1 when the faults fail the run, and else 0.
func (r *Report) ExitCode() int {
	switch {
	case r.Verdict.isVoid():
		return 3
	case r.Verdict == NoErrorsFound || r.FailOn == FailNever:
		return 0
	}
	return 1
}

// decide sets the verdict. Beside a baseline, only what is new counts.
func (r *Report) decide() {
	errs, warnings := r.Totals.Errors, r.Totals.Warnings
	if r.Baseline != nil {
		errs, warnings = r.Baseline.newFaults(Error), r.Baseline.newFaults(Warning)
	}
	switch {
	case r.Totals.Requests == 0:
		r.Verdict = NothingTested
	case r.Unanswered.Requests == r.Totals.Requests:
		r.Verdict = NothingAnswered
	case errs > 0 || len(r.Failures) > 0:
		r.Verdict = ErrorsFound
	case r.hasDocument() && r.Unmatched.Requests == r.Totals.Requests:
		r.Verdict = NothingFits
	case !r.anyLetIn():
		r.Verdict = AllTurnedAway
	case warnings > 0 && r.FailOn == FailOnWarning:
		r.Verdict = FailedOnWarnings
	default:
		r.Verdict = NoErrorsFound
	}
}

func (b *Baseline) newFaults(severity Severity) (count int64) {
	for _, change := range b.New {
		if change.Severity == severity {
			count += change.Count
		}
	}
	return count
}
