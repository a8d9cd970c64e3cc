package queries

import (
	"context"
	"database/sql"
	"fmt"
)

// Runner runs SQL.
type Runner struct{ on connection }

// connection is a *sql.Conn, or a *sql.DB, which runs each statement on whichever of its connections is free.
type connection interface {
	ExecContext(ctx context.Context, query string, arguments ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, arguments ...any) (*sql.Rows, error)
}

// Exec runs statements of our own. A user's SQL goes through Check first.
func (r Runner) Exec(ctx context.Context, statements string) error {
	_, err := r.on.ExecContext(ctx, statements)
	return err
}

// given stands for a query that is passed as a parameter. The driver prepares every statement, and
// DuckDB plans one that reads Parquet again when it is run. This way it is planned only then.
const given = "FROM query($1)"

func (r Runner) execOver(ctx context.Context, statement, query string) error {
	_, err := r.on.ExecContext(ctx, statement, query)
	return err
}

// Insert adds some columns of a query's result to those of the same names in a table.
func (r Runner) Insert(ctx context.Context, table, columns, query string) error {
	return r.execOver(ctx, fmt.Sprintf("INSERT INTO %s BY NAME SELECT %s %s", identifier(table), columns, given), query)
}

// SaveParquet writes the result of a query to a file in one of the allowed folders, in no set order.
func (r Runner) SaveParquet(ctx context.Context, query, path string) error {
	return r.execOver(ctx, fmt.Sprintf("COPY (%s) TO %s (FORMAT parquet, PRESERVE_ORDER false, USE_TMP_FILE false, WRITE_BLOOM_FILTER false)", given, Literal(absolute(path))), query)
}

// Collect runs a query and returns its rows. fields points at where each column goes, and the arguments
// are the values of the query's parameters.
func Collect[T any](ctx context.Context, d *DB, query string, fields func(*T) []any, arguments ...any) ([]T, error) {
	return collect(ctx, d.Runner, query, fields, arguments...)
}

func collect[T any](ctx context.Context, r Runner, query string, fields func(*T) []any, arguments ...any) ([]T, error) {
	rows, err := r.on.QueryContext(ctx, query, arguments...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var all []T
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// Values runs a query of one column.
func Values[T any](ctx context.Context, d *DB, query string) ([]T, error) {
	return Collect(ctx, d, query, Single[T])
}

// Single points at the one field of a row that has one column.
func Single[T any](value *T) []any { return []any{value} }
