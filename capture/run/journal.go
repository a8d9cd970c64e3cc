package run

import (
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

// A journal file is a row of blocks. A block is a head and some records; the head holds the length
// of the records, their checksum, and a checksum of those two, so that a damaged length is never
// taken for a write that was cut off.
const blockHead = 12

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

func checksum(b []byte) uint32 { return crc32.Checksum(b, castagnoli()) }

func journalPath(dir string, firstSeq int64) string {
	return filepath.Join(dir, journalDir, fmt.Sprintf("%012d.journal", firstSeq))
}

// fillHead completes a block whose first blockHead bytes were left for it.
func fillHead(block []byte) {
	binary.LittleEndian.PutUint32(block, uint32(len(block)-blockHead))
	binary.LittleEndian.PutUint32(block[4:], checksum(block[blockHead:]))
	binary.LittleEndian.PutUint32(block[8:], checksum(block[:8]))
}

// readJournal shows use every exchange in the first size bytes of a journal file. A last block
// that was not written to its end is passed over; any other flaw is an error.
func readJournal(in io.ReaderAt, size int64, use func(*Exchange) error) error {
	var head [blockHead]byte
	var records []byte
	var x Exchange
	for at := int64(0); at+blockHead <= size; at += blockHead + int64(len(records)) {
		if _, err := in.ReadAt(head[:], at); err != nil {
			return err
		}
		if checksum(head[:8]) != binary.LittleEndian.Uint32(head[8:]) {
			return damageAt(at)
		}
		length := int64(binary.LittleEndian.Uint32(head[:]))
		if at+blockHead+length > size {
			return nil
		}
		records = slices.Grow(records[:0], int(length))[:length]
		if n, err := in.ReadAt(records, at+blockHead); n < len(records) {
			return err
		}
		if checksum(records) != binary.LittleEndian.Uint32(head[4:]) {
			return damageAt(at)
		}
		for rest := records; len(rest) > 0; {
			var ok bool
			if rest, ok = cutRecord(rest, &x); !ok {
				return damageAt(at)
			}
			if err := use(&x); err != nil {
				return err
			}
		}
	}
	return nil
}

// damageAt is the place of a block that fails its checks.
type damageAt int64

func (at damageAt) Error() string {
	return fmt.Sprintf("is damaged at byte %d; restore it from a copy, or cut the file to that length to keep the exchanges before it", int64(at))
}

// sealJournal writes the exchanges of a journal file as the segment that follows those in m, and
// lists it there. A file with no exchanges adds nothing. g is working memory.
func (f folder) sealJournal(in *os.File, m *Manifest, g *table.Group[Exchange]) error {
	info, err := in.Stat()
	if err != nil {
		return err
	}
	first := m.rows() + 1
	next := first
	var out *segmentWriter
	writeGroup := func() (err error) {
		defer g.Reset()
		if out == nil {
			if out, err = f.createSegment(first); err != nil {
				return err
			}
		}
		return out.write(g)
	}
	g.Reset()
	err = readJournal(in, info.Size(), func(x *Exchange) error {
		x.Seq = next
		next++
		m.span(x)
		if g.Add(x); full(g) {
			return writeGroup()
		}
		return nil
	})
	if err == nil && g.Rows() > 0 {
		err = writeGroup()
	}
	if _, damaged := errors.AsType[damageAt](err); damaged {
		err = fmt.Errorf("%s %w", in.Name(), err)
	}
	if out == nil {
		return err
	}
	if err != nil {
		out.out.discard()
		return err
	}
	segment, err := out.seal()
	if err == nil {
		m.Segments = append(m.Segments, segment)
	}
	return err
}
