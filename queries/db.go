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
	Runner
	pool    *sql.DB
	conn    *sql.Conn
	scratch string
	// memory is how many bytes DuckDB may hold.
	memory int64
	// defined holds the SQL of each view that exists.
	defined map[string]string
	// hasWorkspace means that there may be tables and views that all connections share.
	hasWorkspace bool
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
	access.Memory = cmp.Or(access.Memory, UsualMemory)
	d := &DB{scratch: scratch, memory: access.Memory, defined: map[string]string{}}
	if err := d.connect(ctx, access); err != nil {
		return nil, errors.Join(fmt.Errorf("DuckDB did not start: %w", err), d.Close())
	}
	return d, nil
}

func (d *DB) connect(ctx context.Context, access Access) (err error) {
	if d.pool, err = sql.Open("duckdb", ""); err != nil {
		return err
	}
	if d.conn, err = d.pool.Conn(ctx); err != nil {
		return err
	}
	d.Runner = Runner{d.conn}
	// What is temporary belongs to one connection, and a Workspace has several.
	macros := strings.ReplaceAll(file("views/macros.sql"), "TEMP MACRO", "MACRO")
	return d.Exec(ctx, d.lockDown(access)+macros)
}

// mostAtOnce is how many threads DuckDB has the memory for.
func (d *DB) mostAtOnce() int { return max(1, int(d.memory/memoryPerThread)) }

func (d *DB) threads() int { return min(runtime.GOMAXPROCS(0), d.mostAtOnce()) }

// lockDown keeps to an order, since each of the last three settings forbids those before it.
func (d *DB) lockDown(access Access) string {
	settings := []string{
		"autoinstall_known_extensions = false",
		"autoload_known_extensions = false",
		"TimeZone = 'UTC'",
		"Calendar = 'gregorian'",
		"enable_external_file_cache = false",
		// These would gather 2,048 rows before passing any on, however large their bodies.
		"enable_caching_operators = false",
		fmt.Sprintf("parquet_metadata_cache = %t", !access.OnePass),
		fmt.Sprintf("memory_limit = '%dB'", access.Memory),
		fmt.Sprintf("threads = %d", d.threads()),
		"allowed_configs = ['threads']",
		"temp_directory = " + Literal(filepath.Join(d.scratch, "spill")),
		"allowed_paths = " + List(bothSpellings(access.Files)),
		"allowed_directories = " + List(bothSpellings(append([]string{d.scratch}, access.Folders...))),
		"enable_external_access = false",
		"lock_configuration = true",
	}
	return "SET GLOBAL " + strings.Join(settings, "; SET GLOBAL ") + ";\n"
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
