package record

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// maxUnread is how much of a request's body net/http itself reads when the handler does not.
const maxUnread = 256 << 10

// Handler returns a handler that records each request it passes to next. A panic in next is
// recorded as a dropped connection, and goes on.
func (r *Recorder) Handler(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		v := &visit{ResponseWriter: w, request: request, x: received(request)}
		watched := request.WithContext(request.Context())
		if request.Body != nil && request.Body != http.NoBody {
			watched.Body = tapped{request.Body, &v.requestBody}
		}
		leftAt := make(chan time.Time, 1)
		stopWatching := context.AfterFunc(request.Context(), func() { leftAt <- time.Now() })
		returned := false
		defer func() {
			v.x.Elapsed = time.Since(v.x.SentAt)
			if !stopWatching() && v.left() {
				v.x.Elapsed = (<-leftAt).Sub(v.x.SentAt)
			}
			r.Add(v.exchange(returned))
		}()
		next.ServeHTTP(v, watched)
		if n := request.ContentLength; n > 0 && n <= maxUnread && !v.hijacked && request.Header.Get("Expect") == "" {
			_, _ = io.Copy(io.Discard, watched.Body)
		}
		returned = true
	})
}

func received(request *http.Request) *run.Exchange {
	x := &run.Exchange{
		SentAt: time.Now(), Timed: true, Method: request.Method, Origin: "http://" + request.Host,
		Target: request.RequestURI, Protocol: request.Proto,
		Request: run.Message{Headers: appendHeaders(run.AppendHeader(nil, "Host", request.Host), request.Header), HeadersState: run.Whole},
	}
	if request.TLS != nil {
		x.Origin = "https://" + request.Host
	}
	if !strings.HasPrefix(x.Target, "/") {
		x.Target = request.URL.RequestURI()
	}
	return x
}

// visit is the ResponseWriter that a recorded handler writes to.
type visit struct {
	http.ResponseWriter
	request                *http.Request
	x                      *run.Exchange
	requestBody, replyBody tap
	// sniffed is true if net/http will choose the Content-Type from the body.
	sniffed, hijacked bool
	// wroteLate is true if any of the reply was written after the client had left.
	wroteLate bool
}

func (v *visit) left() bool {
	return errors.Is(v.request.Context().Err(), context.Canceled) && !v.hijacked && (v.wroteLate || v.x.Status == 0)
}

func (v *visit) noteStatus(status int) {
	if errors.Is(v.request.Context().Err(), context.Canceled) {
		v.wroteLate = true
		return
	}
	if v.x.Status != 0 || status < http.StatusOK && status != http.StatusSwitchingProtocols {
		return
	}
	h := v.Header()
	_, typed := h["Content-Type"]
	v.sniffed = !typed && h.Get("Content-Encoding") == "" && h.Get("Transfer-Encoding") == ""
	v.x.Status, v.x.StatusText = status, http.StatusText(status)
	v.x.Reply = run.Message{Headers: appendHeaders(nil, h), HeadersState: run.Whole}
}

func (v *visit) WriteHeader(status int) {
	v.noteStatus(status)
	v.ResponseWriter.WriteHeader(status)
}

func (v *visit) Write(b []byte) (int, error) {
	v.noteStatus(http.StatusOK)
	n, err := v.ResponseWriter.Write(b)
	if v.request.Method != http.MethodHead && !v.wroteLate {
		v.replyBody.saw(b[:n], nil)
	}
	return n, err
}

func (v *visit) Flush() {
	v.noteStatus(http.StatusOK)
	v.sniffed = v.sniffed && v.replyBody.length > 0
	_ = http.NewResponseController(v.ResponseWriter).Flush()
}

func (v *visit) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(v.ResponseWriter).Hijack()
	v.hijacked = err == nil
	return conn, buffered, err
}

// Unwrap serves http.ResponseController.
func (v *visit) Unwrap() http.ResponseWriter { return v.ResponseWriter }

func (v *visit) exchange(returned bool) *run.Exchange {
	x := v.x
	v.requestBody.fill(&x.Request, v.request.ContentLength)
	var why wire.Failure
	switch {
	case v.left():
		why = wire.Abandoned()
	case !returned:
		why = wire.Failure{Ending: run.Closed, Reason: "the handler panicked"}
	case v.hijacked && x.Status == 0:
		x.Outcome, x.Ending, x.Reason = run.Malformed, run.FramingLost, "the handler took over the connection"
		return x
	case x.Status == 0:
		v.noteStatus(http.StatusOK)
		fallthrough
	default:
		v.replyBody.saw(nil, io.EOF)
	}
	if x.Status == 0 {
		cmp.Or(why, wire.Abandoned()).Fill(x)
		return x
	}
	if x.Outcome = run.Answered; !v.replyBody.fill(&x.Reply, -1) {
		why.FillPartial(x)
	}
	if v.sniffed && len(x.Reply.Body) > 0 {
		x.Reply.Headers = run.AppendHeader(x.Reply.Headers, "Content-Type", http.DetectContentType(x.Reply.Body))
	}
	return x
}
