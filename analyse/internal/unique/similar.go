package unique

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/analyse/internal/curve"
)

// Similar counts RESTgym's buckets. RESTgym visits errors by status and only then in order, so those
// above 500 wait in a temporary file until the end. It must be closed.
type Similar struct {
	rule    Rule
	buckets *buckets
	first   []curve.Moment
	// met holds a hash of each recent status and message, and latest the last time of any that was not passed over.
	met    map[xxh3.Uint128]struct{}
	latest int64

	// placed, if it is set, is told the bucket of every error. A repeat may join a closer one that has opened since.
	placed func(at curve.Moment, bucket int)

	spool     *os.File
	spooled   int64
	waiting   []waiting
	undefined error
}

type waiting struct {
	status, length int
	offset         int64
	at             curve.Moment
}

// remembered bounds the memory for repeats. Forgetting one costs time and changes no count.
const remembered = 1 << 18

// NewSimilar returns a counter for one run.
func NewSimilar(rule Rule) *Similar {
	return &Similar{rule: rule, buckets: newBuckets(rule.Threshold), met: map[xxh3.Uint128]struct{}{}}
}

// Add takes the next reply of 500 or more. It fails only if the temporary file cannot be written.
func (s *Similar) Add(status int, body []byte, at curve.Moment) (err error) {
	message, err := s.rule.message(string(body))
	if err != nil {
		s.undefined = err
		return nil //nolint:nilerr // The run is sound; Undefined tells that this count is not.
	}
	// A repeat opens no bucket, and moves none to an earlier time unless it was sent out of order.
	hash := xxh3.HashString128Seed(message, uint64(status))
	if _, repeat := s.met[hash]; repeat && at.Micros >= s.latest && s.placed == nil {
		return nil
	}
	if len(s.met) == remembered {
		clear(s.met)
	}
	s.met[hash], s.latest = struct{}{}, max(s.latest, at.Micros)
	if status == 500 {
		s.place(message, at)
		return nil
	}
	if s.spool == nil {
		if s.spool, err = os.CreateTemp("", "rejudge-errors-"); err != nil {
			return err
		}
	}
	s.waiting = append(s.waiting, waiting{status, len(message), s.spooled, at})
	s.spooled += int64(len(message))
	_, err = s.spool.WriteString(message)
	return err
}

func (s *Similar) place(message string, at curve.Moment) {
	bucket := s.buckets.add(message)
	if bucket == len(s.first) {
		s.first = append(s.first, at)
	}
	s.first[bucket].See(at)
	if s.placed != nil {
		s.placed(at, bucket)
	}
}

// Undefined says why RESTgym would give no number for the run, if it would not.
func (s *Similar) Undefined() error { return s.undefined }

// Finish returns when each bucket was first met.
func (s *Similar) Finish() ([]curve.Moment, error) {
	slices.SortStableFunc(s.waiting, func(a, b waiting) int { return cmp.Compare(a.status, b.status) })
	var message []byte
	for _, w := range s.waiting {
		message = slices.Grow(message[:0], w.length)[:w.length]
		if _, err := s.spool.ReadAt(message, w.offset); err != nil {
			return nil, err
		}
		s.place(string(message), w.at)
	}
	s.waiting = nil
	return s.first, nil
}

// Close deletes the temporary file.
func (s *Similar) Close() error {
	if s.spool == nil {
		return nil
	}
	return errors.Join(s.spool.Close(), os.Remove(s.spool.Name()))
}
