package report

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"strings"
	"time"

	"github.com/rejudge/rejudge/report/escape"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Time    string      `xml:"time,attr"`
	Cases   []junitCase `xml:"testcase"`
	Output  string      `xml:"system-out"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// writeJUnit makes a test case of each operation, so that a case keeps its name as it goes from
// failing to passing and a CI server can show its history.
func writeJUnit(w *bufio.Writer, reports []*Report, _ Options) error {
	all := junitSuites{Name: "rejudge"}
	for _, r := range reports {
		suite := newJUnitSuite(r)
		all.Tests += suite.Tests
		all.Failures += suite.Failures
		all.Errors += suite.Errors
		all.Suites = append(all.Suites, suite)
	}
	fmt.Fprint(w, xml.Header)
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(all); err != nil {
		return err
	}
	return w.WriteByte('\n')
}

func newJUnitSuite(r *Report) junitSuite {
	lines := []string{r.Headline(), r.scope()}
	for _, remark := range append(r.baselineRemarks(consoleRemarks), r.remarks(consoleRemarks)...) {
		lines = append(append(lines, "", remark.Heading), remark.Lines...)
	}
	suite := junitSuite{
		Name:   escape.Terminal(r.Run.Path),
		Time:   fmt.Sprintf("%.3f", time.Duration(r.Totals.Elapsed).Seconds()),
		Cases:  junitCases(r),
		Output: strings.Join(each(lines, escape.Terminal), "\n"),
	}
	suite.Tests = len(suite.Cases)
	for i, c := range suite.Cases {
		suite.Cases[i].Class = escape.Terminal(r.title())
		switch {
		case c.Failure != nil:
			suite.Failures++
		case c.Error != nil:
			suite.Errors++
		case c.Skipped != nil:
			suite.Skipped++
		}
	}
	return suite
}

func junitCases(r *Report) []junitCase {
	faults, advice := map[OperationName][]OperationGroup{}, map[string]string{}
	for _, g := range r.Groups() {
		advice[g.ID] = g.Advice
		for _, o := range g.Operations {
			faults[o.Operation] = append(faults[o.Operation], o)
		}
	}
	var cases []junitCase
	if r.Verdict.isVoid() {
		cases = append(cases, junitCase{Name: "(the run)", Error: &junitProblem{Message: r.Headline(), Type: string(r.Verdict)}})
	}
	for _, o := range r.Operations {
		c := newJUnitCase(r, o.Name, faults[o.Name], advice)
		if o.Requests == 0 {
			c.Skipped = &junitProblem{Message: "no request was sent to it"}
		} else if c.Failure == nil && len(o.Statuses) == 0 {
			c.Skipped = &junitProblem{Message: "it never answered"}
		} else if c.Failure == nil && r.Verdict == AllTurnedAway {
			c.Skipped = &junitProblem{Message: "every request to it was turned away"}
		}
		cases = append(cases, c)
	}
	if r.Unmatched.Requests > 0 {
		c := newJUnitCase(r, "", faults[""], advice)
		if c.Failure == nil && r.Verdict.isVoid() {
			c.Skipped = &junitProblem{Message: "nothing was tested"}
		}
		cases = append(cases, c)
	}
	return cases
}

// newJUnitCase puts every failing kind in one failure, because most readers show only the first.
func newJUnitCase(r *Report, name OperationName, faults []OperationGroup, advice map[string]string) junitCase {
	c := junitCase{Name: escape.Terminal(name.Shown())}
	for _, o := range faults {
		heading := escape.Terminal(o.Heading() + ": " + Counted(o.Count, "fault"))
		lines := []string{strings.TrimSpace(r.standing(o)+" "+string(o.Severity)) + "  " + heading}
		for _, f := range head(o.Findings, 1) {
			lines = append(append(lines, f.explanation(consoleRemarks)...), r.shortCurl(f))
		}
		if advice[o.ID] != "" {
			lines = append(lines, "What to do: "+advice[o.ID])
		}
		text := strings.Join(each(lines, escape.Terminal), "\n") + "\n\n"
		switch {
		case !r.fails(o):
			c.Output += text
		case c.Failure == nil:
			c.Failure = &junitProblem{Message: heading, Type: escape.Terminal(o.ID), Text: text}
		default:
			c.Failure.Message += "; " + heading
			c.Failure.Text += text
		}
	}
	return c
}
