package report

import (
	"cmp"
	"maps"
	"slices"
)

// Group is one kind with all that the report holds on it, whether or not it has a number.
type Group struct {
	CategoryFaults
	ByClass ByClass
	// Operations has the new ones first, then those with the most faults.
	Operations []OperationGroup
}

// OperationGroup is one kind on one operation.
type OperationGroup struct {
	OperationFaults
	// Findings is empty once WriteUpsInTotal is reached.
	Findings []Finding
	// Known is true if the baseline had it too.
	Known bool
}

// Groups arranges the faults for reading: errors before warnings, then by code.
func (r *Report) Groups() []Group {
	known := map[pair]bool{}
	if r.Baseline != nil {
		for _, change := range r.Baseline.StillPresent {
			known[pair{change.Operation, change.ID}] = true
		}
	}
	var groups []Group
	for _, row := range r.FaultsByCategory {
		groups = append(groups, newGroup(row, r.ofKind(row.ID), known))
	}
	for _, kind := range r.NotInCatalogue {
		groups = append(groups, newGroup(kind.CategoryFaults, kind.Tables, known))
	}
	slices.SortFunc(groups, func(a, b Group) int { return compareKinds(a.Kind(), b.Kind()) })
	return groups
}

func compareKinds(a, b Kind) int {
	return cmp.Or(falseFirst(a.Severity != Error, b.Severity != Error), falseFirst(a.Code == 0, b.Code == 0),
		cmp.Compare(a.Code, b.Code), cmp.Compare(a.ID, b.ID))
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func newGroup(row CategoryFaults, t Tables, known map[pair]bool) Group {
	g := Group{CategoryFaults: row, ByClass: ByClass{}}
	for _, status := range t.FaultsByStatus {
		g.ByClass[status.StatusClass] = status.Count
	}
	findings := map[OperationName][]Finding{}
	for _, finding := range t.Findings {
		findings[finding.Operation] = append(findings[finding.Operation], finding)
	}
	for _, o := range t.FaultsByOperation {
		g.Operations = append(g.Operations, OperationGroup{o, findings[o.Operation], known[pair{o.Operation, o.ID}]})
	}
	slices.SortFunc(g.Operations, func(a, b OperationGroup) int {
		return cmp.Or(falseFirst(a.Known, b.Known), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Operation, b.Operation))
	})
	return g
}

// fails says whether these faults are what the gate looks for. FailNever opens the gate but does
// not hide an error from those who read the report.
func (r *Report) fails(o OperationGroup) bool {
	return !o.Known && (o.Severity == Error || r.FailOn == FailOnWarning)
}

// Classes lists the classes in order, which puts NoReply last.
func (b ByClass) Classes() []string { return slices.Sorted(maps.Keys(b)) }

func (r *Report) operationsByName() map[OperationName]Operation {
	byName := make(map[OperationName]Operation, len(r.Operations))
	for _, operation := range r.Operations {
		byName[operation.Name] = operation
	}
	return byName
}

func (r *Report) checks(state CheckState) []Check {
	return filter(r.Checks, func(c Check) bool { return c.State == state })
}
