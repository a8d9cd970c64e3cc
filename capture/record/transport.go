package record

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// drainFor is how long the rest of a reply is waited for when its reader closes it early. Tests
// often look at the status alone, and the body is still worth judging.
const drainFor = 100 * time.Millisecond

// Transport returns a RoundTripper that records each request it passes to base, or to
// http.DefaultTransport if base is nil. An exchange is stored when the reply's body has been read or closed.
func (r *Recorder) Transport(base http.RoundTripper) http.RoundTripper {
	if base == nil {
		base = http.DefaultTransport
	}
	return transport{r, base}
}

type transport struct {
	recorder *Recorder
	base     http.RoundTripper
}

// trip is one request on its way.
type trip struct {
	recorder *Recorder
	request  *http.Request
	sentAt   time.Time
	body     tap

	mu sync.Mutex
	// written are the headers as net/http sent them, with those that it adds.
	written               run.Headers
	connecting, connected bool
	// delivered means that the request has gone out on the present connection.
	delivered bool
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	trip := &trip{recorder: t.recorder, request: request, sentAt: time.Now()}
	reply, err := t.base.RoundTrip(trip.watched())
	if shortage := wire.AsShortage(err); shortage != nil {
		t.recorder.shortage.CompareAndSwap(nil, shortage)
		return reply, err
	}
	if err != nil {
		x := trip.exchange()
		trip.failure(err).Fill(x)
		t.recorder.Add(x)
		return reply, err
	}
	body := &replyBody{recorder: t.recorder, trip: trip, reply: reply, source: reply.Body, headers: appendHeaders(nil, reply.Header)}
	// The body of a 101 is the connection itself.
	if reply.Body == nil || reply.Body == http.NoBody || reply.StatusCode == http.StatusSwitchingProtocols {
		body.tap.saw(nil, io.EOF)
		body.record(wire.Failure{})
		return reply, nil
	}
	t.recorder.mu.Lock()
	defer t.recorder.mu.Unlock()
	t.recorder.unread[body], reply.Body = struct{}{}, body
	return reply, nil
}

// watched copies the request, which a RoundTripper may not change.
func (t *trip) watched() *http.Request {
	locked := func(change func()) { t.mu.Lock(); defer t.mu.Unlock(); change() }
	request := t.request.WithContext(httptrace.WithClientTrace(t.request.Context(), &httptrace.ClientTrace{
		GetConn:      func(string) { t.beginTry() },
		WroteRequest: func(info httptrace.WroteRequestInfo) { locked(func() { t.delivered = info.Err == nil }) },
		GotConn:      func(httptrace.GotConnInfo) { locked(func() { t.connected = true }) },
		WroteHeaderField: func(name string, values []string) {
			if name == ":authority" {
				name = "host"
			}
			if !strings.HasPrefix(name, ":") {
				locked(func() { t.written = appendHeaders(t.written, http.Header{name: values}) })
			}
		},
	}))
	if request.Body == nil || request.Body == http.NoBody {
		t.body.saw(nil, io.EOF)
		return request
	}
	// A copy gives the whole body even if it is never sent, or sent twice.
	if request.GetBody != nil {
		if body, err := request.GetBody(); err == nil {
			_, _ = io.Copy(io.Discard, io.LimitReader(tapped{body, &t.body}, run.MaxBody+1))
			_ = body.Close()
			return request
		}
	}
	request.Body = tapped{request.Body, &t.body}
	return request
}

// beginTry is called before each try. When a server drops a kept connection under a request, net/http sends
// the request again and says nothing, so the lost try is recorded here.
func (t *trip) beginTry() {
	t.mu.Lock()
	dropped := t.delivered
	t.mu.Unlock()
	if dropped {
		x := t.exchange()
		wire.ReadFailure(io.EOF).Fill(x)
		t.recorder.Add(x)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if dropped {
		t.sentAt = time.Now()
	}
	t.written, t.connecting = nil, true
	t.connected, t.delivered = false, false
}

func (t *trip) exchange() *run.Exchange {
	t.mu.Lock()
	defer t.mu.Unlock()
	request := t.request
	x := &run.Exchange{
		SentAt: t.sentAt, Elapsed: time.Since(t.sentAt), Timed: true, Method: cmp.Or(request.Method, http.MethodGet),
		Origin: request.URL.Scheme + "://" + request.URL.Host, Target: request.URL.RequestURI(),
		Request: run.Message{Headers: t.written, HeadersState: run.Whole},
	}
	if t.written == nil {
		x.Request.Headers = appendHeaders(nil, request.Header)
	}
	// In a client's request, 0 with a body means an unknown length.
	t.body.fill(&x.Request, cmp.Or(request.ContentLength, -1))
	return x
}

func (t *trip) failure(err error) wire.Failure {
	t.mu.Lock()
	defer t.mu.Unlock()
	why := wire.ReadFailure(err)
	gaveUp := why.TimedOut != "" || errors.Is(err, context.Canceled) || t.request.Context().Err() != nil
	switch {
	case t.connecting && !t.connected:
		return wire.DialFailure(err)
	case gaveUp:
		return wire.Abandoned()
	case !t.connected:
		// The text of an error from another RoundTripper could hold the URL and its credentials.
		return wire.Failure{Ending: run.Unreachable, Reason: "the transport did not send the request"}
	}
	return why
}

// replyBody records its exchange when it ends.
type replyBody struct {
	recorder *Recorder
	trip     *trip
	reply    *http.Response
	headers  run.Headers
	source   io.ReadCloser
	tap      tap
	reading  sync.Mutex
	recorded sync.Once
}

func (b *replyBody) Read(into []byte) (int, error) {
	b.reading.Lock()
	defer b.reading.Unlock()
	n, err := tapped{b.source, &b.tap}.Read(into)
	if err != nil {
		b.record(b.trip.failure(err))
	}
	return n, err
}

func (b *replyBody) Close() error {
	// A Close that is meant to interrupt a Read must not wait for it.
	if b.reading.TryLock() {
		defer b.reading.Unlock()
		giveUp := time.AfterFunc(drainFor, func() { _ = b.source.Close() })
		if _, err := io.Copy(io.Discard, tapped{b.source, &b.tap}); giveUp.Stop() && err != nil {
			b.record(b.trip.failure(err))
		}
	}
	b.record(wire.Abandoned())
	return b.source.Close()
}

// record stores the exchange, the first time that it is called. why counts if the body is unfinished.
func (b *replyBody) record(why wire.Failure) {
	b.recorded.Do(func() {
		x := b.trip.exchange()
		_, x.StatusText, _ = strings.Cut(b.reply.Status, " ")
		x.Protocol, x.Status, x.Outcome = b.reply.Proto, b.reply.StatusCode, run.Answered
		x.Reply = run.Message{Headers: b.headers, HeadersState: run.Whole}
		// A RoundTripper that is a stand-in often leaves the length at 0.
		if !b.tap.fill(&x.Reply, cmp.Or(b.reply.ContentLength, -1)) {
			why.FillPartial(x)
		} else if x.Reply.Trailers = appendHeaders(nil, b.reply.Trailer); b.reply.Uncompressed && x.Reply.BodyState == run.Whole {
			x.Reply.BodyState = run.Decoded
		}
		b.recorder.Add(x)
		b.recorder.mu.Lock()
		defer b.recorder.mu.Unlock()
		delete(b.recorder.unread, b)
	})
}
