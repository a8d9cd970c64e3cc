package queries

import (
	"fmt"
	"slices"
	"strings"
)

// exchanges is the query behind that view, which is the segments joined to the facts. DuckDB carries out a join even
// when no column of one side is used, so a side that the statement does not need is left out.
func (v *Views) exchanges(s Statement) string {
	runs := slices.DeleteFunc(slices.Clone(v.Runs), func(r Run) bool { return len(r.Segments) == 0 })
	if len(runs) == 0 {
		return "SELECT " + selectList(exchangeColumns(v.Facts), null) + " WHERE false"
	}
	haveFacts := !slices.ContainsFunc(runs, func(r Run) bool { return r.Facts == "" })
	if haveFacts && v.factsSuffice(s) {
		return withoutNumber(v.facts(runs, v.factColumns()))
	}
	stored := with("segments", segments(runs), file("views/stored.sql"))
	stored = keepStreaming(stored, s, storedColumns())
	added := addedFacts(v.Facts)
	if len(s.among(added)) == 0 {
		return withoutNumber(stored)
	}
	facts := v.facts(runs, append(added, Column{Name: "seq"}))
	joined := with("stored", stored, with("facts", facts, file("views/exchanges.sql")))
	return keepStreaming(joined, s, exchangeColumns(v.Facts))
}

var bodyColumns = []string{"request_body", "request_bytes", "response_body", "response_bytes"}

// keepStreaming keeps the bodies out of the hash table of any join, where a few thousand large ones would fill the
// memory. DuckDB builds that table from the side that it expects to be smaller, and takes every text for short. So the
// query gets a part that has no rows, but that the planner takes for larger than any table. Its values are casts and
// not NULL, or the planner would see that a filter rules it out.
func keepStreaming(query string, s Statement, columns []Column) string {
	if !slices.ContainsFunc(bodyColumns, s.Reads) {
		return query
	}
	values := selectList(s.among(columns), func(c Column) string { return "range::VARCHAR::" + c.Type })
	return fmt.Sprintf("FROM (%s\n)\nUNION ALL BY NAME SELECT %s FROM (%s)", query, values, file("views/ballast.sql"))
}

// factsSuffice reports whether the facts have every column of the exchanges that a statement reads.
func (v *Views) factsSuffice(s Statement) bool {
	facts := v.factColumns()
	return !slices.ContainsFunc(s.among(storedColumns()), func(c Column) bool {
		return c.Name != "run" && !has(facts, c.Name)
	})
}

// computed are the stored columns that the facts can give as well, though they hold no copy of them.
var computed = map[string]string{"elapsed_ms": "elapsed_nanos / 1e6", "status_class": "status_class(status)"}

// factColumns are the columns of the view that a facts file can give.
func (v *Views) factColumns() []Column {
	return slices.DeleteFunc(exchangeColumns(v.Facts), func(c Column) bool {
		return !has(v.Facts, c.Name) && computed[c.Name] == ""
	})
}

func (v *Views) facts(runs []Run, columns []Column) string {
	list := selectList(columns, func(c Column) string {
		switch {
		case slices.Contains(v.Lacking, c.Name):
			return null(c)
		case computed[c.Name] != "":
			return computed[c.Name]
		}
		return identifier(c.Name)
	})
	return scan(runs, func(r Run) []string { return []string{r.Facts} }, list)
}

func withoutNumber(query string) string {
	return "SELECT * EXCLUDE (run_number) FROM (" + query + "\n)"
}

func null(c Column) string { return "NULL::" + c.Type }

func selectList(columns []Column, value func(Column) string) string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = fmt.Sprintf("%s AS %s", value(c), identifier(c.Name))
	}
	return strings.Join(list, ", ")
}
