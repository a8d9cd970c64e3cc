// Package table writes rows of a Go type to Parquet and reads them back, a column at a time and
// with no reflection. The run store and the facts are both such tables.
package table

import (
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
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
	buffer   func() buffer[R]
	cursor   func(file.ColumnChunkReader) cursor[R]
}

// Int32 is a column of small integers.
func Int32[R any](name string, get func(*R) (int32, bool), set func(*R, int32)) Column[R] {
	return fixed(Column[R]{Name: name, SQLType: "INTEGER", physical: parquet.Types.Int32}, get, set)
}

// Int64 is a column of integers.
func Int64[R any](name string, get func(*R) (int64, bool), set func(*R, int64)) Column[R] {
	return fixed(Column[R]{Name: name, SQLType: "BIGINT", physical: parquet.Types.Int64}, get, set)
}

// Bool is a column of truth values.
func Bool[R any](name string, get func(*R) (bool, bool), set func(*R, bool)) Column[R] {
	return fixed(Column[R]{Name: name, SQLType: "BOOLEAN", physical: parquet.Types.Boolean}, get, set)
}

// Time is a column of moments, NULL for the zero time. It keeps microseconds because Spark cannot
// read nanoseconds.
func Time[R any](name string, at func(*R) *time.Time) Column[R] {
	return fixed(Column[R]{
		Name: name, SQLType: "TIMESTAMPTZ", physical: parquet.Types.Int64,
		logical: schema.NewTimestampLogicalType(true, schema.TimeUnitMicros),
	},
		func(r *R) (int64, bool) { t := at(r); return t.UnixMicro(), !t.IsZero() },
		func(r *R, micros int64) { *at(r) = time.UnixMicro(micros).UTC() })
}

// Text is a column of text, NULL when empty. Invalid UTF-8 is replaced, because one such value
// fails every DuckDB query that reads the column.
func Text[R any, S ~string](name string, at func(*R) *S) Column[R] {
	c := Raw(name, at)
	c.SQLType, c.logical = "VARCHAR", schema.StringLogicalType{}
	c.buffer = func() buffer[R] { return &textBuffer[R, S]{at: at, isText: true} }
	return c
}

// Raw is a column of short byte strings that are kept exactly, NULL when empty.
func Raw[R any, S ~string](name string, at func(*R) *S) Column[R] {
	return Column[R]{
		Name: name, SQLType: "BLOB", physical: parquet.Types.ByteArray,
		buffer: func() buffer[R] { return &textBuffer[R, S]{at: at} },
		cursor: func(chunk file.ColumnChunkReader) cursor[R] {
			var known interned
			return newCursor(chunk.(*file.ByteArrayColumnChunkReader).ReadBatchInPage,
				func(r *R, v parquet.ByteArray) { *at(r) = S(known.text(v)) })
		},
	}
}

// Bytes is a column of byte strings of any size. A value that is read points into the reader's
// buffer and lasts until the next row.
func Bytes[R any](name string, get func(*R) ([]byte, bool), set func(*R, []byte)) Column[R] {
	return Column[R]{
		Name: name, SQLType: "BLOB", physical: parquet.Types.ByteArray,
		buffer: func() buffer[R] { return &bytesBuffer[R]{get: get} },
		cursor: func(chunk file.ColumnChunkReader) cursor[R] {
			return newCursor(chunk.(*file.ByteArrayColumnChunkReader).ReadBatchInPage,
				func(r *R, v parquet.ByteArray) { set(r, v[:len(v):len(v)]) })
		},
	}
}

func fixed[R any, V int32 | int64 | bool](c Column[R], get func(*R) (V, bool), set func(*R, V)) Column[R] {
	c.buffer = func() buffer[R] { return &fixedBuffer[R, V]{get: get} }
	c.cursor = func(chunk file.ColumnChunkReader) cursor[R] {
		return newCursor(chunk.(batchReader[V]).ReadBatch, set)
	}
	return c
}
