package migrate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

// kindTables are the lists whose rows go with their kind into notInCatalogue.
func kindTables() []string { return []string{"faultsByStatus", "faultsByOperation", "findings"} }

// rewriteRESTest brings back what was under notInCatalogue, renumbers every row, and then sets apart
// what the target has no number for.
func (t translator) rewriteRESTest(root *object) error {
	apart, err := root.rows("notInCatalogue")
	if err != nil {
		return err
	}
	tables := map[string][]*object{}
	for _, name := range kindTables() {
		var returned []*object
		for _, kind := range apart {
			rows, err := kind.rows(name)
			if err != nil {
				return fmt.Errorf("notInCatalogue: %w", err)
			}
			returned = append(returned, rows...)
			kind.remove(name)
		}
		if tables[name], err = t.faultTable(root, name, returned); err != nil {
			return err
		}
	}
	categories, err := t.faultTable(root, "faultsByCategory", apart)
	if err != nil {
		return err
	}
	if err := setApart(root, categories, tables); err != nil {
		return err
	}
	if totals := root.child("totals"); t.Fold && totals.has("faultKinds") {
		set(totals, "faultKinds", len(categories))
		set(root, "totals", totals)
	}
	return t.rewriteTheRest(root)
}

// kindOf is the part of a row that names its kind: a finding has it under "category".
func kindOf(row *object) *object {
	if row.has("category") {
		return row.child("category")
	}
	return row
}

// renumbered returns the rows under name, and more, in the target's numbers.
func (t translator) renumbered(parent *object, name string, more []*object) ([]*object, error) {
	rows, err := parent.rows(name)
	if err != nil {
		return nil, err
	}
	rows = append(rows, more...)
	for i, row := range rows {
		kind := kindOf(row)
		if err := t.renumber(kind); err != nil {
			return nil, fmt.Errorf("%s[%d]: %w", name, i, err)
		}
		if kind != row {
			set(row, "category", kind)
		}
	}
	return rows, nil
}

func (t translator) faultTable(root *object, name string, returned []*object) ([]*object, error) {
	rows, err := t.renumbered(root, name, returned)
	if err != nil {
		return nil, err
	}
	// Our own rows say where they belong. RESTest's are in an order that nothing in them shows.
	type place struct {
		seq int64
		id  string
	}
	places := map[*object]place{}
	for _, row := range rows {
		if seq := cmp.Or(get[int64](row, "firstSeq"), get[int64](row, "seq")); seq > 0 {
			places[row] = place{seq, entryOf(kindOf(row)).ID}
		}
	}
	if problems := get[[]*object](root, "problems"); name == "findings" && len(problems) > 0 {
		sortByProblem(rows, problems)
	} else if len(places) == len(rows) {
		slices.SortStableFunc(rows, func(a, b *object) int {
			return cmp.Or(cmp.Compare(places[a].seq, places[b].seq), cmp.Compare(places[a].id, places[b].id))
		})
	}
	if t.Fold && name != "findings" {
		rows = mergeFolded(rows)
	}
	return rows, nil
}

// sortByProblem puts findings in the order of their problems. Those of one problem have one kind, so they move
// between tables together and keep their own order.
func sortByProblem(findings, problems []*object) {
	positions := map[string]int{}
	for i, problem := range problems {
		if problem != nil {
			positions[get[string](problem, "problem")] = i
		}
	}
	slices.SortStableFunc(findings, func(a, b *object) int {
		return cmp.Compare(positions[get[string](a, "problem")], positions[get[string](b, "problem")])
	})
}

// mergeFolded adds up the rows that folding made alike. No reply has two of the three kinds, so none
// is counted twice.
func mergeFolded(rows []*object) []*object {
	first := map[[2]string]*object{}
	return slices.DeleteFunc(rows, func(row *object) bool {
		if entryOf(row).ID != catalogue.OffSchema {
			return false
		}
		key := [2]string{get[string](row, "operation"), get[string](row, "statusClass")}
		into := first[key]
		if into == nil {
			first[key] = row
			return false
		}
		for _, count := range []string{"count", "writtenInFull", "countedOnly"} {
			replace(into, count, get[int64](into, count)+get[int64](row, count))
		}
		for name, direction := range map[string]int{"firstSeenAt": -1, "lastSeenAt": 1} {
			if at := get[report.Moment](row, name); !at.IsZero() && at.Compare(get[report.Moment](into, name).Time) == direction {
				set(into, name, row.values[row.spelt(name)])
			}
		}
		return true
	})
}

func setApart(root *object, categories []*object, tables map[string][]*object) error {
	var numbered, apart []*object
	for _, category := range categories {
		if entryOf(category).Code == 0 {
			apart = append(apart, category)
		} else {
			numbered = append(numbered, category)
		}
	}
	setRows(root, "faultsByCategory", numbered)
	for _, name := range kindTables() {
		if !root.has(name) {
			continue
		}
		var kept []*object
		byID := map[string][]*object{}
		for _, row := range tables[name] {
			if e := entryOf(kindOf(row)); e.Code == 0 {
				byID[e.ID] = append(byID[e.ID], row)
			} else {
				kept = append(kept, row)
			}
		}
		setRows(root, name, kept)
		for _, category := range apart {
			setRows(category, name, byID[entryOf(category).ID])
			delete(byID, entryOf(category).ID)
		}
		for id := range byID {
			return fmt.Errorf("%s has rows of %q, which faultsByCategory lacks: was the file edited?", name, id)
		}
	}
	setRows(root, "notInCatalogue", apart)
	return nil
}

// rewriteTheRest renumbers the lists that count no faults. Their rows stay put, with a null code if need be.
func (t translator) rewriteTheRest(root *object) error {
	t.Fold = false
	if err := t.renumberInPlace(root, "problems", "notChecked", "checks", "suppressed"); err != nil {
		return err
	}
	if rows := get[[]*object](root, "notChecked"); len(rows) > 0 {
		slices.SortStableFunc(rows, func(a, b *object) int {
			return cmp.Or(cmp.Compare(get[int64](b, "replies"), get[int64](a, "replies")),
				cmp.Compare(entryOf(a).Code, entryOf(b).Code), cmp.Compare(entryOf(a).ID, entryOf(b).ID))
		})
		setRows(root, "notChecked", rows)
	}
	if baseline := get[*object](root, "baseline"); baseline != nil {
		if err := t.renumberInPlace(baseline, "new", "stillPresent", "fixed", "notExercised"); err != nil {
			return fmt.Errorf("baseline: %w", err)
		}
		set(root, "baseline", baseline)
	}
	provenance := root.child("provenance")
	if settings := provenance.child("settings"); settings.has("catalogue") {
		set(settings, "catalogue", t.To.Version)
		set(provenance, "settings", settings)
		set(root, "provenance", provenance)
	}
	return nil
}

func (t translator) renumberInPlace(parent *object, names ...string) error {
	for _, name := range names {
		rows, err := t.renumbered(parent, name, nil)
		if err != nil {
			return err
		}
		if len(rows) > 0 {
			setRows(parent, name, rows)
		}
	}
	return nil
}
