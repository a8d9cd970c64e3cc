package run

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rejudge/rejudge/capture/table"
)

// Part is a range of exchanges that can be read apart from the rest: one row group.
type Part struct {
	FirstSeq, Rows int64

	path   string
	reader *table.Reader[Exchange]
	group  int
}

// Parts opens each segment in turn and yields its parts, in order. They can be read, from any
// goroutine, until the loop body returns. With names, only those columns are read.
func (r *Run) Parts(names ...string) iter.Seq2[[]Part, error] {
	wanted := slices.DeleteFunc(columns(), func(c table.Column[Exchange]) bool {
		return len(names) > 0 && !slices.Contains(names, c.Name)
	})
	return func(yield func([]Part, error) bool) {
		for i, path := range r.SegmentPaths() {
			if !withParts(path, r.Manifest.Segments[i], wanted, yield) {
				return
			}
		}
	}
}

func withParts(path string, s Segment, wanted []table.Column[Exchange], use func([]Part, error) bool) bool {
	reader, err := table.Open(path, wanted)
	if err != nil {
		use(nil, unreadable(path, err))
		return false
	}
	defer func() { _ = reader.Close() }()
	var parts []Part
	next := s.FirstSeq
	for group, rows := range reader.Groups() {
		parts = append(parts, Part{next, rows, path, reader, group})
		next += rows
	}
	if next != s.FirstSeq+s.Rows {
		use(nil, unreadable(path, fmt.Errorf("it holds %d exchanges and the manifest says %d", next-s.FirstSeq, s.Rows)))
		return false
	}
	return use(parts, nil)
}

func unreadable(path string, cause error) error {
	return fmt.Errorf("%s cannot be read as a segment: %w", path, cause)
}

// All yields the part's exchanges. The exchange and its bytes last until the next: see Clone.
func (p Part) All() iter.Seq2[*Exchange, error] { return p.named(p.reader.Rows(p.group)) }

// Among is All for those whose Seq is in sorted, which ascends without repeats. With none, it reads nothing.
func (p Part) Among(sorted []int64) iter.Seq2[*Exchange, error] {
	from, to := span(sorted, p.FirstSeq, p.Rows)
	if from == to {
		return func(func(*Exchange, error) bool) {}
	}
	var ranges []table.Range
	for _, seq := range sorted[from:to] {
		if at, last := int(seq-p.FirstSeq), len(ranges)-1; last >= 0 && ranges[last].To == at {
			ranges[last].To++
		} else {
			ranges = append(ranges, table.Range{From: at, To: at + 1})
		}
	}
	return p.named(p.reader.Ranges(p.group, ranges))
}

// span says where in sorted the given exchanges are.
func span(sorted []int64, first, rows int64) (from, to int) {
	from, _ = slices.BinarySearch(sorted, first)
	to, _ = slices.BinarySearch(sorted, first+rows)
	return from, to
}

// named puts the segment's name in any error.
func (p Part) named(rows iter.Seq2[*Exchange, error]) iter.Seq2[*Exchange, error] {
	return func(yield func(*Exchange, error) bool) {
		for x, err := range rows {
			if err != nil {
				err = unreadable(p.path, err)
			}
			if !yield(x, err) {
				return
			}
		}
	}
}

// All yields every exchange in order, or only the named columns of each. The exchange and its
// bytes last until the next: see Clone.
func (r *Run) All(names ...string) iter.Seq2[*Exchange, error] {
	return func(yield func(*Exchange, error) bool) {
		for parts, err := range r.Parts(names...) {
			if err != nil {
				yield(nil, err)
				return
			}
			if len(parts) == 0 {
				continue
			}
			// The parts of a segment share their path and their reader.
			for x, err := range parts[0].named(parts[0].reader.All()) {
				if !yield(x, err) || err != nil {
					return
				}
			}
		}
	}
}

// Fetch returns copies of the exchanges with the given Seq, in the order asked for.
func (r *Run) Fetch(seqs []int64) ([]*Exchange, error) {
	sorted := slices.Compact(slices.Sorted(slices.Values(seqs)))
	copies := make([]*Exchange, len(sorted))
	err := r.Visit(sorted, func(i int, x *Exchange) { copies[i] = x.Clone() })
	found := make([]*Exchange, len(seqs))
	for i, seq := range seqs {
		at, _ := slices.BinarySearch(sorted, seq)
		found[i] = copies[at]
	}
	return found, err
}

// Visit shows visit the exchange of each Seq in sorted, which ascends without repeats. It reads
// only the parts that hold them, and calls visit from several goroutines.
func (r *Run) Visit(sorted []int64, visit func(i int, x *Exchange)) error {
	for _, seq := range sorted {
		if seq < 1 || seq > r.Len() {
			return fmt.Errorf("the run has no exchange %d: its exchanges are numbered 1 to %d", seq, r.Len())
		}
	}
	var failure error
	for i, path := range r.SegmentPaths() {
		s := r.Manifest.Segments[i]
		if from, to := span(sorted, s.FirstSeq, s.Rows); from == to || failure != nil {
			continue
		}
		withParts(path, s, columns(), func(parts []Part, err error) bool {
			var readers errgroup.Group
			readers.SetLimit(runtime.GOMAXPROCS(0))
			for _, part := range parts {
				if from, to := span(sorted, part.FirstSeq, part.Rows); from < to {
					readers.Go(func() error { return part.visit(sorted, from, visit) })
				}
			}
			failure = errors.Join(err, readers.Wait())
			return true
		})
	}
	return failure
}

func (p Part) visit(sorted []int64, next int, visit func(int, *Exchange)) error {
	for x, err := range p.Among(sorted) {
		if err != nil {
			return err
		}
		if x.Seq != sorted[next] {
			return unreadable(p.path, fmt.Errorf("exchange %d is not where it should be", sorted[next]))
		}
		visit(next, x)
		next++
	}
	return nil
}

// Clone returns a copy that shares no bytes with x.
func (x *Exchange) Clone() *Exchange {
	c := *x
	for _, m := range []*Message{&c.Request, &c.Reply} {
		m.Headers, m.Body, m.Trailers = bytes.Clone(m.Headers), bytes.Clone(m.Body), bytes.Clone(m.Trailers)
	}
	return &c
}
