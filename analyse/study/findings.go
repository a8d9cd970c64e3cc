package study

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/curve"
	"github.com/rejudge/rejudge/analyse/rules"
	"github.com/rejudge/rejudge/migrate"
	"github.com/rejudge/rejudge/report"
)

// firstFinding is the first sighting of a problem on one operation, or on one path if the request fits no operation.
type firstFinding struct {
	operation, path, id, problem string
	sighting
}

// firstProblem is when a problem of some kind was first shown.
type firstProblem struct {
	ID string
	At curve.Moment
}

// rule returns the chosen rule for a kind, or nil.
func (s *study) rule(id string) *rules.Rule {
	chosen := s.judge.Selection.Chosen
	if i := slices.IndexFunc(chosen, func(r *rules.Rule) bool { return r.ID == id }); i >= 0 {
		return chosen[i]
	}
	return nil
}

// addFindings fills in a run's distinct faults and its problems.
func (s *study) addFindings(p *pass) {
	faults := map[fault]curve.Moment{}
	problems := map[string]firstProblem{}
	for _, f := range p.counts.findings {
		at := p.moment(f.sighting)
		problem := problems[f.problem]
		problem.ID = f.id
		problem.At.See(at)
		problems[f.problem] = problem

		o := p.operations[f.operation]
		place := o.String()
		if s.rule(f.id).AboutPath {
			place = cmp.Or(f.path, o.Template, place)
		}
		if place == "" {
			p.HasUnplaced = true
			continue
		}
		first := faults[fault{place, f.id}]
		first.See(at)
		faults[fault{place, f.id}] = first
	}
	byPlace := func(a, b fault) int { return cmp.Or(cmp.Compare(a.Operation, b.Operation), cmp.Compare(a.ID, b.ID)) }
	for _, f := range slices.SortedFunc(maps.Keys(faults), byPlace) {
		p.Faults = append(p.Faults, firstFault{f, faults[f]})
	}
	for _, hash := range slices.Sorted(maps.Keys(problems)) {
		p.Problems = append(p.Problems, problems[hash])
	}
}

// problemKinds lists the kinds that every judged run of one API could have shown. A report has no problems, and no say.
func (s *study) problemKinds(runs []*entry) (open []string) {
	for _, kind := range s.kinds() {
		isBlind := func(e *entry) bool { return e.measures.Answered && !slices.Contains(e.measures.Kinds, kind.ID) }
		if !slices.ContainsFunc(runs, isBlind) {
			open = append(open, kind.ID)
		}
	}
	return open
}

// firstProblems is when each problem of some kinds was first shown.
func (s *study) firstProblems(m *measures, kinds []string, onlyErrors bool) (first []curve.Moment) {
	for _, p := range m.Problems {
		if slices.Contains(kinds, p.ID) && (!onlyErrors || s.rule(p.ID).Severity == report.Error) {
			first = append(first, p.At)
		}
	}
	return first
}

// poolMeasured takes what a release of a tool found in any of its reports for what it looks for in all of them,
// since another tool's WFC report does not say. Otherwise a run that found nothing would seem not to have looked.
func (s *study) poolMeasured() {
	isSilent := func(e *entry) bool {
		return e.claim != nil && e.claim.Format == migrate.WFC && !e.claim.IsOurs()
	}
	measured := map[report.Release][]string{}
	for _, e := range s.entries {
		if isSilent(e) {
			pooled := slices.Concat(measured[e.claim.Tool], e.claim.Measured)
			slices.Sort(pooled)
			measured[e.claim.Tool] = slices.Compact(pooled)
		}
	}
	for _, e := range s.entries {
		if isSilent(e) {
			e.claim.Measured = measured[e.claim.Tool]
		}
	}
}
