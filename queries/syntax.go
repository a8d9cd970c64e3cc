package queries

import (
	"cmp"
	"slices"
	"strings"
)

// syntax gathers what matters from DuckDB's syntax tree.
type syntax struct {
	tables, columns, filtered, parameters map[string]bool
	// variables are the names that getvariable is given.
	variables []string
	// own are the names that a WITH defines.
	own []string
	// exchangesAs lists the names that the view exchanges goes by.
	exchangesAs []string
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

// scope is where in a statement a node stands.
type scope struct{ overExchanges, inWhere, isModifier bool }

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
		in.overExchanges = in.overExchanges || joinsExchanges(node["from_table"])
		t.note(node, in)
		definitions, _ := within(node, "cte_map", "map").([]any)
		for _, definition := range definitions {
			t.own = append(t.own, text(within(definition, "key")))
		}
		for name, child := range node {
			t.visit(child, scope{in.overExchanges, in.inWhere || name == "where_clause", name == "modifiers"})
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
	case "table_function":
		switch name := text(within(node, "function", "function_name")); {
		case !slices.Contains(harmless, name):
			t.refused = cmp.Or(name, "that function")
		case name == "query_table" || strings.HasPrefix(name, "duckdb_"):
			t.wide, t.indirect = true, true
		}
	case "base_table":
		t.tables[text(node["table_name"])] = true
		if schema := text(node["schema_name"]); schema == "information_schema" || schema == "pg_catalog" || strings.HasPrefix(text(node["table_name"]), "duckdb_") {
			t.wide, t.indirect = true, true
		}
		if text(node["table_name"]) == "exchanges" {
			renamed, _ := node["column_name_alias"].([]any)
			t.wide, t.exchangesAs = t.wide || len(renamed) > 0, append(t.exchangesAs, cmp.Or(text(node["alias"]), "exchanges"))
		}
	case "column_ref":
		if names, _ := node["column_names"].([]any); len(names) > 0 {
			name := text(names[len(names)-1])
			t.columns[name], t.filtered[name] = true, t.filtered[name] || in.inWhere
		}
	case "function":
		// In e.to_json(), the row stands where a schema would.
		t.columns[text(node["schema"])] = true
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

// within follows names down the tree, and is nil where one is missing.
func within(node any, names ...string) any {
	for _, name := range names {
		members, _ := node.(map[string]any)
		node = members[name]
	}
	return node
}
