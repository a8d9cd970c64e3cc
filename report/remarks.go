package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report/escape"
)

// Remark is a heading with sentences under it.
type Remark struct {
	Heading string
	Lines   []string
}

// remarks says what was not checked, matched or recorded, in at most so many lines a heading.
func (r *Report) remarks(most int) []Remark {
	return shorten(most, []Remark{
		{"Not checked (counts replies; these are not faults)", r.notCheckedLines()},
		{"Rules that did not run (their kinds are unknown, not zero)", r.idleRuleLines()},
		{"Unmatched: " + Counted(r.Unmatched.Requests, "request") + " fit no operation (the commonest)", each(r.Unmatched.Commonest, func(u RequestCount) string {
			return Number(u.Count) + " × " + u.Method + " " + u.Path
		})},
		{"Set aside: traffic to other origins (counted nowhere else)", each(r.SetAside, func(s SetAside) string {
			return Counted(s.Requests, "request") + " to " + s.Origin
		})},
		{"Suppressed by the settings (counted nowhere else)", each(r.Suppressed, func(s Suppressed) string {
			return fmt.Sprintf("%s × %s on %s: %s", Number(s.Count), s.Heading(), s.Operation.Shown(), s.Reason)
		})},
		{"Flaws in the document", slices.Compact(each(r.DocumentIssues, func(d DocumentIssue) string { return d.Location + ": " + d.Message }))},
		{"Notes", r.noteLines()},
	})
}

// baselineRemarks lists what the baseline had and this run does not.
func (r *Report) baselineRemarks(most int) []Remark {
	if r.Baseline == nil {
		return nil
	}
	line := func(c Change) string {
		text := fmt.Sprintf("%s on %s, %s before", c.Heading(), c.Operation.Shown(), Counted(c.Before, "fault"))
		return strings.TrimSuffix(text+": "+c.Why, ": ")
	}
	return shorten(most, []Remark{
		{"Fixed since " + r.Baseline.Source, each(r.Baseline.Fixed, line)},
		{"Not exercised, so not known to be fixed", each(r.Baseline.NotExercised, line)},
	})
}

func shorten(most int, remarks []Remark) []Remark {
	remarks = filter(remarks, func(r Remark) bool { return len(r.Lines) > 0 })
	for i, remark := range remarks {
		lines := each(head(remark.Lines, most), func(line string) string { return escape.Cut(line, longestSentence) })
		if more := len(remark.Lines) - most; more > 0 {
			lines = append(lines, "and "+Number(more)+" more, which --format json lists")
		}
		remarks[i].Lines = lines
	}
	return remarks
}

func (r *Report) notCheckedLines() []string {
	return each(r.NotChecked, func(n NotChecked) string {
		return fmt.Sprintf("%s, %s: %s", Counted(n.Replies, "reply"), strings.TrimSpace(n.What+" ("+n.Tag()+")"), cmp.Or(n.Why, n.Reason))
	})
}

func (r *Report) idleRuleLines() []string {
	var causes []string
	tags := map[string][]string{}
	checks := slices.Concat(r.checks(CouldNotRun), r.checks(SwitchedOff))
	for _, check := range checks {
		cause := "switched off"
		if check.State == CouldNotRun {
			cause = cmp.Or(check.Why, "could not run")
		}
		if tags[cause] == nil {
			causes = append(causes, cause)
		}
		tags[cause] = append(tags[cause], check.Tag())
	}
	return each(causes, func(cause string) string {
		slices.Sort(tags[cause])
		return cause + ": " + strings.Join(tags[cause], ", ")
	})
}

func (r *Report) noteLines() []string {
	var lines []string
	if r.CutShort {
		lines = append(lines, "The recording was cut short.")
	}
	if r.Run.Skipped > 0 {
		lines = append(lines, Counted(r.Run.Skipped, "entry")+" of the recording could not be used.")
	}
	return slices.Concat(lines, r.Notes, r.Run.Gaps)
}
