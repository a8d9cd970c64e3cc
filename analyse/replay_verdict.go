package analyse

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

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

// replayCheck follows a replay, and then gives the verdicts.
type replayCheck struct {
	tried []fault
	known map[faultGroup]bool
	// watched holds the exchanges that the tried faults rest on.
	watched         map[int64]resent
	changes         map[[2]int]int64
	unsent, doubted map[string]int64
	counts          record.Counts
	remarks         []string
}

func newReplayCheck(all, tried []fault) *replayCheck {
	c := &replayCheck{
		tried: tried, known: map[faultGroup]bool{}, watched: map[int64]resent{},
		changes: map[[2]int]int64{}, unsent: map[string]int64{}, doubted: map[string]int64{},
	}
	for _, f := range all {
		c.known[f.group()] = true
	}
	for _, f := range tried {
		for _, seq := range f.exchanges() {
			c.watched[seq] = resent{doubt: "it was not sent"}
		}
	}
	return c
}

func (c *replayCheck) see(result replay.Result) {
	r := resent{was: result.WasStatus, doubt: result.Doubt}
	if x := result.Exchange; x == nil {
		c.unsent[result.Unsent]++
		r.doubt = "it was not sent: " + result.Unsent
	} else {
		if r.doubt != "" {
			c.doubted[r.doubt]++
		} else if x.Outcome != run.Answered {
			r.doubt = cmp.Or(x.Reason, "no whole reply came")
		}
		if r.seq, r.now = x.Seq, x.Status; r.now != r.was {
			c.changes[[2]int{r.was, r.now}]++
		}
		r.emptied = 2*len(x.Reply.Body) < result.WasLength && bytes.Contains(x.Reply.Body, []byte("[]"))
	}
	if _, watched := c.watched[result.Seq]; watched {
		c.watched[result.Seq] = r
	}
}

// charge is a rule and an exchange.
type charge struct {
	seq int64
	id  string
}

func (c *replayCheck) conclude(ctx context.Context, after *Judged) (*Replayed, error) {
	found, err := after.faults(ctx)
	if err != nil {
		return nil, err
	}
	s, err := after.SQL(ctx)
	if err != nil {
		return nil, err
	}
	unchecked, err := Select(ctx, s, ownSQL("replay-unchecked"), func(c *charge) []any { return []any{&c.seq, &c.id} })
	if err != nil {
		return nil, err
	}
	verdicts, groups := map[charge]ReplayVerdict{}, replayGroups{after.judge, map[faultGroup]*ReplayGroup{}}
	for _, u := range unchecked {
		verdicts[u] = Inconclusive
	}
	// A fault that has moved to another exchange of the operation is still there.
	again := map[faultGroup]int64{}
	for _, f := range found {
		verdicts[charge{f.seq, f.id}] = Reproduced
		again[f.group()]++
	}
	for _, f := range c.tried {
		groups.of(f.group()).add(c.verdict(f, verdicts))
	}
	for key, n := range again {
		if !c.known[key] {
			groups.of(key).Verdict = NewlyFound
		}
		if g := groups.byKey[key]; g != nil {
			g.InReplay, g.Verdict = n, cmp.Or(g.Verdict, Reproduced)
		}
	}
	return &Replayed{
		Sent: c.counts.Total(), Answered: c.counts.Replies(), Groups: groups.sorted(), Changes: c.statusChanges(), Notes: c.notes(),
		counts: c.counts, failOn: after.judge.Options.FailOn,
	}, nil
}

func (c *replayCheck) verdict(f fault, verdicts map[charge]ReplayVerdict) ReplayFinding {
	own := c.watched[f.seq]
	v := ReplayFinding{Seq: f.seq, ReplaySeq: own.seq, Was: f.status, Now: own.now, Verdict: verdicts[charge{own.seq, f.id}]}
	if v.Verdict == Reproduced {
		return v
	}
	for i, seq := range f.exchanges() {
		if v.Reason = c.watched[seq].noProof(f); v.Reason != "" {
			if i > 0 {
				v.Reason = "of an exchange that it rests on: " + v.Reason
			}
			break
		}
	}
	if v.Reason == "" && c.neverThere(f) {
		v.Reason = "the target does not have what the requests address"
	}
	if v.Reason == "" && v.Verdict == Inconclusive {
		v.Reason = "the rule could not judge the new exchange"
	}
	if v.Verdict = Fixed; v.Reason != "" {
		v.Verdict = Inconclusive
	}
	return v
}

// neverThere guards the kinds that a 404 fixes: if the thing was not made again, every request for it gets one.
func (c *replayCheck) neverThere(f fault) bool {
	var found bool
	for _, seq := range f.exchanges() {
		r := c.watched[seq]
		if !absent(r.now) {
			return false
		}
		found = found || r.was < 400
	}
	return found && f.id != "SECURITY_HIDDEN_ACCESSIBLE_ENDPOINT"
}

func absent(status int) bool { return status == 404 || status == 410 }

// noProof says why an exchange that lacks the fault does not show it fixed; "" if it does show that.
func (r resent) noProof(f fault) string {
	switch {
	case r.doubt != "":
		return r.doubt
	case r.emptied && f.id == catalogue.OffSchema:
		return "the new reply has an empty list, and much less to judge"
	case !r.reachesFault(f):
		return fmt.Sprintf("%s in place of %s", statusName(r.now), statusName(r.was))
	}
	return ""
}

// reachesFault reports whether the new status shows that the request got as far as the fault once did.
func (r resent) reachesFault(f fault) bool {
	switch {
	case r.now == r.was, absent(r.now) && absent(r.was), r.was != 0 && r.was < 500 && slices.Contains(refusalsThatFix(f), r.now):
		return true
	case r.now >= 500, turnedAway(r.now):
		return false
	case r.was == 0 || r.was >= 500:
		return true
	case f.id == catalogue.OffSchema || f.id == catalogue.UndeclaredContentType:
		return false // another status has another schema
	case r.was < 400:
		return r.now < 400
	}
	// One that was turned away and is now let in met other data or other credentials, unless the
	// run showed that it should have been let in.
	return !turnedAway(r.was) || f.evidence != ""
}

// turnedAway lists the statuses that depend on who asks, when, and what the target holds.
func turnedAway(status int) bool {
	return slices.Contains([]int{401, 403, 404, 405, 407, 408, 409, 410, 429}, status)
}

// refusalsThatFix are for the kinds whose fault is that a request was let in.
func refusalsThatFix(f fault) []int {
	switch f.id {
	case "HTTP_NONWORKING_DELETE":
		return []int{404, 410}
	case "SECURITY_IGNORE_ANONYMOUS", "SECURITY_ANONYMOUS_MODIFICATIONS", "SECURITY_DECLARED_AUTH_NOT_ENFORCED":
		return []int{401, 403}
	case "SECURITY_EXISTENCE_LEAKAGE", "SECURITY_INCONSISTENT_WRITE_AUTHORIZATION":
		return []int{403, 404}
	case "SECURITY_HIDDEN_ACCESSIBLE_ENDPOINT":
		return []int{403, 404, 405}
	}
	if f.id == "SCHEMA_VALIDATION_BYPASS" || f.id == "SECURITY_MASS_ASSIGNMENT" || f.id == "SECURITY_SSRF" || strings.HasSuffix(f.id, "_INJECTION") {
		return []int{400, 413, 415, 422}
	}
	if f.evidence != "" {
		return []int{412}
	}
	return nil
}

func (c *replayCheck) statusChanges() []StatusChange {
	changes := []StatusChange{}
	for pair, n := range c.changes {
		changes = append(changes, StatusChange{pair[0], pair[1], n})
	}
	slices.SortFunc(changes, func(a, b StatusChange) int {
		return cmp.Or(cmp.Compare(b.Exchanges, a.Exchanges), cmp.Compare(a.Was, b.Was), cmp.Compare(a.Now, b.Now))
	})
	return changes
}

func (c *replayCheck) notes() []string {
	notes := append([]string{}, c.remarks...)
	for _, reason := range slices.Sorted(maps.Keys(c.unsent)) {
		notes = append(notes, fmt.Sprintf("%d not sent: %s", c.unsent[reason], reason))
	}
	for _, reason := range slices.Sorted(maps.Keys(c.doubted)) {
		notes = append(notes, fmt.Sprintf("%d not sent as recorded: %s", c.doubted[reason], reason))
	}
	return notes
}

type replayGroups struct {
	judge *Judge
	byKey map[faultGroup]*ReplayGroup
}

func (gs replayGroups) of(key faultGroup) *ReplayGroup {
	if gs.byKey[key] == nil {
		g := &ReplayGroup{ID: key.id, Operation: report.OperationName(key.operation), Findings: []ReplayFinding{}}
		for _, rule := range gs.judge.Selection.Chosen {
			if rule.ID == key.id {
				g.Code, g.Title, g.Severity = rule.Number(gs.judge.Catalogue), rule.Title, rule.Severity
			}
		}
		gs.byKey[key] = g
	}
	return gs.byKey[key]
}

// sorted settles each group's verdict. It is fixed only if every one of its faults is.
func (gs replayGroups) sorted() []*ReplayGroup {
	groups := slices.AppendSeq([]*ReplayGroup{}, maps.Values(gs.byKey))
	for _, g := range groups {
		switch {
		case g.Verdict != "":
		case g.Reproduced > 0:
			g.Verdict = Reproduced
		case g.Inconclusive > 0:
			g.Verdict = Inconclusive
		default:
			g.Verdict = Fixed
		}
	}
	order := []ReplayVerdict{Reproduced, NewlyFound, Inconclusive, Fixed}
	slices.SortFunc(groups, func(a, b *ReplayGroup) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.Verdict), slices.Index(order, b.Verdict)), cmp.Compare(a.Severity, b.Severity),
			cmp.Compare(a.Code, b.Code), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Operation, b.Operation))
	})
	return groups
}
