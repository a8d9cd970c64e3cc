package queries

import (
	"cmp"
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
	tree := syntax{tables: map[string]bool{}, columns: map[string]bool{}, parameters: map[string]bool{}}
	tree.visit(parsed.Statements[0])
	for table := range tree.tables {
		if s.words != nil {
			// A table's name may be written as a string, which is no word.
			s.words[table] = true
		}
		// A table's name in the place of a column stands for its whole row.
		s.wide = s.wide || tree.columns[table]
	}
	if tree.refused != "" {
		return fmt.Errorf("a query reads the views and nothing else, so it cannot call %s()", tree.refused)
	}
	s.wide, s.parameters = s.wide || tree.wide, slices.Sorted(maps.Keys(tree.parameters))
	if tree.indirect && s.words != nil {
		for _, view := range viewNames() {
			s.words[view] = true
		}
	}
	return nil
}

// syntax gathers what matters from DuckDB's syntax tree.
type syntax struct {
	tables, columns, parameters map[string]bool
	// indirect means that views may be reached other than by their names.
	wide, indirect bool
	refused        string
}

// harmless lists the table functions that a user's SQL may call. Others read files, run SQL that has
// not been checked, or change settings, and some of those settings write files.
var harmless = []string{
	"range", "generate_series", "unnest", "repeat", "repeat_row", "json_each", "json_tree", "query_table",
	"duckdb_columns", "duckdb_views", "duckdb_functions", "duckdb_types", "duckdb_settings", "pragma_version",
}

func (t *syntax) visit(node any) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			t.visit(child)
		}
	case map[string]any:
		t.note(node)
		for _, child := range node {
			t.visit(child)
		}
	}
}

func (t *syntax) note(node map[string]any) {
	text := func(value any) string { s, _ := value.(string); return strings.ToLower(s) }
	switch text(node["type"]) {
	case "star", "positional_reference", "pivot":
		t.wide = true
	case "show_ref":
		t.wide, t.indirect = true, t.indirect || node["query"] == nil
	case "join":
		t.wide = t.wide || text(node["ref_type"]) == "natural"
	case "table_function":
		function, _ := node["function"].(map[string]any)
		switch name := text(function["function_name"]); {
		case !slices.Contains(harmless, name):
			t.refused = cmp.Or(name, "that function")
		case name == "query_table" || strings.HasPrefix(name, "duckdb_"):
			t.wide, t.indirect = true, true
		}
	case "base_table":
		t.tables[text(node["table_name"])], t.tables[text(node["alias"])] = true, true
		renamed, _ := node["column_name_alias"].([]any)
		t.wide = t.wide || len(renamed) > 0
	case "column_ref":
		if names, _ := node["column_names"].([]any); len(names) > 0 {
			t.columns[text(names[len(names)-1])] = true
		}
	case "value_parameter":
		name, _ := node["identifier"].(string)
		t.parameters[name] = true
	}
}
