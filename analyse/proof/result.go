package proof

import (
	"cmp"
	"slices"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/report"
)

// Result is the outcome of a replay.
type Result struct {
	Run    string `json:"run"`
	Replay string `json:"replay"`
	// Chosen requests were to be sent, Sent were, and Answered got a status.
	Chosen   int64 `json:"chosen"`
	Sent     int64 `json:"sent"`
	Answered int64 `json:"answered"`
	// Stopped is true if the target went down before the end.
	Stopped bool `json:"stopped,omitempty"`
	// NothingShown says why the replay is no pass, even if nothing in it fails.
	NothingShown string `json:"nothingShown,omitempty"`
	// Groups is nil if nothing was judged.
	Groups        []*Group       `json:"groups"`
	StatusChanges []StatusChange `json:"statusChanges"`
	Notes         []string       `json:"notes"`

	counts record.Counts
	failOn report.FailOn
}

// Group is the faults of one kind on one operation.
type Group struct {
	Verdict   Verdict              `json:"verdict"`
	Code      int                  `json:"code,omitempty"`
	ID        string               `json:"id"`
	Title     string               `json:"title"`
	Severity  report.Severity      `json:"severity"`
	Operation report.OperationName `json:"operation"`
	// These three count Findings. InReplay counts the group's faults in the new run.
	Reproduced   int64     `json:"reproduced"`
	Fixed        int64     `json:"fixed"`
	Inconclusive int64     `json:"inconclusive"`
	InReplay     int64     `json:"inReplay"`
	Findings     []Finding `json:"findings"`
}

// Finding is the verdict on one fault. A status or ReplaySeq of 0 means that there is none.
type Finding struct {
	Verdict   Verdict `json:"verdict"`
	Seq       int64   `json:"seq"`
	ReplaySeq int64   `json:"replaySeq,omitempty"`
	Was       int     `json:"was,omitempty"`
	Now       int     `json:"now,omitempty"`
	Reason    string  `json:"reason,omitempty"`
}

// StatusChange counts the exchanges whose status went from Was to Now.
type StatusChange struct {
	Was       int   `json:"was,omitempty"`
	Now       int   `json:"now,omitempty"`
	Exchanges int64 `json:"exchanges"`
}

func newResult(r *analyse.Judged, o Options, t *trial) *Result {
	changes := []StatusChange{}
	for pair, count := range t.statusChanges {
		changes = append(changes, StatusChange{pair[0], pair[1], count})
	}
	slices.SortFunc(changes, func(a, b StatusChange) int {
		return cmp.Or(cmp.Compare(b.Exchanges, a.Exchanges), cmp.Compare(a.Was, b.Was), cmp.Compare(a.Now, b.Now))
	})
	return &Result{
		Run:           r.Input.Path,
		Replay:        o.Dir,
		Chosen:        int64(len(t.seqs)),
		Sent:          t.counts.Total(),
		Answered:      t.counts.Replies(),
		Stopped:       t.stopped,
		StatusChanges: changes,
		counts:        t.counts,
		failOn:        r.Judge().Options.FailOn,
	}
}

func newGroup(j *analyse.Judge, key group) *Group {
	g := &Group{ID: key.id, Operation: report.OperationName(key.operation), Findings: []Finding{}}
	for _, rule := range j.Selection.Chosen {
		if rule.ID == key.id {
			g.Code = rule.Number(j.Catalogue)
			g.Title, g.Severity = rule.Title, rule.Severity
		}
	}
	return g
}

func (g *Group) add(f Finding) {
	g.Findings = append(g.Findings, f)
	switch f.Verdict {
	case Reproduced:
		g.Reproduced++
	case Fixed:
		g.Fixed++
	default:
		g.Inconclusive++
	}
}

// settle gives the group its verdict. A fault that has moved to another exchange is still there, and
// the group is fixed only if every one of its faults is.
func (g *Group) settle() {
	switch {
	case len(g.Findings) == 0:
		g.Verdict = New
	case g.Reproduced > 0 || g.InReplay > 0:
		g.Verdict = Reproduced
	case g.Inconclusive > 0:
		g.Verdict = Inconclusive
	default:
		g.Verdict = Fixed
	}
}

// ExitCode is 1 if an error is reproduced or new, 3 if the replay shows nothing, and else 0.
func (r *Result) ExitCode() int {
	switch {
	case r.Answered > 0 && slices.ContainsFunc(r.Groups, r.fails):
		return 1
	case r.NothingShown != "":
		return 3
	}
	return 0
}

func (r *Result) fails(g *Group) bool {
	if r.failOn == report.FailNever || g.Verdict != Reproduced && g.Verdict != New {
		return false
	}
	return g.Severity == report.Error || r.failOn == report.FailOnWarning
}
