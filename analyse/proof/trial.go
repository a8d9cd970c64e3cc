package proof

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

// trial follows one replay, and keeps what the verdicts will need.
type trial struct {
	*plan
	// patience is how long a wait must be to count as a timeout.
	patience time.Duration

	// watched holds the exchanges that the verdicts rest on, by their Seq in the recording.
	watched map[int64]resent
	sent    []bool
	counts  record.Counts
	// controlSent is true once a request has gone out that the recording shows being served, and
	// controlServed once such a request has been served again. letIn is true once any was not turned away.
	controlSent, controlServed, letIn bool
	// stopped is true if the target went down before the end.
	stopped bool

	statusChanges   map[[2]int]int64
	unsent, doubted map[string]int64
	remarks         []string

	// said and again are what the rules say of the new run, by exchange and by group.
	said  map[charge]Verdict
	again map[group]int64
	// inExcerpt is nil unless only a part of the run was sent; see judgeExcerpt.
	inExcerpt map[charge]bool
}

// resent is what came of sending one exchange again.
type resent struct {
	// seq is in the new run, and 0 if the request did not go out.
	seq      int64
	was, now int
	// doubt says why the exchange can prove no fix, whatever its status.
	doubt string
	// emptied marks a reply that has an empty list, and less than half of what the recorded one had.
	emptied bool
}

func newTrial(p *plan, patience time.Duration) *trial {
	t := &trial{
		plan:          p,
		patience:      patience,
		watched:       map[int64]resent{},
		sent:          make([]bool, p.exchanges+1),
		statusChanges: map[[2]int]int64{},
		unsent:        map[string]int64{},
		doubted:       map[string]int64{},
		said:          map[charge]Verdict{},
		again:         map[group]int64{},
	}
	for _, f := range p.tried {
		for _, seq := range append(f.exchanges(), p.sound[f.route]) {
			t.watched[seq] = resent{doubt: "it was not sent"}
		}
	}
	return t
}

func served(status int) bool { return status/100 == 2 }

func (t *trial) see(result replay.Result) {
	r := resent{was: result.WasStatus, doubt: t.doubtAbout(result)}
	if x := result.Exchange; x == nil {
		t.unsent[result.Unsent]++
	} else {
		r.seq, r.now = x.Seq, x.Status
		r.emptied = 2*len(x.Reply.Body) < result.WasLength && bytes.Contains(x.Reply.Body, []byte("[]"))
		t.count(result, r)
	}
	if _, watched := t.watched[result.Seq]; watched {
		t.watched[result.Seq] = r
	}
}

func (t *trial) count(result replay.Result, r resent) {
	t.sent[result.Seq] = true
	if result.Doubt != "" {
		t.doubted[result.Doubt]++
	}
	if r.now != r.was {
		t.statusChanges[[2]int{r.was, r.now}]++
	}
	t.controlSent = t.controlSent || served(r.was)
	t.controlServed = t.controlServed || served(r.was) && served(r.now)
	t.letIn = t.letIn || r.now != 0 && !report.TurnedAway(r.now)
}

func (t *trial) doubtAbout(result replay.Result) string {
	x := result.Exchange
	switch {
	case x == nil:
		return "it was not sent: " + result.Unsent
	case result.Doubt != "":
		return result.Doubt
	case x.Outcome != run.Answered:
		return cmp.Or(x.Reason, "no whole reply came")
	case result.MayBeStale && x.Status/100 == 4 && x.Status != result.WasStatus:
		return "it was refused, and may hold an identifier that could not be carried"
	case result.WasStatus == 0 && x.Elapsed >= t.waitAllowed(result):
		return "a reply came, but still too late"
	}
	return ""
}

// waitAllowed is how long a request that got no reply may now take: no longer than its client waited.
// A wait of under a second was ended by a broken connection, and not by the client.
func (t *trial) waitAllowed(result replay.Result) time.Duration {
	if result.WasElapsed < time.Second {
		return t.patience
	}
	return min(t.patience, result.WasElapsed)
}

// learn takes what the rules said of the new run.
func (t *trial) learn(found []finding, unchecked []charge) {
	for _, u := range unchecked {
		t.said[u] = Inconclusive
	}
	for _, f := range found {
		t.said[charge{f.seq, f.id}] = Reproduced
		t.again[f.group()]++
	}
}

func (t *trial) notes() []string {
	notes := append([]string{}, t.remarks...)
	for _, reason := range slices.Sorted(maps.Keys(t.unsent)) {
		notes = append(notes, fmt.Sprintf("%d not sent: %s", t.unsent[reason], reason))
	}
	for _, reason := range slices.Sorted(maps.Keys(t.doubted)) {
		notes = append(notes, fmt.Sprintf("%d not sent as recorded: %s", t.doubted[reason], reason))
	}
	return notes
}
