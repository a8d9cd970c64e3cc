package importer

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/run"
)

// The second entry holds a list that looks like the list of entries.
const harSample = `{"log": {"creator": "a tool", "entries": [
{"startedDateTime": "2027-01-01T12:00:00.5+01:00", "time": 2.5, "request": {"method": "POST", "url": "http://h/a#top", "httpVersion": "http/2.0",
 "headers": [{"name": ":path", "value": "/a"}, {"name": "Authorization", "value": "Bearer canary"}, ["X-Pair", "é\"q"]], "postData": {"text": "{\"n\":\"\u00e9\ud83d\ude00\"}"}},
 "response": {"status": 201, "headers": [{"value": "text/plain", "name": "Content-Type"}], "content": {"size": 2, "text": "b2s=", "encoding": "base64"}}},
{"startedDateTime": "2027-01-01T11:00:01Z", "_frames": [{"startedDateTime": 1}, {"startedDateTime": 2, "request": {"method": "GET", "url": "http://h/decoy"}, "response": {"status": 200}}],
 "request": {"method": "GET", "url": "http://h?b"}, "response": {"status": 304, "content": {"size": 6, "text": "cached"}}},
{"startedDateTime": "2027-01-01T11:00:02Z", "response": {"status": 200}}
], "comment": "after the entries"}}`

func TestHAR(t *testing.T) {
	got := mustImport(t, file(t, harSample))
	got.want(t, `POST /a whole:{"n":"é😀"} > 201 answered whole:ok`, "GET /?b whole: > 304 answered whole:", "Skipped 1, no request: entry 3")
	x := got.exchanges[0]
	if want := "Authorization: Bearer REDACTED-AUTH.1\r\nX-Pair: é\"q\r\n"; string(x.Request.Headers) != want || x.Caller != "REDACTED-AUTH.1" {
		t.Errorf("headers %q from %s", x.Request.Headers, x.Caller)
	}
	if x.SentAt.Format(time.RFC3339Nano) != "2027-01-01T11:00:00.5Z" || x.Elapsed != 2500*time.Microsecond || x.Protocol != "HTTP/2" || got.Source.ClockStep != time.Millisecond {
		t.Errorf("%+v, clock %v", x, got.Source.ClockStep)
	}
	if second := got.exchanges[1]; second.Caller != "" || second.Reply.HeadersState != run.NotRecorded {
		t.Errorf("headers that were not recorded gave %+v", second)
	}
}

// harOf makes a HAR of one entry. In request and response, H(a: b, c: d) stands for a list of headers.
func harOf(creator, method, request, response string) string {
	expand := func(text string) string {
		before, rest, found := strings.Cut(text, "H(")
		if !found {
			return text
		}
		list, after, _ := strings.Cut(rest, ")")
		var pairs [][]string
		for header := range strings.SplitSeq(list, ", ") {
			pairs = append(pairs, strings.SplitN(header, ": ", 2))
		}
		encoded, _ := json.Marshal(pairs)
		return before + `"headers":` + string(encoded) + after
	}
	return fmt.Sprintf(`{"log":{"creator":{"name":%q},"entries":[{"startedDateTime":"2027-01-01T00:00:01Z","time":250,"request":{"method":%q,"url":"http://h/",%s},"response":{%s}}]}}`,
		creator, method, expand(request), expand(response))
}

func TestHARReplies(t *testing.T) {
	packed := gzipped("plain")
	for _, c := range []struct{ name, creator, method, response, want string }{
		{"HEAD keeps its length", "", "HEAD", `"status":200,H(Content-Length: 500),"content":{"size":0}`, "200 answered whole:"},
		{"broke off", "", "GET", `"status":500,H(Content-Length: 100),"content":{"size":0,"text":""}`, "500 malformed brokeOff cut:"},
		{"left out", "", "GET", `"status":500,H(Content-Length: 100),"content":{"size":100}`, "500 answered -"},
		{"left out, size unknown", "", "GET", `"status":500,H(Content-Length: 100),"content":{"size":-1,"text":""}`, "500 answered -"},
		{"came, but was left out", "", "GET", `"status":500,H(Content-Length: 100),"bodySize":100,"content":{"size":0}`, "500 answered -"},
		{"a redirect's body is not read", "Firefox", "GET", `"status":302,H(Content-Length: 9),"content":{"size":0}`, "302 answered -"},
		{"empty under gzip", "", "GET", `"status":200,H(Content-Length: 20, Content-Encoding: gzip),"content":{"size":0,"text":""}`, "200 answered whole:"},
		{"size 0 with a body", "", "GET", `"status":"200","content":{"size":0,"text":"x"}`, "200 answered whole:x"},
		{"shortened", "", "GET", `"status":200,"content":{"size":99,"text":"[1,"}`, "200 answered cut:[1,"},
		{"minified, not shortened", "", "GET", `"status":200,"content":{"size":99,"text":"[1]"}`, "200 answered whole:[1]"},
		{"not JSON, and all there", "", "GET", `"status":200,H(Content-Length: 3),"content":{"size":3,"text":"[1,"}`, "200 answered whole:[1,"},
		{"replaced bytes", "", "GET", `"status":200,"content":{"size":1,"text":"\ufffd"}`, "200 answered lossy:\uFFFD"},
		{"a true replacement character", "", "GET", `"status":200,"content":{"size":3,"text":"\ufffd"}`, "200 answered whole:\uFFFD"},
		{"decoded", "", "GET", `"status":200,H(Content-Length: 31, Content-Encoding: gzip),"content":{"size":31,"text":"x"}`, "200 answered decoded:x"},
		{"Latin-1", "mitmproxy", "GET", `"status":200,"content":{"size":2,"text":"\u00ff\u0080"}`, "200 answered whole:\xFF\x80"},
		{"still compressed", "", "GET", fmt.Sprintf(`"status":200,H(Content-Encoding: gzip),"bodySize":%d,"content":{"encoding":"base64","text":%q}`,
			len(packed), base64.StdEncoding.EncodeToString([]byte(packed))), "200 answered decoded:plain"},
		{"no reply, no reason", "", "GET", `"status":0,"_error":null,"content":{}`, "0 failed -"},
		{"a timeout of unknown kind", "", "GET", `"status":0,"_error":"net::ERR_TIMED_OUT"`, "0 failed -"},
		{"reset", "", "GET", `"status":-1,"_failureText":"net::ERR_CONNECTION_RESET"`, "0 failed reset -"},
		{"an abort with nothing to read", "", "GET", `"status":204,"_error":"net::ERR_ABORTED"`, "204 answered whole:"},
	} {
		got := mustImport(t, file(t, harOf(c.creator, c.method, `"bodySize":0`, c.response)))
		if _, reply, _ := strings.Cut(sketch(got.exchanges[0]), "> "); reply != c.want {
			t.Errorf("%s: got %q, want %q", c.name, reply, c.want)
		}
		if c.method == "HEAD" && string(got.exchanges[0].Reply.Headers) != "Content-Length: 500\r\n" {
			t.Errorf("%s: headers %q", c.name, got.exchanges[0].Reply.Headers)
		}
	}
}

func TestHARRequests(t *testing.T) {
	for _, c := range []struct{ creator, request, want string }{
		{"", `"postData":{"text":"e30=","encoding":"base64"}`, "whole:{}"},
		{"harfile", `"bodySize":2,"postData":{"text":"e30="}`, "whole:{}"},
		{"harfile", `"bodySize":4,"postData":{"text":"true"}`, "whole:true"},
		{"", `"postData":{"text":"","params":[{"name":"a b","value":"&"}]}`, "lossy:a%20b=%26"},
		{"", `"postData":{"text":"a=1","params":[{"name":"b","value":"2"}]}`, "whole:a=1"},
		{"", `"bodySize":9`, "-"},
		{"", `H(Content-Length: 9),"bodySize":0`, "-"},
		{"", `"headers":[]`, "-"},
		{"", `H(Accept: */*)`, "whole:"},
	} {
		mustImport(t, file(t, harOf(c.creator, "POST", c.request, `"status":200`))).want(t, "POST / "+c.want+" > 200 answered -")
	}
}

func TestHARCreators(t *testing.T) {
	for creator, want := range map[string]string{"harfile": "00.75", "mitmproxy": "01"} {
		got := mustImport(t, file(t, harOf(creator, "GET", "H(X-Schemathesis-TestCaseId: a, Authorization: [Filtered])", `"status":200`)))
		if sent := got.exchanges[0].SentAt.Format("05.999"); sent != want || got.Source.Credentials != run.CredentialsAlike {
			t.Errorf("%s: sent at %s, credentials %s", creator, sent, got.Source.Credentials)
		}
	}
	got := mustImport(t, file(t, harOf("WebInspector", "GET", "H(Accept: */*)", `"status":200`)))
	if got.exchanges[0].Caller != "" || got.Source.Credentials != run.CredentialsRemoved || !got.Source.Browser {
		t.Errorf("a Chrome export gave caller %q and %+v", got.exchanges[0].Caller, got.Source)
	}
}

func TestHARExtensionRestoresWhatHARCannotSay(t *testing.T) {
	want := &run.Exchange{
		Seq: 1, Method: "GET", Target: "*", Outcome: run.Failed, TimedOut: run.ForReply, Reason: "slow", Operation: "ping", Intent: run.Pushing,
		Mutation: `{"operator":"x"}`, Request: run.Message{Body: []byte("a"), BodyState: run.Cut, FullLength: 9},
	}
	extension, _ := json.Marshal(ExtensionOf(want))
	got := mustImport(t, file(t, `{"log":{"entries":[{"startedDateTime":"1970-01-01T00:00:00Z","time":0,"_rejudge":`+string(extension)+
		`,"request":{"method":"GET","url":"*","postData":{"text":"a"}},"response":{"status":0}}]}}`))
	if !reflect.DeepEqual(got.exchanges[0], want.Clone()) {
		t.Errorf("got  %+v\nwant %+v", got.exchanges[0], want)
	}
}

func TestWhatABrowserDidNotAskTheServer(t *testing.T) {
	const entry = `{"log":{"creator":{"name":%q},"entries":[{"startedDateTime":"2027-01-01T00:00:01Z",%s,
		"request":{"method":"GET","url":"http://h/","headers":[["Accept","*/*"]]},"response":{"status":200,%s}}]}}`
	const body = `"content":{"size":2,"text":"{}"}`
	for _, c := range []struct{ creator, members, response, want, caller string }{
		{"Playwright", `"time":9,"serverIPAddress":"::1"`, `"_transferSize":99,"bodySize":2,` + body, "whole:{}", run.Anonymous},
		{"Playwright", `"time":9,"serverIPAddress":"::1"`, `"_transferSize":0,"bodySize":-97,` + body, "lossy:{}", ""},
		{"Playwright", `"time":9,"serverIPAddress":"::1"`, `"_transferSize":99,"bodySize":27,"content":{"size":0,"text":""}`, "-", run.Anonymous},
		{"Firefox", `"time":0`, body, "lossy:{}", ""},
		{"Firefox", `"time":0,"serverIPAddress":"::1"`, body, "whole:{}", run.Anonymous},
	} {
		got := mustImport(t, file(t, fmt.Sprintf(entry, c.creator, c.members, c.response)))
		if got.want(t, "GET / whole: > 200 answered "+c.want); got.exchanges[0].Caller != c.caller {
			t.Errorf("%v: caller %q", c, got.exchanges[0].Caller)
		}
	}
	for _, response := range []string{`"_transferSize":0,`, `"_fetchedViaServiceWorker":true,`} {
		mustImport(t, file(t, fmt.Sprintf(entry, "Playwright", `"time":9`, response+body))).want(t, "Skipped 1, "+neverSent+": entry 1")
	}
}

func TestInsomniaListsParametersAndCookiesApart(t *testing.T) {
	const request = `"queryString":[{"name":"q","value":"a b"},{"name":"n","value":"1;2%"},{"name":"m","value":"a+,b"}],"cookies":[{"name":"a","value":"1"},{"name":"b","value":"2"}],H(Accept: */*)`
	x := mustImport(t, file(t, strings.Replace(harOf("Insomnia REST Client", "GET", request, `"status":200`), "http://h/", "http://h/?n=1;2%&m=a+%2cb", 1))).exchanges[0]
	if cookies := string(x.Request.Headers.Get("Cookie")); x.Target != "/?n=1;2%&m=a+%2cb&q=a%20b" || cookies != "a=REDACTED-AUTH.1; b=REDACTED-AUTH.2" {
		t.Errorf("%s with %s", x.Target, cookies)
	}
}
