package proof

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/report"
)

// Verdict is what a replay shows of a fault, or of all those of one kind on one operation.
type Verdict string

// The verdicts. New is for a kind and operation that the first run did not have.
const (
	Reproduced   Verdict = "reproduced"
	Fixed        Verdict = "fixed"
	Inconclusive Verdict = "inconclusive"
	New          Verdict = "new"
)

func (t *trial) verdict(f finding) Finding {
	own := t.watched[f.seq]
	v := Finding{Verdict: Reproduced, Seq: f.seq, ReplaySeq: own.seq, Was: f.status, Now: own.now}
	if t.said[charge{own.seq, f.id}] == Reproduced {
		return v
	}
	v.Verdict, v.Reason = Fixed, t.whyNoFix(f)
	if v.Reason != "" {
		v.Verdict = Inconclusive
	}
	return v
}

func (t *trial) anyFixed() bool {
	return slices.ContainsFunc(t.tried, func(f finding) bool { return t.verdict(f).Verdict == Fixed })
}

// whyNoFix says why a fault that the new run lacks is not shown to be fixed. It is empty if it is.
func (t *trial) whyNoFix(f finding) string {
	own := t.watched[f.seq]
	if reason := own.whyNoProof(f); reason != "" {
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
	case t.neverThere(f):
		return "the target does not have what the requests address"
	case t.said[charge{own.seq, f.id}] == Inconclusive:
		return "the rule could not judge the new exchange"
	case t.inExcerpt != nil && !t.inExcerpt[charge{f.seq, f.id}]:
		return "the rule needs more of the run than was sent"
	}
	return ""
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

// conclude gives each kind on each operation its verdict.
func (t *trial) conclude(j *analyse.Judge) []*Group {
	groups := map[group]*Group{}
	for _, f := range t.tried {
		if groups[f.group()] == nil {
			groups[f.group()] = newGroup(j, f.group())
		}
		groups[f.group()].add(t.verdict(f))
	}
	known := map[group]bool{}
	for _, f := range t.all {
		known[f.group()] = true
	}
	for key, count := range t.again {
		if !known[key] {
			groups[key] = newGroup(j, key)
		}
		if groups[key] != nil {
			groups[key].InReplay = count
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
		)
	})
	return sorted
}

// whyNothingShown says why a replay that found nothing wrong is still no pass. It is empty if it is one.
func (t *trial) whyNothingShown(groups []*Group, o Options) string {
	var errorsOpen, errorsSettled, anySettled bool
	for _, g := range groups {
		settled, isError := g.Verdict != Inconclusive, g.Severity == report.Error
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
	case o.SendOnly, errorsSettled:
		return ""
	case !t.letIn:
		return "every request was turned away"
	case t.controlSent && !t.controlServed:
		return "no request that was served before is served now"
	case errorsOpen:
		return "every error is inconclusive"
	case o.Findings && !anySettled:
		return "every fault is inconclusive"
	}
	return ""
}
