package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
)

// ProblemExplanation is one problem with all its operations and triggers, and its simplest example in full.
type ProblemExplanation struct {
	Run string `json:"run"`
	Problem
	Advice string `json:"advice"`
	// Message is what a server error says, in the server's own words.
	Message string `json:"message,omitempty"`
	// Reproduction has a shell line for each step.
	Reproduction []string `json:"reproduction"`
	// Example is for the caller to fill in, with exchange ExampleSeq.
	Example    *Explanation `json:"example"`
	ExampleSeq int64        `json:"-"`

	report  *Report
	account account
}

// ExplainProblem finds a problem by its hash.
func (r *Report) ExplainProblem(problem string) (*ProblemExplanation, error) {
	for _, a := range r.accounts() {
		if a.Problem.Problem != problem {
			continue
		}
		e := &ProblemExplanation{
			Run: r.Run.Path, Problem: a.Problem, Advice: a.Advice, Reproduction: r.reproduction(a),
			ExampleSeq: a.exampleSeq(), report: r, account: a,
		}
		if f := a.example(); f != nil {
			e.Message = f.Message
		}
		return e, nil
	}
	if i := slices.IndexFunc(r.Suppressed, func(s Suppressed) bool { return s.Problem == problem }); i >= 0 {
		return nil, fmt.Errorf("the settings suppress %s (%s): leave out --settings to see it",
			problem, r.Suppressed[i].Reason)
	}
	return nil, fmt.Errorf("%s has no problem %s: give the --spec, --checks and --rules that the report was made with",
		r.Run.Path, problem)
}

// String shows the explanation on a terminal. The problem comes last, where a terminal leaves it in view.
func (e *ProblemExplanation) String() string {
	var out strings.Builder
	c := console{Writer: bufio.NewWriter(&out)}
	c.line(0, "", fmt.Sprintf("Problem %s of %s: %s on %s", e.Problem.Problem, e.Run,
		Counted(e.Count, "finding"), Counted(len(e.ByOperation), "operation")))
	if e.Example != nil {
		in := e.Example.Interaction
		heading := fmt.Sprintf("Request (exchange %d)", e.ExampleSeq)
		fmt.Fprint(c.Writer, textBlock(heading, in.RequestText(MostBodyBytesKept)))
		fmt.Fprint(c.Writer, textBlock("Reply", in.ReplyText(MostBodyBytesKept)))
	}
	c.problem(e.report, e.account, len(e.ByOperation), max(len(e.Triggers), consoleRemarks))
	c.advice(e.account)
	_ = c.Flush() // A strings.Builder never fails.
	return out.String()
}
