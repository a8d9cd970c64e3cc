package queries

import (
	"context"
	"embed"
	"fmt"
	"maps"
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

var (
	verdictViews = []string{"findings", "problems", "suppressed", "not_checked"}
	plainViews   = []string{"runs", "operations", "catalogue", "exchanges", "coverage", "error_buckets"}
	viewNames    = slices.Concat(plainViews, verdictViews)
)

// Provide defines the views that a statement reads, over no more files than it needs.
func (d *DB) Provide(ctx context.Context, v *Views, s Statement) error {
	changes := map[string]string{}
	var script strings.Builder
	for _, name := range slices.Concat(viewNames, s.named) {
		if !s.ReadsTable(name) || changes[name] != "" {
			continue
		}
		if definition := v.define(name, s); d.defined[name] != definition {
			changes[name] = definition
			script.WriteString(definition)
		}
	}
	if len(changes) == 0 {
		return nil
	}
	if err := d.Exec(ctx, script.String()); err != nil {
		return err
	}
	maps.Copy(d.defined, changes)
	return nil
}

// Script returns SQL that opens every view and named query in any DuckDB.
func (d *DB) Script(ctx context.Context, v *Views) (string, error) {
	// What will be asked is not known, so it may read any column.
	anything := Statement{wide: true, tables: map[string]bool{}, columns: map[string]bool{}}
	for _, named := range AllNamed() {
		anything.tables[named.Name] = true
	}
	if err := d.followNamed(ctx, &anything); err != nil {
		return "", err
	}
	script := "SET TimeZone = 'UTC';\n" + file("views/macros.sql")
	names := slices.Concat(viewNames, anything.named)
	for i, name := range names {
		if !slices.Contains(names[:i], name) {
			script += v.define(name, anything)
		}
	}
	return script, nil
}

func (v *Views) define(name string, s Statement) string {
	query := strings.TrimSpace(v.query(name, s))
	return fmt.Sprintf("CREATE OR REPLACE TEMP VIEW %s AS\n%s;\n", identifier(name), query)
}

func (v *Views) query(view string, s Statement) string {
	switch view {
	case "runs":
		return inline(v.Runs)
	case "operations":
		return inline(v.operations())
	case "catalogue":
		return inline(v.Kinds)
	case "exchanges":
		return v.exchanges(s)
	case "findings", "problems", "suppressed":
		return with("charged", v.charged(), file("views/"+view+".sql"))
	case "coverage":
		return v.coverage()
	case "error_buckets":
		return v.errorBuckets()
	case "not_checked":
		return with("verdicts", v.verdicts(), file("views/not_checked.sql"))
	}
	return file("named/" + view + ".sql")
}

func (v *Views) operations() (all []Operation) {
	for _, r := range v.Runs {
		for _, o := range r.Operations {
			o.Run = r.Name
			all = append(all, o)
		}
	}
	return all
}

func (v *Views) charged() string {
	var suppressions []numbered
	for i, s := range v.Suppressions {
		suppressions = append(suppressions, numbered{s, i})
	}
	query := with("verdicts", v.verdicts(), file("views/charged.sql"))
	query = with("kinds", inline(v.Kinds), query)
	return with("suppressions", inline(suppressions), query)
}

// with gives a query a table of its own, which no other query sees.
func with(name, table, query string) string {
	return fmt.Sprintf("WITH %s AS NOT MATERIALIZED (%s\n)\nFROM (%s\n)", name, table, query)
}
