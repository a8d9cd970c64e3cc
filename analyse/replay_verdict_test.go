package analyse

import (
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/catalogue"
)

func TestWhatCountsAsAFix(t *testing.T) {
	const crash, accepted, undeleted, open = "HTTP_STATUS_500", "SCHEMA_VALIDATION_BYPASS", "HTTP_NONWORKING_DELETE", "SECURITY_ANONYMOUS_MODIFICATIONS"
	for _, c := range []struct {
		id string
		// statuses are was and now for the exchange charged, then for its evidence.
		statuses    []int
		body, doubt string
		want        ReplayVerdict
	}{
		{crash, []int{500, 200}, "", "", Fixed},
		{crash, []int{500, 400}, "", "", Fixed},
		{crash, []int{500, 401}, "", "", Inconclusive},
		{crash, []int{500, 301}, "", "", Inconclusive},
		{crash, []int{500, 426}, "", "", Inconclusive},
		{crash, []int{500, 304}, "", "", Fixed},
		{catalogue.UndeclaredStatus, []int{202, 302}, "", "", Inconclusive},
		{crash, []int{500, 404}, "", "", Inconclusive},
		{crash, []int{500, 429}, "", "", Inconclusive},
		{crash, []int{500, 503}, "", "", Inconclusive},
		{crash, []int{500, 0}, "", "", Inconclusive},
		{crash, []int{500, 200}, "", "it went without a credential", Inconclusive},
		{"SECURITY_CALL_TIMEOUT", []int{0, 200}, "", "", Fixed},
		{"SECURITY_CALL_TIMEOUT", []int{0, 0}, "", "", Inconclusive},
		{catalogue.OffSchema, []int{200, 200}, "[1]", "", Fixed},
		{catalogue.OffSchema, []int{200, 200}, `{"items":[]}`, "", Inconclusive},
		{catalogue.OffSchema, []int{200, 400}, "", "", Inconclusive},
		{catalogue.OffSchema, []int{400, 200}, "", "", Inconclusive},
		{catalogue.UndeclaredStatus, []int{422, 400}, "", "", Fixed},
		{catalogue.UndeclaredStatus, []int{410, 404}, "", "", Fixed},
		{catalogue.UndeclaredStatus, []int{404, 200}, "", "", Inconclusive},
		{accepted, []int{201, 422}, "", "", Fixed},
		{accepted, []int{201, 403}, "", "", Inconclusive},
		{open, []int{204, 401}, "", "", Fixed},
		{open, []int{204, 404}, "", "", Inconclusive},
		{undeleted, []int{204, 204, 200, 404}, "", "", Fixed},
		{undeleted, []int{204, 404, 200, 404}, "", "", Inconclusive},
		{undeleted, []int{204, 204, 200, 401}, "", "", Inconclusive},
	} {
		f := fault{seq: 1, id: c.id}
		if len(c.statuses) > 2 {
			f.evidence = "2"
		}
		check := newReplayCheck(2, []fault{f}, []fault{f}, 5*time.Second)
		if got := check.verdict(f); got.Verdict != Inconclusive {
			t.Errorf("%s is %s with nothing sent", c.id, got.Verdict)
		}
		for i, seq := range f.exchanges() {
			x := &run.Exchange{Seq: seq, Status: c.statuses[2*i+1], Outcome: run.Answered, Reply: run.Message{Body: []byte(c.body)}}
			if x.Status == 0 {
				x.Outcome = run.Failed
			}
			check.see(replay.Result{Seq: seq, WasStatus: c.statuses[2*i], WasLength: 100, Doubt: c.doubt, Exchange: x})
		}
		if got := check.verdict(f); got.Verdict != c.want {
			t.Errorf("%s with %v: %+v", c.id, c.statuses, got)
		}
		check.learn(nil, []charge{{1, c.id}})
		if got := check.verdict(f); got.Verdict != Inconclusive {
			t.Errorf("%s is %s though its rule could not judge", c.id, got.Verdict)
		}
	}
}

func TestATargetThatRefusesEverythingFixesNothing(t *testing.T) {
	for sound, want := range map[int]ReplayVerdict{200: Fixed, 400: Inconclusive} {
		f := fault{seq: 2, id: "HTTP_STATUS_500"}
		check := newReplayCheck(2, []fault{f}, []fault{f}, 5*time.Second)
		check.see(replay.Result{Seq: 1, WasStatus: 200, Exchange: &run.Exchange{Seq: 1, Status: sound, Outcome: run.Answered}})
		check.see(replay.Result{Seq: 2, WasStatus: 500, Exchange: &run.Exchange{Seq: 2, Status: 400, Outcome: run.Answered}})
		if got := check.verdict(f); got.Verdict != want {
			t.Errorf("with %d for the sound request: %+v", sound, got)
		}
	}
}

func TestARefusalOfAStaleIdentifierFixesNothing(t *testing.T) {
	for now, want := range map[int]ReplayVerdict{201: Fixed, 422: Inconclusive} {
		f := fault{seq: 1, id: "HTTP_STATUS_500"}
		check := newReplayCheck(1, []fault{f}, []fault{f}, 5*time.Second)
		check.see(replay.Result{Seq: 1, WasStatus: 500, MayBeStale: true, Exchange: &run.Exchange{Seq: 1, Status: now, Outcome: run.Answered}})
		if got := check.verdict(f); got.Verdict != want {
			t.Errorf("with %d: %+v", now, got)
		}
	}
}

func TestAReplayThatStoppedDoesNotPass(t *testing.T) {
	if code := (&Replayed{Chosen: 100, Sent: 15, Answered: 5, Stopped: true}).ExitCode(); code != 3 {
		t.Errorf("the exit code is %d", code)
	}
}

func TestAReplyThatIsStillLateFixesNoTimeout(t *testing.T) {
	for _, c := range []struct {
		was, now time.Duration
		want     ReplayVerdict
	}{{6, 1, Fixed}, {6, 8, Inconclusive}, {2, 3, Inconclusive}, {0, 1, Fixed}, {0, 8, Inconclusive}} {
		f := fault{seq: 1, id: "SECURITY_CALL_TIMEOUT"}
		check := newReplayCheck(1, []fault{f}, []fault{f}, 5*time.Second)
		x := &run.Exchange{Seq: 1, Status: 200, Outcome: run.Answered, Elapsed: c.now * time.Second}
		check.see(replay.Result{Seq: 1, WasElapsed: c.was * time.Second, Exchange: x})
		if got := check.verdict(f); got.Verdict != c.want {
			t.Errorf("%d s in place of %d s: %+v", c.now, c.was, got)
		}
	}
}
