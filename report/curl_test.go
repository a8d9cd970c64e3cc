package report_test

import (
	"bufio"
	"io"
	"net"
	"net/textproto"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

type received struct {
	line, body string
	headers    textproto.MIMEHeader
}

// listen reads requests as bytes, because net/http would refuse the odd ones.
func listen(t *testing.T) (origin string, requests <-chan received) {
	t.Helper()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	got := make(chan received, 1)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			in := textproto.NewReader(bufio.NewReader(conn))
			line, _ := in.ReadLine()
			headers, _ := in.ReadMIMEHeader()
			length, _ := strconv.Atoi(headers.Get("Content-Length"))
			body := make([]byte, length)
			_, _ = io.ReadFull(in.R, body)
			got <- received{line, string(body), headers}
			_, _ = io.WriteString(conn, "HTTP/1.1 204 No Content\r\n\r\n")
			_ = conn.Close()
		}
	}()
	return "http://" + listener.Addr().String(), got
}

func TestCurlLinesSendWhatWasStored(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("no curl")
	}
	var everyByte []byte
	for c := range 256 {
		everyByte = append(everyByte, byte(c))
	}
	origin, requests := listen(t)
	const odd = `it's "$(echo no)" ` + "`echo no` !! \\n %s é"
	cases := [][3]string{
		{"GET", "/pets?a=1&b=it's", ""}, {"HEAD", "/", ""}, {"GET", "/with-body", "x"}, {"OPTIONS", "*", ""}, {"patch", "/a/../b/./%2e%2e//c", "{}"},
		{"POST", "/{a,b}[1-2]?", odd}, {"PUT", "/a b#c", "one\ntwo\r\n\n"}, {"POST", "/é\xff\x1b", string(everyByte)}, {"POST", "/%zz$(x)", "@notes.txt"},
		{"POST", "/", "-n"}, {"POST", "/", "-\n"}, {"POST", "/big", strings.Repeat("0123456789'\n", 20_000)}, {"DELETE", "/?q=%00%0A", "\x00"},
	}
	for _, shell := range []string{"sh", "bash", "zsh"} {
		if _, err := exec.LookPath(shell); err != nil {
			continue
		}
		for _, c := range cases {
			x := &run.Exchange{Method: c[0], Origin: origin, Target: c[1], Request: run.Message{Body: []byte(c[2]), BodyState: run.Whole}}
			x.Request.Headers = run.Headers("X-Odd: " + odd + "\r\nX-Empty:\r\nX-Twice: 1\r\nX-Twice: 2\r\nHost: shop.test\r\nContent-Length: 99999\r\n")
			line := report.Curl(x)
			command := exec.CommandContext(t.Context(), shell)
			command.Stdin, command.Dir = strings.NewReader(line+"\n"), t.TempDir()
			command.Env = append(command.Environ(), "no_proxy=127.0.0.1")
			if out, err := command.CombinedOutput(); err != nil || strings.Contains(line, "\n") {
				t.Fatalf("%s: %.200s: %v\n%s", shell, line, err, out)
			}
			got := <-requests
			if h := got.headers; got.line != c[0]+" "+c[1]+" HTTP/1.1" || got.body != c[2] ||
				h.Get("X-Odd") != odd || len(h["X-Empty"]) != 1 || len(h["X-Twice"]) != 2 || h.Get("Host") != "shop.test" || h["Content-Type"] != nil {
				t.Errorf("%s: %.200s\nsent %q, %v, %.50q", shell, line, got.line, h, got.body)
			}
		}
	}
}

func TestCurlTakesNoOrdersFromARecording(t *testing.T) {
	x := &run.Exchange{Method: "GET", Origin: "file://", Target: "/notes.txt", Request: run.Message{Headers: run.Headers("@notes.txt: x\r\n")}}
	if got, want := report.Curl(x), "curl -i -X GET 'http://localhost/notes.txt'"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCurlSpeaksHTTP2InClearWhereTheRecordingDid(t *testing.T) {
	for _, c := range []struct{ protocol, origin, want string }{
		{"HTTP/2", "http://shop.test", "curl -i -X GET --http2-prior-knowledge 'http://shop.test/'"},
		{"HTTP/2", "https://shop.test", "curl -i -X GET 'https://shop.test/'"},
		{"HTTP/2", "", "curl -i -X GET 'http://localhost/'"},
		{"HTTP/1.1", "http://shop.test", "curl -i -X GET 'http://shop.test/'"},
	} {
		x := &run.Exchange{Method: "GET", Protocol: c.protocol, Origin: c.origin, Target: "/"}
		if got := report.Curl(x); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
	upgraded := &run.Exchange{Method: "GET", Protocol: "HTTP/2", Origin: "http://shop.test", Target: "/"}
	upgraded.Request.Headers = run.Headers("Upgrade: h2c\r\n")
	if got := report.Curl(upgraded); strings.Contains(got, "--http2") {
		t.Errorf("an upgrade gave %s", got)
	}
}
