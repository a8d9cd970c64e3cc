package proxy

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
)

// odd is an exchange that some proxy alters, refuses or miscounts. An empty request or reply is a
// plain one. want is the record: method, target, request body, status, reply body, and any ending.
type odd struct{ name, request, reply, want string }

func oddExchanges() []odd {
	long := strings.Repeat("x", 70_000)
	return []odd{
		{"bad escape", "GET /%zz%?q=%1 HTTP/1.1||", "", "GET /%zz%?q=%1 [] 200 [ok]"},
		{"spaces in the target", "GET /a b?c d HTTP/1.1||", "", "GET /a b?c d [] 200 [ok]"},
		{"raw bytes in the target", "GET /\xff\x00é HTTP/1.1||", "", "GET /\xff\x00é [] 200 [ok]"},
		{"semicolons", "GET /a;b?c=1;d=2&&=& HTTP/1.1||", "", "GET /a;b?c=1;d=2&&=& [] 200 [ok]"},
		{"dots and slashes", "GET //a/../b/./%2F HTTP/1.1||", "", "GET //a/../b/./%2F [] 200 [ok]"},
		{"a fragment", "GET /a#b HTTP/1.1||", "", "GET /a#b [] 200 [ok]"},
		{"an empty query", "GET /a? HTTP/1.1||", "", "GET /a? [] 200 [ok]"},
		{"a long target", "GET /" + long + " HTTP/1.1||", "", "GET /" + long + " [] 200 [ok]"},
		{"asterisk", "OPTIONS * HTTP/1.1||", "", "OPTIONS * [] 200 [ok]"},
		{"a lower-case method", "get /a HTTP/1.1||", "", "get /a [] 200 [ok]"},
		{"an invented method", "FR(O)B\x80 /a HTTP/1.1||", "", "FR(O)B\x80 /a [] 200 [ok]"},
		{"CONNECT to a path", "CONNECT /a HTTP/1.1||", "HTTP/1.1 405 No|Content-Length: 0||", "CONNECT /a [] 405 []"},
		{"HTTP/1.0", "GET /a HTTP/1.0||", "HTTP/1.0 200 OK|Content-Length: 1||x", "GET /a [] 200 [x]"},
		{"an unknown version", "GET /a HTTP/9.9||", "", "GET /a [] 200 [ok]"},
		{"no version", "GET /a||", "", "GET /a [] 200 [ok]"},
		{"bare line feeds", "GET /a HTTP/1.1\nA: b\n\n", "HTTP/1.1 200 OK\nContent-Length: 1\n\nx", "GET /a [] 200 [x]"},
		{"blank lines first", "||GET /a HTTP/1.1||", "", "GET /a [] 200 [ok]"},
		{"header case, order and repeats", "GET /a HTTP/1.1|z: 1|A: 2|Z: 3|x-MiXed:4  ||", "HTTP/1.1 200 OK|b: 1|A: 2|b: 1|content-LENGTH: 0||", "GET /a [] 200 []"},
		{"two hosts", "GET /a HTTP/1.1|Host: shop.test|Host: b||", "", "GET /a [] 200 [ok]"},
		{"hop-by-hop headers", "GET /a HTTP/1.1|Connection: X|X: 1|TE: trailers|Proxy-Connection: a|Keep-Alive: 1||", "", "GET /a [] 200 [ok]"},
		{"raw bytes in headers", "GET /a HTTP/1.1|\xfe: \x00\x1b\xff||", "HTTP/1.1 200 \xff|X: \x00|Content-Length: 0||", "GET /a [] 200 []"},
		{"a folded header", "GET /a HTTP/1.1|A: 1| 2||", "", "GET /a [] 200 [ok]"},
		{"a header with no colon", "GET /a HTTP/1.1|oops|B : 1|C:||", "", "GET /a [] 200 [ok]"},
		{"a long header", "GET /a HTTP/1.1|A: " + long + "||", "", "GET /a [] 200 [ok]"},
		{"GET with a body", "GET /a HTTP/1.1|Content-Length: 1||x", "", "GET /a [x] 200 [ok]"},
		{"spaced JSON", `POST /a HTTP/1.1|Content-Length: 13||{ "a" : 1.0 }`, "", `POST /a [{ "a" : 1.0 }] 200 [ok]`},
		{"a binary body", "PUT /a HTTP/1.1|Content-Length: 3||\x00\xff\n", "HTTP/1.1 200 OK|Content-Length: 2||\xc3\x28", "PUT /a [\x00\xff\n] 200 [\xc3\x28]"},
		{"a body like a request", "PUT /a HTTP/1.1|Content-Length: 18||GET / HTTP/1.1||", "", crlf("PUT /a [GET / HTTP/1.1||] 200 [ok]")},
		{"POST with no length", "POST /a HTTP/1.1||", "", "POST /a [] 200 [ok]"},
		{"a length twice", "POST /a HTTP/1.1|Content-Length: 1|Content-Length: 01||x", "", "POST /a [x] 200 [ok]"},
		{"chunks and trailers", "POST /a HTTP/1.1|Transfer-Encoding: chunked||1;e=1|a|002|bc|0|T: 1||", "HTTP/1.1 200 OK|transfer-encoding: Chunked||A|0123456789|0|U: 2||", "POST /a [abc] 200 [0123456789]"},
		{"chunks and a length", "POST /a HTTP/1.1|Content-Length: 99|Transfer-Encoding: chunked||1|a|0||", "", "POST /a [a] 200 [ok]"},
		{"a line end after the body", "POST /a HTTP/1.1|Content-Length: 1||x|", "", "POST /a [x] 200 [ok]"},
		{"status 600", "", "HTTP/1.1 600 Odd|Content-Length: 0||", "GET /a [] 600 []"},
		{"no reason phrase", "", "HTTP/1.1 200|Content-Length: 0||", "GET /a [] 200 []"},
		{"204 with a body", "", "HTTP/1.1 204 No Content|Content-Length: 2||{}", "GET /a [] 204 [{}]"},
		{"304 with a length", "", "HTTP/1.1 304 Same|Content-Length: 500||", "GET /a [] 304 []"},
		{"HEAD with a length", "HEAD /a HTTP/1.1||", "HTTP/1.1 200 OK|Content-Length: 500||", "HEAD /a [] 200 []"},
		{"HEAD with chunks", "HEAD /a HTTP/1.1||", "HTTP/1.1 200 OK|Transfer-Encoding: chunked||", "HEAD /a [] 200 []"},
		{"HEAD with a body", "HEAD /a HTTP/1.1||", "", "HEAD /a [] 200 [ok]"},
		{"interim replies", "", "HTTP/1.1 102 Wait||HTTP/1.1 103 Hints|Link: </a>||HTTP/1.1 201 Made|Content-Length: 0||", "GET /a [] 201 []"},
		{"a redirect", "", "HTTP/1.1 302 Found|Location: http://elsewhere.test/|Content-Length: 0||", "GET /a [] 302 []"},
		{"bad gzip", "", "HTTP/1.1 200 OK|Content-Encoding: gzip|Content-Length: 2||no", "GET /a [] 200 [no]"},
		{"a long reply", "", "HTTP/1.1 200 OK|Content-Length: 70000||" + long, "GET /a [] 200 [" + long + "]"},
		{"a negative length", "POST /a HTTP/1.1|Content-Length: -1||x", "", "POST /a [x] 200 [ok] framingLost"},
		{"lengths that differ", "POST /a HTTP/1.1|Content-Length: 1|Content-Length: 2||xy", "", "POST /a [xy] 200 [ok] framingLost"},
		{"a bad chunk in the request", "POST /a HTTP/1.1|Transfer-Encoding: chunked||{}", "", "POST /a [{}] 200 [ok] framingLost"},
		{"more request than declared", "POST /a HTTP/1.1|Content-Length: 1||{12}", "", "POST /a [{12}] 200 [ok] framingLost"},
		{"less request than declared", "POST /a HTTP/1.1|Content-Length: 9||{}", "", "POST /a [{}] 200 [ok]"},
		{"a bad chunk in the reply", "", "HTTP/1.1 200 OK|Transfer-Encoding: chunked||{}", "GET /a [] 200 [{}] framingLost"},
		{"a reply that is not HTTP", "", "SSH-2.0-x\n", "GET /a [] 0 [SSH-2.0-x\n] notHttp"},
	}
}

func summary(x *run.Exchange) string {
	return strings.TrimSpace(fmt.Sprintf("%s %s [%s] %d [%s] %s", x.Method, x.Target, x.Request.Body, x.Status, x.Reply.Body, x.Ending))
}

// check demands the summary, the outcome that goes with it, and headers exactly as sent.
func (c odd) check(t *testing.T, x *run.Exchange) {
	t.Helper()
	if got := summary(x); got != c.want || (x.Outcome == run.Malformed) != (x.Ending != "") {
		t.Errorf("%s: recorded %.200q as %s, want %.200q", c.name, got, x.Outcome, c.want)
	}
	request, reply := c.messages()
	_, headers, _ := strings.Cut(strings.TrimLeft(request, "\r\n"), "\n")
	rest, same := strings.CutPrefix(headers, string(x.Request.Headers))
	if !same || rest[0] != '\r' && rest[0] != '\n' || !strings.Contains(reply, string(x.Reply.Headers)) {
		t.Errorf("%s: recorded the headers %.200q and %.200q", c.name, x.Request.Headers, x.Reply.Headers)
	}
}

func (c odd) messages() (request, reply string) {
	return cmp.Or(crlf(c.request), get), cmp.Or(crlf(c.reply), ok)
}

func TestOddExchangesPassUnchangedAndOnce(t *testing.T) {
	freshAndKeptAlive(t, func(r *rig, earlier int) {
		for _, c := range oddExchanges() {
			request, reply := c.messages()
			client, target := r.askAfter(earlier, request)
			target.pass(client, reply)
			// The connection stays in step: a plain exchange follows, and nothing else.
			client.pass(target, get)
			target.pass(client, ok)
			_ = client.Close()
			target.expectClose()
			_ = target.Close()
			c.check(r.t, r.row())
			odd{name: "after " + c.name, want: "GET /a [] 200 [ok]"}.check(r.t, r.row())
		}
	})
}

func TestOddExchangesAreRecordedAlikeByteByByte(t *testing.T) {
	for _, c := range oddExchanges() {
		for _, mode := range []HostMode{HostKeep, HostTarget} {
			request, reply := c.messages()
			if mode == HostTarget && strings.Contains(request, "Host:") {
				continue
			}
			sent, rows := play(mode, []byte(request), []byte(reply), 1)
			if string(sent) != request || len(rows) != 1 {
				t.Fatalf("%s: sent %.200q and recorded %d exchanges", c.name, sent, len(rows))
			}
			c.check(t, rows[0])
		}
	}
}
