package importer

import (
	"math"
	"time"

	"github.com/rejudge/rejudge/capture/run"
)

// parseTime reads ISO 8601. A time with no zone is read as UTC, so that the machine plays no part.
func parseTime(text []byte) (t time.Time) {
	if len(text) == 0 || t.UnmarshalText(text) == nil {
		return t
	}
	for _, layout := range [...]string{"2006-01-02 15:04:05", "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04Z07:00"} {
		if t, err := time.Parse(layout, string(text)); err == nil {
			return t
		}
	}
	return time.Time{}
}

// epochTime reads seconds since 1970, which a float holds to the microsecond.
func epochTime(seconds float64) time.Time {
	if seconds <= 0 || seconds > 1e11 {
		return time.Time{}
	}
	return time.UnixMicro(int64(math.Round(seconds * 1e6)))
}

// setElapsed takes a negative amount for unknown.
func setElapsed(x *run.Exchange, amount float64, unit time.Duration) {
	if nanos := math.Round(amount * float64(unit)); amount >= 0 && nanos < math.MaxInt64/2 {
		x.Elapsed, x.Timed = time.Duration(nanos), true
	}
}

func setEnd(x *run.Exchange, end time.Time) {
	if !x.SentAt.IsZero() && !end.Before(x.SentAt) {
		x.Elapsed, x.Timed = end.Sub(x.SentAt), true
	}
}
