package report

import (
	"bufio"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/rejudge/rejudge/report/escape"
)

// What the console lists. Every operation with an error that fails the run is shown.
const (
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
	groups := r.Groups()
	for _, g := range groups {
		c.group(r, g)
	}
	if len(groups) > 0 && len(groups[0].Operations) > 0 && r.Run.Path != "-" {
		fmt.Fprintln(c.Writer)
		c.line(0, faint, "One exchange in full (repeat any --spec): "+
			fmt.Sprintf("rejudge explain %s %d", escape.Shell(r.Run.Path), groups[0].Operations[0].FirstSeq))
	}
	c.remarks(r.baselineRemarks(2 * consoleRemarks))
	if r.Totals.Requests > 0 {
		c.attempts(r)
		c.faultsByStatus(r, groups)
		c.heading("Server errors (counts operations, whichever rules ran)")
		c.line(2, "", r.serverErrorsText())
	}
	c.remarks(r.remarks(consoleRemarks))
	style := red
	if r.Verdict == NoErrorsFound {
		style = green
	}
	fmt.Fprintf(c.Writer, "\n%s\n", c.paint(style, r.Headline()))
}

func (c console) group(r *Report, g Group) {
	style := yellow
	if g.Severity == Error {
		style = red
	}
	fmt.Fprintf(c.Writer, "\n%s  %s\n", c.paint(style, string(g.Severity)), c.paint(bold, g.Kind().Heading()))
	c.line(2, faint, g.extent())
	for i, o := range g.Operations {
		if i >= consoleOperations && (o.Severity != Error || o.Known) {
			c.line(2, faint, "and "+Counted(len(g.Operations)-i, "more operation")+", which --format html and json list")
			break
		}
		c.operation(r, o)
	}
	if g.Advice != "" {
		for _, line := range Wrap("What to do: "+g.Advice, consoleWidth) {
			c.line(2, "", line)
		}
	}
}

func (c console) operation(r *Report, o OperationGroup) {
	facts := Counted(o.Count, "fault")
	if standing := r.standing(o); standing != "" {
		facts = standing + ", " + facts
	}
	if len(o.Findings) == 0 {
		fmt.Fprintf(c.Writer, "  %s  %s; first at exchange %d\n", c.paint(bold, o.Operation.Shown()), facts, o.FirstSeq)
		c.line(4, faint, exportCommand(r.Run.Path, o.FirstSeq))
		return
	}
	f := o.Findings[0]
	fmt.Fprintf(c.Writer, "  %s  %s; exchange %d got %s\n", c.paint(bold, o.Operation.Shown()), facts, f.Seq, f.statusText())
	lines := f.explanation(consoleDetails)
	if len(f.Details) > 0 { // the sentence only repeats the first of them
		lines = lines[1:]
	}
	for _, line := range lines {
		c.line(4, "", line)
	}
	c.line(4, faint, r.shortCurl(f))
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
