package queries

import (
	"cmp"
	"slices"
	"strings"
)

// syntax gathers what matters from DuckDB's syntax tree.
type syntax struct {
	tables, columns, parameters map[string]bool
	// rows are the names that may stand for a whole row, as e does in to_json(e) and e.to_json().
	rows map[string]bool
	// variables are the names that getvariable is given.
	variables []string
	// exchangesAs lists the names that the view exchanges goes by.
	exchangesAs []string
	// indirect means that views may be reached other than by their names.
	wide, indirect bool
	refused        string
}

func newSyntax() *syntax {
	return &syntax{
		tables: map[string]bool{}, columns: map[string]bool{}, parameters: map[string]bool{}, rows: map[string]bool{},
	}
}

// harmless lists the table functions that a user's SQL may call. Others read files, run SQL that has
// not been checked, or change settings, and some of those settings write files.
var harmless = []string{
	"range", "generate_series", "unnest", "repeat", "repeat_row", "json_each", "json_tree", "query_table",
	"duckdb_columns", "duckdb_views", "duckdb_functions", "duckdb_types", "duckdb_settings", "pragma_version",
}

// scope is where in a statement a node stands.
type scope struct {
	overExchanges, isModifier bool
	// defined are the names that a WITH has given a meaning here.
	defined []string
}

func (in scope) defining(name string) scope {
	in.defined = append(slices.Clip(in.defined), name)
	return in
}

func (t *syntax) visit(node any, in scope) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			t.visit(child, in)
		}
	case map[string]any:
		if in.isModifier && ordersByAll(node) {
			return
		}
		// A name is not yet defined within its own definition, so "WITH findings AS (FROM findings)" reads the view.
		definitions, _ := within(node, "cte_map", "map").([]any)
		for _, definition := range definitions {
			t.visit(within(definition, "value"), in)
			in = in.defining(text(within(definition, "key")))
		}
		in.overExchanges = in.overExchanges || joinsExchanges(node["from_table"])
		t.note(node, in)
		for name, child := range node {
			in.isModifier = name == "modifiers"
			switch {
			case name == "cte_map":
			case name == "right" && text(node["type"]) == "recursive_cte_node":
				t.visit(child, in.defining(text(node["cte_name"])))
			default:
				t.visit(child, in)
			}
		}
	}
}

func text(value any) string { s, _ := value.(string); return strings.ToLower(s) }

// joinsExchanges reports whether a FROM has the view itself. A star over a subquery or another view
// adds none of its columns.
func joinsExchanges(from any) bool {
	table, _ := from.(map[string]any)
	return table != nil && (text(table["table_name"]) == "exchanges" || joinsExchanges(table["left"]) || joinsExchanges(table["right"]))
}

// ordersByAll finds ORDER BY ALL, which the tree has as a star, though it stands for the select list.
func ordersByAll(node map[string]any) bool {
	orders, _ := node["orders"].([]any)
	if text(node["type"]) != "order_modifier" || len(orders) != 1 {
		return false
	}
	star, _ := within(orders[0], "expression").(map[string]any)
	return text(star["type"]) == "star" && star["query_location_length"] == 0.0
}

func (t *syntax) note(node map[string]any, in scope) {
	switch text(node["type"]) {
	case "star":
		t.wide = t.wide || in.overExchanges
	case "positional_reference", "pivot":
		t.wide = true
	case "show_ref":
		t.wide, t.indirect = true, t.indirect || node["query"] == nil
	case "join":
		t.wide = t.wide || text(node["ref_type"]) == "natural"
		t.noteColumns(node["using_columns"])
	case "table_function":
		switch name := text(within(node, "function", "function_name")); {
		case !slices.Contains(harmless, name):
			t.refused = cmp.Or(name, "that function")
		case name == "query_table" || strings.HasPrefix(name, "duckdb_"):
			t.wide, t.indirect = true, true
		}
	case "base_table":
		t.noteTable(node, in)
	case "column_ref":
		// In e.labels.seed, any of the three may be a column.
		t.noteColumns(node["column_names"])
	case "function":
		// In e.path.upper(), the row and the column stand where a catalogue and a schema would.
		t.noteColumns([]any{node["catalog"], node["schema"]})
		if arguments, _ := node["arguments"].([]any); text(node["function_name"]) == "getvariable" && len(arguments) == 1 {
			if name := text(within(arguments[0], "expression", "literal", "text")); name != "" {
				t.variables = append(t.variables, name)
			}
		}
	case "value_parameter":
		name, _ := node["identifier"].(string)
		t.parameters[name] = true
	}
}

func (t *syntax) noteColumns(names any) {
	list, _ := names.([]any)
	for _, name := range list {
		t.columns[text(name)] = true
	}
	if len(list) > 0 {
		t.rows[text(list[len(list)-1])] = true
	}
}

func (t *syntax) noteTable(node map[string]any, in scope) {
	name, schema := text(node["table_name"]), text(node["schema_name"])
	if schema == "" && slices.Contains(in.defined, name) {
		return
	}
	t.tables[name] = true
	if schema == "information_schema" || schema == "pg_catalog" || strings.HasPrefix(name, "duckdb_") {
		t.wide, t.indirect = true, true
	}
	if name == "exchanges" {
		renamed, _ := node["column_name_alias"].([]any)
		t.wide = t.wide || len(renamed) > 0
		t.exchangesAs = append(t.exchangesAs, cmp.Or(text(node["alias"]), "exchanges"))
	}
}

// within follows names down the tree, and is nil where one is missing.
func within(node any, names ...string) any {
	for _, name := range names {
		members, _ := node.(map[string]any)
		node = members[name]
	}
	return node
}
