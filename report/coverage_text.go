package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/rejudge/rejudge/report/escape"
)

const (
	// These are how many lines are shown under each heading of a coverage.
	consoleEntries = 20
	pageEntries    = 50
	// inputsPerLine is how many unsent inputs are named for one operation.
	inputsPerLine = 8
	barWidth      = 20
)

// coverageBar is one total as it is shown.
type coverageBar struct {
	CoverageTotal
	Label, Count, Share string
}

// Bars lists the totals of the kinds that the document declares.
func (c *Coverage) Bars() (bars []coverageBar) {
	for _, total := range coverageTotals {
		if t := c.Totals[total.key]; t.Declared > 0 {
			bars = append(bars, coverageBar{t, total.label, t.count(), percent(t.Percent())})
		}
	}
	return bars
}

// PageRemarks is the remarks as the HTML page has them.
func (c *Coverage) PageRemarks() []Remark { return c.remarks(pageEntries) }

// remarks lists what is worth testing next and what the document lacks, in at most so many lines a heading.
func (c *Coverage) remarks(most int) []Remark {
	missed := func(why Miss) []CoverageEntry {
		return filter(c.Missed, func(e CoverageEntry) bool { return e.Why == why })
	}
	lacked := func(heading string, kinds ...string) Remark {
		entries := c.undocumented(kinds...)
		heading = fmt.Sprintf("Undocumented %s (%s)", heading, Number(len(entries)))
		return Remark{heading, each(entries, CoverageEntry.line)}
	}
	failing, uncalled, unsent := missed(Never2xx), missed(NeverCalled), missed(NeverSent)
	remarks := shorten(most, []Remark{
		{"Test next: " + Counted(len(failing), "operation") + " never answered 2xx", each(failing, CoverageEntry.line)},
		{"Test next: " + Counted(len(uncalled), "operation") + " never called", each(uncalled, CoverageEntry.route)},
		{"Test next: " + Counted(len(unsent), "input") + " never sent to a called operation", inputLines(unsent)},
		lacked("operations", "operation"),
		lacked("parameters", "parameter"),
		lacked("members", "requestMember", "replyMember"),
		lacked("statuses", "status"),
		lacked("media types", "requestType", "replyType"),
	})
	for _, remark := range remarks {
		if len(remark.Lines) > most {
			// The JSON of a report does not have its coverage.
			remark.Lines[most] = strings.Replace(remark.Lines[most], "--format", "rejudge coverage --format", 1)
		}
	}
	return remarks
}

func (e CoverageEntry) line() string {
	text := e.route()
	if e.Kind != "operation" {
		text += ": " + e.Words()
	} else if e.Location != "" {
		text += ", " + e.Location
	}
	return text + " (" + Counted(e.Exchanges, "exchange") + ")"
}

// inputLines gives a line for each operation.
func inputLines(entries []CoverageEntry) (lines []string) {
	for len(entries) > 0 {
		own := 1
		for own < len(entries) && entries[own].route() == entries[0].route() {
			own++
		}
		inputs := each(head(entries[:own], inputsPerLine), CoverageEntry.Words)
		line := entries[0].route() + ": " + strings.Join(inputs, ", ")
		if own > inputsPerLine {
			line += " and " + Number(own-inputsPerLine) + " more"
		}
		lines = append(lines, line)
		entries = entries[own:]
	}
	return lines
}

// WriteCoverage writes coverages as text or JSON. One is a JSON object, and several are a list.
func WriteCoverage(w io.Writer, format string, all []*Coverage, o Options) error {
	switch {
	case format == "json" && len(all) == 1:
		return EncodeJSON(w, all[0])
	case format == "json":
		return EncodeJSON(w, all)
	}
	c := console{bufio.NewWriter(w), o}
	for i, coverage := range all {
		if i > 0 {
			fmt.Fprintf(c.Writer, "\n%s\n\n", strings.Repeat("─", 72))
		}
		c.coverage(coverage)
	}
	return c.Flush()
}

func (c console) coverage(coverage *Coverage) {
	if coverage.Title != "" {
		c.line(0, bold, escape.Cut(coverage.Title, longestName))
	}
	c.line(0, faint, escape.Cut(strings.Join(coverage.Runs, " + "), longestSentence))
	fmt.Fprintln(c.Writer)
	for _, bar := range coverage.Bars() {
		filled := barWidth * bar.Covered / bar.Declared
		picture := c.paint(green, strings.Repeat("█", filled))
		picture += c.paint(faint, strings.Repeat("░", barWidth-filled))
		fmt.Fprintf(c.Writer, "  %-22s %s %6s  %s\n", bar.Label, picture, bar.Share, bar.Count)
	}
	c.remarks(coverage.remarks(consoleEntries))
	c.remarks(shorten(consoleEntries, []Remark{{"Notes", coverage.Notes}}))
	if verdict := coverage.Verdict(); verdict != "" {
		fmt.Fprintln(c.Writer)
		c.line(0, red, verdict)
	}
}

// Verdict says why the coverage fails. It is empty if it does not.
func (c *Coverage) Verdict() string {
	if c.isVoid() {
		return "Nothing was covered: no request fits an operation of the document. Check --spec and --base-path."
	}
	return strings.Join(c.Shortfalls, " ")
}
