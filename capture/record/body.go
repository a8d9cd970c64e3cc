package record

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/rejudge/rejudge/capture/run"
)

// tap keeps the first run.MaxBody bytes of a body that passes, and counts them all. net/http may
// still be moving a body while its exchange is recorded, hence the lock.
type tap struct {
	mu     sync.Mutex
	kept   []byte
	length int64
	ended  bool
}

// saw takes the result of one read.
func (t *tap) saw(b []byte, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, b[:min(len(b), run.MaxBody-len(t.kept))]...)
	t.length += int64(len(b))
	t.ended = t.ended || errors.Is(err, io.EOF)
}

// fill sets the body of m, and reports whether all of it has passed. declared is -1 if unknown.
func (t *tap) fill(m *run.Message, declared int64) (passed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	passed = t.ended || t.length == declared
	m.Body, m.BodyState = slices.Clip(t.kept), run.Whole
	switch {
	case !passed:
		m.BodyState, m.FullLength = run.Cut, max(declared, 0)
	case t.length > int64(len(t.kept)):
		m.BodyState, m.FullLength = run.Cut, t.length
	}
	return passed
}

// tapped is a body whose reads a tap sees.
type tapped struct {
	io.ReadCloser
	tap *tap
}

func (t tapped) Read(b []byte) (int, error) {
	n, err := t.ReadCloser.Read(b)
	t.tap.saw(b[:n], err)
	return n, err
}

func appendHeaders(list run.Headers, h http.Header) run.Headers {
	for _, name := range slices.Sorted(maps.Keys(h)) {
		for _, value := range h[name] {
			list = run.AppendHeader(list, name, value)
		}
	}
	return list
}
