package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report/escape"
)

// account is one problem with all that the report holds on it. Every format for people tells these.
type account struct {
	Problem
	Advice string
	// Places has the new ones first, then those with the most findings.
	Places []place
	// Standing is "new" or "known" beside a baseline, and else empty. A problem is new if it is so in any place.
	Standing standing
}

// place is one problem on one operation.
type place struct {
	Occurrence
	Standing standing
	// Findings has the simplest request first. It is empty once WriteUpsInTotal is reached.
	Findings []Finding
}

type standing string

const (
	isNew   standing = "new"
	isKnown standing = "known"
)

// accounts arranges the problems for reading: new before known, errors before warnings, then by kind and size.
func (r *Report) accounts() []account {
	advice, findings := map[string]string{}, map[string][]Finding{}
	for _, g := range r.Groups() {
		advice[g.ID] = g.Advice
		for _, f := range g.Findings {
			findings[f.Problem] = append(findings[f.Problem], f)
		}
	}
	accounts := make([]account, len(r.Problems))
	for i, p := range r.Problems {
		places := r.places(p, findings[p.Problem])
		accounts[i] = account{Problem: p, Advice: advice[p.ID], Places: places, Standing: places[0].Standing}
	}
	slices.SortStableFunc(accounts, func(a, b account) int {
		return cmp.Or(falseFirst(a.known(), b.known()), compareKinds(a.Kind, b.Kind), cmp.Compare(b.Count, a.Count))
	})
	return accounts
}

func (r *Report) places(p Problem, findings []Finding) []place {
	var places []place
	for _, o := range p.ByOperation {
		own := filter(findings, func(f Finding) bool { return slices.Contains(o.Examples, f.Seq) })
		places = append(places, place{o, r.standingOf(p, o), own})
	}
	slices.SortStableFunc(places, func(a, b place) int {
		return cmp.Or(falseFirst(a.Standing == isKnown, b.Standing == isKnown), cmp.Compare(b.Count, a.Count))
	})
	return places
}

func (r *Report) standingOf(p Problem, o Occurrence) standing {
	switch {
	case r.Baseline == nil:
		return ""
	case r.Baseline.known[[2]string{p.Problem, o.Name()}]:
		return isKnown
	}
	return isNew
}

func (a account) known() bool { return a.Standing == isKnown }

// at narrows an account to some of its places.
func (a account) at(places []place) account {
	a.Places, a.Standing, a.Count = places, places[0].Standing, 0
	for _, p := range places {
		a.Count += p.Count
	}
	a.Triggers = filter(a.Triggers, func(t Trigger) bool {
		return slices.ContainsFunc(places, func(p place) bool { return p.Name() == t.Operation })
	})
	return a
}

// fails says whether a problem is what the gate looks for. FailNever opens the gate but does
// not hide an error from those who read the report.
func (r *Report) fails(a account) bool {
	return !a.known() && (a.Severity == Error || r.FailOn == FailOnWarning)
}

// example is the finding with the simplest request, from a new place if there is one.
// It is nil if none was written out.
func (a account) example() *Finding {
	var best *Finding
	for _, p := range a.Places {
		if p.Standing != a.Standing || len(p.Findings) == 0 {
			continue
		}
		if best == nil || p.Findings[0].requestSize < best.requestSize {
			best = &p.Findings[0]
		}
	}
	return best
}

// exampleSeq is the exchange to look at first.
func (a account) exampleSeq() int64 {
	if f := a.example(); f != nil {
		return f.Seq
	}
	return a.Places[0].FirstSeq
}

// Level is the severity, after the standing if there is one, as in "new error".
func (a account) Level() string {
	return strings.TrimSpace(string(a.Standing) + " " + string(a.Severity))
}

// Route is the method and path, with the operation's name if it has one of its own.
func (o Occurrence) Route() string {
	route := escape.Cut(o.Endpoint, longestName)
	if o.Operation != "" && string(o.Operation) != o.Endpoint {
		route += " (" + o.Operation.Shown() + ")"
	}
	return route
}

// Where is the route of the first place, and how many more there are.
func (a account) Where() string {
	where := escape.Cut(a.Places[0].Endpoint, longestName)
	if len(a.Places) > 1 {
		where += " and " + Counted(len(a.Places)-1, "more operation")
	}
	return where
}

// Gist is the few words that tell a problem from others of its kind.
func (a account) Gist() string {
	f := a.example()
	if f != nil && f.Message != "" {
		return escape.Cut(f.Message, longestName)
	}
	if f != nil && a.Cause == "" {
		return escape.Cut(f.Summary, longestName)
	}
	return escape.Cut(string(a.Cause), longestName)
}

// placeLines has a line for each of the first places.
func (a account) placeLines(most int) []string {
	lines := each(head(a.Places, most), func(p place) string {
		line := p.Route() + ": " + Counted(p.Count, "finding")
		if p.Standing != a.Standing {
			line += ", " + string(p.Standing)
		}
		return line
	})
	if more := len(a.Places) - most; more > 0 {
		lines = append(lines, "and "+Counted(more, "more operation"))
	}
	return lines
}

// explanation says why the problem arises: its cause, what the server said, its triggers, and one example.
func (a account) explanation(most int) []string {
	var lines []string
	f := a.example()
	if a.Cause != "" && (f == nil || !strings.EqualFold(f.Message, string(a.Cause))) {
		lines = append(lines, "Cause: "+string(a.Cause))
	}
	if f != nil && f.Message != "" {
		lines = append(lines, "The server said: "+f.Message)
	}
	for _, t := range head(a.Triggers, most) {
		label := "Trigger"
		if len(a.Places) > 1 {
			label += " on " + OperationName(t.Operation).Shown()
		}
		lines = append(lines, label+": "+t.Text)
	}
	if more := len(a.Triggers) - most; more > 0 {
		lines = append(lines, "and "+Counted(more, "more trigger"))
	}
	if f != nil {
		lines = append(lines, f.explanation(most)...)
	}
	return each(lines, func(line string) string { return escape.Cut(line, longestSentence) })
}

// reproduction is the shell lines that send a problem's example again.
func (r *Report) reproduction(a account) []string {
	f := a.example()
	if f == nil {
		return []string{exportCommand(r.Run.Path, a.exampleSeq())}
	}
	return f.reproduction(r.Run.Path, longestCurl)
}

// reproduction has a line for each step. It never cuts a line, which would then send something else: if they would
// take more than the room given, one command exports them all.
func (f Finding) reproduction(runPath string, room int) []string {
	lines := []string{f.Curl}
	if len(f.Steps) > 0 {
		lines = each(f.Steps, func(s Step) string { return s.Curl })
		room *= 2
	}
	seqs := StepsOf(f.Seq, f.Evidence)
	if len(lines) != len(seqs) || len(strings.Join(lines, "\n")) > room {
		return []string{exportCommand(runPath, seqs...)}
	}
	return lines
}

// explainCommand is the command that shows a problem in full.
func (r *Report) explainCommand(a account) string {
	return "rejudge explain " + escape.Shell(r.Run.Path) + " " + a.Problem.Problem
}
