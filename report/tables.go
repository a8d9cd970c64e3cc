package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rejudge/rejudge/catalogue"
)

// kinds joins what the rules say of each id to what the catalogue says.
type kinds struct {
	rules     map[string]Rule
	catalogue *catalogue.Catalogue
}

func newKinds(rules []Rule, c *catalogue.Catalogue) kinds {
	k := kinds{map[string]Rule{}, c}
	for _, rule := range rules {
		k.rules[rule.ID] = rule
	}
	return k
}

func (k kinds) category(id string) Category {
	rule := k.rules[id]
	category := Category{ID: id, Label: id, Severity: cmp.Or(rule.Severity, Error), Title: cmp.Or(rule.Title, id)}
	kind, numbered := k.catalogue.ByID(id)
	if !numbered && rule.Code != 0 {
		kind, numbered = catalogue.Kind{ID: id, Code: rule.Code, Name: category.Title}, true
	}
	if numbered {
		category.Code, category.Label = Code(kind.Code), kind.Label()
		category.DescriptiveName, category.TestCaseLabel = kind.Name, kind.TestCaseLabel
	}
	return category
}

// pair is the unit that tools, baselines and CI formats share.
type pair struct {
	operation OperationName
	id        string
}

func (r *Report) countFaults(rows *Rows, k kinds) {
	byCategory, all := faultTables(rows.Faults, k)
	r.Problems = problems(rows.Problems, k)
	all.Findings = writeUps(rows, k)
	sortFindings(all.Findings, r.Problems)
	written := map[pair]int64{}
	for _, finding := range all.Findings {
		written[pair{finding.Operation, finding.Category.ID}]++
	}
	for i := range all.FaultsByOperation {
		row := &all.FaultsByOperation[i]
		row.WrittenInFull = written[pair{row.Operation, row.ID}]
		row.CountedOnly = row.Count - row.WrittenInFull
	}
	r.total(all.FaultsByOperation)
	r.Totals.FaultKinds = len(byCategory)

	r.FaultsByCategory, r.NotInCatalogue = []CategoryFaults{}, []Unnumbered{}
	r.Tables = all.only(func(ref Ref) bool { return ref.Code != 0 })
	for _, row := range byCategory {
		if row.Code != 0 {
			r.FaultsByCategory = append(r.FaultsByCategory, row)
		} else {
			r.NotInCatalogue = append(r.NotInCatalogue, Unnumbered{row, all.ofKind(row.ID)})
		}
	}
	r.NotChecked = notChecked(rows.NotChecked, k)
	r.Suppressed = suppressed(rows.Suppressed, k)
	r.Checks = []Check{}
	for _, rule := range rows.Rules {
		r.Checks = append(r.Checks, Check{k.category(rule.ID).Kind(), cmp.Or(rule.State, Ran), rule.Why, rule.Fix})
	}
}

// faultTables orders rows by first sight and then by id, so no order depends on the catalogue.
func faultTables(faults []FaultRow, k kinds) ([]CategoryFaults, Tables) {
	faults = slices.Clone(faults)
	slices.SortFunc(faults, func(a, b FaultRow) int {
		return cmp.Or(cmp.Compare(a.FirstSeq, b.FirstSeq), cmp.Compare(a.ID, b.ID),
			cmp.Compare(a.Operation, b.Operation), cmp.Compare(a.Class, b.Class))
	})
	var byCategory []CategoryFaults
	var t Tables
	categoryAt, statusAt, operationAt := map[[2]string]int{}, map[[2]string]int{}, map[[2]string]int{}
	for _, f := range faults {
		category := k.category(f.ID)
		rowFor(&byCategory, categoryAt, [2]string{f.ID},
			CategoryFaults{Category: category, Advice: k.rules[f.ID].Advice, FirstSeq: f.FirstSeq}).Count += f.Count
		rowFor(&t.FaultsByStatus, statusAt, [2]string{f.ID, f.Class},
			StatusFaults{Kind: category.Kind(), StatusClass: f.Class, FirstSeq: f.FirstSeq}).Count += f.Count
		row := rowFor(&t.FaultsByOperation, operationAt, [2]string{f.ID, f.Operation},
			OperationFaults{Operation: OperationName(f.Operation), Kind: category.Kind(), FirstSeq: f.FirstSeq})
		row.Count += f.Count
		row.seenAt(f.First)
		row.seenAt(f.Last)
	}
	return byCategory, t
}

// rowFor returns the table's row for key, which is first if it had none.
func rowFor[Row any](table *[]Row, positions map[[2]string]int, key [2]string, first Row) *Row {
	if _, listed := positions[key]; !listed {
		positions[key] = len(*table)
		*table = append(*table, first)
	}
	return &(*table)[positions[key]]
}

func (o *OperationFaults) seenAt(t time.Time) {
	if !t.IsZero() && (o.FirstSeenAt.IsZero() || t.Before(o.FirstSeenAt.Time)) {
		o.FirstSeenAt.Time = t
	}
	if t.After(o.LastSeenAt.Time) {
		o.LastSeenAt.Time = t
	}
}

func (r *Report) total(rows []OperationFaults) {
	t := &r.Totals
	faulty := map[Severity]map[OperationName]bool{Error: {}, Warning: {}}
	for _, row := range rows {
		t.Faults += row.Count
		t.FaultsWrittenInFull += row.WrittenInFull
		t.FaultsCountedOnly += row.CountedOnly
		if row.Severity == Error {
			t.Errors += row.Count
		} else {
			t.Warnings += row.Count
		}
		if row.Operation != "" {
			faulty[row.Severity][row.Operation] = true
		}
	}
	t.OperationsWithErrors, t.OperationsWithWarnings = len(faulty[Error]), len(faulty[Warning])
	maps.Copy(faulty[Error], faulty[Warning])
	t.OperationsWithFaults = len(faulty[Error])
}

func (t Tables) ofKind(id string) Tables { return t.only(func(ref Ref) bool { return ref.ID == id }) }

func (t Tables) only(keep func(Ref) bool) Tables {
	return Tables{
		filter(t.FaultsByStatus, func(row StatusFaults) bool { return keep(row.Ref) }),
		filter(t.FaultsByOperation, func(row OperationFaults) bool { return keep(row.Ref) }),
		filter(t.Findings, func(f Finding) bool { return keep(f.Category.Kind().Ref) }),
	}
}

// reasonOrder is RESTest's order among equal counts. Other reasons follow by name.
func reasonOrder(reason string) int {
	order := []string{
		"noShapeDeclared", "notJson", "cutShort", "notUtf8", "shapeUnusable", "keyHidden",
		"noReplyDeclared", "readInPart", "noContentTypeDeclared", reason,
	}
	return slices.Index(order, reason)
}

func notChecked(rows []NotCheckedRow, k kinds) []NotChecked {
	rows = slices.Clone(rows)
	slices.SortFunc(rows, func(a, b NotCheckedRow) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Operation, b.Operation))
	})
	table, positions := []NotChecked{}, map[[2]string]int{}
	for _, n := range rows {
		row := rowFor(&table, positions, [2]string{n.ID, n.Reason},
			NotChecked{Ref: k.category(n.ID).Kind().Ref, What: k.rules[n.ID].What, Reason: n.Reason, Why: n.Why})
		row.Replies += n.Count
		row.Operations = append(row.Operations, OperationReplies{OperationName(n.Operation), n.Count})
	}
	slices.SortFunc(table, func(a, b NotChecked) int {
		return cmp.Or(cmp.Compare(b.Replies, a.Replies), cmp.Compare(a.Code, b.Code), cmp.Compare(a.ID, b.ID),
			cmp.Compare(reasonOrder(a.Reason), reasonOrder(b.Reason)), cmp.Compare(a.Reason, b.Reason))
	})
	return table
}

func suppressed(rows []SuppressedRow, k kinds) []Suppressed {
	table := []Suppressed{}
	for _, row := range rows {
		table = append(table, Suppressed{
			Kind: k.category(row.ID).Kind(), Problem: row.Problem, Cause: shareCause(row.Cause),
			Operation: OperationName(row.Operation), Endpoint: shareEndpoint(row.Operation, row.Endpoint),
			Reason: row.Reason, Count: row.Count,
		})
	}
	slices.SortFunc(table, func(a, b Suppressed) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Operation, b.Operation),
			cmp.Compare(a.Endpoint, b.Endpoint), cmp.Compare(a.Problem, b.Problem), cmp.Compare(a.Reason, b.Reason))
	})
	return table
}
