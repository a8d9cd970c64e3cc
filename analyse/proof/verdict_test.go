package proof

import (
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

// controlSeq is where the control request of these tests stands in the recording.
const controlSeq = 9

func trialOf(f finding) *trial {
	p := &plan{all: []finding{f}, tried: []finding{f}}
	return newTrial(p, 5*time.Second)
}

func resultOf(seq int64, was, now int) replay.Result {
	x := &run.Exchange{Seq: seq, Status: now, Outcome: run.Answered}
	if now == 0 {
		x.Outcome = run.Failed
	}
	recorded := &run.Exchange{Seq: seq, Status: was, Reply: run.Message{Body: make([]byte, 100)}}
	return replay.Result{Recorded: recorded, Exchange: x}
}

// verdictOn gives the verdict on a finding, in a replay whose control request is served.
func verdictOn(f finding, results ...replay.Result) Verdict {
	t := trialOf(f)
	for _, result := range append(results, resultOf(controlSeq, 200, 200)) {
		t.see(result)
	}
	return t.verdict(f).Verdict
}

func TestWhichStatusesShowAFix(t *testing.T) {
	var plain report.Fix
	content := report.Fix{NeedsLikeReply: true}
	accepted := report.Fix{Refusals: []int{400, 422}}
	open := report.Fix{Refusals: []int{401, 403}}
	undeleted := report.Fix{Refusals: []int{404, 410}}
	for _, c := range []struct {
		fix report.Fix
		// statuses are was and now for the exchange charged, then for its evidence.
		statuses []int
		want     Verdict
	}{
		{plain, []int{500, 200}, Fixed},
		{plain, []int{500, 400}, Fixed},
		{plain, []int{500, 304}, Fixed},
		{plain, []int{500, 401}, Inconclusive},
		{plain, []int{500, 301}, Inconclusive},
		{plain, []int{500, 426}, Inconclusive},
		{plain, []int{500, 404}, Inconclusive},
		{plain, []int{500, 429}, Inconclusive},
		{plain, []int{500, 503}, Inconclusive},
		{plain, []int{500, 0}, Inconclusive},
		{plain, []int{202, 302}, Inconclusive},
		{plain, []int{0, 200}, Fixed},
		{plain, []int{0, 0}, Inconclusive},
		{plain, []int{422, 400}, Fixed},
		{plain, []int{410, 404}, Fixed},
		{plain, []int{404, 200}, Inconclusive},
		{plain, []int{404, 200, 201, 201}, Fixed},
		{content, []int{200, 200}, Fixed},
		{content, []int{200, 400}, Inconclusive},
		{content, []int{400, 200}, Inconclusive},
		{accepted, []int{201, 422}, Fixed},
		{accepted, []int{201, 403}, Inconclusive},
		{open, []int{204, 401}, Fixed},
		{open, []int{204, 404}, Inconclusive},
		{undeleted, []int{204, 204, 200, 404}, Fixed},
		{undeleted, []int{204, 404, 200, 404}, Inconclusive},
		{undeleted, []int{204, 204, 200, 401}, Inconclusive},
	} {
		f := finding{seq: 1, fix: c.fix}
		results := []replay.Result{resultOf(1, c.statuses[0], c.statuses[1])}
		if len(c.statuses) > 2 {
			f.evidence = seqList{2}
			results = append(results, resultOf(2, c.statuses[2], c.statuses[3]))
		}
		if got := verdictOn(f, results...); got != c.want {
			t.Errorf("%+v with %v is %s", c.fix, c.statuses, got)
		}
	}
}

func TestWhatSpoilsAFix(t *testing.T) {
	for name, spoil := range map[string]func(*replay.Result){
		"not sent":           func(r *replay.Result) { r.Exchange = nil },
		"without its token":  func(r *replay.Result) { r.Doubt = "it went without a credential" },
		"a made-up password": func(r *replay.Result) { r.MadeUp = run.Mask + ".1" },
		"a stale identifier": func(r *replay.Result) { r.MayBeStale, r.Exchange.Status = true, 422 },
		"an emptied list":    func(r *replay.Result) { r.Exchange.Reply.Body = []byte(`{"items":[]}`) },
		"past the threshold": func(r *replay.Result) { r.Recorded.Status, r.Exchange.Elapsed = 0, 8*time.Second },
		"past the client's patience": func(r *replay.Result) {
			r.Recorded.Status = 0
			r.Recorded.Elapsed, r.Exchange.Elapsed = 2*time.Second, 3*time.Second
		},
	} {
		f := finding{seq: 1, fix: report.Fix{NeedsLikeReply: true}}
		result := resultOf(1, 500, 200)
		unspoilt := verdictOn(f, result)
		spoil(&result)
		if got := verdictOn(f, result); unspoilt != Fixed || got != Inconclusive {
			t.Errorf("%s turns %s into %s", name, unspoilt, got)
		}
	}
}

func TestARuleThatCouldNotJudgeShowsNoFix(t *testing.T) {
	f := finding{seq: 1, id: "A"}
	trial := trialOf(f)
	trial.see(resultOf(1, 200, 200))
	trial.learn(nil, []charge{{1, "A"}})
	if got := trial.verdict(f); got.Verdict != Inconclusive {
		t.Errorf("%+v", got)
	}
}

func TestAReplayThatStoppedDoesNotPass(t *testing.T) {
	trial := trialOf(finding{seq: 1})
	trial.seqs, trial.stopped = []int64{1, 2}, true
	trial.counts[2] = 1
	result := Result{Answered: 1, NothingShown: trial.whyNothingShown(nil, Options{})}
	if code := result.ExitCode(); code != 3 {
		t.Errorf("the exit code is %d", code)
	}
}

func TestASettingThatMayNotGoLeavesTheFixOpen(t *testing.T) {
	settings := map[int64][]replay.Setting{2: {{Seq: 1}}}
	readsOnly := newTrial(&plan{seqs: []int64{2}, settings: settings}, 0)
	if reason := readsOnly.whyNotSetUp(finding{seq: 2}); !strings.Contains(reason, "--allow-writes") {
		t.Errorf("got %q", reason)
	}
}
