package proxy

import (
	"bytes"
	"slices"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

const (
	// settleFor is how long an exchange is held when only silence can show that it is over. With the
	// journal's own delay it stays under the second that a killed capture may lose.
	settleFor = 500 * time.Millisecond
	// halfCloseWithin tells a client that shuts its sending side as soon as it has asked, and still
	// listens, from one that waited and gave up.
	halfCloseWithin = 50 * time.Millisecond
	// cutSlack allows for Ctrl-C reaching the client a moment before the proxy.
	cutSlack = 100 * time.Millisecond
)

var (
	abandoned    = wire.Abandoned()
	captureEnded = wire.Failure{Ending: run.CaptureEnded, Reason: "the capture ended first"}
	swallowed    = wire.Failure{Ending: run.FramingLost, Reason: "an earlier reply on the connection cannot be framed"}
)

// ledger pairs the requests on one connection with their replies. It touches no socket and no clock.
type ledger struct {
	proxy  *Proxy
	editor headEditor
	// open are the exchanges not yet recorded, and waiting those whose reply may go on, both in order.
	open, waiting []*exchange
	// asking is the last request, while more of it may come. askedAt is when the client last sent.
	asking  *exchange
	askedAt time.Time
	// bodiless is the last reply, if it declares a body that it may not have and may yet send.
	bodiless *exchange
	// streams is set once the connection has gone over to HTTP/2, and tunnel once it has to any other protocol.
	streams *streams
	tunnel  *tunnel
	// leftAt is when the client stopped sending, unless it is known to be listening still.
	leftAt time.Time
	// over is why the target will send no more.
	over wire.Failure
}

// fromClient reads the client's next bytes, and appends to out what goes to the target. It stops
// early where the editor needs the relay to act.
func (l *ledger) fromClient(out, b []byte, now time.Time) (_, rest []byte) {
	if l.streams != nil {
		return l.streams.fromClient(b, now), nil
	}
	l.askedAt = now
	for fresh := true; len(b) > 0 && l.editor.step < connected; fresh = false {
		from := len(out)
		switch {
		case l.tunnel != nil:
			l.countMessages(&l.tunnel.fromClient, b)
			return append(out, b...), nil
		case l.editor.step != editsDone:
			out, b = l.editor.take(out, b)
			l.feedHead(out[from:], now)
		case l.asking != nil && l.asking.request.Stage() != wire.Done && (!fresh || !l.supersedes(b)):
			n := l.asking.request.Feed(b)
			out, b = append(out, b[:n]...), b[n:]
		case b[0] == '\r' || b[0] == '\n':
			out, b = append(out, b[0]), b[1:]
		case l.asking != nil && len(l.waiting) > 0 && !wire.MayBeginRequest(b):
			l.asking.request.Overrun(b)
			return append(out, b...), nil
		default:
			l.asking = nil
			l.editor.begin()
		}
	}
	if l.editor.step == prefaced {
		l.editor.step = editsDone
		l.beginHTTP2()
		return l.fromClient(out, append([]byte(prefaceLine), b...), now)
	}
	return out, b
}

// supersedes reports whether b is a new request from a client that has had its reply, although by
// its framing the last request is not over.
func (l *ledger) supersedes(b []byte) bool {
	return l.asking.reply.Stage() >= wire.Done && bytes.IndexByte(b, '\n') > 0 && wire.MayBeginRequest(b)
}

// feedHead takes the bytes that the editor lets through. The first of them open an exchange.
func (l *ledger) feedHead(b []byte, now time.Time) {
	if len(b) == 0 {
		return
	}
	l.editor.asked = true
	if l.asking == nil {
		// A client that asks again takes the last reply to be over.
		if len(l.waiting) == 1 && l.waiting[0].reply.Stage() == wire.Lost {
			l.waiting = l.waiting[:0]
		}
		l.asking = newExchange(now, l.proxy.options.MaxBody)
		if l.open = append(l.open, l.asking); l.over.Reason == "" {
			l.waiting = append(l.waiting, l.asking)
		} else {
			l.asking.fail(l.over, now)
		}
	}
	l.asking.request.Feed(b)
}

// fromTarget reads the target's next bytes. Those that answer no request belong to no exchange.
func (l *ledger) fromTarget(b []byte, now time.Time) {
	switch {
	case l.streams != nil:
		l.streams.fromTarget(b, now)
	case l.tunnel != nil:
		l.countMessages(&l.tunnel.fromTarget, b)
	default:
		l.readReplies(b, now)
	}
}

func (l *ledger) readReplies(b []byte, now time.Time) {
	if e := l.bodiless; e != nil {
		if l.bodiless = nil; !wire.MayBeginReply(b) && e.reply.ResumeBody() {
			l.waiting = slices.Insert(l.waiting, 0, e)
		}
	}
	if len(l.waiting) > 1 && l.waiting[0].reply.Stage() == wire.Lost && wire.MayBeginReply(b) {
		l.waiting = slices.Delete(l.waiting, 0, 1)
	}
	for len(b) > 0 && len(l.waiting) > 0 {
		e := l.waiting[0]
		if b = e.feedReply(b, now); e.reply.Stage() != wire.Done {
			return
		}
		if e.reply.Switched() {
			l.switchProtocol(e, b, now)
			return
		}
		if !wire.MayBeginReply(b) {
			if e.reply.ResumeBody() {
				continue
			}
			if b = wire.SkipBlank(b); !wire.MayBeginReply(b) {
				e.reply.Overrun(b)
				return
			}
		}
		if l.waiting = slices.Delete(l.waiting, 0, 1); len(b) == 0 && e.reply.MayResume() {
			l.bodiless = e
		}
	}
	if b = wire.SkipBlank(b); len(b) > 0 {
		l.proxy.unrecorded.add(unasked, len(b))
	}
}

// end says that no more replies will come. orderly means that the target closed its side.
func (l *ledger) end(why wire.Failure, orderly bool, now time.Time) {
	if l.over.Reason != "" {
		return
	}
	l.over, l.bodiless = why, nil
	if !l.leftAt.IsZero() {
		// Whatever the target did next, it may have done because the client left.
		why, orderly, now = abandoned, false, l.leftAt
	}
	if l.streams != nil {
		l.streams.end(why, now)
	}
	for _, e := range l.waiting {
		if orderly {
			e.reply.Closed()
		}
		if e.fail(why, now); e.reply.Stage() == wire.Lost {
			why = swallowed
		}
	}
	l.waiting = nil
}

// settle records each exchange that is over, and returns when to look again if nothing else happens.
func (l *ledger) settle(now time.Time) (again time.Time) {
	l.open = slices.DeleteFunc(l.open, func(e *exchange) bool {
		due, known := l.due(e)
		if !known {
			return false
		}
		if due.After(now) {
			if again.IsZero() || due.Before(again) {
				again = due
			}
			return false
		}
		l.record(e)
		return true
	})
	return again
}

// due says when an exchange is to be recorded, if that is known yet.
func (l *ledger) due(e *exchange) (at time.Time, known bool) {
	switch stage := e.reply.Stage(); {
	case stage < wire.Done && !e.failed():
		return l.leftAt.Add(settleFor), !l.leftAt.IsZero() && l.leftAt.Sub(l.askedAt) > halfCloseWithin
	case l.stillAsking(e),
		e == l.bodiless && e == l.open[len(l.open)-1],
		stage == wire.Lost && slices.Contains(l.waiting, e):
		return e.endedAt.Add(settleFor), true
	}
	return time.Time{}, true
}

// stillAsking reports whether more of e's request may come.
func (l *ledger) stillAsking(e *exchange) bool {
	current := e == l.asking || l.streams != nil && l.streams.byID[e.stream] == e
	return current && e.request.Stage() < wire.Done
}

// awaitsRequest reports whether a request that cannot be delivered has yet to come whole.
func (l *ledger) awaitsRequest() bool {
	// In HTTP/2, the connection is made for the preface, before any request.
	if l.streams != nil && l.streams.last == 0 {
		return true
	}
	return slices.ContainsFunc(l.open, func(e *exchange) bool { return e.failed() && l.stillAsking(e) })
}

// forget drops the requests so far, which the proxy itself has kept from the target.
func (l *ledger) forget() {
	l.open, l.waiting = nil, nil
	l.asking, l.streams = nil, nil
}

// close records what is left, when both sides have ended.
func (l *ledger) close() {
	for _, e := range l.open {
		l.record(e)
	}
	l.open = nil
}

func (l *ledger) record(e *exchange) {
	e.fail(abandoned, l.leftAt)
	if cut := l.proxy.cutAt.Load(); e.why == abandoned && cut != nil && e.endedAt.After(cut.Add(-cutSlack)) {
		e.why = captureEnded
	}
	x := e.fill(l.proxy.target.Origin)
	l.proxy.record(x)
	// The recorder has decoded the body by now.
	if !l.editor.knowsProxy {
		l.proxy.checkLinks(&x.Reply)
	}
	if l.streams != nil {
		delete(l.streams.byID, e.stream)
	}
	// The parsers of an exchange that went wrong still have to find where the next one begins.
	if e.request.Stage() == wire.Done && e.reply.Stage() == wire.Done && e != l.bodiless {
		if e == l.asking {
			l.asking = nil
		}
		e.recycle()
	}
}
