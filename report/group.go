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
	// Operations has those with the most faults first.
	Operations []OperationFaults
	Findings   []Finding
}

// Groups arranges the faults by kind: errors before warnings, then by code.
func (r *Report) Groups() []Group {
	var groups []Group
	for _, row := range r.FaultsByCategory {
		groups = append(groups, newGroup(row, r.ofKind(row.ID)))
	}
	for _, kind := range r.NotInCatalogue {
		groups = append(groups, newGroup(kind.CategoryFaults, kind.Tables))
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

func newGroup(row CategoryFaults, t Tables) Group {
	g := Group{CategoryFaults: row, ByClass: ByClass{}, Findings: t.Findings}
	g.Operations = slices.Clone(t.FaultsByOperation)
	for _, status := range t.FaultsByStatus {
		g.ByClass[status.StatusClass] = status.Count
	}
	slices.SortFunc(g.Operations, func(a, b OperationFaults) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Operation, b.Operation))
	})
	return g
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
