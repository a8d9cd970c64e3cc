// Package table writes rows of a Go type to Parquet and reads them back, with no reflection. The run
// store and the facts are both such tables.
//
// Arrow encodes, compresses and decodes the pages. It works a column at a time, so this package only
// turns rows into columns and back.
package table

import (
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// Column ties one nullable Parquet column to a part of the row type R. Its getter returns false
// for NULL. Its setter is not called for NULL, and may be nil in a table that Go never reads.
type Column[R any] struct {
	Name string
	// SQLType is the type that DuckDB gives the column.
	SQLType string

	physical parquet.Type
	logical  schema.LogicalType

	// A column is reached in one of these three ways.
	text      func(*R) *string
	getBytes  func(*R) ([]byte, bool)
	setBytes  func(*R, []byte)
	getNumber func(*R) (int64, bool)
	setNumber func(*R, int64)
}

// Int32 is a column of integers that fit 32 bits.
func Int32[R any](name string, get func(*R) (int64, bool), set func(*R, int64)) Column[R] {
	return Column[R]{Name: name, SQLType: "INTEGER", physical: parquet.Types.Int32, getNumber: get, setNumber: set}
}

// Int64 is a column of integers.
func Int64[R any](name string, get func(*R) (int64, bool), set func(*R, int64)) Column[R] {
	return Column[R]{Name: name, SQLType: "BIGINT", physical: parquet.Types.Int64, getNumber: get, setNumber: set}
}

// Bool is a column of truth values, given as 0 and 1, that only SQL reads.
func Bool[R any](name string, get func(*R) (int64, bool)) Column[R] {
	return Column[R]{Name: name, SQLType: "BOOLEAN", physical: parquet.Types.Boolean, getNumber: get}
}

// Time is a column of moments, NULL for the zero time. It keeps microseconds because Spark cannot
// read nanoseconds.
func Time[R any](name string, at func(*R) *time.Time) Column[R] {
	c := Int64(name,
		func(r *R) (int64, bool) { t := at(r); return t.UnixMicro(), !t.IsZero() },
		func(r *R, micros int64) { *at(r) = time.UnixMicro(micros).UTC() })
	c.SQLType, c.logical = "TIMESTAMPTZ", schema.NewTimestampLogicalType(true, schema.TimeUnitMicros)
	return c
}

// Text is a column of text, NULL when empty. Invalid UTF-8 is replaced, because one such value
// fails every DuckDB query that reads the column.
func Text[R any](name string, at func(*R) *string) Column[R] {
	c := Raw(name, at)
	c.SQLType, c.logical = "VARCHAR", schema.StringLogicalType{}
	return c
}

// Raw is a column of short byte strings that are kept exactly, NULL when empty.
func Raw[R any](name string, at func(*R) *string) Column[R] {
	return Column[R]{Name: name, SQLType: "BLOB", physical: parquet.Types.ByteArray, text: at}
}

// Through returns a column of text that is written as change gives it. It is for one goroutine, and
// Go cannot read it back.
func (c Column[R]) Through(change func(string) string) Column[R] {
	at := c.text
	var changed string
	c.text = func(r *R) *string {
		changed = change(*at(r))
		return &changed
	}
	return c
}

// Bytes is a column of byte strings of any size. A value that is read points into the reader's
// buffer, must not be changed, and lasts until the next row.
func Bytes[R any](name string, get func(*R) ([]byte, bool), set func(*R, []byte)) Column[R] {
	return Column[R]{Name: name, SQLType: "BLOB", physical: parquet.Types.ByteArray, getBytes: get, setBytes: set}
}

// bytesSetter returns what gives a row its value in a column of text or bytes. It is for one goroutine.
func (c *Column[R]) bytesSetter() func(*R, []byte) {
	if c.text == nil {
		return func(row *R, value []byte) { c.setBytes(row, slices.Clip(value)) }
	}
	// Most texts are one of a few, such as the methods, and need not be allocated for every row.
	var lastOfLength [16]string
	return func(row *R, value []byte) {
		last := &lastOfLength[len(value)%len(lastOfLength)]
		if *last != string(value) {
			*last = string(value)
		}
		*c.text(row) = *last
	}
}
