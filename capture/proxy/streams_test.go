package proxy

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// frames is the bytes that write makes.
func frames(write func(w *wire.FrameWriter)) string {
	w := wire.NewFrameWriter()
	write(w)
	return string(w.Take())
}

// block is a header block of names and values in turn.
func block(stream uint32, ends bool, pairs ...string) string {
	var fields []hpack.HeaderField
	for i := 0; i < len(pairs); i += 2 {
		fields = append(fields, hpack.HeaderField{Name: pairs[i], Value: pairs[i+1]})
	}
	return frames(func(w *wire.FrameWriter) {
		w.WriteBlock(wire.HeaderBlock{Stream: stream, Fields: fields, EndsStream: ends})
	})
}

func data(stream uint32, ends bool, body string) string {
	return frames(func(w *wire.FrameWriter) { _ = w.WriteData(stream, ends, []byte(body)) })
}

func resetStream(code http2.ErrCode) string {
	return frames(func(w *wire.FrameWriter) { _ = w.WriteRSTStream(1, code) })
}

func goAway(last uint32) string {
	return frames(func(w *wire.FrameWriter) { _ = w.WriteGoAway(last, http2.ErrCodeInternal, nil) })
}

var (
	settings    = frames(func(w *wire.FrameWriter) { _ = w.WriteSettings() })
	greeting    = wire.Preface + settings
	getStream   = greeting + block(1, true, ":method", "GET", ":path", "/a")
	halfAStream = block(1, false, ":status", "500", "content-length", "9") + data(1, false, "half")
)

func TestStreamsPassUnchangedAndEachIsAnExchange(t *testing.T) {
	r := newRig(t, Options{})
	client, target := r.ask(greeting)
	asking := block(1, false, ":method", "POST", ":authority", "h", ":path", "/a b%zz", "cookie", "a=1", "Odd", "\x00",
		"cookie", "b=2", "long", strings.Repeat("\xff", 20_000)) +
		data(1, false, "x") + block(3, true, ":method", "HEAD", ":path", "/b") + data(1, false, "y") +
		block(1, true, "t", "1")
	for _, piece := range []string{asking[:4], asking[4:9000], asking[9000:]} {
		client.pass(target, piece)
	}
	target.pass(client, settings+block(1, false, ":status", "103"))
	target.pass(client, block(3, true, ":status", "404", "content-length", "5"))
	if got := summary(r.row()); got != "HEAD /b [] 404 []" {
		t.Errorf("recorded %q", got)
	}
	target.pass(client, block(1, false, ":status", "500")+data(1, false, "z")+block(1, true, "grpc-status", "13"))
	x := r.row()
	got := fmt.Sprintf("%s %s %s %s %q %s%s", summary(x), x.Protocol, x.Request.Headers.Get("Host"),
		x.Request.Headers.Get("Cookie"), x.Request.Headers.Get("Odd"), x.Request.Trailers, x.Reply.Trailers)
	if want := crlf(`POST /a b%zz [xy] 500 [z] HTTP/2 h a=1; b=2 "\x00" t: 1|grpc-status: 13|`); got != want {
		t.Errorf("recorded %q, want %q", got, want)
	}
}

func TestHowAStreamEnds(t *testing.T) {
	r := newRig(t, Options{})
	cancel, crash := resetStream(http2.ErrCodeCancel), resetStream(http2.ErrCodeInternal)
	for name, c := range map[string]struct {
		reply, then string
		closes      bool
		status      int
		outcome     run.Outcome
		ending      run.Ending
	}{
		"reset":             {crash, "", false, 0, run.Failed, run.Reset},
		"refused":           {resetStream(http2.ErrCodeRefusedStream), "", false, 0, run.Failed, run.Refused},
		"reset midway":      {halfAStream + crash, "", false, 500, run.Malformed, run.BrokeOff},
		"closed midway":     {halfAStream, "", true, 500, run.Malformed, run.BrokeOff},
		"not taken":         {goAway(0), "", false, 0, run.Failed, run.Refused},
		"taken and dropped": {goAway(1), "", true, 0, run.Failed, run.Closed},
		"taken and served":  {goAway(1) + block(1, true, ":status", "204"), "", true, 204, run.Answered, ""},
		"cancelled":         {"", cancel, false, 0, run.Failed, run.Abandoned},
		"cancelled midway":  {halfAStream, cancel, false, 500, run.Malformed, run.Abandoned},
		"cancelled at last": {halfAStream + data(1, false, "12345"), cancel, false, 500, run.Answered, ""},
		"too short":         {halfAStream + data(1, true, ""), "", false, 500, run.Malformed, run.FramingLost},
		"bad frame":         {halfAStream + data(0, true, ""), "", false, 500, run.Malformed, run.FramingLost},
	} {
		t.Log(name)
		client, target := r.ask(getStream)
		target.pass(client, settings+c.reply)
		client.pass(target, c.then)
		if c.closes {
			_ = target.Close()
		}
		r.expectRow(c.status, c.outcome, c.ending)
	}
	r.expectUnrecorded("HTTP/2 connections whose later frames could not be read and were not recorded: 1.")
}

func TestAStreamThatReachesNoServerOfHTTP2(t *testing.T) {
	r := newRig(t, Options{})
	client, target := r.ask(getStream)
	target.pass(client, crlf("HTTP/1.1 400 Bad Request||"))
	if x := r.expectRow(0, run.Failed, run.Refused); x.Reason != noHTTP2.Reason {
		t.Errorf("the reason is %q", x.Reason)
	}
	_ = r.target.Close()
	client = r.client()
	client.send(getStream)
	client.expectReset()
	r.expectRow(0, run.Failed, run.Refused)
}

func TestABodyThatFollowsItsEarlyReplyIsRecorded(t *testing.T) {
	r := newRig(t, Options{})
	client, target := r.ask(greeting + block(1, false, ":method", "PUT", ":path", "/a"))
	target.pass(client, settings+block(1, true, ":status", "401")+resetStream(http2.ErrCodeNo))
	client.pass(target, data(1, true, "late"))
	if x := r.row(); summary(x) != "PUT /a [late] 401 []" || x.Request.BodyState != run.Whole {
		t.Errorf("recorded %q", summary(x))
	}
}

func TestAnUpgradeToHTTP2IsRecordedWithItsRealReply(t *testing.T) {
	r := newRig(t, Options{})
	client, target := r.ask(crlf("GET /a HTTP/1.1|Upgrade: h2c||"))
	target.pass(client, crlf("HTTP/1.1 101 Switching|Upgrade: h2c||")+settings+block(1, true, ":status", "500"))
	if x := r.expectRow(500, run.Answered, ""); x.Protocol != wire.HTTP2 {
		t.Errorf("the protocol is %s", x.Protocol)
	}
	client.pass(target, greeting+block(3, true, ":method", "GET", ":path", "/b"))
	target.pass(client, block(3, true, ":status", "200"))
	r.expectRow(200, run.Answered, "")
}

// echo answers with what it was asked.
func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	http.SetCookie(w, &http.Cookie{Name: "s", Value: "1", Secure: true})
	_, _ = fmt.Fprint(w, r.Proto, " ", r.Host, " ", r.Header["X-Key"], " ", len(body))
}

func protocols(http1, overTLS, inClear bool) *http.Protocols {
	var p http.Protocols
	p.SetHTTP1(http1)
	p.SetHTTP2(overTLS)
	p.SetUnencryptedHTTP2(inClear)
	return &p
}

func clearServer(t *testing.T, speaks *http.Protocols) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(echo))
	server.Config.Protocols = speaks
	server.Start()
	t.Cleanup(server.Close)
	return server
}

// fetch returns the reply's body, or the error's text.
func fetch(transport *http.Transport, url, key, body string) string {
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return err.Error()
	}
	if key != "" {
		request.Header.Set("x-key", key)
	}
	reply, err := transport.RoundTrip(request)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = reply.Body.Close() }()
	text, _ := io.ReadAll(reply.Body)
	return string(text)
}

func TestTheHostAndAddedHeadersReachTheTargetOverEitherProtocol(t *testing.T) {
	server := clearServer(t, protocols(true, false, true))
	target := wire.TargetOptions{URL: server.URL}
	r := newRig(t, Options{Target: target, Host: HostTarget, Headers: []string{"X-Key: added"}})
	for name, speaks := range map[string]*http.Protocols{"HTTP/1.1": nil, "HTTP/2.0": protocols(false, false, true)} {
		transport := &http.Transport{Protocols: speaks}
		var clients sync.WaitGroup
		for i := range 20 {
			own, wantKey := "", "added"
			if i%2 == 0 {
				own = fmt.Sprint("own", i)
				wantKey = own
			}
			clients.Go(func() {
				want := fmt.Sprintf("%s %s [%s] %d", name, server.Listener.Addr(), wantKey, i*10_000)
				if got := fetch(transport, r.proxy.URL(), own, strings.Repeat("a", i*10_000)); got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			})
		}
		clients.Wait()
		transport.CloseIdleConnections()
		for range 20 {
			x := r.expectRow(200, run.Answered, "")
			sent := x.Request.Headers
			want := fmt.Sprintf("%s %s [%s] %d", name, sent.Get("Host"), sent.Get("X-Key"), len(x.Request.Body))
			if string(x.Reply.Body) != want {
				t.Errorf("the target got %q, and the run says %q", x.Reply.Body, want)
			}
		}
	}
}

func FuzzStreams(f *testing.F) {
	f.Add([]byte(getStream[len(wire.Preface):]), []byte(settings+halfAStream+goAway(1)), true)
	f.Fuzz(func(t *testing.T, asked, answered []byte, edits bool) {
		p := &Proxy{target: &wire.Target{Host: "h"}, replaceHost: edits}
		p.record = func(x *run.Exchange) {
			if x.Outcome == "" {
				t.Errorf("no outcome: %+v", x)
			}
		}
		l := ledger{proxy: p, editor: headEditor{proxy: p}}
		sent := wire.Preface + string(asked)
		out, _ := l.fromClient(nil, []byte(sent), l.askedAt)
		if !edits && string(out) != sent {
			t.Errorf("passed on %q", out)
		}
		l.fromTarget(answered, l.askedAt)
		l.settle(l.askedAt)
		l.end(captureEnded, false, l.askedAt)
		l.close()
	})
}
