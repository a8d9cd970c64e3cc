package proof

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/report"
)

// Verdict is what a replay shows of a problem, or of one of its findings.
type Verdict string

// The verdicts. New is for a problem that the first run did not have.
const (
	Reproduced   Verdict = "reproduced"
	Fixed        Verdict = "fixed"
	Inconclusive Verdict = "inconclusive"
	New          Verdict = "new"
)

func (t *trial) verdict(f finding) Finding {
	own := t.watched[f.seq]
	v := Finding{Verdict: Reproduced, Seq: f.seq, ReplaySeq: own.seq, Was: f.status, Now: own.now}
	if t.showsAgain(f) {
		return v
	}
	v.Verdict, v.Reason = Fixed, t.whyNoFix(f)
	if v.Reason != "" {
		v.Verdict = Inconclusive
	}
	return v
}

func (t *trial) showsAgain(f finding) bool { return t.again[charge{t.watched[f.seq].seq, f.problem}] }

func (t *trial) anyFixed() bool {
	return slices.ContainsFunc(t.tried, func(f finding) bool { return t.verdict(f).Verdict == Fixed })
}

// whyNoFix says why a fault that the new run lacks is not shown to be fixed. It is empty if it is.
func (t *trial) whyNoFix(f finding) string {
	own := t.watched[f.seq]
	foreseen := t.ofCase != nil && own.doubt == "" && slices.Contains(t.ofCase.FixedBy, own.now)
	if reason := own.whyNoProof(f); reason != "" && !foreseen {
		return reason
	}
	for _, seq := range f.evidence {
		if reason := t.watched[seq].whyNoProof(f); reason != "" {
			return "of an exchange that it rests on: " + reason
		}
	}
	switch {
	case !t.controlSent:
		return "no sound request could be sent as a control, so a target that refuses everything would look the same"
	case !t.controlServed:
		return "the target accepts nothing, not even the requests that were sound"
	case own.now >= 400 && own.now != own.was && t.watched[t.sound[f.route]].now == own.now:
		return fmt.Sprintf("a sound request to the same operation got %d too", own.now)
	case t.mixesCallers(f):
		return "it rests on who called, and --header makes all callers one; give each its own with --auth"
	case t.neverThere(f):
		return "the target does not have what the requests address"
	case t.unchecked[charge{own.seq, f.id}]:
		return "the rule could not judge the new exchange"
	case t.inExcerpt != nil && !t.inExcerpt[charge{f.seq, f.id}]:
		return "the rule needs more of the run than was sent"
	}
	return t.whyNotSetUp(f)
}

// whyNoProof says why an exchange that a fault rests on did not get as far as it once did.
func (r resent) whyNoProof(f finding) string {
	// A fault of several exchanges can lie in a refusal, as when a thing that was just made is not found.
	rightlyServed := len(f.evidence) > 0 && r.was/100 == 4 && served(r.now)
	switch {
	case r.doubt != "":
		return r.doubt
	case r.emptied && f.fix.NeedsLikeReply:
		return "the new reply has an empty list, and much less to judge"
	case !rightlyServed && !f.fix.Reaches(r.was, r.now):
		return fmt.Sprintf("%s in place of %s", statusName(r.now), statusName(r.was))
	}
	return ""
}

// mixesCallers reports whether a fault that lies between callers was tried with one standing in for another.
func (t *trial) mixesCallers(f finding) bool {
	var impersonated, differ bool
	for _, seq := range f.exchanges() {
		impersonated = impersonated || t.watched[seq].impersonated
		differ = differ || t.watched[seq].caller != t.watched[f.seq].caller
	}
	return t.severalCallers && impersonated && differ
}

// neverThere guards the kinds that a 404 fixes: if the thing was not made again, every request for it gets one.
func (t *trial) neverThere(f finding) bool {
	var wasThere bool
	for _, seq := range f.exchanges() {
		r := t.watched[seq]
		if !report.Absent(r.now) {
			return false
		}
		wasThere = wasThere || r.was < 400
	}
	return wasThere
}

// conclude gives each problem its verdict.
func (t *trial) conclude(j *analyse.Judge) []*Group {
	groups := map[string]*Group{}
	groupOf := func(f finding) *Group {
		if groups[f.problem] == nil {
			groups[f.problem] = newGroup(j, f)
		}
		groups[f.problem].addOperation(f)
		return groups[f.problem]
	}
	for _, f := range t.tried {
		g := groupOf(f)
		g.add(t.verdict(f))
		g.ofCase = t.ofCase != nil
	}
	recorded := map[charge]bool{}
	for _, f := range t.all {
		recorded[charge{f.seq, f.problem}] = true
		if g := groups[f.problem]; g != nil {
			g.Recorded++
		}
	}
	// A problem that was not tried is passed over only on the exchanges that had it before.
	for _, f := range t.found {
		if groups[f.problem] != nil || !recorded[charge{t.recordedSeqs[f.seq-1], f.problem}] {
			g := groupOf(f)
			g.InReplay++
			g.FirstInReplay = cmp.Or(g.FirstInReplay, f.seq)
		}
	}
	sorted := slices.AppendSeq([]*Group{}, maps.Values(groups))
	for _, g := range sorted {
		g.settle()
	}
	order := []Verdict{Reproduced, New, Inconclusive, Fixed}
	slices.SortFunc(sorted, func(a, b *Group) int {
		return cmp.Or(
			cmp.Compare(slices.Index(order, a.Verdict), slices.Index(order, b.Verdict)),
			cmp.Compare(a.Severity, b.Severity),
			cmp.Compare(a.Code, b.Code),
			cmp.Compare(a.ID, b.ID),
			cmp.Compare(a.Operation, b.Operation),
			cmp.Compare(a.Problem, b.Problem),
		)
	})
	return sorted
}

// whyNothingShown says why a replay that found nothing wrong is still no pass. It is empty if it is one.
func (t *trial) whyNothingShown(groups []*Group, o Options) string {
	var errorsOpen, errorsSettled, anySettled bool
	for _, g := range groups {
		settled, isError := g.Verdict != Inconclusive, g.Severity == report.Error || g.ofCase
		errorsOpen = errorsOpen || isError && !settled
		errorsSettled = errorsSettled || isError && settled
		anySettled = anySettled || settled
	}
	switch {
	case len(t.seqs) == 0:
		return "there was nothing to send"
	case t.counts.Replies() == 0:
		return "no request was answered"
	case t.stopped:
		return "the target went down before the end"
	case t.ofCase != nil && len(t.tried) == 0:
		return "the exchanges in the case do not show its problem"
	case o.SendOnly, errorsSettled && !t.lockedOut():
		return ""
	case !t.letIn:
		return "every request was turned away"
	case t.controlSent && !t.controlServed:
		return "no request that was served before is served now"
	case t.lockedOut():
		return "no request that needs a credential is served now"
	case errorsOpen:
		return "every error is inconclusive"
	case o.sendsExamples() && !anySettled:
		return "every problem is inconclusive"
	}
	return ""
}
