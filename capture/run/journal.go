package run

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rejudge/rejudge/capture/table"
)

// A journal file is a row of blocks: one for the heading, then one for each exchange. A block's head holds
// the length of its contents, their checksum, and a checksum of those two, so that a damaged length is never
// taken for a write that was cut off.
const blockHead = 12

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

func checksum(b []byte) uint32 { return crc32.Checksum(b, castagnoli()) }

func journalPath(dir string, firstSeq int64) string {
	return filepath.Join(dir, journalDir, fmt.Sprintf("%012d.journal", firstSeq))
}

func headingBlock(columns []table.Column[Exchange]) []byte {
	block := table.AppendHeading(make([]byte, blockHead), columns)
	fillHead(block)
	return block
}

func appendBlock(b []byte, columns []table.Column[Exchange], x *Exchange) []byte {
	start := len(b)
	b = append(b, make([]byte, blockHead)...)
	b = table.AppendRecord(b, columns, x)
	fillHead(b[start:])
	return b
}

// fillHead completes a block whose first blockHead bytes were left for it.
func fillHead(block []byte) {
	binary.LittleEndian.PutUint32(block, uint32(len(block)-blockHead))
	binary.LittleEndian.PutUint32(block[4:], checksum(block[blockHead:]))
	binary.LittleEndian.PutUint32(block[8:], checksum(block[:8]))
}

func isSoundHead(head []byte) bool { return checksum(head[:8]) == binary.LittleEndian.Uint32(head[8:]) }

// blockReader reads the blocks of a journal file, up to the size that the file had when it was opened.
type blockReader struct {
	in       *bufio.Reader
	size     int64
	contents []byte
	// start and end are the place of the last sound block.
	start, end int64
	// torn is true if what follows that block fails its checks, and is not merely cut off.
	torn bool
}

func newBlockReader(in io.ReaderAt, size int64) *blockReader {
	return &blockReader{in: bufio.NewReaderSize(io.NewSectionReader(in, 0, size), 256<<10), size: size}
}

// next returns the contents of the next block, which last until the one after, or io.EOF.
func (b *blockReader) next() ([]byte, error) {
	head, err := b.in.Peek(blockHead)
	if err != nil {
		return nil, err
	}
	if !isSoundHead(head) {
		return nil, b.tornOrDamaged()
	}
	length := int64(binary.LittleEndian.Uint32(head))
	want := binary.LittleEndian.Uint32(head[4:])
	if b.end+blockHead+length > b.size {
		return nil, io.EOF
	}
	_, _ = b.in.Discard(blockHead)
	b.contents = slices.Grow(b.contents[:0], int(length))[:length]
	if _, err := io.ReadFull(b.in, b.contents); err != nil {
		return nil, err
	}
	if checksum(b.contents) != want {
		return nil, b.tornOrDamaged()
	}
	b.start = b.end
	b.end += blockHead + length
	return b.contents, nil
}

// tornOrDamaged tells what a block that fails its checks is. A power cut can leave zeros or stale bytes
// at the end of a file, but no later block.
func (b *blockReader) tornOrDamaged() error {
	for {
		head, err := b.in.Peek(blockHead)
		if err != nil {
			b.torn = true
			return err
		}
		if isSoundHead(head) {
			return damageAt(b.end)
		}
		_, _ = b.in.Discard(1)
	}
}

// exchanges shows use each exchange in the sound blocks of a journal in the given format.
func (b *blockReader) exchanges(format int, use func(*Exchange) error) error {
	var cutRecord func([]byte, *Exchange) ([]byte, bool)
	if format == 1 {
		cutRecord = cutFormat1Record
	}
	var x Exchange
	for {
		contents, err := b.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if cutRecord == nil {
			records, ok := table.NewRecordReader(contents, columns())
			if !ok {
				return damageAt(b.start)
			}
			cutRecord = records.Cut
			continue
		}
		for len(contents) > 0 {
			rest, ok := cutRecord(contents, &x)
			if !ok {
				return damageAt(b.start)
			}
			if err := use(&x); err != nil {
				return err
			}
			contents = rest
		}
	}
}

// damageAt is the place of a block that fails its checks.
type damageAt int64

func (at damageAt) Error() string {
	const advice = "restore it from a copy, or cut the file to that length to keep the exchanges before it"
	return fmt.Sprintf("is damaged at byte %d; %s", int64(at), advice)
}

// sealJournal writes the exchanges of a journal file as the segment that follows those in m, and
// lists it there. A file with no exchanges adds nothing. g is working memory. It returns the length of
// the file's torn tail, if it has one.
func (f folder) sealJournal(in *os.File, m *Manifest, g *table.Group[Exchange]) (torn int64, err error) {
	info, err := in.Stat()
	if err != nil {
		return 0, err
	}
	blocks := newBlockReader(in, info.Size())
	err = f.sealBlocks(blocks, m, g)
	if _, damaged := errors.AsType[damageAt](err); damaged {
		return 0, fmt.Errorf("%s %w", in.Name(), err)
	}
	if blocks.torn {
		torn = blocks.size - blocks.end
	}
	return torn, err
}

func (f folder) sealBlocks(blocks *blockReader, m *Manifest, g *table.Group[Exchange]) error {
	out, err := f.createSegment(m.rows() + 1)
	if err != nil {
		return err
	}
	last := m.rows()
	g.Reset()
	err = blocks.exchanges(m.Format, func(x *Exchange) error {
		last++
		x.Seq = last
		m.span(x)
		g.Add(x)
		if !full(g) {
			return nil
		}
		defer g.Reset()
		return out.write(g)
	})
	if err == nil && g.Rows() > 0 {
		err = out.write(g)
	}
	if err != nil || last == m.rows() {
		out.out.discard()
		return err
	}
	segment, err := out.seal()
	if err == nil {
		m.Segments = append(m.Segments, segment)
	}
	return err
}
