package queries

import (
	"fmt"
	"slices"
)

// Over returns a query with a view exchanges to itself, so that several can be joined into one.
func (v *Views) Over(s Statement) string {
	facts := v.factColumns()
	readsStored := func(c Column) bool { return s.Reads(c.Name) && !has(facts, c.Name) }
	switch {
	case !s.ReadsTable("exchanges"):
		return s.SQL + "\n"
	case slices.ContainsFunc(listed("exchanges"), readsStored):
		return fmt.Sprintf("WITH exchanges AS NOT MATERIALIZED (%s) FROM (%s\n)", v.exchanges(s), s.SQL)
	}
	return v.OverFacts(s)
}
