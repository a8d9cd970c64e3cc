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
		{reply: "Request Method: PUT\nError: disk full", want: "Request Method PUT Error disk full"},
		{reply: "HEADERS\nnone\nCAUSE\ndisk full", want: "HEADERS none CAUSE disk full"},
		{reply: `{"why":"disk full"`, want: "disk full"},
		{reply: `{"code":"E4001","errno":500,"message":"full"}`, want: "full E4001"},
		{reply: "price is null. Failing row contains (1, Desk (oak), null). [insert]", want: "price is null Failing row contains insert"},
		{reply: "Key (email)=(ann@example.com) already exists.", want: "Key email already exists"},
		{reply: "Key (lower(name))=(desk (old) oak) already exists.", want: "Key lower name already exists"},
		{reply: "Schlüssel »(name)=(Tisch)« existiert bereits.", want: "Schlüssel name existiert bereits"},
		{reply: `{"message":"cannot save","product":{"title":"Desk","shortDescription":"Of oak"}}`, want: "cannot save"},
		{reply: `{"errors":[{"title":"cannot save","description":"disk full"}]}`, want: "cannot save disk full"},
		{reply: `#<NoMethodError: no nam for #<User id: 1, name: "Ann">>`, want: "NoMethodError no nam for User"},
		{reply: `Unexpected token 'h', "hello ther"... is not JSON`, want: "Unexpected token is not JSON"},
		{reply: `Unexpected token 'x', ..."{"name": xyz}" is not JSON`, want: "Unexpected token is not JSON"},
		{reply: "订单123不存在", want: "订单 不存在"},
		{"/things/ann", "", "ユーザannが見つかりません", "ユーザ が見つかりません"},
		{"/things/1?n=two+words", "", `For input string: "two words"`, "For input string"},
		{"/things/1?n=", "", `For input string: ""`, "For input string"},
		{"/things/caf%C3%A9", "", `For input string: &quot;caf&eacute;&quot;`, "For input string"},
		{"/things/1", `{"n":["x\u0000y\nz"]}`, `{"message":"For input string: \"x\\x00y\\nz\""}`, "For input string"},
		{"/things/1", `{"n":"' OR 'a'='a"}`, `For input string: '' OR 'a'='a'`, "For input string"},
		{"/things/1", `{"n":"bob') or ('a')=('a"}`, `For input string: bob') or ('a')=('a`, "For input string"},
		{"/things/1?n=rock+'n'+roll", "", `For input string: "rock 'n' roll"`, "For input string"},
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

func TestAMessageIsFoundBesideOneThatSaysNothing(t *testing.T) {
	for reply, want := range map[string]string{
		`{"Message":"An error has occurred.","ExceptionMessage":"deadlock"}`:                               "An error has occurred deadlock",
		`{"code":"INTERNAL","err":"deadlock"}`:                                                             "INTERNAL deadlock",
		`{"title":"Server Error","errors":{"db":["no rows"]},"host":"web-a"}`:                              "Server Error no rows",
		`{"title":"disk full","owner":"Ann Lee"}`:                                                          "disk full",
		`{"message":"no id","file":"/vendor/a.php","line":3,"trace":[{"file":"/app/Cart.php","line":12}]}`: "no id at Cart.php:12",
		`{"message":"no id","file":"upload.csv","line":3}`:                                                 "no id",
	} {
		if got := read("/things/1", "", reply); got.Text != want {
			t.Errorf("%s gave %q, want %q", reply, got.Text, want)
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

func TestAFrameIsFoundInEachFrameworksTrace(t *testing.T) {
	for trace, want := range map[string]string{
		// The driver's frames end in "... 90 more", and the application's stand under the wrapping exception.
		"a.Outer\n\tat org.hibernate.A.b(A.java:1)\n\tat shop.Orders.add(Orders.java:7)\n" +
			"Caused by: a.Inner\n\tat org.postgresql.Q.r(Q.java:2)\n\t... 90 more\n": "a.Outer Caused by a.Inner at Orders.java:7",
		"a.Empty\n\tat java.base/java.util.Optional.get(Optional.java:1) ~[na:na]\n" +
			"\tat shop.Orders$$Proxy.add(<generated>)\n\tat shop.Orders.add(Orders.java:7) ~[classes/:na]": "a.Empty at Orders.java:7",
		"<pre>SyntaxError: bad<br> &nbsp;at JSON.parse (&lt;anonymous&gt;)<br> &nbsp;at /app/r.js:8:1</pre>": "SyntaxError bad at r.js:8",
		"NoMethodError\nactiverecord (7.1.2) lib/active_record/core.rb:6:in `find'\n" +
			"app/models/user.rb:5:in `label'\nrack (3.0.8) lib/rack/etag.rb:2:in `call'": "NoMethodError at user.rb:5",
		"panic: bad\nmain.recoverer.func1()\n\t/app/middleware.go:14 +0x1\npanic({0x6b})\n\t/opt/go/x64/src/runtime/panic.go:7\n" +
			"strings.Repeat()\n\t/opt/go/x64/src/strings/strings.go:9\nmain.get()\n\t/go/src/shop/cart.go:21\n": "panic bad at cart.go:21",
	} {
		if got := read("/things/1", "", trace); got.Text != want {
			t.Errorf("got %q, want %q", got.Text, want)
		}
	}
}

func TestAFrameKeepsTheWholeNameOfItsFile(t *testing.T) {
	for file, want := range map[string]string{
		"users.service.ts": "users.service.ts",
		"S3Price.js":       "S3Price.js",
		"v1.js":            "v1.js",
		"[id].js":          "[id].js",
		"größe.js":         "größe.js",
		"ann.js":           "ann.js",
		"main.3f2a9c1b.js": "main.*.js",
		"chunk-4817.mjs":   "chunk-*.mjs",
	} {
		got := read("/things/ann", "", "TypeError: bad\n    at get (/app/src/"+file+":41:5)\n")
		if got.Text != "TypeError bad at "+want+":41" {
			t.Errorf("%s gave %q", file, got.Text)
		}
	}
}

func TestTheFrameIsWhereTheErrorBegan(t *testing.T) {
	python := func(file, exception string) string {
		return "Traceback (most recent call last):\n  File \"/app/main.py\", line 1, in get\n    run()\n" +
			"  File \"" + file + "\", line 4, in run\n    a / b\n" + exception + "\n"
	}
	const (
		explicit = "\nThe above exception was the direct cause of the following exception:\n\n"
		implicit = "\nDuring handling of the above exception, another exception occurred:\n\n"
		trimmed  = "panic: bad\nmain.recoverer()\n\tshop/mw.go:6 +0x26\npanic({0x4a})\n\truntime/panic.go:860 +0x13a\n"
	)
	for trace, want := range map[string]string{
		python("/app/tax.py", "KeyError") + explicit + python("/app/wrap.py", "Failed"):     "tax.py:4",
		python("/app/tax.py", "KeyError") + implicit + python("/app/wrap.py", "Failed"):     "tax.py:4",
		trimmed + "strings.Repeat()\n\tstrings/strings.go:628\nmain.get()\n\tshop/a.go:3":   "a.go:3",
		trimmed + "gin.Get()\n\tex.com/gin@v1.9.1/c.go:8\nmain.get()\n\tex.com/shop/a.go:3": "a.go:3",
	} {
		if got := read("/things/1", "", trace); !strings.HasSuffix(got.Text, " at "+want) {
			t.Errorf("got %q, want it at %s", got.Text, want)
		}
	}
}

func TestPHPNamesItsFrameInTheMessage(t *testing.T) {
	for page, want := range map[string]string{
		"<br />\n<b>Fatal error</b>:  Uncaught Error: no price in /app/price.php:41\nStack trace:\n#0 /app/index.php(7): price()\n" +
			"#1 {main}\n  thrown in <b>/app/price.php</b> on line <b>41</b><br />": "Fatal error Uncaught Error no price Stack trace main at price.php:41",
		"Warning: Undefined variable $sum in /app/price.php on line 41": "Warning Undefined variable sum at price.php:41",
	} {
		if got := read("/things/1", "", page); got.Text != want {
			t.Errorf("got %q, want %q", got.Text, want)
		}
	}
}

func TestADebugPageIsReadWithoutItsRequestAndSource(t *testing.T) {
	for page, want := range map[string]string{
		"KeyError at /things/1\n'price'\n\nRequest Method: POST\nDjango Version: 5.1\nPython Path: ['/srv']\nTraceback (most recent call last):\n" +
			"  File \"/app/cart.py\", line 7, in total\n    row['price']\n\nMETA:\nHTTP_USER_AGENT = 'curl'\n": "KeyError at price at cart.py:7",
		"<h1>KeyError at /things/1</h1><pre>&#x27;price&#x27;</pre><th>Request Method:</th>\n<th>Django Version:</th>\n" +
			"<th>Exception Location:</th>\n<td><span>/app/cart.py</span>, line 7, in total</td>\n<pre>row = {'name': 'Ann'}</pre>": "KeyError at price at cart.py:7",
		"<h1>KeyError</h1><pre>def total(row):</pre>\n<!--\n\nTraceback (most recent call last):\n" +
			"  File \"/app/cart.py\", line 7, in total\nKeyError: 'price'\n-->": "Traceback most recent call last KeyError price at cart.py:7",
		"System.Exception: bad\r\n   at Shop.Get() in C:\\src\\Orders.cs:line 21\r\n--- End of stack trace from previous location ---\r\n" +
			"\r\nHEADERS\r\n=======\r\nUser-Agent: curl\r\n": "System.Exception bad at Orders.cs:21",
	} {
		if got := read("/things/1", "", page); got.Text != want {
			t.Errorf("got %q, want %q", got.Text, want)
		}
	}
}

func TestMessagesThatSayNothing(t *testing.T) {
	for _, reply := range []string{
		"", "{}", `{"message":"","url":"http://localhost/docs"}`, "Internal Server Error", "Something went wrong!",
		`{"timestamp":"2027-01-01","status":500,"error":"Internal Server Error","path":"/things/1"}`,
		"We're sorry, but something went wrong. If you are the application owner check the logs for more information.",
		"Something is broken. Please let us know what you were doing when this error occurred. We will fix it as soon as possible.",
		"runtime error: invalid memory address or nil pointer dereference", "java.lang.NullPointerException",
		"System.NullReferenceException: Object reference not set to an instance of an object.",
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

func TestALongMessageKeepsItsFrame(t *testing.T) {
	long := strings.Repeat("word ", 100)
	one, moved := read("/", "", long+"\n at /app/a.js:4:1"), read("/", "", long+"\n at /app/a.js:5:1")
	if strings.TrimSuffix(one.Text, " at a.js:4") != strings.TrimSuffix(moved.Text, " at a.js:5") || one.Text == moved.Text {
		t.Errorf("%q and %q", one.Text, moved.Text)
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
