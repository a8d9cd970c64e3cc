package table

import (
	"io"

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

// dictionaryLimit is above the size of any row group, so that a header list or a body that
// repeats within a group is stored once.
const dictionaryLimit = 256 << 20

// pageBytes keeps a page, and the copies made on the way to compressing it, in the processor's cache.
const pageBytes = 256 << 10

// Writer writes one Parquet file.
type Writer[R any] struct{ file *file.Writer }

// NewWriter starts a file on out, which it never closes.
func NewWriter[R any](out io.Writer, columns []Column[R], packing Packing) (*Writer[R], error) {
	properties := []parquet.WriterProperty{
		parquet.WithCreatedBy("rejudge"),
		parquet.WithAllocator(new(recycler)),
		parquet.WithDictionaryPageSizeLimit(dictionaryLimit),
		parquet.WithBatchSize(8192),
		parquet.WithDataPageSize(pageBytes),
		parquet.WithCompression(compress.Codecs.Zstd),
		parquet.WithCompressionLevel(1),
	}
	if packing == Quick {
		properties = append(properties, parquet.WithCompression(compress.Codecs.Snappy))
	}
	fields := make(schema.FieldList, len(columns))
	for i, c := range columns {
		node, err := schema.NewPrimitiveNodeLogical(c.Name, parquet.Repetitions.Optional, c.logical, c.physical, -1, -1)
		if err != nil {
			return nil, err
		}
		fields[i] = node
		// No query skips row groups by the least and greatest of a byte string, and finding
		// them costs two comparisons a value.
		isBytes := c.physical == parquet.Types.ByteArray
		properties = append(properties, parquet.WithStatsFor(c.Name, !isBytes), parquet.WithDictionaryFor(c.Name, isBytes))
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1)
	if err != nil {
		return nil, err
	}
	f, err := file.NewParquetWriterWithError(struct{ io.Writer }{out}, root,
		file.WithWriterProps(parquet.NewWriterProperties(properties...)))
	return &Writer[R]{f}, err
}

// Write writes one row group.
func (w *Writer[R]) Write(g *Group[R]) error {
	rowGroup, err := w.file.AppendRowGroupChecked()
	if err != nil {
		return err
	}
	for i := range w.file.NumColumns() {
		chunk, err := rowGroup.NextColumn()
		if err != nil {
			return err
		}
		if err := g.buffers[i].Write(chunk); err != nil {
			return err
		}
	}
	return rowGroup.Close()
}

// Close writes the footer, without which the file cannot be read.
func (w *Writer[R]) Close() error { return w.file.Close() }
