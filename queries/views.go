package queries

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"
)

//go:embed views/*.sql named/*.sql
var files embed.FS

func file(name string) string {
	data, err := files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// Views is what SQL sees.
type Views struct {
	Runs []Run
	// Facts are the columns of a facts file; one marked by Lacking is NULL.
	Facts        []Column
	Lacking      []string
	Kinds        []Kind
	Suppressions []Suppression
}

// View describes one view.
type View struct {
	Name, Doc string
	Columns   []Column
}

// Schema describes every view, given the columns of the facts.
func Schema(facts []Column) []View {
	run := []Column{{Name: "run", Type: "VARCHAR", Doc: "The run."}}
	found := slices.Concat(run, listed("findings"), []Column{
		{Name: "code", Type: "INTEGER", Doc: "The kind's number; NULL if the chosen catalogue has none for it."},
		{Name: "severity", Type: "VARCHAR", Doc: "error or warning."},
	})
	return []View{
		{"runs", "A row for each run.", columnsOf[Run]()},
		{"exchanges", "A row for each request and what came of it: what was stored, then the facts.", slices.Concat(run, exchangeColumns(facts))},
		{"findings", "A row for each fault: one rule objecting to one exchange.", found},
		{"suppressed", "The faults that the settings keep out of findings.", slices.Concat(found, []Column{{Name: "reason", Type: "VARCHAR", Doc: "The reason that the settings give."}})},
		{"not_checked", "A row for each exchange that a rule could not judge.", slices.Concat(run, listed("findings")[:6], []Column{{Name: "reason", Type: "VARCHAR", Doc: "Why not."}})},
		{"operations", "A row for each operation of each run's document.", columnsOf[Operation]()},
		{"catalogue", "A row for each kind of fault.", columnsOf[Kind]()},
	}
}

func viewNames() []string {
	return []string{"runs", "operations", "catalogue", "exchanges", "findings", "suppressed", "not_checked"}
}

// listed reads a file of lines such as "a / 2 AS b, -- DOUBLE: Half of a."
func listed(view string) (columns []Column) {
	for line := range strings.Lines(file("views/" + view + ".sql")) {
		if expression, comment, found := strings.Cut(strings.TrimSpace(line), ", -- "); found {
			kind, doc, _ := strings.Cut(comment, ": ")
			columns = append(columns, Column{expression[strings.LastIndexByte(expression, ' ')+1:], kind, doc, expression})
		}
	}
	return columns
}

func has(columns []Column, name string) bool {
	return slices.ContainsFunc(columns, func(c Column) bool { return c.Name == name })
}

func exchangeColumns(facts []Column) []Column {
	columns := listed("exchanges")
	for _, c := range facts {
		if !has(columns, c.Name) && c.Name != "elapsed_nanos" {
			columns = append(columns, c)
		}
	}
	return columns
}

// Needs says which derived files a statement cannot do without.
func (s Statement) Needs(facts []Column) (needsFacts, needsVerdicts bool) {
	stored := len(listed("exchanges"))
	readsFact := slices.ContainsFunc(exchangeColumns(facts)[stored:], func(c Column) bool { return s.Reads(c.Name) })
	needsVerdicts = s.Names("findings") || s.Names("suppressed") || s.Names("not_checked")
	return needsVerdicts || s.Names("operations") || s.Names("runs") || s.Names("exchanges") && readsFact, needsVerdicts
}

// Provide defines the views that a statement names, over no more files than it reads.
func (d *DB) Provide(ctx context.Context, v *Views, s Statement) error {
	var changes []string
	for _, name := range viewNames() {
		if !s.Names(name) {
			continue
		}
		if definition := v.define(name, s); d.defined[name] != definition {
			changes, d.defined[name] = append(changes, definition), definition
		}
	}
	if s.Names("header") {
		changes = append(changes, file("views/header.sql"))
	}
	if len(changes) == 0 {
		return nil
	}
	return d.Exec(ctx, strings.Join(changes, ";\n"))
}

// Script returns SQL that opens every view in any DuckDB.
func (v *Views) Script() string {
	script := "SET TimeZone = 'UTC';\n" + strings.TrimSpace(file("views/header.sql")) + ";\n"
	// What will be asked is not known, so it may read any column, and pick its rows.
	anything := Statement{wide: true, filtered: map[string]bool{"seq": true}}
	for _, name := range viewNames() {
		script += v.define(name, anything) + ";\n"
	}
	return script
}

func (v *Views) define(name string, s Statement) string {
	var query string
	switch name {
	case "runs":
		query = inline(v.Runs)
	case "operations":
		var all []Operation
		for _, r := range v.Runs {
			for _, o := range r.Operations {
				o.Run = r.Name
				all = append(all, o)
			}
		}
		query = inline(all)
	case "catalogue":
		query = inline(v.Kinds)
	case "exchanges":
		query = v.exchanges(s)
	default:
		query = v.verdicts(name)
	}
	return fmt.Sprintf("CREATE OR REPLACE TEMP VIEW %s AS\n%s", name, query)
}

// verdicts is the query behind findings, suppressed or not_checked.
func (v *Views) verdicts(view string) string {
	source := "(" + scan(v.Runs, "*", func(r Run) []string { return []string{r.Verdicts} }) + ")"
	if view == "not_checked" {
		return fmt.Sprintf("SELECT run, %s, reason FROM %s WHERE reason IS NOT NULL", expressions(listed("findings")[:6]), source)
	}
	code, severity, suppression := "CASE id WHEN '' THEN NULL::INTEGER", "CASE id WHEN '' THEN NULL::VARCHAR", "CASE WHEN false THEN ''"
	for _, k := range v.Kinds {
		if k.Chosen {
			severity += fmt.Sprintf(" WHEN %s THEN %s", Literal(k.ID), Literal(k.Severity))
		}
		if k.Chosen && k.Code != 0 {
			code += fmt.Sprintf(" WHEN %s THEN %d", Literal(k.ID), k.Code)
		}
	}
	for _, s := range v.Suppressions {
		suppression += " WHEN id = " + Literal(s.ID)
		if s.Operation != "" {
			// The second is "METHOD /template", which names an operation that has an id just as well.
			suppression += fmt.Sprintf(" AND %s IN (operation, method || ' ' || template)", Literal(s.Operation))
		}
		suppression += " THEN " + Literal(s.Reason)
	}
	columns := fmt.Sprintf("run, %s,\n%s END AS code,\n%s END AS severity", expressions(listed("findings")), code, severity)
	if view == "suppressed" {
		return fmt.Sprintf("SELECT %s, %s END AS reason FROM %s f WHERE f.reason IS NULL AND %[2]s END IS NOT NULL", columns, suppression, source)
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE reason IS NULL AND %s END IS NULL", columns, source, suppression)
}

// scan reads the files of many runs in one pass, with the name of each file's run beside its rows.
func scan(runs []Run, columns string, paths func(Run) []string) string {
	files, name := readFiles(runs, "", paths)
	return fmt.Sprintf("SELECT %s AS run, %s\nFROM %s", name, columns, files)
}

// readFiles returns a table of the runs' files, and the name of each row's run. prefix is the table's alias and a dot.
func readFiles(runs []Run, prefix string, paths func(Run) []string) (table, name string) {
	var globs, names []string
	for _, r := range runs {
		for _, path := range paths(r) {
			globs, names = append(globs, glob(path)), append(names, r.Name)
		}
	}
	if name = nth(names, prefix+"file_index::BIGINT"); len(runs) == 1 {
		name = Literal(runs[0].Name)
	}
	return fmt.Sprintf("read_parquet(%s, hive_partitioning = false)", List(globs)), name
}

// nth picks a text by its position from 0. It cuts it from one string of fields of equal width, each
// closed by a bar, since DuckDB would build a list anew for every 2,048 rows.
func nth(texts []string, position string) string {
	width := 0
	for i := range texts {
		texts[i] = storable(texts[i])
		width = max(width, len(texts[i])+1)
	}
	var fields strings.Builder
	for _, text := range texts {
		fields.WriteString(text + "|" + strings.Repeat(" ", width-len(text)-1))
	}
	return fmt.Sprintf("left(rtrim(decode(encode(%s)[%s * %d + 1:(%[2]s + 1) * %[3]d])), -1)", Literal(fields.String()), position, width)
}

func expressions(columns []Column) string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = c.expression
	}
	return strings.Join(list, ", ")
}
