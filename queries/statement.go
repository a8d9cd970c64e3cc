package queries

import (
	"context"
	"maps"
	"slices"
)

// Statement is one SELECT, and what DuckDB's parse of it shows that it reads. Check makes one.
type Statement struct {
	// SQL has no closing semicolon, so that it can stand in brackets.
	SQL string
	// Variables are the names, in lower case, that it passes to getvariable.
	Variables []string
	// tables are those that a FROM names and no WITH defines. Like columns, they are in lower case, and take in
	// what is read through a named query.
	tables, columns map[string]bool
	// wide means that it may read columns of the exchanges that it does not name.
	wide bool
	// indirect means that it may reach any view without naming it, as query_table does.
	indirect bool
	// named lists the named queries that it reads, each after those that it reads itself.
	named []string
	// parameters are the names written as $name.
	parameters []string
}

// ForRule is the statement as a rule runs it, when it can reach without naming them only the views that need no rules.
func (s Statement) ForRule() Statement {
	if s.indirect {
		s.indirect, s.tables = false, maps.Clone(s.tables)
		for _, view := range []string{"runs", "operations", "catalogue", "exchanges"} {
			s.tables[view] = true
		}
	}
	return s
}

// ReadsTable reports whether the statement may read a view or table of this name.
func (s Statement) ReadsTable(name string) bool {
	return s.tables[name] || s.indirect && slices.Contains(viewNames, name)
}

// Reads reports whether the statement may read a column of this name.
func (s Statement) Reads(column string) bool { return s.wide || s.columns[column] }

// ReadsVerdicts reports whether the statement cannot do without the rules having been run.
func (s Statement) ReadsVerdicts() bool {
	return slices.ContainsFunc(verdictViews, s.ReadsTable)
}

// ReadsFacts reports whether the statement cannot do without the facts, which have the given columns.
func (s Statement) ReadsFacts(facts []Column) bool {
	if s.ReadsVerdicts() || s.ReadsTable("operations") || s.ReadsTable("runs") {
		return true
	}
	return s.ReadsTable("exchanges") && len(s.among(addedFacts(facts))) > 0
}

// among returns those of the columns that the statement may read.
func (s Statement) among(columns []Column) []Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c Column) bool { return !s.Reads(c.Name) })
}

// Describe binds a statement to the views, and returns the columns of its result.
func (d *DB) Describe(ctx context.Context, s Statement, arguments map[string]string) ([]Column, error) {
	bound, err := d.bind(ctx, s, arguments)
	if err != nil {
		return nil, err
	}
	return d.describe(ctx, s, bound)
}

func (d *DB) describe(ctx context.Context, s Statement, bound []any) ([]Column, error) {
	rows, err := d.conn.QueryContext(ctx, "DESCRIBE FROM ("+s.SQL+"\n)", bound...)
	if err != nil {
		return nil, placed(err)
	}
	defer func() { _ = rows.Close() }()
	var columns []Column
	for rows.Next() {
		var c Column
		var unused any
		if err := rows.Scan(&c.Name, &c.Type, &unused, &unused, &unused, &unused); err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	return columns, rows.Err()
}
