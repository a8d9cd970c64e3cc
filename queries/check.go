package queries

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Check has DuckDB's own parser confirm that a user's SQL is exactly one SELECT, which can change nothing.
func (d *DB) Check(ctx context.Context, sql string) (Statement, error) {
	if err := d.parse(ctx, sql, &Statement{}); err != nil {
		return Statement{}, err
	}
	// What will run is parsed again, so that nothing rests on how the semicolons were found.
	s := Trusted(sql)
	err := d.parse(ctx, s.SQL, &s)
	return s, err
}

func (d *DB) parse(ctx context.Context, sql string, s *Statement) error {
	serialised, err := Values[string](ctx, d, "SELECT json_serialize_sql("+Literal(sql)+")::VARCHAR")
	if err != nil {
		return placed(err)
	}
	var parsed struct {
		Type       string `json:"error_type"`
		Message    string `json:"error_message"`
		Position   int    `json:"position,string"`
		Statements []any
	}
	if err := json.Unmarshal([]byte(serialised[0]), &parsed); err != nil {
		return err
	}
	switch {
	case parsed.Type == "parser":
		return &Error{Line: 1 + strings.Count(sql[:min(parsed.Position, len(sql))], "\n"), Message: parsed.Message}
	case parsed.Type == "" && len(parsed.Statements) == 0:
		return errors.New("there is no query in it")
	case len(parsed.Statements) != 1:
		return errors.New("only one SELECT can be run, since a query changes nothing (a PIVOT needs its IN list)")
	}
	tree := syntax{filtered: map[string]bool{}, tables: map[string]bool{}, columns: map[string]bool{}, parameters: map[string]bool{}}
	tree.visit(parsed.Statements[0], scope{})
	for table := range tree.tables {
		if s.words != nil {
			// A table's name may be written as a string, which is no word.
			s.words[table] = true
		}
	}
	// The view's name in the place of a column stands for its whole row.
	s.wide = s.wide || slices.ContainsFunc(tree.exchangesAs, func(name string) bool { return tree.columns[name] })
	if tree.refused != "" {
		return fmt.Errorf("a query reads the views and nothing else, so it cannot call %s()", tree.refused)
	}
	s.wide, s.parameters = s.wide || tree.wide, slices.Sorted(maps.Keys(tree.parameters))
	maps.DeleteFunc(tree.tables, func(name string, _ bool) bool { return slices.Contains(tree.own, name) })
	s.filtered, s.Variables, s.tables = tree.filtered, tree.variables, tree.tables
	if tree.indirect && s.words != nil {
		for _, view := range viewNames() {
			s.words[view] = true
		}
	}
	return nil
}
