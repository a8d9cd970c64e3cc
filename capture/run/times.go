package run

import (
	"errors"
	"fmt"
	"time"
)

// Manifests and reports give times in RFC 3339, whose years have four digits.
var (
	earliest = time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)
	tooLate  = time.Date(10000, time.January, 1, 0, 0, 0, 0, time.UTC)
)

// ErrYear is why an exchange with a time outside those years is refused.
var ErrYear = errors.New("a run holds only the years 0 to 9999; correct the time in the recording")

// checkTime refuses an exchange whose times could not be written.
func checkTime(x *Exchange, seq int64) error {
	for _, t := range [...]time.Time{x.SentAt, x.SentAt.Add(x.Elapsed)} {
		if t.Before(earliest) || !t.Before(tooLate) {
			return fmt.Errorf("exchange %d begins or ends in the year %d: %w", seq, t.UTC().Year(), ErrYear)
		}
	}
	return nil
}

// span widens the run's start and end to cover x.
func (m *Manifest) span(x *Exchange) { m.widen(x.SentAt, x.SentAt.Add(x.Elapsed)) }

func (m *Manifest) widen(start, end time.Time) {
	if start.IsZero() {
		return
	}
	if m.StartedAt.IsZero() || start.Before(m.StartedAt) {
		m.StartedAt = start.UTC().Truncate(time.Microsecond)
	}
	if end.After(m.EndedAt) {
		m.EndedAt = end.UTC().Truncate(time.Microsecond)
	}
}
