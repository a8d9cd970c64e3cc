package importer

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/run"
)

const ndjsonSample = `{"Initialize":{"command":"st run -H Authorization: token canary --seed 1","schemathesis_version":"4.17.0","seed":1}}
{"ScenarioFinished":{"recorder":{"cases":{"a":{"value":{"meta":{"generation":{"mode":"negative"}}}}},"interactions":{"a":{"request":{"method":"PUT","uri":"http://h/it('1')","headers":{"A":["1","2"]},"body":{"$base64":"e30="}},"response":{"status_code":500,"headers":{"content-encoding":["gzip"]},"content":{"$base64":"w6k="},"elapsed":0.25},"timestamp":1798761601},"b":{"request":{"method":"GET","uri":"http://h/b","headers":{}},"timestamp":1798761602}}},"phase":"Fuzzing"}}
{"EngineFinished":{}}
`

const vcrSample = `command: 'st run -H Authorization: token canary --seed 1'
recorded_with: 'Schemathesis 4.9.5'
http_interactions:
- id: 'a'
  generation:
    mode: negative
  phase:
    name: 'fuzzing'
  recorded_at: '2027-01-01T00:00:01+00:00'
  checks: []
  request:
    uri: 'http://h/it('1')'
    method: 'PUT'
    headers:
      "A":
      - "1"
      - "2"

    body:
      encoding: 'utf-8'
      base64_string: 'e30='
  response:
    status:
      code: '500'
      message: "Oops"
    elapsed: '0.25'
    headers:
      "content-encoding":
      - "gzip"

    body:
      encoding: 'utf-8'
      string: "\xE9"
    http_version: '1.1'
- id: 'b'
  request:
    uri: 'http://h/b'
    method: 'GET'
    headers:

  response: null`

func TestSchemathesis(t *testing.T) {
	for _, sample := range []string{ndjsonSample, vcrSample} {
		got := mustImport(t, file(t, sample))
		got.want(t, "PUT /it('1') whole:{} > 500 answered decoded:é", "GET /b whole: > 0 failed -")
		x := got.exchanges[0]
		if x.Labels != `{"mode":"negative","phase":"fuzzing"}` || x.Intent != "" || x.Operation != "" || x.SourceID != "a" ||
			x.SentAt.Format(time.RFC3339Nano) != "2027-01-01T00:00:00.75Z" || string(x.Request.Headers) != "A: 1\r\nA: 2\r\n" {
			t.Errorf("%+v", x)
		}
		if got.Source.Command != "st run -H Authorization: token REDACTED-AUTH --seed 1" || got.run.Manifest.CutShort {
			t.Errorf("%+v", got.run.Manifest)
		}
	}
	stopped, _, _ := strings.Cut(ndjsonSample, `{"EngineFinished"`)
	if !mustImport(t, file(t, stopped)).run.Manifest.CutShort {
		t.Error("a stream with no last event is not marked")
	}
}

func netstrings(kind string, parts ...string) string {
	text := strings.Join(parts, "")
	return fmt.Sprintf("%d:%s%s", len(text), text, kind)
}

func flowOf(content, failure string) string {
	member := func(name, kind string, parts ...string) string {
		return netstrings(";", name) + netstrings(kind, parts...)
	}
	parts := []string{member("request", "}", member("method", ",", "GET"), member("path", ",", "/a"), member("scheme", ",", "https"),
		member("host", ";", "::1"), member("port", "#", "443"), member("content", ","), member("timestamp_start", "^", "100.5"))}
	if content != "" {
		parts = append(parts, member("response", "}", member("status_code", "#", "500"), netstrings(";", "content"), content,
			member("headers", "]", netstrings("]", netstrings(",", "Content-Encoding"), netstrings(",", "gzip")))))
	}
	if failure != "" {
		parts = append(parts, member("error", "}", member("msg", ";", failure), member("timestamp", "^", "103")))
	}
	return netstrings("}", parts...)
}

var flowsSample = flowOf(netstrings(",", gzipped("plain")), "") + flowOf(netstrings(",", "bad"), "") + flowOf("0:~", "peer closed connection") +
	flowOf("", "Client disconnected.") + netstrings("}", netstrings(";", "type"), netstrings(";", "tcp"))

func TestFlows(t *testing.T) {
	got := mustImport(t, file(t, flowsSample))
	got.want(t, "GET /a whole: > 500 answered decoded:plain", "GET /a whole: > 500 malformed undecodable whole:bad",
		"GET /a whole: > 500 malformed brokeOff -", "GET /a whole: > 0 failed abandoned -", "Skipped 1, not HTTP: flow 5")
	if x := got.exchanges[3]; x.Origin != "https://[::1]" || x.Elapsed != 2500*time.Millisecond {
		t.Errorf("%+v", x)
	}
}

const newmanSample = `{"run": {"executions": [
{"cursor": {"ref": "1"}, "request": {"method": "GET", "url": {"host": ["h"], "path": ["a%20b", ""], "query": [{"key": "e", "value": null}, {"key": "f", "value": ""}]},
 "header": [{"key": "Host", "value": "h"}, {"key": "Off", "value": "1", "disabled": true}], "body": {"mode": "raw", "raw": "never sent"}},
 "response": {"code": 200, "stream": {"type": "Buffer", "data": [ 111,
   107 ]}}},
{"cursor": {"ref": "1"}, "request": {"method": "GET", "url": "http://h/"}},
{"cursor": {"ref": "2"}, "request": {"method": "PUT", "url": "http://h/", "header": [{"key": "Content-Length", "value": "2"}], "body": {"raw": "{}//"}}, "requestError": {"code": "ESOCKETTIMEDOUT"}},
{"cursor": {"ref": "3"}, "request": {"method": "GET", "url": "http://h/"}, "requestError": {"code": "ETIMEDOUT", "connect": true}}
], "failures": [{"error": {}}]}}`

func TestNewman(t *testing.T) {
	mustImport(t, file(t, newmanSample)).want(t, "GET /a%20b/?e&f= whole: > 200 answered whole:ok", "PUT / lossy:{}// > 0 failed reply -",
		"GET / whole: > 0 failed connection -", "Skipped 1, a copy of the execution before it, which a script's request overwrote: execution 2")
}

const restlerSample = `2027-01-01 00:00:00.000: New value: Authorization: canary
Generation-1: Rendering Sequence-1
2027-01-01 00:00:00.100: Sending: 'PUT /a HTTP/1.1\r\nHost: h\r\n_OMITTED_AUTH_TOKEN_\r\n\r\n_OMITTED_BINARY_DATA_'

2027-01-01 00:00:00.200: Received: "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\n'\xe9\r\n0\r\n\r\n"
2027-01-01 00:00:01.000: Sending: 'GET /slow HTTP/1.1\r\n\r\n'
2027-01-01 00:00:31.000: Reached max req_timeout_sec of 30.
2027-01-01 00:00:32.000: Sending: 'GET /lost HTTP/1.1\r\n\r\n'
2027-01-01 00:00:33.000: Sending: 'GET /packed HTTP/1.1\r\n\r\n'
2027-01-01 00:00:33.001: Received: 'HTTP/1.1 500 No\r\nContent-Encoding: gzip\r\n\r\nx'
`

func TestRESTlerLogs(t *testing.T) {
	// The first reply lies in the next file, and file 10 comes after file 9.
	dir, cut := t.TempDir(), strings.Index(restlerSample, "2027-01-01 00:00:00.200")
	logs := filepath.Join(dir, "experiment1", "logs")
	write(t, filepath.Join(logs, "network.testing.7.9.txt"), restlerSample[:cut])
	write(t, filepath.Join(logs, "network.testing.7.10.txt.gz"), gzipped(restlerSample[cut:]))
	write(t, filepath.Join(logs, "network.gc.8.1.txt"), "")
	got := mustImport(t, logs)
	got.want(t, "PUT /a lossy:_OMITTED_BINARY_DATA_ > 200 answered whole:'é", "GET /slow whole: > 0 failed reply -",
		"GET /lost whole: > 0 failed -", "GET /packed whole: > 500 answered lossy:x")
	if got.exchanges[0].Origin != "http://h" || got.exchanges[1].Elapsed != 30*time.Second || got.Source.Credentials != run.CredentialsAlike {
		t.Errorf("%+v, %+v", got.exchanges[0], got.Source)
	}
}

const traceSample = `{"sent_timestamp": "2027-01-01T00:00:00+00:00", "request": "GET /a HTTP/1.1\r\n\r\n", "response": null, "tags": {"origin": "main_driver"}}
{"sent_timestamp": "2027-01-01T00:00:01+00:00", "request": "DELETE /b HTTP/1.1\r\n\r\n", "response": null, "tags": {"origin": "gc"}}
{"received_timestamp": "2027-01-01T00:00:02+00:00", "request": null, "response": "HTTP/1.1 200 OK\r\n\r\na", "tags": {"origin": "main_driver"}}
{"received_timestamp": "2027-01-01T00:00:03+00:00", "request": null, "response": "HTTP/1.1 404 No\r\n\r\nb", "tags": {"origin": "gc"}}
{"sent_timestamp": "2027-01-01T00:00:04+00:00", "request": "GET /c HTTP/1.1\r\n\r\n", "response": null, "tags": {"origin": "main_driver"}}
`

func TestRESTlerTrace(t *testing.T) {
	mustImport(t, file(t, traceSample)).want(t, "GET /a whole: > 200 answered whole:a", "DELETE /b whole: > 404 answered whole:b", "GET /c whole: > 0 failed -")
}

const catsSample = `{"testId": "Test 2", "fuzzer": "F",
"request": {"httpMethod": "GET", "url": "http://h/a?n=1", "payload": "{\"n\":1}", "timestamp": "Fri, 1 Jan 2027 01:00:00 +0100", "headers": [{"key": "X-Api-Key", "value": "$$XApiKey"}]},
"response": {"responseCode": 200, "contentLengthInBytes": "11", "jsonBody": { "a": "b c" }, "responseContentType": "application/json"}}
`

func TestCATS(t *testing.T) {
	dir := t.TempDir()
	for number, content := range map[int]string{
		2: "\uFEFF" + catsSample, 10: strings.Replace(catsSample, `"11"`, "25", 1), 11: strings.Replace(catsSample, "200", "954", 1),
		12: strings.Replace(catsSample, "http://h/a?n=1", "####", 1), 13: catsSample[:50],
		14: strings.Replace(catsSample, `{ "a": "b c" }`, `{"notAJson": "<b>Oops</b>"}`, 1),
	} {
		write(t, filepath.Join(dir, catsFile(int64(number))), content)
	}
	write(t, filepath.Join(dir, "cats-summary-report.json"), "{}")
	got := mustImport(t, dir)
	got.want(t, `GET /a?n=1 whole: > 200 answered whole:{"a":"b c"}`, `GET /a?n=1 whole: > 200 answered whole:{"a":"b c"}`, "GET /a?n=1 whole: > 0 failed -",
		"GET /a?n=1 whole: > 200 answered whole:<b>Oops</b>", "Skipped 1, a request that was never made: Test12.json", "Skipped 1, a file that is damaged: Test13.json (it is cut short or is not JSON)")
	if x := got.exchanges[0]; x.SentAt.Hour() != 0 || got.Source.ClockStep != time.Second || x.Caller != run.Mask || string(x.Reply.Headers.Get("Content-Type")) != "application/json" {
		t.Errorf("%+v", x)
	}
	if gaps := strings.Join(got.Source.Gaps, "\n"); !strings.Contains(gaps, "in whole seconds") {
		t.Errorf("the gaps do not say that the clock is coarse: %s", gaps)
	}
}

const wfdSample = `"status_code","path","method"
500,"/a?q=""x,y""&token=canary","POST"
0,"/b","GET"
404,"/c?page=2","GET"
`

func TestWebFuzzingDataset(t *testing.T) {
	got := mustImport(t, file(t, wfdSample))
	got.want(t, `POST /a?q="x,y"&token=REDACTED-AUTH.1 - > 500 answered -`, "GET /c?page=2 - > 404 answered -", "Skipped 1, no HTTP status: line 3")
	if want := (&run.Exchange{Seq: 2, Method: "GET", Target: "/c?page=2", Outcome: run.Answered, Status: 404}); !reflect.DeepEqual(got.exchanges[1], want) {
		t.Errorf("a row with nothing to mask became %+v", got.exchanges[1])
	}
}

func TestWebFuzzingDatasetOverManyRowGroups(t *testing.T) {
	var text strings.Builder
	text.WriteString("status_code,path,method\n")
	const rows = 150_000
	parameter := func(i int) string { return [...]string{"page", "token", "n"}[i%1000%3] }
	for i := range rows {
		fmt.Fprintf(&text, "%d,/%d?%s=1,M%d\n", 100+i%900, i%40_000, parameter(i), i%700)
	}
	got := mustImport(t, file(t, text.String()))
	for i, x := range got.exchanges {
		want := fmt.Sprintf("M%d /%d?%s=1 - > %d answered -", i%700, i%40_000, parameter(i), 100+i%900)
		if want = strings.Replace(want, "token=1", "token="+run.Mask+".1", 1); sketch(x) != want || x.Seq != int64(i+1) {
			t.Fatalf("exchange %d is %s, want %s", x.Seq, sketch(x), want)
		}
	}
	if _, err := tryImport(t, Options{}, file(t, text.String()+"oops\n1,2,3\n")); len(got.exchanges) != rows || !strings.Contains(fmt.Sprint(err), "line 150002,") {
		t.Errorf("%d exchanges; %v", len(got.exchanges), err)
	}
}

func TestRESTlerReplyThatLostALetter(t *testing.T) {
	mustImport(t, file(t, `2027-01-01 00:00:00.000: Sending: 'GET /a HTTP/1.1\r\n\r\n'
2027-01-01 00:00:00.001: Received: 'HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\n["caf"]'
`)).want(t, `GET /a whole: > 200 answered lossy:["caf"]`)
}

func TestNDJSONBodyLeftOut(t *testing.T) {
	const reply = `"response":{"status_code":200,"headers":{"content-length":["8"]},"content":null}}`
	mustImport(t, file(t, `{"ScenarioFinished":{"recorder":{"interactions":{"a":{"request":{"method":"GET","uri":"/a"},`+reply+
		`,"b":{"request":{"method":"HEAD","uri":"/a"},`+reply+`}}}}`)).want(t, "GET /a whole: > 200 answered -", "HEAD /a whole: > 200 answered whole:")
}

func TestLaterCassettesEscapeAndTruncate(t *testing.T) {
	later := strings.NewReplacer("4.9.5", "4.32.5", "it('1')", "it(''1'')", "    http_version:", "    truncated_from: 99\n    http_version:").Replace(vcrSample)
	mustImport(t, file(t, later)).want(t, "PUT /it('1') whole:{} > 500 answered cut:é", "GET /b whole: > 0 failed -")
	for version, target := range map[string]string{"4.9.5": "/it('')", "4.32.5": "/it(''')"} {
		if got := mustImport(t, file(t, strings.NewReplacer("4.9.5", version, "/it('1')", target).Replace(vcrSample))).exchanges[0].Target; got != target {
			t.Errorf("%s: got %s", version, got)
		}
	}
}

func TestACutFileOfManyLinesIsCalledCut(t *testing.T) {
	if _, err := tryImport(t, Options{From: "cats"}, file(t, "{\n"+catsSample[1:len(catsSample)-9])); err == nil || !strings.Contains(err.Error(), cutShort) {
		t.Error(err)
	}
}
