package proxy

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

func TestPipelinedRequestsMeetTheirOwnReplies(t *testing.T) {
	r := newRig(t, Options{})
	client, target := r.ask(crlf("HEAD /1 HTTP/1.1||POST /2 HTTP/1.1|Content-Length: 1||xGET /3 HTTP/1.1||GET /4 HTTP/1.1||"))
	target.pass(client, crlf("HTTP/1.1 201 A|Content-Length: 5||HTTP/1.1 202 B|Content-Length: 1||yHTTP/1.1 203 C|Content-Length: 0||"))
	_ = target.Close()
	for _, want := range []string{"HEAD /1 [] 201 []", "POST /2 [x] 202 [y]", "GET /3 [] 203 []", "GET /4 [] 0 [] closed"} {
		if got := summary(r.row()); got != want {
			t.Errorf("recorded %q, want %q", got, want)
		}
	}
}

func TestContinueAndStreamsAreNotHeldBack(t *testing.T) {
	r := newRig(t, Options{})
	client, target := r.ask(crlf("PUT /a HTTP/1.1|Expect: 100-continue|Transfer-Encoding: chunked||"))
	target.pass(client, crlf("HTTP/1.1 100 Continue||"))
	client.pass(target, crlf("1|a|"))
	target.pass(client, crlf("HTTP/1.1 200 OK|Transfer-Encoding: chunked||1|b|"))
	client.pass(target, crlf("1|c|0|T: 1||"))
	target.pass(client, crlf("1|d|0|U: 2||"))
	if x := r.row(); summary(x) != "PUT /a [ac] 200 [bd]" || string(x.Request.Trailers)+string(x.Reply.Trailers) != crlf("T: 1|U: 2|") {
		t.Errorf("recorded %+v", x)
	}
}

func TestAnUpgradeIsOneExchangeAndThenATunnel(t *testing.T) {
	r := newRig(t, Options{})
	client, target := r.ask(crlf("GET /ws HTTP/1.1|Upgrade: websocket||"))
	target.pass(client, crlf("HTTP/1.1 101 Switching|Upgrade: websocket||\x81\x01a"))
	client.pass(target, crlf("GET http://elsewhere.test/ HTTP/1.1||"))
	target.pass(client, ok)
	r.expectRow(101, run.Answered, "")
}

func TestWhatOnlySilenceEndsIsRecordedAllTheSame(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	for _, pair := range [][2]string{{"HEAD /a HTTP/1.1||", "HTTP/1.1 200 OK|Content-Length: 5||"}, {get, "junk"}, {"hello|", ok}} {
		client, target := r.ask(crlf(pair[0]))
		target.pass(client, crlf(pair[1]))
	}
	if sum := r.row().Status + r.row().Status + r.row().Status; sum != 400 {
		t.Errorf("the statuses add up to %d", sum)
	}
}

func TestHost(t *testing.T) {
	r := newRig(t, Options{Host: HostTarget})
	client := r.client()
	client.send(crlf("GET /a HTTP/1.1|A: 1|hOs"))
	target := r.accept()
	target.expect(crlf("GET /a HTTP/1.1|A: 1|"))
	client.send(crlf("t:shop.test|Content-Length: 8||Host: x\n"))
	headers := crlf("hOst: " + r.target.Addr().String() + "|Content-Length: 8|")
	target.expect(headers + "\r\nHost: x\n")
	target.pass(client, ok)
	if got := string(r.row().Request.Headers); got != "A: 1\r\n"+headers {
		t.Errorf("recorded %q", got)
	}
	for url, want := range map[string]bool{"http://api.test": true, "http://LocalHost:1": false, "http://10.0.0.1": false, "http://[::1]:1": false} {
		for mode, want := range map[HostMode]bool{HostAuto: want, HostKeep: false, HostTarget: true} {
			p, err := Listen(Options{Target: wire.TargetOptions{URL: url}, Listen: ":0", Host: mode})
			if err != nil || p.Close() != nil || p.replaceHost != want {
				t.Errorf("%s with --host %q: %v", url, mode, err)
			}
		}
	}
}

func TestClientsThatAddressAProxy(t *testing.T) {
	r := newRig(t, Options{})
	own := r.target.Addr().String()
	for _, c := range [][3]string{
		{"", "GET http://" + own + "/a%zz?b HTTP/1.1|Proxy-Connection: a|B: 1|Proxy-Authorization: b||", "GET /a%zz?b HTTP/1.1|B: 1||"},
		{"", "GET HTTP://" + strings.Replace(own, "127.0.0.1", "u:p@localhost", 1) + "?b HTTP/1.1||", "GET /?b HTTP/1.1||"},
		{"", "GET " + r.proxy.URL() + " HTTP/1.1||", "GET / HTTP/1.1||"},
		{"CONNECT " + own + " HTTP/1.1|Host: " + own + "||", get, get},
	} {
		client := r.client()
		if c[0] != "" {
			client.send(crlf(c[0]))
			client.expect(crlf("HTTP/1.1 200 Connection established||"))
		}
		client.send(crlf(c[1]))
		target := r.accept()
		target.expect(crlf(c[2]))
		target.pass(client, ok)
		if x := r.row(); x.Origin != "http://"+own || x.Target != strings.Fields(c[2])[1] {
			t.Errorf("recorded %s", x.URL())
		}
	}
	other := listen(t).Addr().String()
	for _, request := range []string{"GET http://" + other + "/ HTTP/1.1||", "CONNECT " + other + " HTTP/1.1||"} {
		client := r.client()
		client.send(crlf(request))
		client.expectReset()
	}
	if note := <-r.notes; !strings.Contains(note, "forwards only to http://"+own) || len(r.notes) > 0 {
		t.Errorf("noted %q and %d more", note, len(r.notes))
	}
}

func TestHTTPSTargets(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/reset" {
			conn, _, _ := http.NewResponseController(w).Hijack()
			reset(conn.(*tls.Conn))
			return
		}
		_, _ = fmt.Fprint(w, r.Proto)
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.StartTLS()
	defer server.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, o := range []wire.TargetOptions{{URL: server.URL, Insecure: true}, {URL: server.URL, CACert: authority}} {
		r := newRig(t, Options{Target: o})
		client := r.client()
		client.send(crlf("GET /a HTTP/1.1|Host: h|Connection: close||"))
		if reply, err := io.ReadAll(client); err != nil || !strings.HasSuffix(string(reply), "\r\nHTTP/1.1") {
			t.Errorf("got %q, %v", reply, err)
		}
		r.expectRow(200, run.Answered, "")
		client = r.client()
		client.send(crlf("GET /reset HTTP/1.1|Host: h||"))
		client.expectReset()
		r.expectRow(0, run.Failed, run.Reset)
	}
	r := newRig(t, Options{Target: wire.TargetOptions{URL: server.URL}})
	client := r.client()
	client.send(get)
	client.expectReset()
	if x := r.expectRow(0, run.Failed, run.Unreachable); !strings.Contains(x.Reason, "--cacert") {
		t.Errorf("the reason is %q", x.Reason)
	}
}

func TestOptionsThatAreRefused(t *testing.T) {
	taken, free := listen(t).Addr().String(), listen(t)
	_ = free.Close()
	to := func(url string) wire.TargetOptions { return wire.TargetOptions{URL: url} }
	for want, o := range map[string]Options{
		"http or https URL":  {Target: to("localhost:8080")},
		"no user":            {Target: to("http://u:secret@h")},
		"from 1 to 65535":    {Target: to("http://h:70000")},
		"no certificate":     {Target: wire.TargetOptions{URL: "https://h", CACert: "proxy.go"}},
		"a name and a value": {Target: to("http://h"), Headers: []string{"A: secret\r\nB: 1"}},
		"only the client":    {Target: to("http://h"), Headers: []string{"Content-Length: 1"}},
		"twice":              {Target: to("http://h"), Headers: []string{"A: secret", "a: 2"}},
		"keep or target":     {Target: to("http://h"), Host: "mine"},
		"a host and a port":  {Target: to("http://h"), Listen: "here"},
		"choose another add": {Target: to("http://h"), Listen: taken},
		"forward to itself":  {Target: to("http://" + strings.Replace(free.Addr().String(), "127.0.0.1", "localhost", 1)), Listen: free.Addr().String()},
	} {
		if _, err := Listen(o); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
