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
	FailedOnWarnings Verdict = "failedOnWarnings"
	NoErrorsFound    Verdict = "noErrorsFound"
)

// isVoid means that there was no reply to judge, so finding no fault says nothing.
func (v Verdict) isVoid() bool { return v == NothingTested || v == NothingAnswered }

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

// ExitCode is 3 when nothing was recorded or answered, 1 when the faults fail the run, and else 0.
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
	case errs > 0:
		r.Verdict = ErrorsFound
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
