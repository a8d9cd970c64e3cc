package table

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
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

const (
	magic            = "PAR1"
	compressionLevel = 1
)

// Writer writes one Parquet file.
type Writer[R any] struct {
	out    counted
	codec  compress.Compression
	footer *metadata.FileMetaDataBuilder
	groups int16

	page       []byte
	compressed bytes.Buffer
}

// counted knows its place in the file. After a write has failed, every later one fails.
type counted struct {
	out io.Writer
	at  int64
	err error
}

func (c *counted) Write(b []byte) (n int, err error) {
	if c.err == nil {
		n, c.err = c.out.Write(b)
		c.at += int64(n)
	}
	return n, c.err
}

func (c *counted) Tell() int64 { return c.at }

// NewWriter starts a file on out, which it never closes.
func NewWriter[R any](out io.Writer, columns []Column[R], packing Packing) (*Writer[R], error) {
	w := &Writer[R]{out: counted{out: out}, codec: compress.Codecs.Zstd}
	if packing == Quick {
		w.codec = compress.Codecs.Snappy
	}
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
	properties := parquet.NewWriterProperties(parquet.WithCreatedBy("rejudge"), parquet.WithCompression(w.codec))
	w.footer = metadata.NewFileMetadataBuilder(schema.NewSchema(root), properties, nil)
	_, err = io.WriteString(&w.out, magic)
	return w, err
}

// Write writes one row group, which must have a row.
func (w *Writer[R]) Write(g *Group[R]) error {
	group := w.footer.AppendRowGroup()
	group.SetNumRows(g.rows)
	for i, c := range g.chunks {
		if err := w.writeChunk(c, g.rows, group.NextColumnChunk(), int16(i)); err != nil {
			return err
		}
	}
	w.groups++
	return group.Finish(0, w.groups-1)
}

func (w *Writer[R]) writeChunk(c *chunk, rows int, about *metadata.ColumnChunkMetaDataBuilder, column int16) error {
	pages, err := file.NewPageWriter(&w.out, w.codec, compressionLevel, about, w.groups, column, memory.DefaultAllocator, false, nil, nil)
	if err == nil && c.repeats() {
		_, err = pages.WriteDictionaryPage(file.NewDictionaryPage(memory.NewBufferBytes(c.strings.page), int32(len(c.strings.ends)), parquet.Encodings.Plain))
	}
	if err != nil {
		return err
	}
	physical := about.Descr().PhysicalType()
	var encoding parquet.Encoding
	w.page, encoding = c.appendPage(w.page[:0], rows, physical)
	compressed := memory.NewBufferBytes(pages.Compress(&w.compressed, w.page))
	levels := parquet.Encodings.RLE
	if _, err := pages.WriteDataPage(file.NewDataPageV1(compressed, int32(rows), encoding, levels, levels, int32(len(w.page)))); err != nil {
		return err
	}
	about.SetStats(c.statistics(rows, physical))
	return pages.Close(c.repeats(), false)
}

// Close writes the footer, without which the file cannot be read.
func (w *Writer[R]) Close() error {
	footer, err := w.footer.Finish()
	if err != nil {
		return err
	}
	size, err := footer.WriteTo(&w.out, nil)
	if err == nil {
		_, err = w.out.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(size)), magic...))
	}
	return err
}
