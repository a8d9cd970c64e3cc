package queries

import (
	"fmt"
	"slices"
	"strings"
)

// exchanges is the query behind that view. DuckDB carries out a join even when no column of one
// side is used, so a statement that needs only the facts, or only the segments, gets only those.
func (v *Views) exchanges(s Statement) string {
	all, stored, facts := exchangeColumns(v.Facts), listed("exchanges"), v.factColumns()
	within := func(columns []Column) bool {
		return !slices.ContainsFunc(all, func(c Column) bool { return s.Reads(c.Name) && !has(columns, c.Name) })
	}
	runs := slices.DeleteFunc(slices.Clone(v.Runs), func(r Run) bool { return len(r.Segments) == 0 })
	switch {
	case len(runs) == 0:
		return "SELECT NULL::VARCHAR AS run, " + expressions(nulls(all)) + " WHERE false"
	case within(facts) && runs[0].Facts != "":
		return fromFacts(runs, facts)
	case within(stored):
		return fromSegments(runs, stored)
	}
	// A join for each run keeps each hash table as small as one run's facts.
	added := slices.DeleteFunc(facts, func(c Column) bool { return c.Name != "seq" && has(stored, c.Name) })
	joins := make([]string, len(runs))
	for i := range runs {
		joins[i] = fmt.Sprintf("SELECT s.*, f.* EXCLUDE (run, seq) FROM (%s) s JOIN (%s) f ON s.seq = f.seq",
			fromSegments(runs[i:i+1], stored), fromFacts(runs[i:i+1], added))
	}
	return strings.Join(joins, "\nUNION ALL ")
}

// OverFacts returns a query of our own with a view exchanges to itself, which has only the facts that
// it names. Most of the time to plan a rule over the whole view goes on the columns that it does not read.
func (v *Views) OverFacts(s Statement) string {
	named := slices.DeleteFunc(v.factColumns(), func(c Column) bool { return c.Name != "seq" && !s.Names(c.Name) })
	return fmt.Sprintf("WITH exchanges AS NOT MATERIALIZED (%s) FROM (%s\n)", fromFacts(v.Runs, named), s.SQL)
}

// factColumns are the columns of the view that a facts file can give.
func (v *Views) factColumns() (columns []Column) {
	for _, c := range listed("exchanges") {
		if c.Name == "elapsed_ms" || c.Name == "status_class" {
			columns = append(columns, c)
		}
	}
	for _, c := range v.Facts {
		c.expression = identifier(c.Name)
		if slices.Contains(v.Lacking, c.Name) {
			c = nulls([]Column{c})[0]
		}
		if c.Name != "elapsed_nanos" {
			columns = append(columns, c)
		}
	}
	return columns
}

func fromFacts(runs []Run, columns []Column) string {
	return scan(runs, expressions(columns), func(r Run) []string { return []string{r.Facts} })
}

func fromSegments(runs []Run, columns []Column) string {
	query := fmt.Sprintf("SELECT run, %s\nFROM (%s) stored WHERE true", expressions(columns), scan(runs, "*", func(r Run) []string { return r.Segments }))
	for _, r := range runs {
		if len(r.SetAside) > 0 {
			query += fmt.Sprintf(" AND NOT (run = %s AND list_contains(%s, coalesce(decode(stored.origin, 'replace'), '')))", Literal(r.Name), List(r.SetAside))
		}
	}
	return query
}

func nulls(columns []Column) []Column {
	columns = slices.Clone(columns)
	for i, c := range columns {
		columns[i].expression = fmt.Sprintf("NULL::%s AS %s", c.Type, identifier(c.Name))
	}
	return columns
}
