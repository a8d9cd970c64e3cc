package table

import (
	"encoding/binary"
	"slices"
	"sync"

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

// A group of many short rows is small under any packing, and zstd would take a third of the time to store it.
const (
	manyRows = 32 << 10
	shortRow = 64
)

func (p Packing) of(g filling) Packing {
	if g.rows >= manyRows && g.bytes < g.rows*shortRow {
		return Quick
	}
	return p
}

// pack is a group's pages as they go into a file.
type pack struct {
	packing Packing
	rows    int
	bytes   []byte
	chunks  []packedChunk
}

// packer is the working memory of Pack, and bytes is where it appends.
type packer struct {
	bytes            []byte
	merging          merging
	page, compressed []byte
	packing          Packing
	zstd             *zstd.Encoder
}

var idlePackers = sync.Pool{New: func() any { return new(packer) }}

// packedChunk is what a file's footer says of one column. The first dictionary bytes of size are a dictionary page.
type packedChunk struct {
	size, dictionary, uncompressed int64
	encoding                       parquet.Encoding
	statistics                     metadata.EncodedStatistics
}

// Pack does nearly all the work of Writer.Write beforehand, so that several groups can be compressed at once.
func (g *Group[R]) Pack(packing Packing) {
	if packing = packing.of(g.filling); g.pack.rows == g.rows && g.pack.packing == packing {
		return
	}
	p, chunks := idlePackers.Get().(*packer), g.pack.chunks[:0]
	p.packing, p.bytes = packing, g.pack.bytes[:0]
	for _, c := range g.chunks {
		chunks = append(chunks, p.addChunk(c, g.rows))
	}
	g.pack, p.bytes = pack{packing, g.rows, p.bytes, chunks}, nil
	idlePackers.Put(p)
}

func (p *packer) addChunk(c *chunk, rows int) packedChunk {
	c.index(&p.merging)
	about := packedChunk{statistics: c.statistics(rows)}
	if c.repeats() {
		p.addPage(&about, file.PageTypeDictionaryPage, c.strings.page, len(c.strings.ends), int(parquet.Encodings.Plain))
		about.dictionary = about.size
	}
	p.page, about.encoding = c.appendPage(p.page[:0], rows)
	levels := int(parquet.Encodings.RLE)
	p.addPage(&about, file.PageTypeDataPage, p.page, rows, int(about.encoding), levels, levels)
	return about
}

// addPage appends a page after its header, which is a Thrift struct of three numbers and, in a field
// that depends on the kind of page, a struct of further numbers.
func (p *packer) addPage(about *packedChunk, kind file.PageType, page []byte, further ...int) {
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

func (p *packer) compress(page []byte) {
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
