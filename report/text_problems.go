package report

import (
	"fmt"
	"strings"
)

// problems begins with the headline, which also ends the report, where a terminal leaves it in view.
func (c console) problems(r *Report, headlineStyle string) {
	accounts := r.accounts()
	if len(accounts) == 0 && len(r.Failures) == 0 {
		return
	}
	c.line(0, headlineStyle, r.Headline())
	for _, f := range r.Failures {
		fmt.Fprintf(c.Writer, "\n%s  %s\n", c.paint(red, string(Error)), c.paint(bold, f.Title))
		c.line(2, "", f.Text)
	}
	for _, ofKind := range byKind(filter(accounts, func(a account) bool { return !a.known() })) {
		c.kind(r, ofKind)
	}
	known := each(filter(accounts, account.known), func(a account) string {
		line := fmt.Sprintf("%s  %s on %s: %s", a.Problem.Problem, a.Heading(), a.Where(), a.Gist())
		return strings.TrimSuffix(line, ": ")
	})
	c.remarks(shorten(consoleRemarks, []Remark{{"Known from the baseline", known}}))
	if len(accounts) > 0 && r.Run.Path != "-" {
		fmt.Fprintln(c.Writer)
		c.line(0, faint, "One problem in full (repeat any --spec): "+r.explainCommand(accounts[0]))
	}
}

// byKind splits accounts, which are in order of kind, into one list for each.
func byKind(accounts []account) (kinds [][]account) {
	for i, a := range accounts {
		if i == 0 || a.ID != accounts[i-1].ID {
			kinds = append(kinds, nil)
		}
		kinds[len(kinds)-1] = append(kinds[len(kinds)-1], a)
	}
	return kinds
}

// kind shows the problems of one kind, and then the advice that goes for them all.
func (c console) kind(r *Report, accounts []account) {
	first, most := accounts[0], consoleProblems
	if r.fails(first) {
		most = consoleFailing
	}
	for _, a := range head(accounts, most) {
		c.problem(r, a, consoleOperations, consoleDetails)
	}
	if more := len(accounts) - most; more > 0 {
		fmt.Fprintln(c.Writer)
		c.line(2, faint, "and "+Counted(more, "more problem")+" of this kind, which --format html and json list")
	}
	c.advice(first)
}

func (c console) problem(r *Report, a account, operations, details int) {
	style := yellow
	if a.Severity == Error {
		style = red
	}
	fmt.Fprintf(c.Writer, "\n%s  %s  %s\n",
		c.paint(style, a.Level()), c.paint(bold, a.Heading()), c.paint(faint, a.Problem.Problem))
	for _, line := range a.placeLines(operations) {
		c.line(2, bold, line)
	}
	for _, line := range a.explanation(details) {
		c.line(2, "", line)
	}
	for _, line := range r.reproduction(a) {
		c.line(4, faint, line)
	}
}

func (c console) advice(a account) {
	if a.Advice == "" {
		return
	}
	for _, line := range Wrap("What to do: "+a.Advice, consoleWidth) {
		c.line(2, "", line)
	}
}
