package table

import (
	"io"
	"math"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// Packing trades a file's size against the time to write it.
type Packing int

// The packings.
const (
	// Small is for files that are kept.
	Small Packing = iota
	// Quick is for files that are derived or thrown away.
	Quick
)

// Writer writes one Parquet file. The same groups give the same bytes, on any number of cores.
type Writer[R any] struct {
	file   *file.Writer
	values []parquet.ByteArray
}

// NewWriter starts a file on out, which it never closes.
func NewWriter[R any](out io.Writer, columns []Column[R], packing Packing) (*Writer[R], error) {
	fields := make(schema.FieldList, len(columns))
	for i, c := range columns {
		node, err := schema.NewPrimitiveNodeLogical(c.Name, parquet.Repetitions.Optional, c.logical, c.physical, -1, -1)
		if err != nil {
			return nil, err
		}
		fields[i] = node
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1)
	if err != nil {
		return nil, err
	}
	// Arrow would close out if it saw that it can be closed.
	unclosable := struct{ io.Writer }{out}
	f, err := file.NewParquetWriterWithError(unclosable, root, file.WithWriterProps(properties(columns, packing)))
	return &Writer[R]{file: f}, err
}

func properties[R any](columns []Column[R], packing Packing) *parquet.WriterProperties {
	options := []parquet.WriterProperty{
		parquet.WithCreatedBy("rejudge"),
		parquet.WithAllocator(recycler{}),
		// The caller bounds a row group, so each of its columns can be one page with one dictionary. If Arrow
		// gave up on a dictionary midway, it would list the two encodings in the footer in random order.
		parquet.WithDictionaryPageSizeLimit(math.MaxInt32),
		parquet.WithDataPageSize(math.MaxInt32),
		parquet.WithBatchSize(math.MaxInt32),
		// A query passes over row groups by the least and greatest number, and has no use for long texts.
		parquet.WithMaxStatsSize(8),
	}
	if packing == Small {
		options = append(options, parquet.WithCompression(compress.Codecs.Zstd), parquet.WithCompressionLevel(1))
	} else {
		options = append(options, parquet.WithCompression(compress.Codecs.Snappy))
	}
	for _, c := range columns {
		if c.SQLType == "BLOB" {
			options = append(options, parquet.WithStatsFor(c.Name, false))
		}
		if c.physical != parquet.Types.Int64 {
			continue
		}
		// Positions and times hardly ever repeat, but differ little from row to row.
		options = append(options, parquet.WithDictionaryFor(c.Name, false))
		if packing == Small {
			options = append(options, parquet.WithEncodingFor(c.Name, parquet.Encodings.DeltaBinaryPacked))
		}
	}
	return parquet.NewWriterProperties(options...)
}

// Write writes one row group, which must have a row.
func (w *Writer[R]) Write(g *Group[R]) error {
	group, err := w.file.AppendRowGroupChecked()
	if err != nil {
		return err
	}
	for i := range g.chunks {
		column, err := group.NextColumn()
		if err != nil {
			return err
		}
		g.chunks[i].padWithNulls(g.rows)
		if err := w.writeChunk(column, &g.chunks[i]); err != nil {
			return err
		}
	}
	return group.Close()
}

func (w *Writer[R]) writeChunk(column file.ColumnChunkWriter, c *chunk) (err error) {
	switch column := column.(type) {
	case *file.ByteArrayColumnChunkWriter:
		_, err = column.WriteBatch(w.byteStrings(c), c.levels, nil)
	case *file.Int64ColumnChunkWriter:
		_, err = column.WriteBatch(c.numbers, c.levels, nil)
	case *file.Int32ColumnChunkWriter:
		_, err = column.WriteBatch(converted(c.numbers, func(n int64) int32 { return int32(n) }), c.levels, nil)
	case *file.BooleanColumnChunkWriter:
		_, err = column.WriteBatch(converted(c.numbers, func(n int64) bool { return n != 0 }), c.levels, nil)
	}
	return err
}

// byteStrings returns the values of a chunk. They last until the next call.
func (w *Writer[R]) byteStrings(c *chunk) []parquet.ByteArray {
	w.values = w.values[:0]
	start := 0
	for _, end := range c.ends {
		w.values = append(w.values, c.data[start:end])
		start = end
	}
	return w.values
}

func converted[V any](numbers []int64, convert func(int64) V) []V {
	values := make([]V, len(numbers))
	for i, n := range numbers {
		values[i] = convert(n)
	}
	return values
}

// Close writes the footer, without which the file cannot be read.
func (w *Writer[R]) Close() error { return w.file.Close() }
