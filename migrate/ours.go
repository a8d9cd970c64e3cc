package migrate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rejudge/rejudge/report"
)

// ourReport is what only rejudge's reports have. The JSON report has the gaps of its recording under run, and the
// WFC report among its warnings.
type ourReport struct {
	Run      struct{ Gaps []string }
	Warnings []struct{ Message string }
	Findings []struct{ Interaction struct{ SentAt time.Time } }
	Problems []struct {
		ID          string
		ByOperation []report.Occurrence
	}
}

// unrecorded is how an import says that replies lack their headers or their bodies.
var unrecorded = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^No (headers|body) (?:are|is) recorded for (\d+) repl`)
})

func (r *Report) readOurs() error {
	var in ourReport
	if err := decode(r.root, &in); err != nil {
		return err
	}
	gaps := in.Run.Gaps
	for _, warning := range in.Warnings {
		gaps = append(gaps, warning.Message)
	}
	r.LacksHeaders = r.mostRepliesLack("headers", gaps)
	r.LacksBodies = r.mostRepliesLack("body", gaps)
	if slices.ContainsFunc(gaps, saysWholeSeconds) || inWholeSeconds(r.recordedTimes(in)) {
		r.ClockStep = time.Second
	}
	if in.Problems == nil {
		return nil
	}
	r.Unmatched = []Fault{}
	for _, problem := range in.Problems {
		for _, o := range problem.ByOperation {
			if o.Operation == "" {
				fault := Fault{Operation: namedOperation(o.Endpoint, " "), ID: problem.ID, Count: o.Count}
				r.Unmatched = append(r.Unmatched, fault)
			}
		}
	}
	return nil
}

// mostRepliesLack tells a format that lacks a part from a recording that lost a few. It does not ask for all
// the replies, since even a format with no bodies shows that a 204 had none.
func (r *Report) mostRepliesLack(part string, gaps []string) bool {
	for _, gap := range gaps {
		if match := unrecorded().FindStringSubmatch(gap); match != nil && match[1] == part {
			replies, _ := strconv.ParseInt(match[2], 10, 64)
			return 2*replies > r.Requests
		}
	}
	return false
}

func saysWholeSeconds(gap string) bool { return strings.Contains(gap, "in whole seconds") }

// recordedTimes lists the times that a JSON report quotes from its recording. A WFC report quotes none.
func (r *Report) recordedTimes(in ourReport) []time.Time {
	var times []time.Time
	if r.Timeline != nil {
		times = append(times, r.Timeline.StartedAt.Time)
	}
	for _, finding := range in.Findings {
		times = append(times, finding.Interaction.SentAt)
	}
	return slices.DeleteFunc(times, time.Time.IsZero)
}

// inWholeSeconds judges a clock by its times, as an import does.
func inWholeSeconds(times []time.Time) bool {
	hasFraction := func(t time.Time) bool { return t.Nanosecond() != 0 }
	return len(times) > 0 && !slices.ContainsFunc(times, hasFraction)
}
