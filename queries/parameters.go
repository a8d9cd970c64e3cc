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
	texts := sync.OnceValue(func() []string { return d.textParameters(ctx, s) })
	for _, name := range s.parameters {
		value, given := arguments[name]
		if !given {
			return nil, fmt.Errorf("the query has a parameter $%s; give it a value with --param %[1]s=VALUE", name)
		}
		if number, isNumber := numberIn(value); isNumber && !slices.Contains(texts(), name) {
			bound = append(bound, sql.Named(name, number))
		} else {
			bound = append(bound, sql.Named(name, value))
		}
	}
	for name := range arguments {
		if !slices.Contains(s.parameters, name) {
			return nil, fmt.Errorf("the query has no parameter $%s", name)
		}
	}
	return bound, nil
}

// numberIn takes only what is written as a number would be: 007 stays text.
func numberIn(value string) (number any, isNumber bool) {
	if whole, err := strconv.ParseInt(value, 10, 64); err == nil && strconv.FormatInt(whole, 10) == value {
		return whole, true
	}
	fraction, err := strconv.ParseFloat(value, 64)
	return fraction, err == nil && regexp.MustCompile(`^-?(0|[1-9]\d*)\.\d+$`).MatchString(value)
}

// textParameters lists those that stand where text is wanted, so that the version 4.10 is not taken for 4.1.
func (d *DB) textParameters(ctx context.Context, s Statement) (names []string) {
	// A statement that cannot be prepared fails when it is run.
	_ = d.conn.Raw(func(conn any) error {
		prepared, err := conn.(*duckdb.Conn).PrepareContext(ctx, s.SQL)
		if err != nil {
			return err
		}
		statement := prepared.(*duckdb.Stmt)
		for n := 1; n <= statement.NumInput(); n++ {
			if kind, _ := statement.ParamType(n); kind == duckdb.TYPE_VARCHAR {
				name, _ := statement.ParamName(n)
				names = append(names, name)
			}
		}
		return statement.Close()
	})
	return names
}
