package study

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/rejudge/rejudge/analyse/internal/curve"
	"github.com/rejudge/rejudge/report"
)

// Budget cuts every run to the same time or number of requests. The zero value cuts nothing. It is a flag's value.
type Budget struct {
	// One of these is set. Shortest in either stands for that of each API's shortest run.
	Time     time.Duration
	Requests int64
}

// Shortest is the budget of an API's shortest run.
const Shortest = -1

// Set reads a duration, a number of requests, "time" or "requests".
func (b *Budget) Set(text string) error {
	requests, _ := strconv.ParseInt(text, 10, 64)
	duration, _ := time.ParseDuration(text)
	switch {
	case text == "time":
		*b = Budget{Time: Shortest}
	case text == "requests":
		*b = Budget{Requests: Shortest}
	case requests > 0:
		*b = Budget{Requests: requests}
	case duration > 0:
		*b = Budget{Time: duration}
	default:
		return errors.New(`give a time such as 10m, a number of requests such as 5000, or "time" or "requests" for those of each API's shortest run`)
	}
	return nil
}

func (b *Budget) String() string {
	switch {
	case b.Time == Shortest:
		return "the time of each API's shortest run"
	case b.Requests == Shortest:
		return "the requests of each API's shortest run"
	case b.Time > 0:
		return b.Time.String()
	case b.Requests > 0:
		return report.Counted(b.Requests, "request")
	}
	return ""
}

// Type names the value in a flag's help.
func (*Budget) Type() string { return "limit" }

func (b Budget) given() bool { return b != Budget{} }

// limit is a budget as it falls on one API: the last request and the last microsecond that count.
type limit struct{ requests, micros int64 }

func (b Budget) limit(entries []*entry) limit {
	l := limit{math.MaxInt64, math.MaxInt64}
	if b.Requests > 0 {
		l.requests = b.Requests
	} else if b.Time > 0 {
		l.micros = b.Time.Microseconds()
	}
	for _, e := range entries {
		// A run that failed outright would cut all the others to nothing.
		if m := e.measures; m != nil && m.Answered {
			if b.Requests == Shortest {
				l.requests = min(l.requests, m.Whole.Requests)
			} else if b.Time == Shortest && m.Timed {
				l.micros = min(l.micros, m.Whole.Micros)
			}
		}
	}
	return l
}

// admits reports whether a moment lies within the limit, in a run that began at start.
func (l limit) admits(at curve.Moment, start int64) bool {
	return at.Request <= l.requests && at.Micros-start <= l.micros
}

// extent is how much of a run counts.
type extent struct {
	Requests int64
	// Micros runs from the first request being sent until the last exchange ended or, in a run that is cut, until the
	// last request that counts was sent.
	Micros  int64
	Replies report.ByClass
}

// timeline holds every exchange's status and the time since the one before, in about four bytes. It is all that is
// needed to cut a run's requests to any budget.
type timeline []byte

func (t timeline) add(status int, step int64) timeline {
	return binary.AppendVarint(binary.AppendUvarint(t, uint64(status)), step)
}

// within returns the extent of the exchanges that the limit admits.
func (t timeline) within(l limit, m *measures) extent {
	e := extent{Replies: report.ByClass{}}
	byStatus := map[int]int64{}
	var at curve.Moment
	for len(t) > 0 {
		status, statusSize := binary.Uvarint(t)
		step, stepSize := binary.Varint(t[statusSize:])
		t = t[statusSize+stepSize:]
		at = curve.Moment{Request: at.Request + 1, Micros: at.Micros + step}
		if l.admits(at, m.Start) {
			e.Requests++
			e.Micros = max(e.Micros, at.Micros-m.Start)
			byStatus[int(status)]++
		}
	}
	if e.Requests == m.Whole.Requests {
		e.Micros = min(m.Whole.Micros, l.micros)
	}
	for status, count := range byStatus {
		e.Replies[report.Class(status)] += count
	}
	return e
}
