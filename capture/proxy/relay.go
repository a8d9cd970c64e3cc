package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// orphanFor is how long a connection is kept for a reply that its client gave up on.
const orphanFor = 2 * time.Minute

// relay joins one client connection to one target connection.
type relay struct {
	socket *net.TCPConn
	// client is the socket, or TLS over it. It is settled before any reply comes.
	client net.Conn
	// opening is true while the client's next bytes may begin TLS: at first, and after a CONNECT.
	opening bool
	// dialErr is set if the target could not be reached during the client's handshake.
	dialErr error
	// writing is held while bytes go to the target, and guards writeErr.
	writing  sync.Mutex
	writeErr error
	replies  sync.WaitGroup
	// delivering is true while the ledger is ahead of what the client has been sent.
	delivering atomic.Bool
	// undelivered is why the last request did not reach the target.
	undelivered *wire.Failure

	// mu guards the rest. Both directions read their bytes into the ledger before they pass them on,
	// so a reply never overtakes its request there, nor a client's leaving the reply that it had.
	mu      sync.Mutex
	ledger  ledger
	target  net.Conn
	timer   *time.Timer
	stopped bool
	// end is how the connections are to be closed, once stopped.
	end func(net.Conn)
}

func newRelay(p *Proxy, client *net.TCPConn) *relay {
	return &relay{socket: client, client: client, opening: true, ledger: ledger{proxy: p, editor: headEditor{proxy: p}}}
}

func (r *relay) run(dialing context.Context) {
	r.forwardRequests(dialing)
	r.replies.Wait()
	r.stop()
	r.end(r.socket)
	if r.target != nil {
		r.end(r.target)
	}
	if len(r.ledger.open) > 0 && r.ledger.leftAt.Sub(r.ledger.askedAt) > halfCloseWithin {
		time.Sleep(time.Until(r.ledger.leftAt.Add(cutSlack)))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ledger.close()
}

func (r *relay) forwardRequests(dialing context.Context) {
	in, scratch := takeBuffer(), takeBuffer()
	defer in.release()
	defer scratch.release()
	// A handshake replaces r.client between two reads.
	read := func(b []byte) (int, error) { return r.client.Read(b) }
	err := readEach(read, in, func(b []byte) bool { return r.forward(dialing, scratch[:0], b) })
	if err != nil {
		r.clientEnded(dialing, err)
	}
	if r.undelivered != nil {
		// The target may have replied before it stopped reading.
		r.replies.Wait()
		r.readRestOfRequest(in)
		r.abort(*r.undelivered)
	}
}

// forward passes on what one read gave, and reports whether to go on.
func (r *relay) forward(dialing context.Context, out, b []byte) bool {
	l := &r.ledger
	for len(b) > 0 {
		startsTLS := r.opening && beginsTLS(b)
		r.opening = false
		if startsTLS && l.proxy.certificate != nil {
			return r.handshake(dialing, b)
		}
		if startsTLS {
			l.proxy.unrecorded.add(unreadTLS, 1)
		}
		r.mu.Lock()
		if r.stopped || l.proxy.draining.Load() && len(l.open) == 0 {
			r.mu.Unlock()
			return false
		}
		now := time.Now()
		out, b = l.fromClient(out[:0], b, now)
		step := l.editor.step
		if step == connected {
			l.editor.step = editsDone
		}
		r.mu.Unlock()
		if !r.send(dialing, out) {
			return false
		}
		switch step {
		case foreign:
			l.proxy.unrecorded.add(refusals, 1)
			r.abort(wire.Failure{Ending: run.Reset, Reason: "the client went on to ask for another host"})
			return false
		case connected:
			r.opening = r.target == nil && r.client == net.Conn(r.socket)
			_, _ = io.WriteString(r.client, "HTTP/1.1 200 Connection established\r\n\r\n")
		}
		r.settle(now)
	}
	return true
}

func (r *relay) send(dialing context.Context, b []byte) bool {
	if len(b) == 0 {
		return true
	}
	if r.target == nil && !r.connect(dialing) {
		return false
	}
	r.writing.Lock()
	_, r.writeErr = r.target.Write(b)
	r.writing.Unlock()
	if r.writeErr != nil {
		r.undelivered = new(wire.ReadFailure(r.writeErr))
	}
	return r.writeErr == nil
}

func (r *relay) clientEnded(dialing context.Context, cause error) {
	l := &r.ledger
	r.mu.Lock()
	if r.stopped {
		r.mu.Unlock()
		return
	}
	now := time.Now()
	held := l.editor.release()
	l.feedHead(held, now)
	r.mu.Unlock()
	if !r.send(dialing, held) {
		return
	}
	r.mu.Lock()
	l.leftAt = now
	r.mu.Unlock()
	if !errors.Is(cause, io.EOF) {
		r.abort(abandoned)
	} else if r.target != nil {
		r.settle(now)
		closeWrite(r.target)
	}
}

func (r *relay) forwardReplies() {
	in := takeBuffer()
	defer in.release()
	if err := readEach(r.target.Read, in, r.deliver); err != nil {
		r.targetEnded(err)
	}
}

// deliver passes bytes to the client, and reports whether it is still there.
func (r *relay) deliver(b []byte) bool {
	l, now := &r.ledger, time.Now()
	r.delivering.Store(true)
	defer r.delivering.Store(false)
	r.mu.Lock()
	inDoubt := !l.leftAt.IsZero()
	if !inDoubt {
		l.fromTarget(b, now)
	}
	r.mu.Unlock()
	if _, err := r.client.Write(b); err != nil || inDoubt && !listens(r.socket) {
		r.mu.Lock()
		if l.leftAt.IsZero() && !r.stopped {
			l.leftAt = time.Now()
		}
		r.mu.Unlock()
		r.abort(abandoned)
		return false
	}
	if inDoubt {
		r.mu.Lock()
		if !r.stopped {
			_ = r.target.SetReadDeadline(time.Time{})
		}
		l.leftAt = time.Time{}
		l.fromTarget(b, now)
		r.mu.Unlock()
	}
	r.settle(now)
	return true
}

func (r *relay) targetEnded(cause error) {
	now := time.Now()
	if errors.Is(cause, io.EOF) && r.writeWasReset() {
		cause = wire.ErrReset
	}
	if !errors.Is(cause, io.EOF) {
		r.abort(wire.ReadFailure(cause))
		return
	}
	r.mu.Lock()
	r.ledger.end(wire.ReadFailure(cause), true, now)
	r.ledger.over.Reason = "the target had closed the connection before the request was sent"
	left := !r.ledger.leftAt.IsZero()
	r.mu.Unlock()
	closeWrite(r.client)
	if !left {
		r.settle(now)
	}
}

// writeWasReset is needed because the system reports a reset once: if a write got it, the next read
// sees an orderly close. A write that is blocked got none.
func (r *relay) writeWasReset() bool {
	for range 20 {
		if r.writing.TryLock() {
			defer r.writing.Unlock()
			return errors.Is(r.writeErr, wire.ErrReset)
		}
		time.Sleep(time.Millisecond)
	}
	return false
}

// settle records what is over, and comes back by itself for what only time can decide.
func (r *relay) settle(now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		return
	}
	l := &r.ledger
	again := l.settle(now)
	switch {
	case again.IsZero():
		if !l.leftAt.IsZero() && len(l.open) == 0 && r.target != nil {
			_ = r.target.SetReadDeadline(now.Add(orphanFor))
		}
	case r.timer == nil:
		r.timer = time.AfterFunc(again.Sub(now), func() { r.settle(time.Now()) })
	default:
		r.timer.Reset(again.Sub(now))
	}
}

// abort resets both connections, which is how one side's reset reaches the other.
func (r *relay) abort(why wire.Failure) { r.shut(why, reset) }

// stop closes both connections because the capture is ending, if nothing else has.
func (r *relay) stop() { r.shut(captureEnded, hangUp) }

func (r *relay) stopIfIdle() bool {
	r.mu.Lock()
	l := &r.ledger
	idle := !r.delivering.Load() && (len(l.open) == 0 || len(l.waiting) == 0 && l.bodiless != nil)
	r.mu.Unlock()
	if idle {
		r.stop()
	}
	return idle
}

// shut wakes both directions, and leaves the closing to run.
func (r *relay) shut(why wire.Failure, end func(net.Conn)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		return
	}
	r.stopped = true
	if why.Shortage != nil {
		r.ledger.proxy.ranShort(why.Shortage)
	}
	r.ledger.end(why, false, time.Now())
	if r.timer != nil {
		r.timer.Stop()
	}
	r.end = end
	interrupt(r.socket)
	if r.target != nil {
		interrupt(r.target)
	}
}
