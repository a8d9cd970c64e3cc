package queries

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/duckdb/duckdb-go/v2"
)

func (d *DB) bind(ctx context.Context, s Statement, arguments map[string]string) (bound []any, err error) {
	wanted := sync.OnceValue(func() map[string]duckdb.Type { return d.parameterTypes(ctx, s) })
	for _, name := range s.parameters {
		value, given := arguments[name]
		if !given {
			return nil, fmt.Errorf("the query has a parameter $%s; give it a value with --param %[1]s=VALUE", name)
		}
		bound = append(bound, argument(name, value, wanted))
	}
	for name := range arguments {
		if !slices.Contains(s.parameters, name) {
			return nil, fmt.Errorf("the query has no parameter $%s", name)
		}
	}
	return bound, nil
}

var decimal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?(0|[1-9]\d*)\.\d+$`) })

// argument is a number if it is written as one would be, and text is not wanted. 007 stays text, and
// so does the version 4.10 unless a number is wanted.
func argument(name, value string, wanted func() map[string]duckdb.Type) sql.NamedArg {
	if whole, err := strconv.ParseInt(value, 10, 64); err == nil && strconv.FormatInt(whole, 10) == value && wanted()[name] != duckdb.TYPE_VARCHAR {
		return sql.Named(name, whole)
	}
	if fraction, err := strconv.ParseFloat(value, 64); err == nil && decimal().MatchString(value) {
		if kind := wanted()[name]; isNumeric(kind) || kind != duckdb.TYPE_VARCHAR && strconv.FormatFloat(fraction, 'f', -1, 64) == value {
			return sql.Named(name, fraction)
		}
	}
	return sql.Named(name, value)
}

func isNumeric(kind duckdb.Type) bool {
	return duckdb.TYPE_TINYINT <= kind && kind <= duckdb.TYPE_DOUBLE || kind == duckdb.TYPE_HUGEINT || kind == duckdb.TYPE_DECIMAL
}

// parameterTypes has what each parameter's place asks for, where DuckDB can tell.
func (d *DB) parameterTypes(ctx context.Context, s Statement) map[string]duckdb.Type {
	types := map[string]duckdb.Type{}
	// A statement that cannot be prepared fails when it is run.
	_ = d.conn.Raw(func(conn any) error {
		prepared, err := conn.(*duckdb.Conn).PrepareContext(ctx, s.SQL)
		if err != nil {
			return err
		}
		statement := prepared.(*duckdb.Stmt)
		for n := 1; n <= statement.NumInput(); n++ {
			name, _ := statement.ParamName(n)
			types[name], _ = statement.ParamType(n)
		}
		return statement.Close()
	})
	return types
}
