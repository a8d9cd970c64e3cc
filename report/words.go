package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rejudge/rejudge/report/escape"
)

// The sentences that several formats share. Each format escapes them in its own way.

// The most characters that are shown of a name, a sentence and a curl line where space is short.
const (
	longestName     = 200
	longestSentence = 500
	longestCurl     = 2000
)

// Tag is the kind's code, as F100, or its id when it has no number.
func (r Ref) Tag() string {
	if r.Code == 0 {
		return r.ID
	}
	return fmt.Sprintf("F%d", r.Code)
}

// Heading is the kind's title and tag.
func (k Kind) Heading() string { return k.Title + " (" + k.Tag() + ")" }

// Shown is the name for a reader.
func (o OperationName) Shown() string {
	return escape.Cut(cmp.Or(string(o), "(no operation)"), longestName)
}

// Headline is the verdict in a sentence. A second says so if most of the traffic met no document,
// since a log may show nothing else, and a clean result then means little.
func (r *Report) Headline() string {
	switch verdict := r.verdictText(); {
	case r.Verdict.isVoid():
		return verdict
	case r.ServerErrors.OperationsAnswering500 == nil:
		return verdict + " No document was given (--spec), so no reply was held to one."
	case 2*r.Unmatched.Requests > r.Totals.Requests:
		return fmt.Sprintf("%s %s of %s fit no operation: check --spec and --base-path.",
			verdict, Number(r.Unmatched.Requests), Counted(r.Totals.Requests, "request"))
	default:
		return verdict
	}
}

func (r *Report) verdictText() string {
	if r.Verdict.isVoid() {
		return r.voidText()
	}
	sentences := []string{r.problemsText()}
	var titles []string
	for _, f := range r.Failures {
		if !slices.Contains(titles, f.Title) {
			titles = append(titles, f.Title)
		}
	}
	if len(titles) > 0 {
		sentences = append(sentences, "Failed: "+strings.Join(titles, "; ")+".")
	}
	if r.Baseline != nil {
		sentences = append(sentences, r.Baseline.text())
	}
	return strings.Join(sentences, " ")
}

// problemsText counts the problems or, beside a baseline, the new ones.
func (r *Report) problemsText() string {
	var problems, errs, findings int64
	for _, p := range r.Problems {
		counted := filter(p.ByOperation, func(o Occurrence) bool { return r.standingOf(p, o) != isKnown })
		if len(counted) == 0 {
			continue
		}
		problems++
		if p.Severity == Error {
			errs++
		}
		for _, o := range counted {
			findings += o.Count
		}
	}
	noun := "problem"
	switch {
	case r.Baseline != nil && problems == 0:
		return "No new problems."
	case r.Baseline != nil:
		noun = "new problem"
	case problems == 0:
		return "No faults found in " + Counted(r.Totals.Requests, "request") + "."
	}
	return fmt.Sprintf("%s (%s) in %s.", Counted(problems, noun), Counted(errs, "error"), Counted(findings, "finding"))
}

func (b *Baseline) text() string {
	unit := "By problem and operation"
	if !b.ByCause {
		unit = "The baseline has no causes, so a second bug of a known kind on an operation passes. " +
			"By operation and kind"
	}
	return fmt.Sprintf("%s: %s new, %s still present, %s fixed, %s not exercised.", unit,
		Number(len(b.New)), Number(len(b.StillPresent)), Number(len(b.Fixed)), Number(len(b.NotExercised)))
}

func (r *Report) title() string {
	return escape.Cut(cmp.Or(r.API.Title, r.Run.Labels["api"], r.Run.Path), longestName)
}

// scope says what was judged, and by what.
func (r *Report) scope() string {
	text := r.Run.Path + ": " + Counted(r.Totals.Requests, "request")
	if len(r.Operations) > 0 {
		text += fmt.Sprintf(" to %s of %s", Number(r.Totals.Operations), Counted(len(r.Operations), "operation"))
	}
	if elapsed := time.Duration(r.Totals.Elapsed).Round(time.Millisecond); elapsed > 0 {
		text += " in " + elapsed.String()
	}
	return fmt.Sprintf("%s, judged by %s under catalogue %s", text, Counted(len(r.checks(Ran)), "rule"), r.FaultCatalogue.Version)
}

func statusText(status int) string {
	if status == 0 {
		return "no reply"
	}
	return strconv.Itoa(status)
}

// explanation is a finding's sentence, or its first few details, of which the sentence only repeats one.
func (f Finding) explanation(details int) []string {
	label := "Exchange " + seqList([]int64{f.Seq})
	if seqs := StepsOf(f.Seq, f.Evidence); len(seqs) > 1 {
		label = "Exchanges " + seqList(head(seqs, MostSteps))
		if len(seqs) > MostSteps {
			label += " and more"
		}
	}
	if len(f.Steps) > 0 {
		statuses := each(f.Steps, func(s Step) string { return statusText(s.Status) })
		label += " (" + strings.Join(statuses, ", ") + ")"
	}
	if len(f.Details) == 0 {
		return []string{label + ": " + f.Summary}
	}
	lines := append([]string{label + " got " + statusText(f.Status) + ":"}, head(f.Details, details)...)
	if more := len(f.Details) - details; more > 0 {
		lines = append(lines, "and "+Counted(more, "more place"))
	}
	return lines
}

// seqList writes numbers as they are typed after `rejudge explain RUN`.
func seqList(seqs []int64) string {
	return strings.Join(each(seqs, func(seq int64) string { return strconv.FormatInt(seq, 10) }), ", ")
}

func (r *Report) serverErrorsText() string {
	s := r.ServerErrors
	if s.OperationsAnswering500 == nil {
		return "unknown: neither a document nor the recording names operations (give --spec)"
	}
	return fmt.Sprintf("%s answered 500; %s answered any 5xx",
		Counted(*s.OperationsAnswering500, "operation"), Number(*s.OperationsAnsweringAny5xx))
}

func (r *Report) commonestText() string {
	var statuses []string
	for _, s := range r.Replies.Commonest {
		statuses = append(statuses, fmt.Sprintf("%d (%s)", s.Status, Number(s.Count)))
	}
	return strings.Join(statuses, ", ")
}
