// Package queries is the way into SQL: a DuckDB connection that can read only what it was given,
// the views over runs, the named queries, and the formats that results are written in.
package queries

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"
)

// UsualMemory is how many bytes DuckDB may hold before it spills to disk.
const UsualMemory = 640 << 20

// memoryPerThread is what one thread needs to scan and sort; with less, DuckDB fails in place of spilling.
const memoryPerThread = 150 << 20

// Access is all that a connection may touch.
type Access struct {
	Files []string
	// Folders can be written as well as read, so a run's own is never among them.
	Folders []string
	// Memory is a number of bytes; 0 means UsualMemory.
	Memory int64
	// OnePass means that most files are read once, so that their footers are not worth keeping.
	OnePass bool
}

// DB is one connection. It is for one goroutine.
type DB struct {
	pool    *sql.DB
	conn    *sql.Conn
	scratch string
	// defined holds the SQL of each view that exists.
	defined map[string]string
}

// Open starts DuckDB with no network, no extensions and no files but those given.
func Open(ctx context.Context, access Access) (*DB, error) {
	for _, path := range slices.Concat(access.Folders, access.Files) {
		if path = absolute(path); !utf8.ValidString(path) {
			return nil, fmt.Errorf("DuckDB cannot open %q, since the path is not UTF-8; rename the folder", path)
		}
	}
	scratch, err := os.MkdirTemp("", "rejudge-sql-")
	if err != nil {
		return nil, err
	}
	d := &DB{scratch: scratch, defined: map[string]string{}}
	if d.pool, err = sql.Open("duckdb", ""); err == nil {
		d.conn, err = d.pool.Conn(ctx)
	}
	if err == nil {
		err = d.Exec(ctx, lockDown(access, scratch)+file("views/macros.sql"))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("DuckDB did not start: %w", err), d.Close())
	}
	return d, nil
}

// lockDown keeps to an order, since each of the last three settings forbids those before it.
func lockDown(access Access, scratch string) string {
	memory := cmp.Or(access.Memory, UsualMemory)
	threads := max(1, min(int64(runtime.GOMAXPROCS(0)), memory/memoryPerThread))
	settings := []string{
		"autoinstall_known_extensions = false",
		"autoload_known_extensions = false",
		"TimeZone = 'UTC'",
		"Calendar = 'gregorian'",
		"enable_external_file_cache = false",
		// These would gather 2,048 rows before passing any on, however large their bodies.
		"enable_caching_operators = false",
		fmt.Sprintf("parquet_metadata_cache = %t", !access.OnePass),
		fmt.Sprintf("memory_limit = '%dB'", memory),
		fmt.Sprintf("threads = %d", threads),
		"temp_directory = " + Literal(filepath.Join(scratch, "spill")),
		"allowed_paths = " + List(bothSpellings(access.Files)),
		"allowed_directories = " + List(bothSpellings(append([]string{scratch}, access.Folders...))),
		"enable_external_access = false",
		"lock_configuration = true",
	}
	return "SET " + strings.Join(settings, "; SET ") + ";\n"
}

// DuckDB reads every path as a glob, and checks access both before and after expanding it.
func bothSpellings(paths []string) (spellings []string) {
	for _, path := range paths {
		spellings = append(spellings, absolute(path), glob(path))
	}
	return slices.Compact(spellings)
}

// Close ends the connection and deletes what it spilled.
func (d *DB) Close() (err error) {
	if d.conn != nil {
		err = d.conn.Close()
	}
	if d.pool != nil {
		err = errors.Join(err, d.pool.Close())
	}
	return errors.Join(err, os.RemoveAll(d.scratch))
}

// Exec runs statements of our own. A user's SQL goes through Check first.
func (d *DB) Exec(ctx context.Context, statements string) error {
	_, err := d.conn.ExecContext(ctx, statements)
	return err
}

// given stands for a query that is passed as a parameter. The driver prepares every statement, and
// DuckDB plans one that reads Parquet again when it is run. This way it is planned only then.
const given = "FROM query($1)"

func (d *DB) execOver(ctx context.Context, statement, query string) error {
	_, err := d.conn.ExecContext(ctx, statement, query)
	return err
}

// Keep runs a query once and gives its result a name. A large result goes to a file, where it
// takes none of the memory that sorts and joins need, and is not spilt and read back by each.
func (d *DB) Keep(ctx context.Context, name, query string, large bool) error {
	if !large {
		return d.execOver(ctx, fmt.Sprintf("CREATE OR REPLACE TEMP TABLE %s AS %s", name, given), query)
	}
	path := filepath.Join(d.scratch, name+".parquet")
	if err := d.SaveParquet(ctx, query, path); err != nil {
		return err
	}
	return d.Exec(ctx, fmt.Sprintf("CREATE OR REPLACE TEMP VIEW %s AS FROM read_parquet(%s, hive_partitioning = false)", name, Literal(glob(path))))
}

// SaveParquet writes the result of a query to a file in one of the allowed folders, in no set order.
func (d *DB) SaveParquet(ctx context.Context, query, path string) error {
	return d.execOver(ctx, fmt.Sprintf("COPY (%s) TO %s (FORMAT parquet, PRESERVE_ORDER false, USE_TMP_FILE false, WRITE_BLOOM_FILTER false)", given, Literal(absolute(path))), query)
}

// Collect runs a query and returns its rows. fields points at where each column goes, and the arguments
// are the values of the query's parameters.
func Collect[T any](ctx context.Context, d *DB, query string, fields func(*T) []any, arguments ...any) ([]T, error) {
	rows, err := d.conn.QueryContext(ctx, query, arguments...)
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
	return Collect(ctx, d, query, func(value *T) []any { return []any{value} })
}
