package report

import (
	"cmp"
	"fmt"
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
	t := r.Totals
	switch {
	case r.Verdict.isVoid():
		return r.voidText()
	case r.Baseline != nil:
		b := r.Baseline
		return fmt.Sprintf("%s and %s. By operation and kind: %s new, %s still present, %s fixed, %s not exercised.",
			Counted(b.newFaults(Error), "new error"), Counted(b.newFaults(Warning), "new warning"),
			Number(len(b.New)), Number(len(b.StillPresent)), Number(len(b.Fixed)), Number(len(b.NotExercised)))
	case t.Faults == 0:
		return "No faults found in " + Counted(t.Requests, "request") + "."
	case t.Errors == 0:
		return "No errors; " + spread(t.Warnings, "warning", t.OperationsWithWarnings) + "."
	}
	return spread(t.Errors, "error", t.OperationsWithErrors) + "; " + spread(t.Warnings, "warning", t.OperationsWithWarnings) + "."
}

func spread(faults int64, noun string, operations int) string {
	if operations == 0 {
		return Counted(faults, noun)
	}
	return Counted(faults, noun) + " on " + Counted(operations, "operation")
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

// extent says how many faults a kind has, and where.
func (g Group) extent() string {
	named := filter(g.Operations, func(o OperationGroup) bool { return o.Operation != "" })
	text := spread(g.Count, "fault", len(named))
	if len(named) > 0 && len(named) < len(g.Operations) {
		text += " and on unmatched requests"
	}
	if g.Code == 0 {
		text += "; this catalogue has no number for it"
	}
	return text
}

// standing is "new" or "known" beside a baseline, and else empty.
func (r *Report) standing(o OperationGroup) string {
	switch {
	case r.Baseline == nil:
		return ""
	case o.Known:
		return "known"
	}
	return "new"
}

func (f Finding) statusText() string {
	if f.Status == 0 {
		return "no reply"
	}
	return strconv.Itoa(f.Status)
}

// explanation is a finding's sentence, its first few details and its evidence.
func (f Finding) explanation(details int) []string {
	lines := append([]string{f.Summary}, head(f.Details, details)...)
	if more := len(f.Details) - details; more > 0 {
		lines = append(lines, "and "+Counted(more, "more place"))
	}
	if len(f.Evidence) > 0 {
		lines = append(lines, "evidence: exchanges "+seqList(f.Evidence))
	}
	return each(lines, func(line string) string { return escape.Cut(line, longestSentence) })
}

// seqList writes numbers as they are typed after `rejudge explain RUN`.
func seqList(seqs []int64) string {
	return strings.Join(each(seqs, func(seq int64) string { return strconv.FormatInt(seq, 10) }), ", ")
}

// shortCurl never cuts a line, which would then send something else.
func (r *Report) shortCurl(f Finding) string {
	if len(f.Curl) > longestCurl {
		return exportCommand(r.Run.Path, f.Seq)
	}
	return f.Curl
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
