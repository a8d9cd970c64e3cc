// Package sqlite reads a query's rows many at a time, into memory that is used again. The driver's
// own way, a call into C for each row and two allocations for each cell, costs more than SQLite's work.
package sqlite

// #include "rows.h"
import "C"

import (
	"errors"
	"io"
	"slices"
	"unsafe"

	_ "github.com/mattn/go-sqlite3" // It compiles SQLite.
)

// DB is an open database, for one goroutine at a time.
type DB struct{ handle *C.sqlite3 }

func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(s + "\x00"))) }

// Open opens the database at a file: URI, which must exist.
func Open(uri string) (*DB, error) {
	db := new(DB)
	if C.sqlite3_open_v2(cString(uri), &db.handle, C.SQLITE_OPEN_READWRITE|C.SQLITE_OPEN_URI|C.SQLITE_OPEN_NOMUTEX, nil) != C.SQLITE_OK {
		defer db.Close()
		return nil, db.failure()
	}
	return db, nil
}

// Close closes the database.
func (db *DB) Close() { C.sqlite3_close_v2(db.handle) }

func (db *DB) failure() error { return errors.New(C.GoString(C.sqlite3_errmsg(db.handle))) }

// Query is a statement that is running.
type Query struct {
	db        *DB
	statement *C.sqlite3_stmt
	status    C.int
}

// Query starts one statement.
func (db *DB) Query(sql string) (*Query, error) {
	var statement *C.sqlite3_stmt
	if C.sqlite3_prepare_v2(db.handle, cString(sql), -1, &statement, nil) != C.SQLITE_OK {
		return nil, db.failure()
	}
	return &Query{db, statement, C.sqlite3_step(statement)}, nil
}

// Close ends the statement.
func (q *Query) Close() { C.sqlite3_finalize(q.statement) }

// Rows are some of a query's rows.
type Rows struct {
	cells []C.cell
	data  []byte
	width int
}

// Read replaces rows with the next ones, of about size bytes or as much as one row takes. The error is
// io.EOF after the last. The rows before an error are read all the same.
func (q *Query) Read(rows *Rows, size int) error {
	// A row costs its reader about this much, however few bytes it has.
	const leastRow = 512
	rows.width, rows.cells = int(C.sqlite3_column_count(q.statement)), rows.cells[:0]
	most := rows.width * (1 + size/leastRow)
	for q.status == C.SQLITE_ROW && len(rows.cells) == 0 {
		rows.cells, rows.data = slices.Grow(rows.cells, most), slices.Grow(rows.data[:0], size)[:size]
		done := C.copy_rows(q.statement, unsafe.SliceData(rows.cells), C.int64_t(most), (*C.char)(unsafe.Pointer(unsafe.SliceData(rows.data))), C.int64_t(size))
		q.status, rows.cells, size = done.status, rows.cells[:done.cells], int(done.wanted)
	}
	switch q.status {
	case C.SQLITE_ROW:
		return nil
	case C.SQLITE_DONE:
		return io.EOF
	}
	return q.db.failure()
}

// Len is the number of rows.
func (r *Rows) Len() int { return len(r.cells) / max(r.width, 1) }

// Size is the number of bytes that the rows take up.
func (r *Rows) Size() int { return len(r.data) }

// At returns a row, which lasts until the rows are replaced.
func (r *Rows) At(i int) Row { return Row{r.cells[i*r.width:][:r.width], r.data} }

// Row is one row.
type Row struct {
	cells []C.cell
	data  []byte
}

// IsNull reports whether a column is NULL.
func (r Row) IsNull(column int) bool { return r.cells[column].kind == C.SQLITE_NULL }

// Number is 0 unless the column holds a number.
func (r Row) Number(column int) float64 { return float64(r.cells[column].number) }

// Bytes is empty unless the column holds a blob, or text, which comes as UTF-8.
func (r Row) Bytes(column int) []byte {
	c := r.cells[column]
	return slices.Clip(r.data[c.start:][:c.length])
}
