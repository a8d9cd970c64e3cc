package table

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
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

// pack is a group's pages as they go into a file.
type pack struct {
	packing Packing
	rows    int
	bytes   []byte
	chunks  []packedChunk

	merging          merging
	page, compressed []byte
	zstd             *zstd.Encoder
}

// packedChunk is what a file's footer says of one column. The first dictionary bytes of size are a dictionary page.
type packedChunk struct {
	size, dictionary, uncompressed int64
	encoding                       parquet.Encoding
	statistics                     metadata.EncodedStatistics
}

// Pack does nearly all the work of Writer.Write beforehand, so that several groups can be compressed at once.
func (g *Group[R]) Pack(packing Packing) {
	p := &g.pack
	if p.rows == g.rows && p.packing == packing {
		return
	}
	p.packing, p.rows, p.bytes, p.chunks = packing, g.rows, p.bytes[:0], p.chunks[:0]
	for _, c := range g.chunks {
		c.index(&p.merging)
		about := packedChunk{statistics: c.statistics(g.rows)}
		if c.repeats() {
			p.addPage(&about, file.PageTypeDictionaryPage, c.strings.page, len(c.strings.ends), int(parquet.Encodings.Plain))
			about.dictionary = about.size
		}
		p.page, about.encoding = c.appendPage(p.page[:0], g.rows)
		levels := int(parquet.Encodings.RLE)
		p.addPage(&about, file.PageTypeDataPage, p.page, g.rows, int(about.encoding), levels, levels)
		p.chunks = append(p.chunks, about)
	}
}

// addPage appends a page after its header, which is a Thrift struct of three numbers and, in a field
// that depends on the kind of page, a struct of further numbers.
func (p *pack) addPage(about *packedChunk, kind file.PageType, page []byte, further ...int) {
	const nextNumber, aStruct, stop = 1<<4 | 5, 12, 0
	appendNumbers := func(numbers ...int) {
		for _, n := range numbers {
			p.bytes = binary.AppendVarint(append(p.bytes, nextNumber), int64(n))
		}
	}
	fieldsOn := byte(2)
	if kind == file.PageTypeDictionaryPage {
		fieldsOn = 4
	}
	p.compress(page)
	start := len(p.bytes)
	appendNumbers(int(kind), len(page), len(p.compressed))
	p.bytes = append(p.bytes, fieldsOn<<4|aStruct)
	appendNumbers(further...)
	p.bytes = append(p.bytes, stop, stop)
	about.uncompressed += int64(len(p.bytes) - start + len(page))
	p.bytes = append(p.bytes, p.compressed...)
	about.size += int64(len(p.bytes) - start)
}

func (p *pack) compress(page []byte) {
	if p.packing == Quick {
		p.compressed = s2.EncodeSnappy(slices.Grow(p.compressed[:0], s2.MaxEncodedLen(len(page))), page)
		return
	}
	if p.zstd == nil {
		// Only an option that is out of range gives an error.
		p.zstd, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithAllLitEntropyCompression(true))
	}
	p.compressed = p.zstd.EncodeAll(page, p.compressed[:0])
}
