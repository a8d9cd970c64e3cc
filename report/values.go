package report

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Code is a kind's number. It is 0, and null in JSON, when the catalogue has none for it.
type Code int

// MarshalJSON writes 0 as null.
func (c Code) MarshalJSON() ([]byte, error) { return nullIfZero(int(c)) }

// OperationName is empty, and null in JSON, for a request that fits no operation.
type OperationName string

// MarshalJSON writes the empty name as null.
func (o OperationName) MarshalJSON() ([]byte, error) { return nullIfZero(string(o)) }

func nullIfZero[T int | string](value T) ([]byte, error) {
	if value == *new(T) {
		return []byte("null"), nil
	}
	return json.Marshal(value)
}

// Moment is a time that is written in UTC, or as null when it is not known.
type Moment struct{ time.Time }

// MarshalJSON writes ISO 8601 ending in Z.
func (m Moment) MarshalJSON() ([]byte, error) {
	if m.IsZero() {
		return []byte("null"), nil
	}
	return json.Marshal(m.UTC().Format(time.RFC3339Nano))
}

// Duration is written in ISO 8601, as PT1M0.18S.
type Duration time.Duration

// MarshalText leaves out the units that are zero, as Java does.
func (d Duration) MarshalText() ([]byte, error) {
	rest, text := max(time.Duration(d), 0), []byte("PT")
	if rest >= time.Hour {
		text = fmt.Appendf(text, "%dH", rest/time.Hour)
	}
	if rest %= time.Hour; rest >= time.Minute {
		text = fmt.Appendf(text, "%dM", rest/time.Minute)
	}
	if rest %= time.Minute; rest > 0 || len(text) == len("PT") {
		fraction := strings.TrimRight(fmt.Sprintf(".%09d", rest%time.Second), ".0")
		text = fmt.Appendf(text, "%d%sS", rest/time.Second, fraction)
	}
	return text, nil
}

// UnmarshalText reads hours, minutes and seconds.
func (d *Duration) UnmarshalText(text []byte) error {
	units, found := strings.CutPrefix(string(text), "PT")
	parsed, err := time.ParseDuration(strings.ToLower(units))
	if !found || err != nil {
		return fmt.Errorf("%q is not a duration such as PT1M0.5S", text)
	}
	*d = Duration(parsed)
	return nil
}

// ByClass counts by class of status, and leaves out zeros.
type ByClass map[string]int64

// NoReply is the class of an exchange with no status.
const NoReply = "noReply"

// Class returns a status's class, such as "4xx", or NoReply for 0.
func Class(status int) string {
	if status == 0 {
		return NoReply
	}
	return strconv.Itoa(status/100) + "xx"
}
