package message

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/run"
)

func read(target, request, reply string) Message {
	x := &run.Exchange{
		Method: "POST", Target: target, Status: 500, Outcome: run.Answered,
		Request: run.Message{
			Headers: run.Headers("Content-Type: application/json\r\nAuthorization: Bearer unguessablelongword\r\n"),
			Body:    []byte(request), BodyState: run.Whole,
		},
		Reply: run.Message{Body: []byte(reply), BodyState: run.Whole},
	}
	return NewVocabulary(nil).Read(x, "/things/{id}")
}

func TestWhatVariesIsTakenOut(t *testing.T) {
	for _, c := range []struct{ target, request, reply, want string }{
		{reply: `{"timestamp":"2027-01-01T10:00:00Z","message":"lock 550e8400-e29b lost","traceId":"abc"}`, want: "lock lost"},
		{reply: `{"message":"lock deadbeefdeadbeef lost by xKqTzRbWpLmNa"}`, want: "lock lost by"},
		{reply: "<style>p {color: red}</style><p>Sat Jan 02 10:00:00 2027</p>disk full", want: "disk full"},
		{reply: "[ERROR] disk full", want: "ERROR disk full"},
		{reply: `{"why":"disk full"`, want: "disk full"},
		{reply: `{"code":"E4001","errno":500,"message":"full"}`, want: "full E4001"},
		{"/things/1?n=two+words", "", `For input string: "two words"`, "For input string"},
		{"/things/1?n=", "", `For input string: ""`, "For input string"},
		{"/things/caf%C3%A9", "", `For input string: &quot;caf&eacute;&quot;`, "For input string"},
		{"/things/1", `{"n":["x\u0000y\nz"]}`, `{"message":"For input string: \"x\\x00y\\nz\""}`, "For input string"},
		{"/things/1", `{"Äö":1}`, `For input string: "Äö"`, "For input string"},
		{"/things/1", `{"title":1}`, "column 'title' is short", "column title is short"},
		{"/things/1", "", "POST /things/1 broke the things table", "broke the things table"},
		{"/things/ann", "", "open /data/ann/notes.txt failed", "open data notes.txt failed"},
	} {
		if got := read(c.target, c.request, c.reply); got.Text != c.want || got.Generic {
			t.Errorf("%s gave %+v, want %q", c.reply, got, c.want)
		}
	}
}

func TestATraceKeepsItsInnermostFrameOfTheApplication(t *testing.T) {
	for trace, want := range map[string]string{
		"java.lang.NumberFormatException: bad\n\tat java.lang.Integer.parseInt(Integer.java:652)\n" +
			"\tat shop.Price.read(Price.java:10)\n\tat shop.Orders.add(Orders.java:77)\n\t... 12 more": "java.lang.NumberFormatException bad at Price.java:10",
		`{"error":"Oops","trace":"a.Outer\n\tat a.B.c(B.java:1)\nCaused by: a.Inner\n\tat a.D.e(D.java:2)\n"}`:           "Oops a.Outer Caused by a.Inner at D.java:2",
		"<pre>TypeError: no trim<br> &nbsp; &nbsp;at clean (/home/ci/app/text.js:4:9)<br> &nbsp; at /app/r.js:8:1</pre>": "TypeError no trim at text.js:4",
		"Traceback (most recent call last):\n  File \"/app/views.py\", line 9, in add\n    total(cart)\n" +
			"  File \"/app/cart.py\", line 3, in total\n    a / b\nZeroDivisionError: division by zero": "Traceback most recent call last ZeroDivisionError division by zero at cart.py:3",
		"panic: nil map\nruntime.gopanic()\n\t/usr/local/go/src/runtime/panic.go:7 +0x1\nmain.add(0x1)\n\t/app/cart.go:5 +0x2\n": "panic nil map at cart.go:5",
	} {
		if got := read("/things/1", "", trace); got.Text != want {
			t.Errorf("got %q, want %q", got.Text, want)
		}
	}
}

func TestMessagesThatSayNothing(t *testing.T) {
	for _, reply := range []string{
		"", "{}", `{"message":"","url":"http://localhost/docs"}`, "Internal Server Error", "Something went wrong!",
		`{"timestamp":"2027-01-01","status":500,"error":"Internal Server Error","path":"/things/1"}`,
		`{"code":"INTERNAL_ERROR","errno":999}`, `{"type":"InternalServerError"}`,
		"<html><title>502 Bad Gateway</title><hr><center>nginx/1.25.3</center></html>",
		`{"type":"https://tools.ietf.org/html/rfc9110#section-15.6.1","title":"An error occurred."}`,
	} {
		if got := read("/things/1", "", reply); !got.Generic {
			t.Errorf("%s gave %+v", reply, got)
		}
	}
}

func TestAMessageHoldsNoSecret(t *testing.T) {
	for _, reply := range []string{
		"token unguessablelongword has expired",
		"cannot reach postgres://shop:unguessablelongword@db/shop",
		"login failed with password=anotherunguessable",
		`{"message":"cannot save","detail":"{\"client_secret\":\"anotherunguessable\"}"}`,
	} {
		if got := read("/things/1", "", reply); strings.Contains(got.Text, "unguessable") || got.Text == "" {
			t.Errorf("%s gave %q", reply, got.Text)
		}
	}
}

func TestLongMessagesStayApart(t *testing.T) {
	long := strings.Repeat("éé word ", 100)
	one, other := read("/", "", long+"one"), read("/", "", long+"other")
	if one.Text == other.Text || len(one.Text) > 2*longestText {
		t.Errorf("%q and %q", one.Text, other.Text)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("/a/%zz?x=\\u12", `{"a\"":["\\",{"b":"c"}]}`, `{"message":"Error: \\u00e9 go:1\n\tat a.b(B.go:1) é"}`)
	f.Fuzz(func(t *testing.T, target, request, reply string) {
		if got := read(target, request, reply); !utf8.ValidString(got.Text) || (got.Text == "") != (got.Words == 0) {
			t.Errorf("got %+v", got)
		}
	})
}
