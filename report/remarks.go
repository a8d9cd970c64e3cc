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
	return shorten(most, append([]Remark{
		{"Not checked (counts replies; these are not faults)", r.notCheckedLines()},
		{"Rules that did not run (their kinds are unknown, not zero)", r.idleRuleLines()},
	}, r.recordingRemarks()...))
}

// recordingRemarks says what was not matched, counted or recorded.
func (r *Report) recordingRemarks() []Remark {
	return []Remark{
		{"Unmatched: " + Counted(r.Unmatched.Requests, "request") + " fit no operation (the commonest)", each(r.Unmatched.Commonest, func(u RequestCount) string {
			return Number(u.Count) + " × " + u.Method + " " + u.Path
		})},
		{"Set aside: traffic to other origins (counted nowhere else)", each(r.SetAside, func(s SetAside) string {
			return Counted(s.Requests, "request") + " to " + s.Origin
		})},
		{"Suppressed by the settings (counted nowhere else)", each(r.Suppressed, func(s Suppressed) string {
			what := describe(s.Kind, s.Cause, Occurrence{Operation: s.Operation, Endpoint: s.Endpoint})
			return fmt.Sprintf("%s × %s: %s", Number(s.Count), what, s.Reason)
		})},
		{"Flaws in the document", slices.Compact(each(r.DocumentIssues, func(d DocumentIssue) string { return d.Location + ": " + d.Message }))},
		{"Notes", r.noteLines()},
	}
}

// gateRemarks says what could be taken out of the baseline and the settings.
func (r *Report) gateRemarks(most int) []Remark {
	return append(r.goneRemarks(most), r.suppressionRemarks(most)...)
}

// goneRemarks lists what the baseline had and this run does not.
func (r *Report) goneRemarks(most int) []Remark {
	b := r.Baseline
	if b == nil {
		return nil
	}
	return shorten(most, []Remark{
		{"Fixed since " + b.Source, each(b.Fixed, Change.goneLine)},
		{"Not exercised, so not known to be fixed", each(b.NotExercised, Change.goneLine)},
	})
}

func (r *Report) suppressionRemarks(most int) []Remark {
	return shorten(most, []Remark{{"Unused suppressions", r.UnusedSuppressions}})
}

func (c Change) goneLine() string {
	what := describe(c.Kind, c.Cause, Occurrence{Operation: c.Operation, Endpoint: c.Endpoint})
	return strings.TrimSuffix(what+", "+Counted(c.Before, "finding")+" before: "+c.Why, ": ")
}

// describe names one problem on one operation in a few words.
func describe(kind Kind, cause Cause, where Occurrence) string {
	text := kind.Heading() + " on " + OperationName(where.Name()).Shown()
	if cause != "" {
		text += " [" + escape.Cut(string(cause), longestName) + "]"
	}
	return text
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
		const named = 3
		line := n.text() + "; on " + strings.Join(each(head(n.Operations, named), OperationReplies.text), ", ")
		if more := len(n.Operations) - named; more > 0 {
			line += " and " + Number(more) + " more"
		}
		return line
	})
}

func (n NotChecked) text() string {
	what := strings.TrimSpace(n.What + " (" + n.Tag() + ")")
	return fmt.Sprintf("%s, %s: %s", Counted(n.Replies, "reply"), what, cmp.Or(n.Why, n.Reason))
}

// notCheckedByOperation has a heading for each rule and reason, and a line for each operation.
func (r *Report) notCheckedByOperation() []Remark {
	var remarks []Remark
	for _, n := range r.NotChecked {
		remarks = append(remarks, Remark{n.text(), each(n.Operations, OperationReplies.text)})
	}
	return remarks
}

func (o OperationReplies) text() string { return o.Operation.Shown() + " (" + Number(o.Replies) + ")" }

// idleRules lists the rules that did not run under each reason for it, with name for each rule.
func (r *Report) idleRules(name func(Check) string) []Remark {
	var remarks []Remark
	positions := map[[2]string]int{}
	for _, check := range slices.Concat(r.checks(CouldNotRun), r.checks(SwitchedOff)) {
		why := "switched off"
		if check.State == CouldNotRun {
			why = cmp.Or(check.Why, "could not run")
		}
		remark := rowFor(&remarks, positions, [2]string{why}, Remark{Heading: why})
		remark.Lines = append(remark.Lines, name(check))
	}
	for _, remark := range remarks {
		slices.Sort(remark.Lines)
	}
	return remarks
}

func (r *Report) idleRuleLines() []string {
	return each(r.idleRules(Check.Tag), func(why Remark) string {
		return why.Heading + ": " + strings.Join(why.Lines, ", ")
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
