package wire

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/rejudge/rejudge/capture/run"
)

const chunkedOK = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"

var replies = []struct {
	name, method, raw string
	then              error
	want              string
	reusable          bool
}{
	{"counted", "GET", "HTTP/1.1 200 OK\r\ncontent-LENGTH: 2\r\n\r\nhi", nil, `answered  200 whole "hi"`, true},
	{"bare line ends", "GET", "HTTP/1.1 600\nContent-Length: 2\n\nhi", nil, `answered  600 whole "hi"`, true},
	{"chunked", "GET", chunkedOK + "1;a=b\r\nh\r\n01\r\ni\r\n0\r\nT: 1\r\n\r\n", nil, `answered  200 whole "hi"`, true},
	{"interim", "PUT", "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 204 None\r\n\r\n", nil, `answered  204 whole ""`, true},
	{"to HEAD", "HEAD", "HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n", nil, `answered  200 whole ""`, false},
	{"asks to close", "GET", "HTTP/1.1 200 OK\r\nConnection: x, Close\r\nContent-Length: 0\r\n\r\n", nil, `answered  200 whole ""`, false},
	{"old", "GET", "HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n", nil, `answered  200 whole ""`, false},
	{"ended by close", "GET", "HTTP/1.1 200 OK\r\n\r\nhi", io.EOF, `answered  200 whole "hi"`, false},
	{"ended by reset", "GET", "HTTP/1.1 200 OK\r\n\r\nhi", syscall.ECONNRESET, `malformed brokeOff 200 cut "hi"`, false},
	{"short", "GET", "HTTP/1.1 500 Oh\r\nContent-Length: 9\r\n\r\nhi", io.EOF, `malformed brokeOff 500 cut "hi"`, false},
	{"stalled", "GET", chunkedOK + "2\r\nhi\r\n", os.ErrDeadlineExceeded, `malformed reply 200 cut "hi"`, false},
	{"half a head", "GET", "HTTP/1.1 503 Busy\r\nRetry", io.EOF, `malformed brokeOff 503 cut ""`, false},
	{"bad chunk", "GET", chunkedOK + "2\r\nhi\r\n{", nil, `malformed framingLost 200 lossy "hi{"`, false},
	{"two lengths", "GET", "HTTP/1.1 200 OK\r\nContent-Length: 1, 2\r\n\r\n", nil, `malformed framingLost 200 lossy ""`, false},
	{"no status", "GET", "HTTP/1.1 OK\r\n", nil, `malformed notHttp 0 lossy "HTTP/1.1 OK\r\n"`, false},
	{"not HTTP", "GET", "HTX", nil, `malformed notHttp 0 lossy "HTX"`, false},
	{"closed", "GET", "", io.EOF, `failed closed 0  ""`, false},
	{"reset", "GET", "HTTP/1.1 100 Continue\r\n\r\n", syscall.ECONNRESET, `failed reset 0  ""`, false},
	{"silent", "GET", "", os.ErrDeadlineExceeded, `failed reply 0  ""`, false},
}

func describeReply(x *run.Exchange) string {
	return fmt.Sprintf("%s %s%s %d %s %q", x.Outcome, x.Ending, x.TimedOut, x.Status, x.Reply.BodyState, x.Reply.Body)
}

func TestReplyReader(t *testing.T) {
	var reader ReplyReader
	for _, c := range replies {
		for _, pace := range []func(io.Reader) io.Reader{iotest.OneByteReader, func(r io.Reader) io.Reader { return r }} {
			then := c.then
			if then == nil {
				then = io.ErrNoProgress
			}
			x := run.Exchange{Method: c.method}
			reusable := reader.Read(pace(io.MultiReader(strings.NewReader(c.raw), iotest.ErrReader(then))), &x)
			if got := describeReply(&x); got != c.want || reusable != c.reusable {
				t.Errorf("%s: got %s, reusable %v; want %s, %v", c.name, got, reusable, c.want, c.reusable)
			}
		}
	}
}

func TestParseReply(t *testing.T) {
	for raw, want := range map[string]string{
		"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhi": `answered  200 whole "hi"`,
		"HTTP/1.1 204 OK\r\n\r\nhi":                       `answered  204 whole "hi"`,
		chunkedOK + "2\r\nhi\r\n0\r\n":                    `answered  200 whole "hi"`,
		chunkedOK + `{"a":1}`:                             `answered  200 whole "{\"a\":1}"`,
		chunkedOK + "2\r\nhi\r\n":                         `malformed brokeOff 200 cut "hi"`,
		"220 ready\r\n\r\n":                               `malformed notHttp 0 lossy "220 ready\r\n\r\n"`,
		"":                                                `failed closed 0  ""`,
	} {
		x := run.Exchange{Method: "GET"}
		if ParseReply([]byte(raw), &x); describeReply(&x) != want {
			t.Errorf("%q: got %s, want %s", raw, describeReply(&x), want)
		}
	}
}

func TestParseRequest(t *testing.T) {
	var got run.Exchange
	ParseRequest([]byte("get /a b%zz HTTP/1.1\r\nno colon\r\nContent-Length: 1\r\n\r\n{}\r\n"), &got)
	want := run.Exchange{Method: "get", Target: "/a b%zz", Protocol: "HTTP/1.1", Request: run.Message{
		Headers: run.Headers("no colon\r\nContent-Length: 1\r\n"), HeadersState: run.Whole,
		Body: []byte("{}\r\n"), BodyState: run.Whole,
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestBodyPastTheCapKeepsItsLength(t *testing.T) {
	p, x := Parser{MaxBody: 3}, run.Exchange{}
	p.BeginReply("GET")
	p.Feed([]byte(chunkedOK + "2\r\nab\r\n3\r\ncde\r\n0\r\n\r\n"))
	if p.FillReply(&x, Failure{}); describeReply(&x) != `answered  200 cut "abc"` || x.Reply.FullLength != 5 {
		t.Errorf("got %s of %d bytes", describeReply(&x), x.Reply.FullLength)
	}
}

func TestEndlessHeadLosesFraming(t *testing.T) {
	var p Parser
	p.BeginRequest()
	p.Feed([]byte("GET /" + strings.Repeat("a", 2*MaxHead)))
	if p.Stage() != Lost || len(p.head) != MaxHead {
		t.Errorf("stage %d with a head of %d bytes", p.Stage(), len(p.head))
	}
}

func TestUnframedBytesStopBeforeCredentials(t *testing.T) {
	var p Parser
	var x run.Exchange
	p.BeginRequest()
	p.Feed([]byte("POST / HTTP/1.1\r\nContent-Length: x\r\n\r\n{\"a\":1}\r\nAuthorization: canary\r\n"))
	if p.FillRequest(&x); string(x.Request.Body) != "{\"a\":1}\r\n" || x.Request.BodyState != run.Cut {
		t.Errorf("stored %q as %s", x.Request.Body, x.Request.BodyState)
	}
}

// FuzzPieces demands the same exchange wherever the stream is split.
func FuzzPieces(f *testing.F) {
	for _, c := range replies {
		f.Add([]byte(c.raw), uint8(0), true)
	}
	f.Add([]byte("POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\nGET"), uint8(2), false)
	f.Fuzz(func(t *testing.T, raw []byte, size uint8, isReply bool) {
		parse := func(step int) (x run.Exchange, taken int) {
			p := Parser{MaxBody: 64}
			p.begin(progress{isReply: isReply})
			for taken < len(raw) && p.Stage() != Done {
				taken += p.Feed(raw[taken:min(taken+step, len(raw))])
			}
			if isReply {
				p.FillReply(&x, Failure{})
			} else {
				p.FillRequest(&x)
			}
			return x, taken
		}
		whole, n := parse(len(raw))
		pieces, m := parse(int(size) + 1)
		if a, b := fmt.Sprint(whole), fmt.Sprint(pieces); a != b || n != m {
			t.Errorf("whole, %d bytes: %s\nin pieces, %d bytes: %s", n, a, m, b)
		}
		ParseRequest(raw, &whole)
		ParseReply(raw, &whole)
	})
}

// FuzzAgainstNetHTTP compares the bodies of replies that both parsers take to be sound.
func FuzzAgainstNetHTTP(f *testing.F) {
	f.Add("Content-Length: 2", "hi there")
	f.Add("Transfer-Encoding: chunked", "2\r\nhi\r\n0\r\n\r\n")
	f.Fuzz(func(t *testing.T, header, body string) {
		raw := "HTTP/1.1 200 OK\r\n" + strings.ReplaceAll(header, "\n", "") + "\r\n\r\n" + body
		reply, err := http.ReadResponse(bufio.NewReader(strings.NewReader(raw)), nil)
		if err != nil {
			return
		}
		defer func() { _ = reply.Body.Close() }()
		want, err := io.ReadAll(reply.Body)
		var p Parser
		p.BeginReply("GET")
		p.Feed([]byte(raw))
		if p.Closed(); err == nil && (p.Stage() != Done || string(p.body) != string(want)) {
			t.Errorf("stage %d with body %q, want %q", p.Stage(), p.body, want)
		}
	})
}
