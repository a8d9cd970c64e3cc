package replay

import (
	"bytes"
	"context"
	"errors"
	"math"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

const (
	// A request is never sent twice, so it must not go out on a connection that the target has closed.
	// One is listened to for probeFor before its first reuse, after it has been idle for idleAfter,
	// and after a server error, when many servers close without saying that they will. Some do so after
	// a refusal too, so each other status is tried once, and always if it has ever been followed by a close.
	probeFor  = 2 * time.Millisecond
	idleAfter = 50 * time.Millisecond
	// A connection that ends under a request may have been closed before it, or because of it. So many
	// quiet probes clear the status of the reply before.
	probesToClear = 200
	// lateReplyFor is how long a reply is waited for once the request could not be sent to its end.
	lateReplyFor = 100 * time.Millisecond
)

// connection carries one request at a time.
type connection struct {
	conn    net.Conn
	unwatch func() bool
	// forHTTP2 means that the connection was made for requests recorded over HTTP/2. streams is set if the
	// target has agreed to speak it.
	forHTTP2 bool
	streams  *wire.StreamClient
	suspect  bool
	// last is the status of the last reply. quiet counts the probes that a connection has outlived after each
	// status, less those that are still owed.
	last    int
	quiet   map[int]int
	usedAt  time.Time
	replies wire.ReplyReader
	// shortage is set once this machine has lacked something that a request needed.
	shortage *wire.ShortageError
}

// roundTrip sends request and fills in what came of it. It reports whether the target was reached.
func (c *connection) roundTrip(ctx context.Context, p *Player, request []byte, x *run.Exchange) (reached bool) {
	x.SentAt, x.Timed = time.Now(), true
	wasHTTP2 := x.Protocol == wire.HTTP2
	if wasHTTP2 != c.forHTTP2 {
		c.close()
	}
	if c.conn != nil && x.SentAt.Sub(c.usedAt) > idleAfter {
		c.probe()
		x.SentAt = time.Now()
	}
	fresh := c.conn == nil
	if fresh {
		if err := c.open(ctx, p, wasHTTP2); err != nil {
			x.Elapsed = time.Since(x.SentAt)
			wire.DialFailure(err).Fill(x)
			c.shortage = wire.AsShortage(err)
			return false
		}
		x.SentAt = time.Now()
	}
	_ = c.conn.SetDeadline(x.SentAt.Add(p.options.Timeout))
	reusable := c.send(request, x)
	if !fresh && (x.Ending == run.Closed || x.Ending == run.Reset) {
		c.quiet[c.last] = min(c.quiet[c.last], 1-probesToClear)
	}
	c.last, c.usedAt = x.Status, time.Now()
	c.suspect = fresh || x.Status >= http.StatusInternalServerError || c.quiet[x.Status] <= 0
	x.Elapsed = c.usedAt.Sub(x.SentAt)
	if !reusable {
		c.close()
	}
	return true
}

// open connects to the target, over HTTP/2 if that is wanted and the target speaks it.
func (c *connection) open(ctx context.Context, p *Player, wantHTTP2 bool) (err error) {
	var offer []string
	var inClear bool
	switch {
	case wantHTTP2 && p.target.Secure():
		offer = []string{wire.OfferHTTP2, wire.OfferHTTP1}
	case wantHTTP2:
		inClear, err = p.target.SpeaksClearHTTP2(ctx)
	}
	if err != nil {
		return err
	}
	conn, err := p.target.Dial(ctx, offer...)
	if err != nil {
		return err
	}
	c.conn, c.forHTTP2 = conn, wantHTTP2
	c.streams = nil
	if inClear || wire.Agreed(conn) == wire.OfferHTTP2 {
		c.streams = wire.NewStreamClient(conn)
	}
	c.unwatch = context.AfterFunc(ctx, func() { _ = conn.Close() })
	return nil
}

// send fills in the reply to x, whose request in the form of HTTP/1 is given. It reports whether the
// connection can carry another.
func (c *connection) send(request []byte, x *run.Exchange) (reusable bool) {
	if c.streams != nil {
		return c.streams.RoundTrip(x)
	}
	if x.Protocol == wire.HTTP2 {
		x.Protocol = "HTTP/1.1"
		request = bytes.Replace(request, []byte(wire.HTTP2+"\r\n"), []byte(x.Protocol+"\r\n"), 1)
		x.Request.Trailers = nil
	}
	_, err := c.conn.Write(request)
	c.shortage = wire.AsShortage(err)
	if err != nil {
		_ = c.conn.SetReadDeadline(time.Now().Add(lateReplyFor))
	}
	return c.replies.Read(c.conn, x) && err == nil
}

// rest comes between two requests. The second is not taken yet, so nothing waits behind the probe.
func (c *connection) rest() {
	if c.conn != nil && c.suspect {
		c.suspect = false
		c.probe()
		if c.quiet[c.last]++; c.conn == nil {
			c.quiet[c.last] = math.MinInt
		}
	}
}

// probe closes the connection unless it stays quiet.
func (c *connection) probe() {
	_ = c.conn.SetReadDeadline(time.Now().Add(probeFor))
	var err error
	if c.streams != nil {
		err = c.streams.Idle()
	} else {
		_, err = c.conn.Read(make([]byte, 1))
	}
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		c.close()
	}
}

func (c *connection) close() {
	if c.conn != nil {
		c.unwatch()
		_ = c.conn.Close()
		c.conn = nil
	}
}

// toldToWait says for how long a reply asks its client to send nothing.
func toldToWait(x *run.Exchange, now time.Time) time.Duration {
	if after := x.Reply.Headers.Get("Retry-After"); after != nil {
		if seconds, err := strconv.ParseFloat(string(after), 64); err == nil && seconds >= 0 {
			return time.Duration(min(seconds, 1e6) * float64(time.Second))
		}
		if until, err := http.ParseTime(string(after)); err == nil {
			// The two clocks need not agree.
			if date, err := http.ParseTime(string(x.Reply.Headers.Get("Date"))); err == nil {
				now = date
			}
			return max(0, until.Sub(now))
		}
	}
	if x.Status == http.StatusTooManyRequests {
		return time.Second
	}
	return 0
}
