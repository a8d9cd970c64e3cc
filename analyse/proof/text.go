package proof

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/rejudge/rejudge/report/escape"
)

// mostChangesShown keeps the summary short; the JSON form has them all.
const mostChangesShown = 8

// String is a summary for a terminal.
func (r *Result) String() string {
	w := new(strings.Builder)
	fmt.Fprintf(w, "Replayed %s of %s into %s\n", r.counts, escape.Terminal(r.Run), escape.Terminal(r.Replay))
	for _, note := range r.Notes {
		fmt.Fprintln(w, " ", escape.Terminal(note))
	}
	r.writeStatusChanges(w)
	if r.Groups != nil {
		r.writeGroups(w)
	}
	if r.ExitCode() == 3 {
		fmt.Fprintf(w, "Nothing is shown: %s.\n", r.NothingShown)
	}
	return w.String()
}

func (r *Result) writeStatusChanges(w *strings.Builder) {
	var changes []string
	for _, c := range r.StatusChanges[:min(len(r.StatusChanges), mostChangesShown)] {
		changes = append(changes, fmt.Sprintf("%d from %s to %s", c.Exchanges, statusName(c.Was), statusName(c.Now)))
	}
	if len(r.StatusChanges) > mostChangesShown {
		changes = append(changes, "and others")
	}
	if len(changes) > 0 {
		fmt.Fprintln(w, "  Changed status:", strings.Join(changes, ", "))
	}
}

func (r *Result) writeGroups(w *strings.Builder) {
	if len(r.Groups) > 0 {
		fmt.Fprintln(w)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	counts := map[Verdict]int{}
	for _, g := range r.Groups {
		counts[g.Verdict]++
		kind := g.ID
		if g.Code != 0 {
			kind = "F" + strconv.Itoa(g.Code)
		}
		operation := escape.Cut(cmp.Or(string(g.Operation), "(no operation)"), 60)
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s %s\t%s\t%s\n",
			g.Verdict, g.Severity, kind, escape.Terminal(g.Title), escape.Terminal(operation), escape.Terminal(g.detail()))
	}
	_ = table.Flush()
	fmt.Fprintf(w, "\n%d reproduced, %d fixed, %d inconclusive, %d new (each a kind on an operation)\n",
		counts[Reproduced], counts[Fixed], counts[Inconclusive], counts[New])
}

func (g *Group) detail() string {
	if g.Verdict == New {
		return fmt.Sprint(g.InReplay, " found")
	}
	alike := slices.DeleteFunc(slices.Clone(g.Findings), func(f Finding) bool { return f.Verdict != g.Verdict })
	if len(alike) == 0 {
		return fmt.Sprint(g.InReplay, " found on other exchanges")
	}
	detail := fmt.Sprintf("%d of %d", len(alike), len(g.Findings))
	switch g.Verdict {
	case Reproduced:
		detail += fmt.Sprintf(", first at exchange %d of the replay", alike[0].ReplaySeq)
	case Inconclusive:
		detail += ": " + alike[0].Reason
	}
	return detail
}

func statusName(status int) string {
	if status == 0 {
		return "no reply"
	}
	return strconv.Itoa(status)
}
