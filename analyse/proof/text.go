package proof

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/escape"
)

// These keep the summary short. The JSON form has everything.
const (
	mostNotesShown         = 12
	mostUsersShown         = 12
	mostLabelsShown        = 12
	mostChangesShown       = 30
	mostStatusChangesShown = 8
	longestText            = 80
)

// shown makes recorded text fit for one line of a terminal.
func shown(text string) string { return escape.Terminal(escape.Cut(text, longestText)) }

// first returns at most limit items, and says how many more there are.
func first[T any](items []T, limit int) (head []T, more string) {
	if len(items) <= limit {
		return items, ""
	}
	return items[:limit], fmt.Sprintf("  and %d more; --format json lists all\n", len(items)-limit)
}

// String is a summary for a terminal.
func (r *Result) String() string {
	w := new(strings.Builder)
	fmt.Fprintf(w, "Replayed %s of %s", r.counts, escape.Terminal(r.Run))
	if r.Replay != "" {
		fmt.Fprint(w, " into ", escape.Terminal(r.Replay))
	}
	fmt.Fprintln(w)
	notes, more := first(r.Notes, mostNotesShown)
	for _, note := range notes {
		fmt.Fprintln(w, " ", escape.Terminal(note))
	}
	w.WriteString(more)
	writeUsers(w, r.Users)
	r.writeChanges(w)
	if r.Groups != nil {
		r.writeGroups(w)
	}
	if r.ExitCode() == 3 {
		fmt.Fprintf(w, "Nothing is shown: %s.\n", r.NothingShown)
	}
	return w.String()
}

func writeUsers(w *strings.Builder, all []replay.User) {
	if len(all) == 0 {
		return
	}
	fmt.Fprint(w, "\nUsers and their labels\n")
	users, more := first(all, mostUsersShown)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for i, u := range users {
		name := cmp.Or(u.Name, fmt.Sprint("caller ", i+1))
		if u.Account != "" {
			name += " (as " + u.Account + ")"
		}
		for _, labels := range byOrigin(u.Labels) {
			_, _ = fmt.Fprintf(table, "  %s\t%s\t%s\n", shown(name), numbersOf(labels), originOf(labels[0]))
			name = ""
		}
	}
	_ = table.Flush()
	w.WriteString(more)
}

// byOrigin puts together the labels that came from the same place of like requests.
func byOrigin(labels []*replay.Label) (sets [][]*replay.Label) {
	for _, l := range labels {
		at := slices.IndexFunc(sets, func(set []*replay.Label) bool {
			return set[0].Request == l.Request && set[0].Place == l.Place && set[0].Value == l.Value
		})
		if at >= 0 {
			sets[at] = append(sets[at], l)
		} else if len(sets) < mostLabelsShown {
			sets = append(sets, []*replay.Label{l})
		}
	}
	return sets
}

func numbersOf(labels []*replay.Label) string {
	var numbers []string
	for _, l := range labels[:min(len(labels), mostLabelsShown)] {
		number, _ := replay.Number(l.Label)
		if l.Label == mask.Somebody {
			number = "unnumbered"
		}
		numbers = append(numbers, number)
	}
	if len(labels) > mostLabelsShown {
		numbers = append(numbers, "...")
	}
	return strings.Join(numbers, ", ")
}

func originOf(l *replay.Label) string {
	place := fmt.Sprintf("%s of %s", shown(l.Place), shown(l.Request))
	if l.InReply {
		place = fmt.Sprintf("%s of the reply to %s", shown(l.Place), shown(l.Request))
	}
	number, _ := replay.Number(l.Label)
	supply := map[replay.Supply]string{
		replay.Given:    "given",
		replay.Obtained: "taken from the new reply",
		replay.MadeUp:   "made up, unless you give --auth " + number + "=VALUE",
		replay.Missing:  "no value; give --auth " + number + "=VALUE",
	}[l.Value]
	if l.Value == replay.Missing && l.Label == mask.Somebody {
		supply = "no value; give --header"
	}
	return fmt.Sprintf("%s (exchange %d): %s", place, l.Seq, supply)
}

func (r *Result) writeChanges(w *strings.Builder) {
	if r.Sent == 0 {
		return
	}
	if len(r.Changes) == 0 {
		fmt.Fprint(w, "\nNo change of status, media type or shape\n")
		return
	}
	fmt.Fprintf(w, "\nChanges, in %s of %s\n", report.Number(r.Changed), report.Counted(r.Sent, "exchange"))
	changes, more := first(r.Changes, mostChangesShown)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for i, c := range changes {
		operation := c.Operation
		if i > 0 && operation == changes[i-1].Operation {
			operation = ""
		}
		_, _ = fmt.Fprintf(table, "  %s\t%s\tfrom %s to %s\t%s, such as exchange %d\n",
			shown(operation), shown(c.Where), shown(c.Before), shown(c.After), times(c.Count), c.Seq)
	}
	_ = table.Flush()
	w.WriteString(more)
	if more != "" {
		r.writeStatusChanges(w)
	}
}

func times(count int64) string {
	if count == 1 {
		return "once"
	}
	return report.Number(count) + " times"
}

// writeStatusChanges sums up over all operations, for when the list of changes is too long to show.
func (r *Result) writeStatusChanges(w *strings.Builder) {
	var changes []string
	for _, c := range r.StatusChanges[:min(len(r.StatusChanges), mostStatusChangesShown)] {
		changes = append(changes, fmt.Sprintf("%d from %s to %s", c.Exchanges, statusName(c.Was), statusName(c.Now)))
	}
	if len(changes) > 0 {
		fmt.Fprintln(w, "  The commonest of status:", strings.Join(changes, ", "))
	}
}

func (r *Result) writeGroups(w *strings.Builder) {
	if len(r.Groups) > 0 {
		fmt.Fprintln(w)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	counts := map[Verdict]int{}
	var tried, recorded int64
	for _, g := range r.Groups {
		counts[g.Verdict]++
		tried += int64(len(g.Findings))
		recorded += g.Recorded
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n",
			g.Verdict, g.Severity, g.heading(), g.place(), g.Problem, escape.Terminal(g.detail()))
	}
	_ = table.Flush()
	fmt.Fprintf(w, "\n%s: %d reproduced, %d fixed, %d inconclusive, %d new",
		report.Counted(len(r.Groups), "problem"), counts[Reproduced], counts[Fixed], counts[Inconclusive], counts[New])
	if recorded > 0 {
		fmt.Fprintf(w, "; %s of %s tried", report.Number(tried), report.Counted(recorded, "finding"))
	}
	fmt.Fprintln(w)
}

func (g *Group) kind() string {
	if g.Code == 0 {
		return g.ID
	}
	return "F" + strconv.Itoa(g.Code)
}

func (g *Group) heading() string { return escape.Terminal(g.kind() + " " + g.Title) }

func (g *Group) place() string {
	if len(g.Operations) > 1 {
		return fmt.Sprintf("%s and %d more", shown(string(g.Operations[0])), len(g.Operations)-1)
	}
	return shown(cmp.Or(string(g.Operation), g.route))
}

func (g *Group) detail() string {
	var cause string
	if g.Cause != "" {
		cause = "; cause: " + escape.Cut(g.Cause, longestText)
	}
	alike := slices.DeleteFunc(slices.Clone(g.Findings), func(f Finding) bool { return f.Verdict != g.Verdict })
	if len(alike) == 0 {
		return fmt.Sprintf("%d found, first at exchange %d of the replay%s", g.InReplay, g.FirstInReplay, cause)
	}
	detail := fmt.Sprintf("%d of %d tried", len(alike), len(g.Findings))
	if g.Recorded > int64(len(g.Findings)) {
		detail += fmt.Sprintf(", of %d", g.Recorded)
	}
	if g.Verdict == Inconclusive {
		detail += ": " + alike[0].Reason
	}
	return detail + cause
}

func statusName(status int) string {
	if status == 0 {
		return "no reply"
	}
	return strconv.Itoa(status)
}
