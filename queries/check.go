package queries

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Check has DuckDB's own parser confirm that some SQL is exactly one SELECT, which can change nothing, and finds what
// it reads.
func (d *DB) Check(ctx context.Context, sql string) (Statement, error) {
	if known, found := checked.Load(sql); found {
		return known.(Statement), nil
	}
	s, err := d.check(ctx, sql)
	if err == nil {
		checked.Store(sql, s)
	}
	return s, err
}

// checked holds each Statement by its SQL, since the runs of a study are all judged by the same ones.
var checked sync.Map

func (d *DB) check(ctx context.Context, sql string) (Statement, error) {
	tree, err := d.parseSelect(ctx, sql)
	if err != nil {
		return Statement{}, err
	}
	t := newSyntax()
	t.visit(tree, scope{})
	if t.refused != "" {
		return Statement{}, fmt.Errorf("a query reads the views and nothing else, so it cannot call %s()", t.refused)
	}
	s := Statement{
		Variables:  t.variables,
		tables:     t.tables,
		columns:    t.columns,
		indirect:   t.indirect,
		parameters: slices.Sorted(maps.Keys(t.parameters)),
		// The view's name in the place of a column stands for its whole row.
		wide: t.wide || slices.ContainsFunc(t.exchangesAs, func(name string) bool { return t.rows[name] }),
	}
	if err := d.followNamed(ctx, &s); err != nil {
		return Statement{}, err
	}
	s.SQL, err = d.withoutSemicolons(ctx, sql)
	return s, err
}

// followNamed adds what a statement reads through named queries.
func (d *DB) followNamed(ctx context.Context, s *Statement) error {
	for _, name := range slices.Sorted(maps.Keys(s.tables)) {
		sql, isNamed := FindNamed(name)
		if !isNamed {
			continue
		}
		named, err := d.Check(ctx, sql)
		if err != nil {
			return err
		}
		maps.Copy(s.tables, named.tables)
		maps.Copy(s.columns, named.columns)
		s.named = append(append(s.named, named.named...), name)
	}
	return nil
}

// parsed is what DuckDB's parser makes of some SQL. Position counts bytes.
type parsed struct {
	ErrorType  string `json:"error_type"`
	Message    string `json:"error_message"`
	Position   int    `json:"position,string"`
	Statements []any
}

func (d *DB) parse(ctx context.Context, sql string) (p parsed, err error) {
	serialised, err := Values[string](ctx, d, "SELECT json_serialize_sql("+Literal(sql)+")::VARCHAR")
	if err != nil {
		return p, placed(err)
	}
	err = json.Unmarshal([]byte(serialised[0]), &p)
	return p, err
}

func (d *DB) parseSelect(ctx context.Context, sql string) (tree any, err error) {
	p, err := d.parse(ctx, sql)
	switch {
	case err != nil:
		return nil, err
	case p.ErrorType == "parser":
		return nil, &Error{Line: 1 + strings.Count(sql[:min(p.Position, len(sql))], "\n"), Message: p.Message}
	case p.ErrorType == "" && len(p.Statements) == 0:
		return nil, errors.New("there is no query in it")
	case len(p.Statements) != 1:
		return nil, errors.New("only one SELECT can be run, since a query changes nothing (a PIVOT needs its IN list)")
	}
	return p.Statements[0], nil
}

// withoutSemicolons blanks the semicolons around a single statement. In brackets they are syntax errors, so the parser
// itself tells them from those in strings and comments.
func (d *DB) withoutSemicolons(ctx context.Context, sql string) (string, error) {
	const opening = "FROM ("
	sql = strings.TrimRight(storable(sql), "; \t\r\n")
	for strings.Contains(sql, ";") {
		p, err := d.parse(ctx, opening+sql+"\n)")
		if err != nil || p.ErrorType == "" {
			return sql, err
		}
		at := p.Position - len(opening)
		if at < 0 || at >= len(sql) || sql[at] != ';' {
			return "", &Error{Message: p.Message}
		}
		sql = sql[:at] + " " + sql[at+1:]
	}
	return sql, nil
}
