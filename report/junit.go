package report

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"slices"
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
	for _, remark := range append(r.gateRemarks(consoleRemarks), r.remarks(consoleRemarks)...) {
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
	entries := junitEntries(r)
	var cases []junitCase
	if r.Verdict.isVoid() {
		cases = append(cases, junitCase{Name: "(the run)", Error: &junitProblem{Message: r.Headline(), Type: string(r.Verdict)}})
	}
	for _, o := range r.Operations {
		c := newJUnitCase(o.Name.Shown(), entries[o.Name])
		if c.Failure == nil && o.Requests == 0 {
			c.Skipped = &junitProblem{Message: "no request was sent to it"}
		} else if c.Failure == nil && len(o.Statuses) == 0 {
			c.Skipped = &junitProblem{Message: "it never answered"}
		} else if c.Failure == nil && r.Verdict == AllTurnedAway {
			c.Skipped = &junitProblem{Message: "every request to it was turned away"}
		}
		cases = append(cases, c)
	}
	if r.Unmatched.Requests > 0 {
		c := newJUnitCase(OperationName("").Shown(), entries[""])
		if c.Failure == nil && r.Verdict.isVoid() {
			c.Skipped = &junitProblem{Message: "nothing was tested"}
		}
		cases = append(cases, c)
	}
	if general := filter(r.Failures, r.isGeneral); len(general) > 0 && !r.Verdict.isVoid() {
		var entries []junitEntry
		for _, f := range general {
			entries = append(entries, f.junitEntry())
		}
		cases = append(cases, newJUnitCase("(the run)", entries))
	}
	return cases
}

// junitEntry is one problem or failure on one operation.
type junitEntry struct {
	id, heading string
	lines       []string
	fails       bool
}

func (f Failure) junitEntry() junitEntry {
	return junitEntry{id: f.ID, heading: f.Title, lines: []string{"error  " + f.Title, f.Text}, fails: true}
}

// isGeneral reports whether a failure is about no operation that has a test case.
func (r *Report) isGeneral(f Failure) bool {
	return !slices.ContainsFunc(r.Operations, func(o Operation) bool { return o.Name == f.Operation })
}

func junitEntries(r *Report) map[OperationName][]junitEntry {
	entries := map[OperationName][]junitEntry{}
	for _, f := range r.Failures {
		if !r.isGeneral(f) {
			entries[f.Operation] = append(entries[f.Operation], f.junitEntry())
		}
	}
	for _, whole := range r.accounts() {
		for _, p := range whole.Places {
			a := whole.at([]place{p})
			lines := slices.Concat(
				[]string{a.Level() + "  " + a.Heading() + "  " + a.Problem.Problem},
				a.placeLines(1), a.explanation(consoleRemarks), r.reproduction(a))
			if a.Advice != "" {
				lines = append(lines, "What to do: "+a.Advice)
			}
			heading := strings.TrimSuffix(a.Heading()+": "+a.Gist(), ": ")
			entries[p.Operation] = append(entries[p.Operation], junitEntry{a.ID, heading, lines, r.fails(a)})
		}
	}
	return entries
}

// newJUnitCase puts everything that fails in one failure, because most readers show only the first.
func newJUnitCase(name string, entries []junitEntry) junitCase {
	var headings, failing, others []string
	c := junitCase{Name: escape.Terminal(name)}
	for _, entry := range entries {
		text := strings.Join(each(entry.lines, escape.Terminal), "\n") + "\n\n"
		if !entry.fails {
			others = append(others, text)
			continue
		}
		if c.Failure == nil {
			c.Failure = &junitProblem{Type: escape.Terminal(entry.id)}
		}
		headings = append(headings, escape.Terminal(entry.heading))
		failing = append(failing, text)
	}
	c.Output = strings.Join(others, "")
	if c.Failure != nil {
		c.Failure.Message = escape.Cut(strings.Join(headings, "; "), 2*longestSentence)
		c.Failure.Text = strings.Join(failing, "")
	}
	return c
}
