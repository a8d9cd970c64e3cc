package study

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/migrate"
	"github.com/rejudge/rejudge/queries"
	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/comparison"
)

// claim is what a tool's own report says.
type claim = migrate.Claim

func (s *study) enterClaims(like *entry, from *catalogue.Catalogue) error {
	reports, err := migrate.Read(like.Path, nil)
	if errors.Is(err, migrate.ErrAmbiguous) && from != nil {
		reports, err = migrate.Read(like.Path, from)
	}
	for i, r := range reports {
		e := *like
		e.claim, e.OwnClaim, e.labels = &r.Claim, true, maps.Clone(like.labels)
		maps.Copy(e.labels, r.Labels)
		if len(reports) > 1 {
			e.Path = fmt.Sprintf("%s[%d]", e.Path, i)
		}
		s.entries = append(s.entries, &e)
	}
	return err
}

// evaluateClaim takes from a report the metrics that it supports. others are the entries of its API.
func (s *study) evaluateClaim(e *entry, others []*entry) {
	c := e.claim
	if s.Budget.given() {
		s.notes.add("A report cannot be cut to a budget, so it has no values", e.Path)
		return
	}
	s.notes.add("What is marked \"own claim\" comes from a tool's report, not from traffic: the tool's own oracles judged it, and it has only some of the metrics", e.Path)
	set := func(id string, n int64, known bool) {
		if known {
			e.Values[id] = comparison.Number(n)
		}
	}
	set(requests, c.Requests, c.Requests > 0)
	if c.Elapsed > 0 {
		e.Values[duration] = comparison.Number(c.Elapsed.Seconds())
	}
	with2xx, told := int64(0), false
	for _, o := range c.Operations {
		told = told || len(o.Statuses) > 0 || len(o.Replies.ByClass) > 0
		if answered2xx(o) {
			with2xx++
		}
	}
	set(operations2xx, with2xx, told)
	if told {
		e.Values[comparison.Share2xx] = shareWith2xx(c.Operations)
	}
	if counted := c.ServerErrors; counted != nil && counted.OperationsAnswering500 != nil && counted.OperationsAnsweringAny5xx != nil {
		set(operations500, int64(*counted.OperationsAnswering500), true)
		set(operations5xx, int64(*counted.OperationsAnsweringAny5xx), true)
	}
	if c.Format == migrate.WFC {
		s.notes.add("A WFC report gives the statuses of the tests that the tool wrote out, not of all that it sent", e.Path)
	}
	if c.ByOperation {
		s.claimedFaults(e, newMatcher(others))
	}
}

func answered2xx(o report.Operation) bool {
	is2xx := func(status int) bool { return status/100 == 2 }
	return o.Replies.ByClass["2xx"] > 0 || slices.ContainsFunc(o.Statuses, is2xx)
}

// shareWith2xx is of the operations that a report lists with a path. Any other came from no document.
func shareWith2xx(operations []report.Operation) comparison.Number {
	var declared, with2xx comparison.Number
	for _, o := range operations {
		if o.Path == "" {
			continue
		}
		declared++
		if answered2xx(o) {
			with2xx++
		}
	}
	if declared == 0 {
		return comparison.Unknown()
	}
	return with2xx / declared
}

func (s *study) claimedFaults(e *entry, match func(report.Operation) (operation, bool)) {
	if counted := e.claim.ServerErrors; counted != nil && counted.OperationsAnswering500 == nil {
		s.notes.add("There is no value for faults: the report was made with no document, and names no operations", e.Path)
		return
	}
	earlier := e.claim.AsEarlier(e.Path).Faults
	inseparable := slices.ContainsFunc(earlier, func(f report.EarlierFaults) bool { return f.Folded && f.ID == catalogue.OffSchema })
	if inseparable {
		s.notes.add("The report counts undeclared statuses and content types as replies off their schema, with nothing to tell them apart, so it has no value for the three", e.Path)
	} else if e.claim.Folded {
		s.notes.add("The tool counts undeclared statuses and content types as replies off their schema; they were told apart by each fault's text, which is approximate", e.Path)
	}
	e.found, e.kinds = map[fault]bool{}, []string{}
	unknown := func(id string) bool {
		return inseparable && (id == catalogue.OffSchema || id == catalogue.UndeclaredStatus || id == catalogue.UndeclaredContentType)
	}
	for _, kind := range s.kinds() {
		if !unknown(kind.ID) && (e.claim.Measures(kind.ID) || slices.ContainsFunc(earlier, func(f report.EarlierFaults) bool { return f.ID == kind.ID })) {
			e.kinds = append(e.kinds, kind.ID)
		}
	}
	for _, f := range earlier {
		o, matched := match(f.Operation)
		switch {
		case f.Count == 0 || unknown(f.ID) || s.suppresses(f.ID, o):
		case !slices.Contains(e.kinds, f.ID):
			s.notes.add("Claimed faults of the kind "+f.ID+" are left out, since it is not among the chosen checks", e.Path)
		case o.String() == "":
			s.notes.add("Claimed faults on requests that fit no operation are left out", e.Path)
		default:
			if e.found[fault{o.String(), f.ID}] = true; !matched {
				s.notes.add("A report names an operation that the document lacks, so no run can share its faults", e.Path)
			}
		}
	}
	if len(e.kinds) == 0 {
		e.found, e.kinds = nil, nil
		s.notes.add("There is no value for faults: the tool looks for none of the chosen kinds", e.Path)
	}
}

// suppresses applies the settings to a claim, as the findings view does to a run.
func (s *study) suppresses(id string, o operation) bool {
	return slices.ContainsFunc(s.judge.Suppressions, func(by queries.Suppression) bool {
		return by.Fits(id, "", o.Name, o.String())
	})
}

// newMatcher returns a function that gives a report's operation as the API's runs have it.
func newMatcher(entries []*entry) func(report.Operation) (o operation, matched bool) {
	var known []report.Operation
	var basePath string
	for _, e := range entries {
		if e.measures != nil && known == nil {
			basePath = e.measures.BasePath
			for _, o := range e.measures.Operations {
				known = append(known, report.Operation{Name: report.OperationName(o.Name), Method: o.Method, Path: o.Template})
			}
		}
	}
	match := report.Matcher(known, basePath)
	return func(claimed report.Operation) (operation, bool) {
		o, found := match(claimed)
		if !found {
			o = claimed
		}
		return operation{string(o.Name), o.Method, o.Path}, found || known == nil
	}
}
