package rules

import (
	"fmt"
	"slices"
	"time"
)

// Sight is what the format of a recording holds at all. A log of statuses has no headers and no bodies.
type Sight struct {
	Headers, Bodies bool
	ClockStep       time.Duration
}

// coarsestClock can still put in order the steps of a tool that does not wait between them.
const coarsestClock = time.Millisecond

// CanShow reports whether finding nothing in such a recording means that there was nothing to find.
func (r *Rule) CanShow(s Sight) bool {
	switch {
	case !s.Headers && slices.Contains(r.blindWithout, "headers"):
		return false
	case !s.Bodies && slices.Contains(r.blindWithout, "bodies"):
		return false
	}
	return s.ClockStep <= coarsestClock || !slices.Contains(r.Needs, "clock")
}

func checkBlindness(parts []string) error {
	for _, part := range parts {
		if part != "headers" && part != "bodies" {
			return fmt.Errorf("a rule cannot be blind without %q; write headers, bodies or both", part)
		}
	}
	return nil
}
