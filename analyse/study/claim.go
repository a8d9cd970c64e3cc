package study

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/migrate"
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
		// One of ours gives rejudge's version, not that of the tool which it is about.
		if !r.IsOurs() && r.Tool.Version != "" && e.labels["version"] == "" {
			e.labels["version"] = r.Tool.Version
		}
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
	if c.Requests > 0 {
		e.Values[requests] = comparison.Number(c.Requests)
	}
	if c.Elapsed > 0 {
		e.Values[duration] = comparison.Number(c.Elapsed.Seconds())
	}
	known := s.matcherFor(e, others)
	s.claimedStatuses(e, known, others)
	s.claimedFaults(e, known)
}

// claimedStatuses counts a report's operations by what they answered.
func (s *study) claimedStatuses(e *entry, known matcher, others []*entry) {
	c := e.claim
	if errs := c.ServerErrors; errs != nil && errs.OperationsAnswering500 != nil && errs.OperationsAnsweringAny5xx != nil {
		e.Values[operations500] = comparison.Number(*errs.OperationsAnswering500)
		e.Values[operations5xx] = comparison.Number(*errs.OperationsAnsweringAny5xx)
	}
	if !c.ListsCalls {
		return
	}
	// Some tools list the undeclared methods and paths that they tried among the API's operations.
	listed := slices.DeleteFunc(slices.Clone(c.Operations), func(o report.Operation) bool { return !known.has(o) })
	if len(listed) < len(c.Operations) {
		s.notes.add("A report lists operations that the document lacks, which are left out", e.Path)
	}
	e.Values[operations2xx] = countIf(listed, answered2xx)
	if c.Format == migrate.WFC {
		s.notes.add("A WFC report gives the statuses of the tests that the tool wrote out, not of all that it sent", e.Path)
		e.Values[operations500] = countIf(listed, answered500)
		e.Values[operations5xx] = countIf(listed, answered5xx)
	}
	if !known.isDocument && disagreeOnOperations(others) {
		s.notes.add("There is no value for "+comparison.Share2xx+": the reports differ on how many operations the API has, "+
			"so some may also count undeclared ones in their other values; give a document with --spec", e.API)
		return
	}
	// An operation with no path came from no document.
	if declared := countIf(known.operations, hasPath); declared > 0 {
		isCovered := func(o report.Operation) bool { return hasPath(o) && answered2xx(o) }
		e.Values[comparison.Share2xx] = countIf(listed, isCovered) / declared
	}
}

// disagreeOnOperations reports whether the reports among some entries list different numbers of operations.
func disagreeOnOperations(entries []*entry) bool {
	sizes := map[comparison.Number]bool{}
	for _, e := range entries {
		if e.claim != nil {
			sizes[countIf(e.claim.Operations, hasPath)] = true
		}
	}
	delete(sizes, 0)
	return len(sizes) > 1
}

func countIf(operations []report.Operation, counts func(report.Operation) bool) (n comparison.Number) {
	for _, o := range operations {
		if counts(o) {
			n++
		}
	}
	return n
}

func hasPath(o report.Operation) bool     { return o.Path != "" }
func answered500(o report.Operation) bool { return slices.Contains(o.Statuses, 500) }
func answered2xx(o report.Operation) bool { return o.Replies.ByClass["2xx"] > 0 || answeredClass(o, 2) }
func answered5xx(o report.Operation) bool { return answeredClass(o, 5) }

func answeredClass(o report.Operation, class int) bool {
	return slices.ContainsFunc(o.Statuses, func(status int) bool { return status/100 == class })
}
