package proof

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse/proof/internal/draft"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/escape"
)

// The verdicts of shrink, beside Reproduced. Nothing is claimed of a problem that has either.
const (
	Flaky         Verdict = "flaky"
	NotReproduced Verdict = "notReproduced"
)

// longestStep is how much of a request's address or body the summary shows.
const longestStep = 200

// Shrunk is what came of shrinking a run's problems.
type Shrunk struct {
	Run      string        `json:"run"`
	Problems []*Outcome    `json:"problems"`
	Users    []replay.User `json:"users"`
	// Stopped says why the remaining problems were not tried.
	Stopped string `json:"stopped,omitempty"`
}

// Outcome is what came of one problem.
type Outcome struct {
	Verdict   Verdict              `json:"verdict"`
	Problem   string               `json:"problem"`
	Code      int                  `json:"code,omitempty"`
	ID        string               `json:"id"`
	Cause     string               `json:"cause"`
	Operation report.OperationName `json:"operation"`
	// Reason says why there is no case.
	Reason string `json:"reason,omitempty"`
	// Tries counts the sequences that were tried. Requests also counts those of the control and the confirmations.
	Tries    int `json:"tries"`
	Requests int `json:"requests"`

	// File is the case, and the rest describes it.
	File   string        `json:"file,omitempty"`
	Steps  []Step        `json:"steps,omitempty"`
	Inputs []draft.Input `json:"inputs,omitempty"`
	// Trigger is nil if the report names none for this operation, or none that the case says anything about.
	Trigger *TriggerCheck `json:"trigger,omitempty"`
	// NotMinimal says why something may still be in the case that it does not need.
	NotMinimal string `json:"notMinimal,omitempty"`
	// MayNeed lists the settings that the steps lack, but that a try had left on the target.
	MayNeed []string `json:"mayNeed,omitempty"`
	// NoControl marks a case that can show a fix only if one of its own steps is served.
	NoControl bool `json:"noControl,omitempty"`

	group *Group
}

// Step is one request of a case.
type Step struct {
	Method string `json:"method"`
	Target string `json:"target"`
	Body   string `json:"body,omitempty"`
	// Status is 0 if no reply came.
	Status int `json:"status"`
}

func newOutcome(g *Group) *Outcome {
	return &Outcome{
		Verdict:   NotReproduced,
		Problem:   g.Problem,
		Code:      g.Code,
		ID:        g.ID,
		Cause:     g.Cause,
		Operation: g.Operation,
		group:     g,
	}
}

// describe takes the steps from the file itself, where they are masked.
func (o *Outcome) describe(c *Case, reduced *draft.Draft) error {
	var file struct {
		Log struct {
			Entries []struct {
				Request struct {
					Method, URL string
					PostData    struct{ Text string }
				}
				Response struct{ Status int }
			}
		}
	}
	if err := json.Unmarshal(c.text, &file); err != nil {
		return err
	}
	for _, e := range file.Log.Entries {
		sent := e.Request
		o.Steps = append(o.Steps, Step{sent.Method, replay.TargetOf(sent.URL), sent.PostData.Text, e.Response.Status})
	}
	o.Verdict, o.Reason = Reproduced, ""
	o.File, o.NoControl = c.path, c.Control == nil
	o.Inputs = reduced.Inputs()
	for i, in := range o.Inputs {
		o.Inputs[i].Name = mask.ShareText(in.Name)
	}
	return nil
}

// ExitCode is 3 if no case was written or the target went down, and else 0.
func (s *Shrunk) ExitCode() int {
	if s.Stopped != "" || !slices.ContainsFunc(s.Problems, func(o *Outcome) bool { return o.File != "" }) {
		return 3
	}
	return 0
}

// String is a summary for a terminal.
func (s *Shrunk) String() string {
	if len(s.Problems) == 0 && s.Stopped == "" {
		return escape.Terminal(s.Run) + " has no error to shrink. --problem takes a warning too.\n"
	}
	w := new(strings.Builder)
	counts := map[Verdict]int{}
	var requests int
	for _, o := range s.Problems {
		counts[o.Verdict]++
		requests += o.Requests
		o.write(w)
	}
	fmt.Fprintf(w, "%s: %d shrunk, %d flaky, %d not reproduced; %s sent\n", report.Counted(len(s.Problems), "problem"),
		counts[Reproduced], counts[Flaky], counts[NotReproduced], report.Counted(requests, "request"))
	if s.Stopped != "" {
		fmt.Fprintf(w, "Stopped %s\n", escape.Terminal(s.Stopped))
	}
	if counts[NotReproduced] > 0 {
		writeUsers(w, s.Users)
	}
	return w.String()
}

func (o *Outcome) write(w *strings.Builder) {
	fmt.Fprintf(w, "%s  %s  %s\n", o.Problem, o.group.heading(), o.group.place())
	if o.Cause != "" {
		fmt.Fprintln(w, "  Cause:", shown(o.Cause))
	}
	if o.File == "" {
		verdict := map[Verdict]string{Flaky: "Flaky", NotReproduced: "Not reproduced"}[o.Verdict]
		fmt.Fprintf(w, "  %s: %s\n\n", verdict, escape.Terminal(o.Reason))
		return
	}
	for i, step := range o.Steps {
		request := step.Method + " " + escape.Cut(step.Target, longestStep) + " " + escape.Cut(step.Body, longestStep)
		fmt.Fprintf(w, "  %d. %s -> %s\n", i+1, escape.Terminal(strings.TrimSpace(request)), statusName(step.Status))
	}
	o.writeInputs(w, "Brings it on", draft.Trigger)
	o.writeInputs(w, "Needs its value", draft.Value)
	o.writeInputs(w, "Need not name anything that exists", draft.Nothing)
	o.writeInputs(w, "Must be there", draft.Presence)
	if t := o.Trigger; t != nil {
		fmt.Fprintf(w, "  The report's trigger is %s: %s\n", t.Verdict, escape.Terminal(t.Text))
	}
	if o.NotMinimal != "" {
		fmt.Fprintf(w, "  May not be minimal: %s\n", o.NotMinimal)
	}
	if len(o.MayNeed) > 0 {
		fmt.Fprintf(w, "  May also need what a try left on the target: %s\n", shown(strings.Join(o.MayNeed, ", ")))
	}
	if o.NoControl {
		fmt.Fprintln(w, "  No sound request of the run was served, so the case has no control and may never pass.")
	}
	fmt.Fprintf(w, "  %s, after %s\n\n", escape.Terminal(o.File), report.Counted(o.Requests, "request"))
}

func (o *Outcome) writeInputs(w *strings.Builder, heading, needs string) {
	var names []string
	steps := map[string][]string{}
	for _, in := range o.Inputs {
		name := shown(in.Name)
		if in.Needs == needs && steps[name] == nil {
			names = append(names, name)
		}
		if in.Needs == needs {
			steps[name] = append(steps[name], strconv.Itoa(in.Step))
		}
	}
	if len(o.Steps) > 1 {
		for i, name := range names {
			names[i] += " (" + strings.Join(steps[name], ", ") + ")"
		}
	}
	if len(names) > 0 {
		fmt.Fprintf(w, "  %s: %s\n", heading, strings.Join(names, ", "))
	}
}
