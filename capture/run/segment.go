package run

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"

	"github.com/rejudge/rejudge/capture/table"
)

// A row group is held in memory while it is written or read, so it is capped by size too.
const (
	groupBytes       = 4 << 20
	groupRows        = 32 << 10
	groupsPerSegment = 64
)

func full(g *table.Group[Exchange]) bool { return g.Bytes() >= groupBytes || g.Rows() >= groupRows }

// segmentWriter writes one segment.
type segmentWriter struct {
	out     *pendingFile
	buffer  *bufio.Writer
	sum     hash.Hash
	table   *table.Writer[Exchange]
	segment Segment
	groups  int
}

func (f folder) packing() table.Packing {
	if f.fleeting {
		return table.Quick
	}
	return table.Small
}

// createSegment starts the segment whose first exchange is firstSeq.
func (f folder) createSegment(firstSeq int64) (*segmentWriter, error) {
	name := fmt.Sprintf("%012d.parquet", firstSeq)
	out, err := f.create(segmentsDir, name)
	if err != nil {
		return nil, err
	}
	s := &segmentWriter{out: out, sum: sha256.New(), segment: Segment{File: File{Name: name}, FirstSeq: firstSeq}}
	s.buffer = bufio.NewWriterSize(io.MultiWriter(out, s.sum), 128<<10)
	if s.table, err = table.NewWriter(s.buffer, columns(), f.packing()); err != nil {
		out.discard()
		return nil, err
	}
	return s, nil
}

func (s *segmentWriter) write(g *table.Group[Exchange]) error {
	s.groups++
	s.segment.Rows += int64(g.Rows())
	return s.table.Write(g)
}

// seal finishes the file and renames it into place.
func (s *segmentWriter) seal() (Segment, error) {
	err := s.table.Close()
	if err == nil {
		err = s.buffer.Flush()
	}
	if err == nil {
		s.segment.Size, err = s.out.Seek(0, io.SeekCurrent)
	}
	if err != nil {
		s.out.discard()
		return Segment{}, err
	}
	s.segment.SHA256 = hex.EncodeToString(s.sum.Sum(nil))
	return s.segment, s.out.commit()
}
