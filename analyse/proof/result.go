package proof

import (
	"cmp"
	"slices"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/report"
)

// Result is the outcome of a replay.
type Result struct {
	Run string `json:"run"`
	// Replay is where the new run is, if it was kept.
	Replay string `json:"replay,omitempty"`
	// Chosen requests were to be sent, Sent were, and Answered got a status.
	Chosen   int64 `json:"chosen"`
	Sent     int64 `json:"sent"`
	Answered int64 `json:"answered"`
	// Stopped is true if the target went down before the end.
	Stopped bool `json:"stopped,omitempty"`
	// NothingShown says why the replay is no pass, even if nothing in it fails.
	NothingShown string `json:"nothingShown,omitempty"`
	// Groups has an entry for each problem. It is nil if nothing was judged.
	Groups []*Group `json:"groups"`
	// Changed counts the exchanges that have any of the Changes.
	Changed       int64          `json:"changed"`
	Changes       []*Change      `json:"changes"`
	StatusChanges []StatusChange `json:"statusChanges"`
	Users         []replay.User  `json:"users"`
	Notes         []string       `json:"notes"`

	counts       record.Counts
	failOn       report.FailOn
	failOnChange bool
}

// Group is the findings of one problem.
type Group struct {
	Verdict  Verdict         `json:"verdict"`
	Problem  string          `json:"problem"`
	Code     int             `json:"code,omitempty"`
	ID       string          `json:"id"`
	Title    string          `json:"title"`
	Severity report.Severity `json:"severity"`
	Cause    string          `json:"cause"`
	// Operation is the first of Operations, which are those that it was tried or found on.
	Operation  report.OperationName   `json:"operation"`
	Operations []report.OperationName `json:"operations"`
	// Recorded counts the problem's findings in the recording. The next three count those that were tried.
	Recorded     int64 `json:"recorded"`
	Reproduced   int64 `json:"reproduced"`
	Fixed        int64 `json:"fixed"`
	Inconclusive int64 `json:"inconclusive"`
	// InReplay counts its findings in the new run, and FirstInReplay is the Seq of the first.
	InReplay      int64     `json:"inReplay"`
	FirstInReplay int64     `json:"firstInReplay,omitempty"`
	Findings      []Finding `json:"findings"`

	// ofCase marks the problem that a case was made for, which fails it whatever its severity.
	ofCase bool
	// route names the first request of a problem that is on no operation.
	route string
}

// Finding is the verdict on one finding. A status or ReplaySeq of 0 means that there is none.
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

func (t *trial) result(r *analyse.Judged, o Options) *Result {
	changes := []StatusChange{}
	for pair, count := range t.statusChanges {
		changes = append(changes, StatusChange{pair[0], pair[1], count})
	}
	slices.SortFunc(changes, func(a, b StatusChange) int {
		return cmp.Or(cmp.Compare(b.Exchanges, a.Exchanges), cmp.Compare(a.Was, b.Was), cmp.Compare(a.Now, b.Now))
	})
	result := &Result{
		Run:           r.Input.Path,
		Replay:        o.Dir,
		Chosen:        int64(len(t.seqs)),
		Sent:          t.counts.Total(),
		Answered:      t.counts.Replies(),
		Stopped:       t.stopped,
		Changed:       t.changes.changed,
		Changes:       t.changes.sorted(),
		StatusChanges: changes,
		Users:         shareUsers(t.users),
		Notes:         t.notes(),
		counts:        t.counts,
		failOn:        r.Judge().Options.FailOn,
		failOnChange:  o.FailOnChange,
	}
	if !o.SendOnly {
		result.Groups = t.conclude(r.Judge())
	}
	result.NothingShown = t.whyNothingShown(result.Groups, o)
	return result
}

// shareUsers masks what the run's requests may have put in a name or a path.
func shareUsers(users []replay.User) []replay.User {
	for i, u := range users {
		users[i].Name = mask.ShareText(u.Name)
		for _, l := range u.Labels {
			l.Request, l.Place = mask.ShareText(l.Request), mask.ShareText(l.Place)
		}
	}
	return users
}

func newGroup(j *analyse.Judge, f finding) *Group {
	g := &Group{
		Problem:    f.problem,
		ID:         f.id,
		Cause:      mask.ShareText(f.cause),
		Operation:  report.OperationName(f.operation),
		Operations: []report.OperationName{},
		Findings:   []Finding{},
		route:      mask.ShareText(f.route),
	}
	for _, rule := range j.Selection.Chosen {
		if rule.ID == f.id {
			g.Code = rule.Number(j.Catalogue)
			g.Title, g.Severity = rule.Title, rule.Severity
		}
	}
	return g
}

func (g *Group) addOperation(f finding) {
	if name := report.OperationName(f.operation); name != "" && !slices.Contains(g.Operations, name) {
		g.Operations = append(g.Operations, name)
	}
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

// settle gives the problem its verdict. One that has moved to another exchange is still there, and one is
// fixed only if every finding that was tried is.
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

// ExitCode is 1 if an error is reproduced or new, or a change fails the replay. It is 3 if the
// replay shows nothing, and else 0.
func (r *Result) ExitCode() int {
	switch {
	case r.Answered > 0 && slices.ContainsFunc(r.Groups, r.fails):
		return 1
	case r.Answered > 0 && r.failOnChange && len(r.Changes) > 0:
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
	return g.Severity == report.Error || g.ofCase || r.failOn == report.FailOnWarning
}
