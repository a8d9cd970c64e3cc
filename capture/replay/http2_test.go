package replay

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

func TestStreamsAreSentAgainInAProtocolThatTheTargetSpeaks(t *testing.T) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/crash" {
			panic(http.ErrAbortHandler)
		}
		// The reply, like the request, is larger than the first windows.
		n, _ := io.Copy(io.Discard, r.Body)
		_, _ = fmt.Fprint(w, r.Proto, " ", n, " ", r.Trailer.Get("T"), strings.Repeat(" ", int(n)))
	})
	for _, c := range []struct {
		secure, http2 bool
		want          string
		crash         run.Ending
	}{
		{false, true, "HTTP/2.0 3000000 1", run.Reset},
		{true, true, "HTTP/2.0 3000000 1", run.Reset},
		{false, false, "HTTP/1.1 3000000", run.Closed},
		{true, false, "HTTP/1.1 3000000", run.Closed},
	} {
		server := httptest.NewUnstartedServer(handler)
		server.Config.Protocols = new(http.Protocols)
		server.Config.Protocols.SetHTTP1(!c.http2)
		server.Config.Protocols.SetHTTP2(c.http2)
		server.Config.Protocols.SetUnencryptedHTTP2(c.http2)
		if c.secure && c.http2 {
			server.TLS = &tls.Config{NextProtos: []string{wire.OfferHTTP2}}
		}
		if c.secure {
			server.StartTLS()
		} else {
			server.Start()
		}
		large := exchange("POST /a HTTP/2|host: h|trailer: t|upgrade: h2c||"+strings.Repeat("a", 3_000_000), "")
		large.Request.Trailers = run.AppendHeader(nil, "t", "1")
		o := Options{Target: wire.TargetOptions{Insecure: true}, Recording: Recording{Verbatim: true}}
		results, err := play(t, server.URL, o, large, exchange("GET /crash HTTP/2|host: h||", ""), large)
		server.Close()
		if err != nil || len(results) != 3 {
			t.Fatalf("%+v: %d results, %v", c, len(results), err)
		}
		for _, i := range []int{0, 2} {
			if got := strings.TrimSpace(string(results[i].Exchange.Reply.Body)); got != c.want {
				t.Errorf("%+v: got %.80q (%s)", c, got, results[i].Exchange.Reason)
			}
		}
		if got := results[1].Exchange.Ending; got != c.crash {
			t.Errorf("%+v: the crash ended as %s", c, got)
		}
	}
}
