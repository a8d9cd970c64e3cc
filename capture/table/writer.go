package table

import (
	"encoding/binary"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

const (
	magic = "PAR1"
	// snappy is that codec's number in a footer. Arrow's own name for it is internal.
	snappy = 1
)

// Writer writes one Parquet file.
type Writer[R any] struct {
	out     counted
	packing Packing
	footer  *metadata.FileMetaDataBuilder
	groups  int16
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

// NewWriter starts a file on out, which it never closes.
func NewWriter[R any](out io.Writer, columns []Column[R], packing Packing) (*Writer[R], error) {
	w := &Writer[R]{out: counted{out: out}, packing: packing}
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
	properties := parquet.NewWriterProperties(parquet.WithCreatedBy("rejudge"), parquet.WithCompression(compress.Codecs.Zstd))
	w.footer = metadata.NewFileMetadataBuilder(schema.NewSchema(root), properties, nil)
	_, err = io.WriteString(&w.out, magic)
	return w, err
}

// Write writes one row group, which must have a row.
func (w *Writer[R]) Write(g *Group[R]) error {
	g.Pack(w.packing)
	group, at := w.footer.AppendRowGroup(), w.out.at
	group.SetNumRows(g.rows)
	for _, c := range g.pack.chunks {
		info := metadata.ChunkMetaInfo{
			NumValues: int64(g.rows), IndexPageOffset: -1, DataPageOffset: at + c.dictionary, CompressedSize: c.size, UncompressedSize: c.uncompressed,
		}
		pages := metadata.EncodingStats{DataEncodingStats: map[parquet.Encoding]int32{c.encoding: 1}}
		if c.dictionary > 0 {
			info.DictPageOffset, pages.DictEncodingStats = at, map[parquet.Encoding]int32{parquet.Encodings.Plain: 1}
		}
		about := group.NextColumnChunk()
		if g.pack.packing == Quick {
			about.Contents().MetaData.Codec = snappy
		}
		about.SetStats(c.statistics)
		if err := about.Finish(info, c.dictionary > 0, false, pages); err != nil {
			return err
		}
		at += c.size
	}
	if _, err := w.out.Write(g.pack.bytes); err != nil {
		return err
	}
	w.groups++
	return group.Finish(0, w.groups-1)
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
