package proxy

import (
	"context"
	"net"
	"time"

	"github.com/rejudge/rejudge/capture/wire"
)

// requestGrace is how long a client may pause in a request that cannot be delivered, before it is
// recorded as far as it came.
const requestGrace = 200 * time.Millisecond

// connect dials on the first request, so that a refusal has a request to be recorded with.
func (r *relay) connect(dialing context.Context) bool {
	l := &r.ledger
	target, err := r.dial(dialing)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err != nil && r.stopped:
		return false
	case wire.AsShortage(err) != nil:
		r.undelivered = new(wire.DialFailure(err))
		l.forget()
		return false
	case err != nil:
		r.undelivered = new(wire.DialFailure(err))
		l.end(*r.undelivered, false, time.Now())
		l.proxy.note("cannot reach " + l.proxy.target.Origin + ": " + r.undelivered.Reason)
		return false
	}
	return r.attach(target)
}

func (r *relay) dial(dialing context.Context) (net.Conn, error) {
	target := r.ledger.proxy.target
	switch {
	case r.dialErr != nil:
		return nil, r.dialErr
	case r.ledger.streams != nil:
		return target.Dial(dialing, wire.OfferHTTP2)
	}
	return target.Dial(dialing)
}

// attach starts to relay the target's replies, unless the relay has stopped. The caller holds mu.
func (r *relay) attach(target net.Conn) bool {
	if r.stopped {
		_ = target.Close()
		return false
	}
	l := &r.ledger
	// The time to connect is no part of the wait for a reply.
	r.target, l.askedAt = target, time.Now()
	for _, e := range l.open {
		e.sentAt = l.askedAt
	}
	r.replies.Go(r.forwardReplies)
	return true
}

// readRestOfRequest completes the record of a request that cannot be delivered.
func (r *relay) readRestOfRequest(in *buffer) {
	l := &r.ledger
	r.mu.Lock()
	defer r.mu.Unlock()
	var err error
	for err == nil && !r.stopped && l.awaitsRequest() {
		_ = r.client.SetReadDeadline(time.Now().Add(requestGrace))
		r.mu.Unlock()
		var n int
		n, err = r.client.Read(in[:])
		r.mu.Lock()
		l.fromClient(nil, in[:n], time.Now())
	}
}
