package importer

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/rejudge/rejudge/capture/run"
)

// batchSize is small enough for a batch to stay in a core's cache from reading to storing. Tests
// shrink it, so that small files cross many boundaries.
var batchSize = 256 << 10

const (
	// inFlight bounds the bytes between reading and storing, unless one entry is larger.
	inFlight = 16 << 20
	// maxWorkers parse faster than one goroutine can store.
	maxWorkers = 6
)

func parsers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

// pipeline fills batches on one goroutine, parses them on several, and hands them in their order to
// drain, on this one. Once drain says stop, it is given only the batches already filled.
func (s *session) pipeline(workers int, fill func(*batch) (more bool, err error), parse func(*batch), drain func(*batch) (stop bool, err error)) error {
	depth := 4 * workers
	spare, ordered, unparsed := make(chan *batch, depth), make(chan *batch, depth), make(chan *batch, depth)
	for range depth {
		spare <- &batch{parsed: make(chan struct{}, 1)}
	}
	room := semaphore.NewWeighted(inFlight)
	filling, stopFilling := context.WithCancel(s.ctx)
	defer stopFilling()

	var running sync.WaitGroup
	var fillErr error
	running.Go(func() {
		defer close(ordered)
		defer close(unparsed)
		for more := true; more && filling.Err() == nil; {
			b := <-spare
			b.data = b.data[:0]
			more, fillErr = fill(b)
			more, b.last, b.weight = more && fillErr == nil, !more, int64(min(len(b.data)+b.size, inFlight))
			// A filled batch is always delivered: its bytes may belong to whatever follows the list.
			_ = room.Acquire(context.WithoutCancel(filling), b.weight)
			ordered <- b
			unparsed <- b
		}
	})
	for range workers {
		running.Go(func() {
			for b := range unparsed {
				b.reset()
				parse(b)
				b.parsed <- struct{}{}
			}
		})
	}

	var err error
	for b := range ordered {
		<-b.parsed
		if err == nil {
			var stop bool
			if stop, err = drain(b); stop || err != nil {
				stopFilling()
			}
		}
		room.Release(b.weight)
		if cap(b.data)+cap(b.json.Arena)+b.decoded+b.size > inFlight/2 {
			b = &batch{parsed: b.parsed}
		}
		spare <- b
	}
	running.Wait()
	if s.ctx.Err() != nil {
		return s.ctx.Err()
	}
	if err != nil {
		return err
	}
	return fillErr
}

// layout says how a stream falls into entries.
type layout struct {
	// boundary returns the last offset in data at which an entry starts, or 0 if it sees none.
	boundary func(data []byte) int
	// guessed marks a boundary that can be wrong. Then parse sets used to where its last whole entry
	// ends, and the rest is parsed again together with the next batch.
	guessed bool
	parse   func(*batch)
	// noun is what the source calls an entry, if they are not lines.
	noun string
	// store takes each exchange in order; nil means session.store.
	store func(*entry) error
	// parsed, if not nil, sees each batch in order.
	parsed func(*batch)
}

// readEntries stores a stream's entries, up to its end or to the end of their list.
func (s *session) readEntries(in *stream, l layout) error {
	r := reading{session: s, in: in, layout: l}
	carried := slices.Clone(in.pending)
	in.pending = nil
	tooLong := false
	fill := func(b *batch) (bool, error) {
		b.data = append(b.data, carried...)
		for carried = carried[:0]; ; {
			if b.data = in.extend(b.data, max(batchSize-len(b.data), len(b.data)/2, 1)); in.ended {
				return false, nil
			}
			if cut := l.boundary(b.data); cut > 0 {
				b.data, carried = b.data[:cut], append(carried, b.data[cut:]...)
				return true, nil
			}
			if l.guessed && len(b.data) > 8*batchSize {
				return true, nil
			}
			if tooLong = len(b.data) > MaxRecord; tooLong {
				b.data = nil
				return false, nil
			}
		}
	}
	err := s.pipeline(parsers(), fill, r.parseBatch, r.drain)
	if in.pending = append(r.rest.data, carried...); err == nil && tooLong {
		err = s.damage(in.place(nil), recordTooLong)
	}
	return err
}

// reading is the ordered half of readEntries.
type reading struct {
	*session
	layout
	in      *stream
	records int64
	closed  bool
	// rest is text that follows the last whole entry. It is parsed again once it is retryAt long.
	rest    batch
	retryAt int
}

func (r *reading) parseBatch(b *batch) {
	if b.used = len(b.data); r.guessed {
		b.used = 0
	}
	r.parse(b)
	b.lines = countLines(b.data[:b.used])
}

func (r *reading) drain(b *batch) (stop bool, err error) {
	if r.closed || len(r.rest.data) > 0 {
		r.rest.data, r.rest.last = append(roomFor(r.rest.data, len(b.data)), b.data...), b.last
		if r.closed || len(r.rest.data) < r.retryAt && !b.last {
			return r.closed, nil
		}
		b = &r.rest
		b.reset()
		r.parseBatch(b)
	}
	place := func(record int64, offset int) string {
		line := r.in.line + countLines(b.data[:offset]) + 1
		if r.noun == "" {
			return fmt.Sprintf("line %d", line)
		}
		return fmt.Sprintf("%s %d", r.noun, r.records+record+1)
	}
	if err := r.storeBatch(b, r.layout.store, place); err != nil {
		return true, err
	}
	if r.parsed != nil {
		r.parsed(b)
	}
	if b.flaw != "" {
		where := r.in.place(b.data[:b.flawAt])
		if r.noun != "" {
			where = place(b.records, 0) + " (" + where + ")"
		}
		return true, r.damage(where, b.flaw)
	}
	r.records, r.in.line, r.in.offset = r.records+b.records, r.in.line+b.lines, r.in.offset+int64(b.used)
	r.closed = b.closed
	r.rest.data = append(r.rest.data[:0], b.data[b.used:]...)
	if r.retryAt = min(2*len(r.rest.data), MaxRecord+1); len(r.rest.data) > MaxRecord {
		return true, r.damage(r.in.place(nil), recordTooLong)
	}
	r.progress(r.in.fraction())
	return r.closed, nil
}

func (s *session) storeBatch(b *batch, store func(*entry) error, place func(record int64, offset int) string) (err error) {
	for _, k := range b.skips {
		s.skip(k.reason, func() string { return place(k.record, k.offset) })
	}
	for i := 0; i < len(b.entries) && err == nil; i++ {
		e := &b.entries[i]
		if e.encoded {
			run.DecodeReply(&e.Exchange)
		}
		if store != nil {
			err = store(e)
		} else {
			err = s.store(&e.Exchange)
		}
		e.Request.Body, e.Reply.Body = nil, nil
	}
	return err
}
