package report

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/rejudge/rejudge/report/escape"
)

// What the page shows of each problem, and how many problems it shows unfolded.
const (
	pagePlaces   = 30
	pageDetails  = 10
	pageUnfolded = 2
)

type pageProblem struct {
	account
	ElementID, Findings, Reproduction, Command string
	Lines                                      []string
	Rows                                       []pagePlace
	MorePlaces                                 int
	Open                                       bool
}

type pagePlace struct {
	place
	// Link leads to its findings.
	Link string
}

// pageProblems returns the first of the problems, as many as fit problemsBytes.
func pageProblems(r *Report, accounts []account, links pageLinks) []pageProblem {
	var problems []pageProblem
	size := 0
	for i, a := range accounts {
		hash := a.Problem.Problem
		p := pageProblem{
			account: a, ElementID: links.id(hash), Findings: links.findings(url.Values{"problem": {hash}}),
			Reproduction: strings.Join(r.reproduction(a), "\n"), Command: r.explainCommand(a),
			Lines: a.explanation(pageDetails), MorePlaces: max(len(a.Places)-pagePlaces, 0),
			Open: i < pageUnfolded && r.fails(a),
		}
		for _, at := range head(a.Places, pagePlaces) {
			link := links.findings(url.Values{"problem": {hash}, "operation": {token(string(at.Operation))}})
			p.Rows = append(p.Rows, pagePlace{at, link})
		}
		size += renderedSize("problem", p)
		if size > problemsBytes {
			break
		}
		problems = append(problems, p)
	}
	return problems
}

// Clue is what a folded problem shows under its kind and route: a sentence on it, and its first trigger.
func (p pageProblem) Clue() string {
	clue := p.Gist()
	if f := p.example(); f != nil && f.Message == "" {
		clue = escape.Cut(f.Summary, longestName)
	}
	for _, t := range head(p.Triggers, 1) {
		clue = strings.TrimSuffix(clue, ".") + "; " + escape.Cut(t.Text, longestName)
	}
	return strings.TrimPrefix(clue, "; ")
}

// tally gives the page's script the exact count behind any choice of filters, since the findings are only a sample.
// A line has a problem, kind, severity, operation and standing, then the count and the first exchange. Problems past
// the first so many, which the page does not show, go as one. The tally is empty if it would be too long.
func tally(accounts []account, shown int) string {
	type line struct {
		filters         string
		count, firstSeq int64
	}
	var lines []line
	positions := map[[2]string]int{}
	for i, a := range accounts {
		hash := a.Problem.Problem
		if i >= shown {
			hash = ""
		}
		for _, p := range a.Places {
			values := []string{hash, token(a.Tag()), string(a.Severity), token(string(p.Operation)), string(p.Standing)}
			filters := strings.Join(values, ",")
			rowFor(&lines, positions, [2]string{filters}, line{filters: filters, firstSeq: p.FirstSeq}).count += p.Count
		}
	}
	texts := each(lines, func(l line) string { return fmt.Sprintf("%s,%d,%d", l.filters, l.count, l.firstSeq) })
	text := strings.Join(texts, " ")
	if len(text) > tallyBytes {
		return ""
	}
	return text
}
