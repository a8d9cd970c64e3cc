package report

import (
	"bufio"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/rejudge/rejudge/report/escape"
)

// What the console lists.
const (
	// Of each kind, so many problems that fail the run, and so many of the others.
	consoleFailing  = 50
	consoleProblems = 10
	// Of each problem, so many operations and details.
	consoleOperations = 5
	consoleDetails    = 3
	consoleRemarks    = 10
	consoleWidth      = 98
)

// The terminal's codes for the styles in use.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

type console struct {
	*bufio.Writer
	Options
}

func writeText(w *bufio.Writer, reports []*Report, o Options) error {
	for i, r := range reports {
		if i > 0 {
			fmt.Fprintf(w, "\n%s\n\n", strings.Repeat("─", 72))
		}
		console{w, o}.report(r)
	}
	return nil
}

// paint is the only way from a report's text to the terminal.
func (c console) paint(style, text string) string {
	text = escape.Terminal(text)
	if !c.Colour || style == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (c console) line(indent int, style, text string) {
	fmt.Fprintf(c.Writer, "%*s%s\n", indent, "", c.paint(style, text))
}

func (c console) heading(text string) { fmt.Fprintf(c.Writer, "\n%s\n", c.paint(bold, text)) }

func (c console) report(r *Report) {
	if r.title() != r.Run.Path {
		c.line(0, bold, r.title())
	}
	c.line(0, faint, r.scope())
	style := red
	if r.Verdict == NoErrorsFound {
		style = green
	}
	c.problems(r, style)
	c.remarks(r.gateRemarks(2 * consoleRemarks))
	if r.Totals.Requests > 0 {
		c.attempts(r)
		c.faultsByStatus(r, r.Groups())
		c.heading("Server errors (counts operations, whichever rules ran)")
		c.line(2, "", r.serverErrorsText())
	}
	c.remarks(r.remarks(consoleRemarks))
	fmt.Fprintf(c.Writer, "\n%s\n", c.paint(style, r.Headline()))
}

func (c console) attempts(r *Report) {
	c.heading("Attempts by class (counts requests)")
	classes := r.Replies.ByClass.Classes()
	c.table([][]string{append(classes, "total"), append(r.Replies.ByClass.cells(classes), Number(r.Replies.Total))}, nil)
	if len(r.Replies.Commonest) > 0 {
		c.line(2, "", "commonest: "+r.commonestText())
	}
}

func (c console) faultsByStatus(r *Report, groups []Group) {
	if len(groups) == 0 {
		return
	}
	c.heading("Faults by status class (counts faults; one reply can have several)")
	classes := r.Replies.ByClass.Classes()
	rows, labels := [][]string{append(classes, "total")}, []string{""}
	for _, g := range groups {
		rows = append(rows, append(g.ByClass.cells(classes), Number(g.Count)))
		labels = append(labels, fmt.Sprintf("  %-7s  %s", g.Severity, c.paint("", g.Kind().Heading())))
	}
	c.table(rows, labels)
}

// table aligns numbers to the right, with each row's label, if there are labels, after them.
func (c console) table(rows [][]string, labels []string) {
	columns := tabwriter.NewWriter(c, 0, 0, 2, ' ', tabwriter.AlignRight)
	for i, row := range rows {
		_, _ = fmt.Fprint(columns, strings.Join(row, "\t"), "\t")
		if labels != nil {
			_, _ = fmt.Fprint(columns, labels[i])
		}
		_, _ = fmt.Fprintln(columns)
	}
	_ = columns.Flush() // the buffer beneath keeps its error
}

func (b ByClass) cells(classes []string) []string {
	return each(classes, func(class string) string {
		if b[class] == 0 {
			return "-"
		}
		return Number(b[class])
	})
}

func (c console) remarks(remarks []Remark) {
	for _, remark := range remarks {
		c.heading(remark.Heading)
		for _, line := range remark.Lines {
			c.line(2, "", line)
		}
	}
}
