package proxy

import "time"

const (
	// spareDescriptors are kept from connections, for the run's files and for name lookups.
	spareDescriptors = 32
	// mostDescriptors stands in where the system sets no limit.
	mostDescriptors = 1 << 20
	// waitForRoom is how long clients are kept waiting at a full proxy before they are turned away.
	waitForRoom = time.Second
)

// room limits the clients that are served at once to those that the process has descriptors for. A proxy
// that accepted them all would have none left to reach the target with, or to write the run.
type room struct {
	places chan struct{}
	// fullSince is when a client first found no place, or zero if the last one got one. Only enter uses it.
	fullSince time.Time
}

func newRoom() *room {
	// Each client takes two descriptors: its own and the target's.
	places := max(1, (min(descriptorLimit(), mostDescriptors)-spareDescriptors)/2)
	return &room{places: make(chan struct{}, places)}
}

// enter takes a place, and reports whether there was one in time. It is for one goroutine.
func (r *room) enter() bool {
	if len(r.places) < cap(r.places) {
		r.places <- struct{}{}
		r.fullSince = time.Time{}
		return true
	}
	if r.fullSince.IsZero() {
		r.fullSince = time.Now()
	}
	select {
	case r.places <- struct{}{}:
		r.fullSince = time.Time{}
		return true
	case <-time.After(waitForRoom - time.Since(r.fullSince)):
		return false
	}
}

func (r *room) leave() { <-r.places }
