package proxy

import (
	"sync"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// exchange is a request on its way, and its reply so far.
type exchange struct {
	request, reply wire.Parser
	sentAt         time.Time
	// endedAt is when the last byte of the reply came, or when it became clear that none would.
	endedAt time.Time
	// why is set once the reply will not go on.
	why wire.Failure
	// replying is true once the reply's parser has been told the method.
	replying bool
	// stream is the exchange's id on an HTTP/2 connection, and otherwise 0.
	stream uint32

	row run.Exchange
}

var idleExchanges = sync.Pool{New: func() any { return new(exchange) }}

func newExchange(sentAt time.Time, maxBody int) *exchange {
	e := idleExchanges.Get().(*exchange)
	e.request.MaxBody, e.reply.MaxBody, e.sentAt = maxBody, maxBody, sentAt
	return e
}

// recycle is for an exchange that nothing refers to any more.
func (e *exchange) recycle() {
	e.request.BeginRequest()
	e.reply.BeginRequest()
	e.endedAt, e.why = time.Time{}, wire.Failure{}
	e.replying, e.stream = false, 0
	e.row = run.Exchange{}
	idleExchanges.Put(e)
}

func (e *exchange) feedReply(b []byte, now time.Time) (rest []byte) {
	if !e.replying {
		e.replying = true
		e.reply.BeginReply(e.request.Method())
	}
	e.endedAt = now
	return b[e.reply.Feed(b):]
}

func (e *exchange) failed() bool { return e.why.Reason != "" }

// fail ends a reply that has not come whole.
func (e *exchange) fail(why wire.Failure, at time.Time) {
	if !e.failed() && e.reply.Stage() < wire.Done {
		e.why, e.endedAt = why, at
	}
}

// fill makes the row to store. Its bytes are the parsers', and a recorder may change them.
func (e *exchange) fill(origin string) *run.Exchange {
	x := &e.row
	x.SentAt, x.Elapsed, x.Timed, x.Origin = e.sentAt, max(0, e.endedAt.Sub(e.sentAt)), true, origin
	e.request.FillRequest(x)
	e.reply.FillReply(x, e.why)
	switch {
	case x.Ending == run.FramingLost && x.Status == 0:
		x.Outcome = run.Malformed
	case x.Outcome == run.Answered && e.request.Stage() == wire.Lost:
		x.Outcome, x.Ending, x.Reason = run.Malformed, run.FramingLost, "the request cannot be framed: "+e.request.Flaw()
	case x.Ending == run.Abandoned && x.Status == 0 && e.request.Stage() != wire.Done:
		// The target was right to wait, so the wait must not count against it.
		x.Outcome, x.Ending, x.Reason = run.Malformed, run.FramingLost, "the client left without completing its request"
	}
	if e.stream != 0 {
		x.Protocol = wire.HTTP2
	}
	return x
}
