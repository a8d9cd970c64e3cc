package proof

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rejudge/rejudge/capture/mask"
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
	// setbacks are by Seq too, and tallies by the address of a write. setups has what the findings that are
	// gone build on.
	setbacks map[int64]setback
	tallies  map[string]tally
	setups   map[int64][]int64
	// recordedSeqs gives, for each exchange of the new run, the one that it repeats.
	recordedSeqs []int64
	counts       record.Counts
	// controlSent is true once a request has gone out that the recording shows being served, and
	// controlServed once such a request has been served again. letIn is true once any was not turned away.
	controlSent, controlServed, letIn bool
	// callerServed is true once a request with a credential has been served, and callerRefused once one that
	// used to be was turned away or had to go without it.
	callerServed, callerRefused bool
	// stopped is true if the target went down before the end.
	stopped bool
	// severalCallers is true if the recording has more than one.
	severalCallers bool

	changes         *changeLog
	users           []replay.User
	statusChanges   map[[2]int]int64
	unsent, doubted map[string]int64
	remarks         []string

	// found are the new run's findings. again has them by exchange and problem, and unchecked has what
	// could not be judged there, by exchange and rule.
	found            []finding
	again, unchecked map[charge]bool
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
	// caller is the recorded one, and impersonated means that a credential from --header stood in for it.
	caller       string
	impersonated bool
}

func newTrial(p *plan, patience time.Duration) *trial {
	t := &trial{
		plan:          p,
		patience:      patience,
		watched:       map[int64]resent{},
		setbacks:      map[int64]setback{},
		tallies:       map[string]tally{},
		statusChanges: map[[2]int]int64{},
		unsent:        map[string]int64{},
		doubted:       map[string]int64{},
		again:         map[charge]bool{},
		unchecked:     map[charge]bool{},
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
	r := resent{was: result.Recorded.Status, doubt: t.doubtAbout(result)}
	r.caller, r.impersonated = result.Recorded.Caller, result.Impersonated
	if x := result.Exchange; x == nil {
		t.unsent[result.Unsent]++
	} else {
		r.seq, r.now = x.Seq, x.Status
		r.emptied = 2*len(x.Reply.Body) < len(result.Recorded.Reply.Body) && bytes.Contains(x.Reply.Body, []byte("[]"))
		t.count(result, r)
	}
	t.seeSetup(result.Recorded, r)
	_, watched := t.watched[result.Recorded.Seq]
	if watched {
		t.watched[result.Recorded.Seq] = r
	}
	if served(r.was) && (mask.Holds(result.Recorded.Request.Headers) || mask.Holds(result.Recorded.Target)) {
		t.callerServed = t.callerServed || served(r.now) && result.Doubt == ""
		// To refuse a request that a finding rests on may be the fix.
		refused := !served(r.now) && (report.TurnedAway(r.now) && !watched || result.Doubt != "")
		t.callerRefused = t.callerRefused || refused
	}
}

// lockedOut means that the replay tested only what is open to anyone.
func (t *trial) lockedOut() bool { return t.callerRefused && !t.callerServed }

func (t *trial) count(result replay.Result, r resent) {
	// Exchanges are stored as they end, and with several connections they may be reported in another order.
	for int64(len(t.recordedSeqs)) < r.seq {
		t.recordedSeqs = append(t.recordedSeqs, 0)
	}
	if r.seq > 0 {
		t.recordedSeqs[r.seq-1] = result.Recorded.Seq
	}
	if t.changes != nil {
		t.changes.see(result.Recorded, result.Exchange)
	}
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
	x, was := result.Exchange, result.Recorded.Status
	switch {
	case x == nil:
		return "it was not sent: " + result.Unsent
	case result.Doubt != "":
		return result.Doubt
	case x.Outcome != run.Answered:
		return cmp.Or(x.Reason, "no whole reply came")
	case result.MayBeStale && x.Status/100 == 4 && x.Status != was:
		return "it was refused, and may hold an identifier that could not be carried"
	case was == 0 && x.Elapsed >= t.waitAllowed(result):
		return "a reply came, but still too late"
	case result.MadeUp != "" && t.ofCase == nil && !served(was) && x.Status != was:
		// The real password may have been the very thing that went wrong. A case is known to fail with the made-up one.
		number, _ := replay.Number(result.MadeUp)
		return fmt.Sprintf("it went with a made-up password; give the real one with --auth %s=VALUE", number)
	}
	return ""
}

// waitAllowed is how long a request that got no reply may now take: no longer than its client waited.
// A wait of under a second was ended by a broken connection, and not by the client.
func (t *trial) waitAllowed(result replay.Result) time.Duration {
	if result.Recorded.Elapsed < time.Second {
		return t.patience
	}
	return min(t.patience, result.Recorded.Elapsed)
}

// learn takes what the rules said of the new run.
func (t *trial) learn(found []finding, unchecked []charge) {
	for _, u := range unchecked {
		t.unchecked[u] = true
	}
	// A problem on no operation goes by its path, which a new base path or a carried identifier changes. It
	// is the recorded problem all the same if a request has the kind and the cause that it had before.
	type sighting struct {
		seq       int64
		id, cause string
	}
	before, renamed := map[sighting]string{}, map[string]string{}
	for _, f := range t.all {
		if f.operation == "" {
			before[sighting{f.seq, f.id, f.cause}] = f.problem
		}
	}
	for i, f := range found {
		if problem := before[sighting{t.recordedSeqs[f.seq-1], f.id, f.cause}]; problem != "" {
			found[i].problem, renamed[f.problem] = problem, problem
		} else {
			found[i].problem = cmp.Or(renamed[f.problem], f.problem)
		}
		t.again[charge{f.seq, found[i].problem}] = true
	}
	t.found = found
}

func (t *trial) notes() []string {
	notes := append([]string{}, t.remarks...)
	for _, reason := range slices.Sorted(maps.Keys(t.unsent)) {
		notes = append(notes, fmt.Sprintf("%d not sent: %s", t.unsent[reason], reason))
	}
	for _, reason := range slices.Sorted(maps.Keys(t.doubted)) {
		notes = append(notes, fmt.Sprintf("%d not sent as recorded: %s", t.doubted[reason], reason))
	}
	for i, note := range notes {
		notes[i] = mask.ShareText(note)
	}
	return notes
}
