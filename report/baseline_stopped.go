package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// StoppedWorking is the id of the Failure for an operation that used to succeed and now only fails.
const StoppedWorking = "REJUDGE_STOPPED_WORKING"

// findStopped adds the operations that no longer succeed. Their problems may all be known, as when a 500 that one
// request in a hundred got is now the reply to all. An operation with a new error fails the run already.
func (d *differ) findStopped() {
	failing := map[string]bool{}
	for _, change := range d.Baseline.New {
		if change.Severity == Error {
			failing[d.placeOfOccurrence(Occurrence{Operation: change.Operation, Endpoint: change.Endpoint})] = true
		}
	}
	for _, place := range slices.Sorted(maps.Keys(d.was)) {
		was, now := d.was[place], d.now[place]
		if failing[place] || was.successes() == 0 || now.Requests == 0 || now.successes() > 0 {
			continue
		}
		change := d.changeAt(place, was)
		failure := Failure{ID: StoppedWorking, Title: "Operation no longer succeeds", Operation: change.Operation}
		failure.Text = fmt.Sprintf("%s succeeded for %s of %s in the baseline. Now it has %s and no success (%s).",
			change.Endpoint, Number(was.successes()), Counted(was.Requests, "request"),
			Counted(now.Requests, "request"), now.statusesText())
		if mayBeLuck(was, now) {
			d.Notes = append(d.Notes, failure.Text+" The requests may only have been less lucky, so this does not fail the run.")
			continue
		}
		change.Kind = failure.kind()
		change.Count, change.Why = now.Requests, failure.Text
		d.Baseline.New = append(d.Baseline.New, change)
		d.Failures = append(d.Failures, failure)
	}
}

// mayBeLuck tells an operation for which a fuzzer found no valid request this time from one that is broken.
func mayBeLuck(was, now Operation) bool {
	// A fuzzer varies the requests that worked, so successes come in bursts, and the usual 0.001 is far too lax.
	const unlikely = 1e-6
	if now.refusedShare() == 0 || was.successes() == was.Requests {
		return false
	}
	// If successes were common and no more requests are refused than before, they have turned into server failures.
	if 4*was.successes() >= was.Requests && now.refusedShare() <= was.refusedShare() {
		return false
	}
	// Less luck brings more of the refusals that the baseline had, and not others in their place.
	hadBefore := func(status int) bool { return slices.Contains(was.Statuses, status) }
	if now.Requests >= was.Requests && !slices.ContainsFunc(now.Statuses, hadBefore) {
		return false
	}
	return chanceOfNoSuccess(was, now) > unlikely
}

// chanceOfNoSuccess is Fisher's exact test: the chance that all the successes fall to the baseline, if the two runs'
// requests are alike.
func chanceOfNoSuccess(was, now Operation) float64 {
	chance := 1.0
	for i := range was.successes() {
		chance *= float64(was.Requests-i) / float64(was.Requests+now.Requests-i)
	}
	return chance
}

func (o Operation) successes() int64 {
	return o.Replies.ByClass["1xx"] + o.Replies.ByClass["2xx"] + o.Replies.ByClass["3xx"]
}

func (o Operation) refusedShare() float64 {
	return float64(o.Replies.ByClass["4xx"]) / float64(o.Requests)
}

// statusesText lists the statuses that an operation answered, as "400, 500, no reply".
func (o Operation) statusesText() string {
	statuses := each(o.Statuses, strconv.Itoa)
	if o.Replies.ByClass[NoReply] > 0 {
		statuses = append(statuses, "no reply")
	}
	return strings.Join(statuses, ", ")
}
