package table

import (
	"fmt"
	"io"
	"iter"

	"github.com/apache/arrow-go/v18/parquet/file"
)

// Reader reads one Parquet file. Different row groups may be read at the same time.
type Reader[R any] struct {
	file    *file.Reader
	columns []Column[R]
}

// Open opens a file to read the given columns, which it finds by name.
func Open[R any](path string, columns []Column[R]) (*Reader[R], error) {
	f, err := file.OpenParquetFile(path, false)
	if err != nil {
		return nil, err
	}
	for _, c := range columns {
		i := f.MetaData().Schema.ColumnIndexByName(c.Name)
		if i < 0 || f.MetaData().Schema.Column(i).PhysicalType() != c.physical {
			_ = f.Close()
			return nil, fmt.Errorf("it has no %s column %q", c.SQLType, c.Name)
		}
	}
	return &Reader[R]{f, columns}, nil
}

// Close closes the file.
func (r *Reader[R]) Close() error { return r.file.Close() }

// Groups returns the number of rows in each row group.
func (r *Reader[R]) Groups() []int64 {
	rows := make([]int64, r.file.NumRowGroups())
	for i := range rows {
		rows[i] = r.file.MetaData().RowGroups[i].NumRows
	}
	return rows
}

// Rows yields the rows of one row group. Each lasts until the next.
func (r *Reader[R]) Rows(group int) iter.Seq2[*R, error] {
	return func(yield func(*R, error) bool) {
		rowGroup := r.file.RowGroup(group)
		cursors := make([]cursor[R], len(r.columns))
		for i, c := range r.columns {
			chunk, err := rowGroup.Column(r.file.MetaData().Schema.ColumnIndexByName(c.Name))
			if err != nil {
				yield(nil, err)
				return
			}
			defer func() { _ = chunk.Close() }()
			cursors[i] = c.cursor(chunk)
		}
		rows := make([]R, batchRows)
		for left := int(rowGroup.NumRows()); left > 0; {
			n, err := fill(rows[:min(left, batchRows)], cursors)
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range n {
				if !yield(&rows[i], nil) {
					return
				}
			}
			left -= n
		}
	}
}

// fill reads as many rows as every column can give from its current page, a column at a time.
func fill[R any](rows []R, cursors []cursor[R]) (int, error) {
	for _, c := range cursors {
		ready, err := c.Ready()
		if err != nil {
			return 0, err
		}
		rows = rows[:min(len(rows), ready)]
	}
	clear(rows)
	for _, c := range cursors {
		c.Give(rows)
	}
	return len(rows), nil
}

type cursor[R any] interface {
	// Ready returns how many rows Give can take, which is at least one.
	Ready() (int, error)
	Give(rows []R)
}

type batchReader[V any] interface {
	ReadBatch(size int64, values []V, defined, repeated []int16) (rows int64, present int, err error)
}

// batchRows rows fit in the processor's cache.
const batchRows = 256

// batchCursor steps through one column. It reads the next batch only when a row needs it, since
// the values of the last batch may point into the page that this replaces.
type batchCursor[R, V any] struct {
	read    func(int64, []V, []int16, []int16) (int64, int, error)
	set     func(*R, V)
	present [batchRows]V
	defined [batchRows]int16

	row, rows, value, values int
}

func newCursor[R, V any](read func(int64, []V, []int16, []int16) (int64, int, error), set func(*R, V)) cursor[R] {
	return &batchCursor[R, V]{read: read, set: set}
}

func (c *batchCursor[R, V]) Ready() (int, error) {
	if c.row == c.rows {
		rows, values, err := c.read(batchRows, c.present[:], c.defined[:], nil)
		if err != nil {
			return 0, err
		}
		if rows == 0 {
			return 0, io.ErrUnexpectedEOF
		}
		c.row, c.rows, c.value, c.values = 0, int(rows), 0, values
	}
	return c.rows - c.row, nil
}

func (c *batchCursor[R, V]) Give(rows []R) {
	if c.value < c.values {
		for i, defined := range c.defined[c.row : c.row+len(rows)] {
			if defined == 1 {
				c.set(&rows[i], c.present[c.value])
				c.value++
			}
		}
	}
	c.row += len(rows)
}

// interned saves an allocation for each value of a column that has few distinct ones.
type interned [64]string

func (known *interned) text(b []byte) string {
	if len(b) == 0 {
		return ""
	}
	slot := &known[(len(b)*7+int(b[0])*3+int(b[len(b)/2])+int(b[len(b)-1]))%len(known)]
	if *slot != string(b) {
		*slot = string(b)
	}
	return *slot
}
