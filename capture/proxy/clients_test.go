package proxy

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

const chromium = `pin=$(openssl x509 -in "$REJUDGE_CA" -pubkey -noout | openssl pkey -pubin -outform der |
	openssl dgst -sha256 -binary | openssl base64)
[ "$(id -u)" = 0 ] && sandbox=--no-sandbox
chromium --headless $sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking \
	--disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \
	--user-data-dir="$PROFILE" --ignore-certificate-errors-spki-list="$pin" --dump-dom `

// Each script asks for /a as docs/capture.md says to. Those that keep cookies ask a second time.
func TestRealClientsAreRecordedOverTLS(t *testing.T) {
	t.Parallel()
	const curl = `curl -sS --cacert "$REJUDGE_CA" -b '' `
	const requests = `REQUESTS_CA_BUNDLE=$REJUDGE_CA python3 -c \
		'import requests, sys; s = requests.Session(); s.get(sys.argv[1]); s.get(sys.argv[1])' `
	const node = `NODE_EXTRA_CA_CERTS=$REJUDGE_CA node -e `
	const nodeFetch = node + `'fetch(process.env.REJUDGE_URL + "/a").then(r => r.text())'`
	const nodeHTTP2 = node + `'const c = require("http2").connect(process.env.REJUDGE_URL)
		c.request({":path": "/a"}).on("end", () => c.close()).resume()'`
	const byProxy = `HTTPS_PROXY=$REJUDGE_PROXY `
	const chromiumByProxy = chromium + `--proxy-server=$REJUDGE_PROXY --proxy-bypass-list='<-loopback>' `
	const hasRequests, hasChromium = "python3 -c 'import requests'", "chromium --version && openssl version"
	for name, c := range map[string]struct {
		needs, script, protocol string
		keepsCookies            bool
	}{
		"curl":                {"curl -V", curl + `$REJUDGE_URL/a $REJUDGE_URL/a`, wire.HTTP2, true},
		"curl by proxy":       {"curl -V", byProxy + curl + `$TARGET/a $TARGET/a`, wire.HTTP2, true},
		"requests":            {hasRequests, requests + `$REJUDGE_URL/a`, "HTTP/1.1", true},
		"requests by proxy":   {hasRequests, byProxy + requests + `$TARGET/a`, "HTTP/1.1", true},
		"Node's fetch":        {"node -v", nodeFetch, "HTTP/", false},
		"Node's http2 module": {"node -v", nodeHTTP2, wire.HTTP2, false},
		"Chromium":            {hasChromium, chromium + `$REJUDGE_URL/a`, wire.HTTP2, true},
		"Chromium by proxy":   {hasChromium, chromiumByProxy + `$TARGET/a`, wire.HTTP2, true},
	} {
		t.Run(name, func(t *testing.T) {
			// Debian's requests belongs to the system's Python.
			clean := `unset NO_PROXY no_proxy HTTPS_PROXY https_proxy; PATH=/usr/bin:$PATH; `
			if exec.Command("sh", "-c", clean+c.needs).Run() != nil {
				t.Skip("this fails:", c.needs)
			}
			server := secureServer(t, "h2", "http/1.1")
			server.Config.Handler = http.HandlerFunc(pageWithAnImage)
			capture := captureOf(server.URL, filepath.Join(t.TempDir(), "run"))
			capture.Proxy.TLS, capture.Proxy.Target.Insecure = true, true
			var said bytes.Buffer
			capture.Stdout, capture.Stderr = &said, &said
			env := []string{"env", "TARGET=" + server.URL, "PROFILE=" + t.TempDir()}
			capture.Command = append(env, "sh", "-c", clean+c.script)
			summary, err := capture.Run(t.Context())
			rows := stored(t, capture.Dir, false)
			if err != nil || summary.ExitCode != 0 || len(rows) == 0 {
				t.Fatalf("got %+v, %v\n%s", summary, err, &said)
			}
			if x := rows[0]; x.Target != "/a" || x.Outcome != run.Answered || !strings.HasPrefix(x.Protocol, c.protocol) {
				t.Errorf("recorded %+v", x)
			}
			hasCookie := func(x *run.Exchange) bool { return x.Request.Headers.Get("Cookie") != nil }
			if c.keepsCookies && !slices.ContainsFunc(rows, hasCookie) {
				t.Error("the Secure cookie was withheld")
			}
			if _, err := os.Stat(filepath.Join(capture.Dir, authorityFile)); err == nil {
				t.Error("the authority outlasts the capture")
			}
		})
	}
}

// pageWithAnImage makes a browser ask a second time.
func pageWithAnImage(w http.ResponseWriter, _ *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: "s", Value: "1", Secure: true})
	_, _ = w.Write([]byte(`<html><img src="/b"></html>`))
}
