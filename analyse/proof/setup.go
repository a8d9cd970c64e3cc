package proof

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

// This file guards the faults that need a sequence. If the target refuses the request that lends a book, deleting
// that book no longer crashes, and yet nothing is fixed.

// setback is an exchange that succeeded in the recording, and now did not.
type setback struct {
	resent
	// address is its method and path.
	address string
}

// tally counts what became of the requests to one address that succeeded in the recording.
type tally struct{ served, refused int }

// seeSetup notes whether an exchange took effect again.
func (t *trial) seeSetup(recorded *run.Exchange, r resent) {
	if !served(r.was) && r.was/100 != 3 {
		return
	}
	address := recorded.Method + " " + httptext.Path(recorded.Target)
	count := t.tallies[address]
	goneAlready := recorded.Method == http.MethodDelete && report.Absent(r.now)
	if served(r.now) || r.doubt == "" && (goneAlready || (report.Fix{}).Reaches(r.was, r.now)) {
		count.served++
	} else {
		count.refused++
		t.setbacks[recorded.Seq] = setback{r, address}
	}
	if replay.Wrote(recorded) {
		t.tallies[address] = count
	}
}

// refusesContent reports whether the target objects to what a request holds, which is a common fix for what
// that content later broke. It does not if it refuses all of several such requests, as a check against CSRF would.
func (t *trial) refusesContent(s setback) bool {
	count := t.tallies[s.address]
	isInvalid := s.now == http.StatusBadRequest || s.now == http.StatusUnprocessableEntity
	return isInvalid && s.doubt == "" && (count.served > 0 || count.refused < 2)
}

// traceSetup finds what the findings that the new run lacks build on, if there was any setback.
func (t *trial) traceSetup(sent *replay.Sequence, o replay.Options) error {
	var wanted []int64
	for _, f := range t.tried {
		if len(t.setbacks) > 0 && !t.showsAgain(f) {
			wanted = append(wanted, f.exchanges()...)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	settings, err := t.settingsBefore(wanted, sent)
	if err != nil {
		return err
	}
	t.setups, err = t.setupsOf(wanted, settings, sent, o)
	if err != nil {
		return err
	}
	logins, err := sent.Logins(slices.Concat(wanted, union(t.setups, wanted)), o)
	if err != nil {
		return err
	}
	// A sign-up is refused by a target that has the user already. If that matters, a later request lacks its credential.
	// A setting may look like a sign-up, by being the first to send some secret, but nothing later shows its refusal.
	noSignUps := settingsToSend(settings, wanted, o)
	for seq, needed := range logins {
		for _, login := range needed {
			if login != seq && !slices.Contains(noSignUps, login) {
				delete(t.setbacks, login)
			}
		}
	}
	return nil
}

// settingsBefore prefers the plan's, since a part of a run may not show which writes made items.
func (t *trial) settingsBefore(wanted []int64, sent *replay.Sequence) (map[int64][]replay.Setting, error) {
	if t.settings != nil {
		return t.settings, nil
	}
	return sent.Settings(wanted)
}

// setupsOf lists what each wanted exchange builds on. In a case, that is every earlier step.
func (t *trial) setupsOf(
	wanted []int64, settings map[int64][]replay.Setting, sent *replay.Sequence, o replay.Options,
) (map[int64][]int64, error) {
	if t.ofCase != nil {
		setups := map[int64][]int64{}
		for _, seq := range wanted {
			setups[seq] = t.seqs[:slices.Index(t.seqs, seq)+1]
		}
		return setups, nil
	}
	setups, err := sent.Needs(wanted, o)
	if err != nil {
		return nil, err
	}
	for _, seq := range wanted {
		for _, setting := range settings[seq] {
			// A write to something that the target lacks matters only to requests for that thing, which Needs covers.
			if !report.Absent(t.setbacks[setting.Seq].now) {
				setups[seq] = append(setups[seq], setting.Seq)
			}
		}
	}
	return setups, nil
}

// whyNotSetUp is empty if all that a finding builds on took effect. Its own exchanges are judged by its rule.
func (t *trial) whyNotSetUp(f finding) string {
	own := f.exchanges()
	for _, seq := range union(t.setups, own) {
		r, isSetback := t.setbacks[seq]
		switch {
		case !isSetback, slices.Contains(own, seq), t.refusesContent(r):
		case r.doubt != "":
			return fmt.Sprintf("it may build on exchange %d, and %s", seq, r.doubt)
		default:
			return fmt.Sprintf("it may build on exchange %d, which got %s in place of %d", seq, statusName(r.now), r.was)
		}
	}
	return t.whySettingLeftOut(f)
}

// whySettingLeftOut is empty if the plan has every setting before a finding.
func (t *trial) whySettingLeftOut(f finding) string {
	for _, setting := range settingsOf(t.settings, f.exchanges()) {
		if _, planned := slices.BinarySearch(t.seqs, setting.Seq); planned {
			continue
		}
		why := "the target is not on loopback; pass --allow-writes"
		if setting.MayChangePassword {
			why = "it may change a password; a whole replay sends it"
		}
		return fmt.Sprintf("it may build on exchange %d, which was not sent, since %s", setting.Seq, why)
	}
	return ""
}
