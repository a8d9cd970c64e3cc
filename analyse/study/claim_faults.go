package study

import (
	"slices"

	"github.com/rejudge/rejudge/analyse/rules"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/queries"
	"github.com/rejudge/rejudge/report"
)

// claimedFaults takes from a report its faults of the chosen kinds.
func (s *study) claimedFaults(e *entry, known matcher) {
	c := e.claim
	kinds := s.claimedKinds(c)
	if why := whyNoFaults(c, kinds); why != "" {
		s.notes.add("There is no value for faults: "+why, e.Path)
		return
	}
	if c.Inseparable {
		s.notes.add("The report counts undeclared statuses and content types as replies off their schema, "+
			"with nothing to tell them apart, so it has no value for the three", e.Path)
	} else if c.Folded {
		s.notes.add("The tool counts undeclared statuses and content types as replies off their schema; "+
			"they were told apart by each fault's text, which is approximate", e.Path)
	}
	e.found, e.kinds = map[fault]bool{}, kinds
	e.names = namesOf(known.operations)
	for _, f := range faultsOf(c) {
		o, matched := known.operation(f.Operation)
		switch {
		case f.Count == 0 || s.suppresses(f.ID, o):
		case s.rule(f.ID) == nil:
			s.notes.add("Claimed faults of the kind "+f.ID+" are left out, since it is not among the chosen checks", e.Path)
		case !slices.Contains(kinds, f.ID):
		case s.rule(f.ID).AboutPath && known.path(f.Operation) != "":
			e.found[fault{known.path(f.Operation), f.ID}] = true
		case f.Operation.Name == "" || known.isDocument && !matched:
			s.notes.add("Claimed faults on requests that fit no operation are left out", e.Path)
		default:
			e.found[fault{o.String(), f.ID}] = true
		}
	}
}

func whyNoFaults(c *claim, kinds []string) string {
	switch {
	case !c.ByOperation:
		return "the report does not list them by operation"
	case c.IsOurs() && len(c.Operations) == 0:
		return "the report was made with no document, and names no operations"
	case len(kinds) == 0:
		return "the tool looks for none of the chosen kinds"
	}
	return ""
}

// claimedKinds lists the chosen kinds that a report could have shown.
func (s *study) claimedKinds(c *claim) (ids []string) {
	sight := rules.Sight{Headers: !c.LacksHeaders, Bodies: !c.LacksBodies, ClockStep: c.ClockStep}
	folded := []string{catalogue.OffSchema, catalogue.UndeclaredStatus, catalogue.UndeclaredContentType}
	for _, kind := range s.kinds() {
		rule := s.rule(kind.ID)
		isMerged := c.Inseparable && slices.Contains(folded, kind.ID)
		lacksPaths := rule.AboutPath && c.IsOurs() && c.Unmatched == nil
		if c.Measures(kind.ID) && rule.CanShow(sight) && !isMerged && !lacksPaths {
			ids = append(ids, kind.ID)
		}
	}
	return ids
}

// faultsOf lists a report's faults. One on a request that fits no operation has no operation's name, but has
// the request's method and path if the report says those.
func faultsOf(c *claim) []report.EarlierFaults {
	faults := c.AsEarlier("").Faults
	if c.Unmatched == nil {
		return faults
	}
	faults = slices.DeleteFunc(faults, func(f report.EarlierFaults) bool { return f.Operation.Name == "" })
	for _, f := range c.Unmatched {
		request := report.Operation{Method: f.Operation.Method, Path: f.Operation.Path}
		faults = append(faults, report.EarlierFaults{Operation: request, ID: f.ID, Count: f.Count})
	}
	return faults
}

// suppresses applies the settings to a claim, as the findings view does to a run.
func (s *study) suppresses(id string, o operation) bool {
	return slices.ContainsFunc(s.judge.Suppressions, func(by queries.Suppression) bool {
		return by.Fits(id, "", o.Name, o.String())
	})
}
