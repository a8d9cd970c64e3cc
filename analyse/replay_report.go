package analyse

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/escape"
)

// ReplayVerdict is what a replay shows of a fault, or of all those of one kind on one operation.
type ReplayVerdict string

// The verdicts. NewlyFound is for a kind and operation that the first run did not have.
const (
	Reproduced   ReplayVerdict = "reproduced"
	Fixed        ReplayVerdict = "fixed"
	Inconclusive ReplayVerdict = "inconclusive"
	NewlyFound   ReplayVerdict = "new"
)

// Replayed is the outcome of a replay.
type Replayed struct {
	Run    string `json:"run"`
	Replay string `json:"replay"`
	// Chosen requests were to be sent, Sent were, and Answered got a status.
	Chosen   int64 `json:"chosen"`
	Sent     int64 `json:"sent"`
	Answered int64 `json:"answered"`
	// Stopped is true if the target went down before the end.
	Stopped bool `json:"stopped,omitempty"`
	// Groups is nil if nothing was judged.
	Groups  []*ReplayGroup `json:"groups"`
	Changes []StatusChange `json:"statusChanges"`
	Notes   []string       `json:"notes"`

	counts record.Counts
	failOn report.FailOn
}

// ReplayGroup is the faults of one kind on one operation.
type ReplayGroup struct {
	Verdict   ReplayVerdict        `json:"verdict"`
	Code      int                  `json:"code,omitempty"`
	ID        string               `json:"id"`
	Title     string               `json:"title"`
	Severity  report.Severity      `json:"severity"`
	Operation report.OperationName `json:"operation"`
	// These three count Findings. InReplay counts the group's faults in the new run.
	Reproduced   int64           `json:"reproduced"`
	Fixed        int64           `json:"fixed"`
	Inconclusive int64           `json:"inconclusive"`
	InReplay     int64           `json:"inReplay"`
	Findings     []ReplayFinding `json:"findings"`
}

// ReplayFinding is the verdict on one fault. A status or ReplaySeq of 0 means that there is none.
type ReplayFinding struct {
	Verdict   ReplayVerdict `json:"verdict"`
	Seq       int64         `json:"seq"`
	ReplaySeq int64         `json:"replaySeq,omitempty"`
	Was       int           `json:"was,omitempty"`
	Now       int           `json:"now,omitempty"`
	Reason    string        `json:"reason,omitempty"`
}

// StatusChange counts the exchanges whose status went from Was to Now.
type StatusChange struct {
	Was       int   `json:"was,omitempty"`
	Now       int   `json:"now,omitempty"`
	Exchanges int64 `json:"exchanges"`
}

func (g *ReplayGroup) add(f ReplayFinding) {
	switch g.Findings = append(g.Findings, f); f.Verdict {
	case Reproduced:
		g.Reproduced++
	case Fixed:
		g.Fixed++
	default:
		g.Inconclusive++
	}
}

// ExitCode is 3 if requests were chosen and none was answered, 1 if an error was reproduced, 3 if
// the target went down, and else 0.
func (r *Replayed) ExitCode() int {
	fails := func(g *ReplayGroup) bool {
		return g.Verdict == Reproduced && (r.failOn == report.FailOnWarning || r.failOn == report.FailOnError && g.Severity == report.Error)
	}
	switch {
	case r.Chosen > 0 && r.Answered == 0:
		return 3
	case slices.ContainsFunc(r.Groups, fails):
		return 1
	case r.Stopped:
		return 3
	}
	return 0
}

// mostChangesShown keeps the summary short; the JSON form has them all.
const mostChangesShown = 8

// String is a summary for a terminal.
func (r *Replayed) String() string {
	w := new(strings.Builder)
	fmt.Fprintf(w, "Replayed %s of %s into %s\n", r.counts, escape.Terminal(r.Run), escape.Terminal(r.Replay))
	for _, note := range r.Notes {
		fmt.Fprintln(w, " ", escape.Terminal(note))
	}
	if len(r.Changes) > 0 {
		var changes []string
		for _, c := range r.Changes[:min(len(r.Changes), mostChangesShown)] {
			changes = append(changes, fmt.Sprintf("%d from %s to %s", c.Exchanges, statusName(c.Was), statusName(c.Now)))
		}
		if len(r.Changes) > mostChangesShown {
			changes = append(changes, "and others")
		}
		fmt.Fprintln(w, "  Changed status:", strings.Join(changes, ", "))
	}
	if r.Groups == nil {
		return w.String()
	}
	table, groups := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0), map[ReplayVerdict]int{}
	for i, g := range r.Groups {
		if groups[g.Verdict]++; i == 0 {
			fmt.Fprintln(w)
		}
		kind := g.ID
		if g.Code != 0 {
			kind = "F" + strconv.Itoa(g.Code)
		}
		operation := escape.Terminal(escape.Cut(cmp.Or(string(g.Operation), "(no operation)"), 60))
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s %s\t%s\t%s\n", g.Verdict, g.Severity, kind, escape.Terminal(g.Title), operation, escape.Terminal(g.detail()))
	}
	_ = table.Flush()
	fmt.Fprintf(w, "\n%d reproduced, %d fixed, %d inconclusive, %d new (each a kind on an operation)\n",
		groups[Reproduced], groups[Fixed], groups[Inconclusive], groups[NewlyFound])
	return w.String()
}

func (g *ReplayGroup) detail() string {
	switch {
	case g.Verdict == NewlyFound:
		return fmt.Sprint(g.InReplay, " found")
	case g.Verdict == Reproduced && g.Reproduced == 0:
		return fmt.Sprint(g.InReplay, " found on other exchanges")
	}
	var n int
	var first ReplayFinding
	for _, f := range slices.Backward(g.Findings) {
		if f.Verdict == g.Verdict {
			n, first = n+1, f
		}
	}
	detail := fmt.Sprintf("%d of %d", n, len(g.Findings))
	switch g.Verdict {
	case Reproduced:
		detail += fmt.Sprintf(", first at exchange %d of the replay", first.ReplaySeq)
	case Inconclusive:
		detail += ": " + first.Reason
	}
	return detail
}

func statusName(status int) string {
	if status == 0 {
		return "no reply"
	}
	return strconv.Itoa(status)
}
