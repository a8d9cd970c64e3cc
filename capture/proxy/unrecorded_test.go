package proxy

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/net/http2"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

func (r *rig) expectUnrecorded(want ...string) {
	r.t.Helper()
	if got := strings.Join(r.proxy.Unrecorded(), "\n"); got != strings.Join(want, "\n") {
		r.t.Errorf("unrecorded:\n%s\nwant %q", got, want)
	}
}

func TestWhatPassesUnrecordedIsCounted(t *testing.T) {
	r := newRig(t, Options{})
	client, target := r.ask(crlf("GET /ws HTTP/1.1|Upgrade: websocket||"))
	target.pass(client, crlf("HTTP/1.1 101 Switching|Upgrade: WebSocket||\x81\x01a"))
	// One message in two masked frames, with a ping between them.
	client.pass(target, "\x01\x81maska\x89\x80mask\x80\x81maskb")
	target.pass(client, "\x82\x7e\x01\x00"+strings.Repeat("\x81\x00", 128))
	r.expectRow(101, run.Answered, "")

	client, target = r.ask(crlf("GET /raw HTTP/1.1|Upgrade: tcp||"))
	target.pass(client, crlf("HTTP/1.1 101 Switching|Upgrade: tcp||"))
	r.expectRow(101, run.Answered, "")

	client, target = r.ask(getStream)
	promise := frames(func(w *wire.FrameWriter) {
		_ = w.WritePushPromise(http2.PushPromiseParam{StreamID: 1, PromiseID: 2, EndHeaders: true})
	})
	target.pass(client, settings+promise+block(2, true, ":status", "500")+block(1, true, ":status", "200"))
	r.expectRow(200, run.Answered, "")

	r.expectUnrecorded(
		"WebSocket messages that passed and were not recorded: 3.",
		"Tunnels and upgrades to other protocols whose traffic passed and was not recorded: 1.",
		"Replies that the target pushed over HTTP/2 and that were not recorded: 1.",
	)
}

func TestLinksToTheTargetAreToldFromOthers(t *testing.T) {
	for _, c := range []struct {
		target, text string
		want         bool
	}{
		{"http://127.0.0.1:9093", `{"next":"http://localhost:9093/a"}`, true},
		{"http://localhost:9093", `"http:\/\/127.0.0.1:9093\/a"`, true},
		{"http://localhost:9093", `<http://localhost:9093>; rel=next`, true},
		{"http://localhost:9093", `{"port":9093,"a":"http://localhost:90931/","b":"http://other:9093/"}`, false},
		{"http://localhost:9093", `listening on localhost:9093`, false},
		{"https://api.test", `https://api.test/a`, true},
		{"https://api.test", `https://api.test.other/a https://docs.api.test/ me@api.test`, false},
	} {
		target, err := wire.NewTarget(wire.TargetOptions{URL: c.target, Insecure: true})
		if err != nil {
			t.Fatal(err)
		}
		if got := (&Proxy{target: target}).linksToTarget([]byte(c.text)); got != c.want {
			t.Errorf("%s in %s: got %v", c.target, c.text, got)
		}
	}
}

func TestALinkAroundTheProxyGetsANote(t *testing.T) {
	r := newRig(t, Options{})
	redirect := crlf(fmt.Sprintf("HTTP/1.1 302 Found|Location: http://%s/b|Content-Length: 0||", r.target.Addr()))
	// A client that uses the proxy as one follows the link through it.
	client := r.client()
	client.send(crlf(fmt.Sprintf("GET http://%s/a HTTP/1.1|Host: h||", r.target.Addr())))
	target := r.accept()
	target.expect(get)
	target.pass(client, redirect)
	client, target = r.ask(get)
	target.pass(client, redirect)
	r.stop()
	if r.row().Status+r.row().Status != 604 || !strings.Contains(<-r.notes, "goes around the proxy") {
		t.Error("the two redirects were not recorded and noted")
	}
	r.expectUnrecorded(fmt.Sprintf(omissionSentences[linksAround], 1))
}
