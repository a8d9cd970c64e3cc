package analyse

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
	sent            []bool
	// faulty marks the exchanges that any fault rests on. soundSent is true once another, which had
	// a 2xx, has gone out, and accepted once the target has given a 2xx.
	faulty              map[int64]bool
	soundSent, accepted bool
	// patience is how long a wait must be to count as a timeout.
	patience time.Duration
	// stopped is true if the target went down before the end.
	stopped bool

	// said and again are the new run's verdicts, by exchange and by group.
	said  map[charge]ReplayVerdict
	again map[faultGroup]int64
	// inControl is nil unless a part of the run was sent; see control.
	inControl map[charge]bool
}

func newReplayCheck(exchanges int64, all, tried []fault, patience time.Duration) *replayCheck {
	c := &replayCheck{
		tried: tried, patience: patience, known: map[faultGroup]bool{}, faulty: map[int64]bool{}, watched: map[int64]resent{},
		changes: map[[2]int]int64{}, unsent: map[string]int64{}, doubted: map[string]int64{},
		sent: make([]bool, exchanges+1), said: map[charge]ReplayVerdict{}, again: map[faultGroup]int64{},
	}
	for _, f := range all {
		c.known[f.group()] = true
		for _, seq := range f.exchanges() {
			c.faulty[seq] = true
		}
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
		if c.sent[result.Seq] = true; r.doubt != "" {
			c.doubted[r.doubt]++
		} else if x.Outcome != run.Answered {
			r.doubt = cmp.Or(x.Reason, "no whole reply came")
		} else if result.MayBeStale && x.Status/100 == 4 && x.Status != r.was {
			r.doubt = "it was refused, and may hold an identifier that could not be carried"
		}
		if r.seq, r.now = x.Seq, x.Status; r.now != r.was {
			c.changes[[2]int{r.was, r.now}]++
		}
		c.soundSent = c.soundSent || r.was/100 == 2 && !c.faulty[result.Seq]
		c.accepted = c.accepted || r.now/100 == 2
		r.late = x.Elapsed >= c.patience || result.WasElapsed > 0 && x.Elapsed >= result.WasElapsed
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

// learn takes what the rules said of the new run.
func (c *replayCheck) learn(found []fault, unchecked []charge) {
	for _, u := range unchecked {
		c.said[u] = Inconclusive
	}
	for _, f := range found {
		c.said[charge{f.seq, f.id}] = Reproduced
		c.again[f.group()]++
	}
}

func (c *replayCheck) anyFixed() bool {
	return slices.ContainsFunc(c.tried, func(f fault) bool { return c.verdict(f).Verdict == Fixed })
}

func (c *replayCheck) conclude(j *Judge) []*ReplayGroup {
	groups := replayGroups{j, map[faultGroup]*ReplayGroup{}}
	for _, f := range c.tried {
		groups.of(f.group()).add(c.verdict(f))
	}
	// A fault that has moved to another exchange of the operation is still there.
	for key, n := range c.again {
		if !c.known[key] {
			groups.of(key).Verdict = NewlyFound
		}
		if g := groups.byKey[key]; g != nil {
			g.InReplay, g.Verdict = n, cmp.Or(g.Verdict, Reproduced)
		}
	}
	return groups.sorted()
}

func (c *replayCheck) verdict(f fault) ReplayFinding {
	own := c.watched[f.seq]
	v := ReplayFinding{Seq: f.seq, ReplaySeq: own.seq, Was: f.status, Now: own.now, Verdict: c.said[charge{own.seq, f.id}]}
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
	switch {
	case v.Reason != "":
	case c.soundSent && !c.accepted:
		v.Reason = "the target accepts nothing, not even the requests that were sound"
	case c.neverThere(f):
		v.Reason = "the target does not have what the requests address"
	case v.Verdict == Inconclusive:
		v.Reason = "the rule could not judge the new exchange"
	case c.inControl != nil && !c.inControl[charge{f.seq, f.id}]:
		v.Reason = "the rule needs more of the run than was sent"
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
	if !c.accepted && !c.soundSent && len(c.changes) > 0 {
		notes = append(notes, "no request got a 2xx and none of them was sound, so a target that refuses everything would give the same verdicts")
	}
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
