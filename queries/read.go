package queries

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// DeclaredViews lists the views that some SQL of our own says it reads.
func DeclaredViews(sql string) (names []string) {
	for line := range strings.Lines(sql) {
		if list, found := strings.CutPrefix(line, "-- views:"); found {
			names = slices.AppendSeq(names, strings.FieldsSeq(list))
		}
	}
	return names
}

// Parameter is the value of a $name in a query.
type Parameter struct{ name, sql string }

// Number is a Parameter that is a whole number.
func Number[N int | int64](name string, value N) Parameter {
	return Parameter{name, fmt.Sprintf("(%d)", value)}
}

// Texts is a Parameter that is a list of texts.
func Texts(name string, values []string) Parameter {
	return Parameter{name, List(values) + "::VARCHAR[]"}
}

// Read runs a query in a workspace, and returns its rows. fields points at where each column goes.
func Read[T any](ctx context.Context, w *Workspace, sql string, fields func(*T) []any, parameters ...Parameter) ([]T, error) {
	if err := w.Need(ctx, DeclaredViews(sql)...); err != nil {
		return nil, Own(err)
	}
	rows, err := collect(ctx, w.Shared, given, fields, filledIn(sql, parameters))
	return rows, Own(err)
}

// filledIn writes the parameters into a query, since DuckDB would plan it twice if they were bound. It leaves out the
// comments, where a text with a line break would not stay text.
func filledIn(sql string, parameters []Parameter) string {
	var replacements []string
	for _, p := range parameters {
		replacements = append(replacements, "$"+p.name, p.sql)
	}
	isComment := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "--") }
	lines := slices.DeleteFunc(strings.Split(sql, "\n"), isComment)
	return strings.NewReplacer(replacements...).Replace(strings.Join(lines, "\n"))
}
