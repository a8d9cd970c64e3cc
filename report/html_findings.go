package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rejudge/rejudge/report/escape"
)

type pageFinding struct {
	Seq int64
	// ProblemID is empty if the page does not show the problem.
	ElementID, ProblemID string
	// These are what the filters go by.
	Problem, Kind, Operation, Status string
	Severity                         Severity
	Standing                         standing
	// The rest are safe to print, and may be cut.
	Tag, Title, Route, Summary, Details, Curl, Request, Reply string

	// export stands in for a Curl that is too long.
	export string
}

func (f *pageFinding) texts() []*string {
	return []*string{&f.Tag, &f.Title, &f.Route, &f.Summary, &f.Details, &f.Curl, &f.Request, &f.Reply}
}

// pageFindings returns the findings in at most so many bytes. The page shows the first problemsShown of the accounts.
func pageFindings(r *Report, accounts []account, links pageLinks, problemsShown, room int) []pageFinding {
	var shown []pageFinding
	for i, a := range accounts {
		for _, p := range a.Places {
			for _, f := range p.Findings {
				finding := newPageFinding(r, f, p)
				finding.ElementID = links.id(fmt.Sprintf("%s-%d", f.Problem, f.Seq))
				if i < problemsShown {
					finding.ProblemID = links.id(f.Problem)
				}
				shown = append(shown, finding)
			}
		}
	}
	fitFindings(shown, room)
	return shown
}

func newPageFinding(r *Report, f Finding, p place) pageFinding {
	kind := f.Category.Kind()
	return pageFinding{
		Seq: f.Seq, Problem: f.Problem, Kind: token(kind.Tag()), Operation: token(string(f.Operation)),
		Status: statusText(f.Status), Severity: kind.Severity, Standing: p.Standing,
		Tag: escape.Terminal(kind.Tag()), Title: escape.Terminal(kind.Title), Route: escape.Terminal(p.Route()),
		Summary: escape.Terminal(escape.Cut(strings.TrimSpace(f.Summary+" "+f.Message), longestSentence)),
		Details: strings.Join(each(f.Details, escape.Terminal), "\n"),
		Curl:    strings.Join(f.reproduction(r.Run.Path, 2*MostBodyBytesKept), "\n"),
		Request: f.fuller.RequestText(math.MaxInt),
		Reply:   f.fuller.ReplyText(math.MaxInt),
		export:  exportCommand(r.Run.Path, head(StepsOf(f.Seq, f.Evidence), MostSteps)...),
	}
}

// fitFindings cuts nothing if all fits, and else cuts only the longest texts, all to one length.
func fitFindings(findings []pageFinding, room int) {
	var sizes []int
	for _, f := range findings {
		for _, text := range f.texts() {
			sizes = append(sizes, pageSize(*text))
			*text = cutMark
		}
		f.Curl = f.export
		room -= renderedSize("finding", f)
	}
	longest := fairShare(sizes, room)
	for i := range findings {
		f := &findings[i]
		curl := f.Curl
		for _, text := range f.texts() {
			*text = cutToPageSize(*text, longest)
		}
		if f.Curl != curl {
			f.Curl = f.export
		}
	}
}

// fairShare is the greatest length to which sizes can be held so that they add up to no more than room.
func fairShare(sizes []int, room int) int {
	slices.Sort(sizes)
	for i, size := range sizes {
		share := room / (len(sizes) - i)
		if size > share {
			return share
		}
		room -= size
	}
	return math.MaxInt
}

const cutMark = "…"

func cutToPageSize(text string, most int) string {
	size := 0
	for i, r := range text {
		size += pageSize(text[i : i+utf8.RuneLen(r)])
		if size > most {
			return text[:i] + cutMark
		}
	}
	return text
}

// pageSize is at least the length of text once the template has escaped it.
func pageSize(text string) int {
	size := len(text)
	for i := range len(text) {
		switch text[i] {
		case '<', '>', '&', '\'', '"', '+':
			size += 4
		}
	}
	return size
}
