package queries

import (
	"fmt"
	"runtime"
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
	case within(facts) && !slices.ContainsFunc(runs, func(r Run) bool { return r.Facts == "" }):
		return fromFacts(runs, facts)
	case within(stored):
		return fromSegments(runs, stored)
	}
	added := slices.DeleteFunc(facts, func(c Column) bool { return has(stored, c.Name) })
	perShare := (len(runs)-1)/(sharesPerCore*runtime.GOMAXPROCS(0)) + 1
	if prefersHashJoin(runs, s, perShare) {
		return fmt.Sprintf("SELECT s.*, f.* EXCLUDE (run, seq) FROM (%s) s JOIN (%s) f USING (run, seq)",
			fromSegments(runs, stored), fromFacts(runs, append(added, Column{expression: "seq"})))
	}
	var shares []string
	for share := range slices.Chunk(runs, perShare) {
		shares = append(shares, v.inStep(share, stored, added))
	}
	return strings.Join(shares, "\nUNION ALL ")
}

// sharesPerCore evens out runs of different lengths.
const sharesPerCore = 4

// mostJoined is how many exchanges a hash join takes in little memory.
const mostJoined = 500_000

// prefersHashJoin chooses the join that uses every core on one run, and passes over the files and row
// groups that a filter rules out.
func prefersHashJoin(runs []Run, s Statement, perShare int) bool {
	var stored int64
	for _, r := range runs {
		// In step, DuckDB copies 2,048 rows at a time.
		if stored += r.Stored; len(r.SetAside) > 0 || r.Bulky {
			return true
		}
	}
	return s.filtered["seq"] || s.filtered["run"] && perShare > 1 || stored <= mostJoined && len(runs) < runtime.GOMAXPROCS(0)
}

// inStep reads segments and facts side by side, which takes no memory where a hash join would hold
// every run's facts. It uses one core and passes over nothing, and needs a fact for each stored row.
func (v *Views) inStep(runs []Run, stored, added []Column) string {
	// DuckDB streams only a join of two bare scans, so the facts get their names back afterwards.
	apart, back := "", expressions(stored)
	for _, c := range added {
		if slices.Contains(v.Lacking, c.Name) {
			back += ", " + c.expression
		} else {
			apart += fmt.Sprintf(", f.%s AS %s", identifier(c.Name), identifier("fact "+c.Name))
			back += fmt.Sprintf(", %s AS %s", identifier("fact "+c.Name), identifier(c.Name))
		}
	}
	segments, name := readFiles(runs, "s.", segmentsOf)
	facts, _ := readFiles(runs, "f.", factsOf)
	return fmt.Sprintf("SELECT run, %s\nFROM (SELECT %s AS run, s.*%s FROM %s s POSITIONAL JOIN %s f\n"+
		"WHERE if(s.seq = f.seq, true, error('the facts of a run are out of step with its segments')))", back, name, apart, segments, facts)
}

func segmentsOf(r Run) []string { return r.Segments }
func factsOf(r Run) []string    { return []string{r.Facts} }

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
	return scan(runs, expressions(columns), factsOf)
}

func fromSegments(runs []Run, columns []Column) string {
	query := fmt.Sprintf("SELECT run, %s\nFROM (%s) stored WHERE true", expressions(columns), scan(runs, "*", segmentsOf))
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
