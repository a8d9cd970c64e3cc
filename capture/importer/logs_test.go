package importer

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/run"
)

func logRequest(path string) string { return requestMarker + "\nGET\nhttp://h" + path + "\n\n" }
func logReply(body string) string   { return replyMarker + "\n1800000000.5\n200\n" + body + "\n" }

var proxyLogSample = logRequest("/a") + logReply("two\nlines") + logRequest("/lost") +
	logRequest("/binary") + strings.TrimSuffix(logReply(""), "\n") + logRequest("/b") + logReply("")

func TestProxyLog(t *testing.T) {
	mustImport(t, file(t, proxyLogSample)).want(t, "GET /a whole: > 200 answered whole:two lines",
		"GET /lost whole: > 0 failed -", "GET /binary whole: > 200 answered -", "GET /b whole: > 200 answered whole:")
}

func TestProxyLogNeverGivesAReplyToAnotherRequest(t *testing.T) {
	log := logRequest("/1") + logReply("1") +
		logRequest("/2") + logRequest("/3") + logRequest("/4") + logReply("2") + logReply("3") +
		logRequest("/5") + logReply("4") + logRequest("/6") + logReply("5") + logReply("6") +
		logRequest("/7") + logReply("7")
	mustImport(t, file(t, log)).want(t, "GET /1 whole: > 200 answered whole:1", "GET /7 whole: > 200 answered whole:7",
		"Skipped 5, a request that overlapped another, so that its reply is not known: "+
			"request 2, request 3, request 4, request 5, request 6")
}

const accessLogSample = `::1 - a b [04/Jan/2027:10:00:00 +0100] "GET /a?q=\x22\xC3\xA9 HTTP/1.1" 500 5 "-" "curl"
api:443 ::1 - - [04/Jan/2027:10:00:01 +0100] "POST /b HTTP/2.0" 499 0
::1 - - [04/Jan/2027:10:00:02 +0100] "\x16\x03\x01" 400 157 "-" "-"
worker started
`

func TestAccessLog(t *testing.T) {
	got := mustImport(t, file(t, accessLogSample))
	got.want(t, `GET /a?q="é - > 500 answered -`, "POST /b - > 0 failed abandoned -",
		"Skipped 1, no URL: line 3", "Skipped 1, a line in another format: line 4")
	if at := got.exchanges[0].SentAt.UTC(); at.Hour() != 9 || got.Source.ClockStep != time.Second {
		t.Error(at, got.Source.ClockStep)
	}
}

const gatewaySample = `{"latencies":{"request":20},"started_at":1800000000001,"request":{"method":"GET","uri":"/a?b=1",` +
	`"headers":{"host":"h","authorization":"REDACTED"}},"response":{"status":401,"headers":{"vary":["a","b"]}}}
{"time_iso8601":"2027-01-04T10:00:01+00:00","request_time":"0.250","request":"PUT /b HTTP/1.1","status":"200",` +
	`"request_body":"{\"a\":1}","response_body":"{\"cut","sent_http_content_type":"text/plain","http_referer":"-"}
{"remote_addr":"::1","request_method":"GET","uri":"/c","args":"d=1","status":404,"request_body":"-"}
`

func TestGatewayLog(t *testing.T) {
	asList := "[" + strings.ReplaceAll(strings.TrimSpace(gatewaySample), "\n", ",") + "]"
	for _, text := range []string{gatewaySample, asList} {
		got := mustImport(t, file(t, text))
		got.want(t, "GET /a?b=1 - > 401 answered -", `PUT /b whole:{"a":1} > 200 answered lossy:{"cut`, "GET /c?d=1 - > 404 answered -")
		kong, nginx := got.exchanges[0], got.exchanges[1]
		if kong.Origin != "http://h" || kong.Caller != run.Mask || kong.Reply.HeadersState != run.Whole {
			t.Errorf("%+v", kong)
		}
		if string(nginx.Reply.Headers) != "content-type: text/plain\r\n" || nginx.Request.Headers != nil {
			t.Errorf("%+v", nginx)
		}
		if got.Source.QueriesDropped || got.Source.ClockStep != time.Second {
			t.Errorf("%+v", got.Source)
		}
	}
	if !mustImport(t, file(t, `{"request_method":"GET","uri":"/c","status":200}`)).Source.QueriesDropped {
		t.Error("a path alone was taken for the whole target")
	}
}

func exportedLine(seq int) string {
	return fmt.Sprintf(`{"seq":%d,"testCase":{},"request":{"method":"POST","url":"/a","headers":[]},`+
		`"outcome":{"kind":"answered","status":200,"headers":[],"bodyNotRecorded":true}}`+"\n", seq)
}

func TestAnExportWithNoExtension(t *testing.T) {
	got := mustImport(t, file(t, exportedLine(1)+exportedLine(2)))
	got.want(t, "POST /a - > 200 answered -", "POST /a - > 200 answered -")
	if got.Source.Excerpt || !mustImport(t, file(t, exportedLine(1)+exportedLine(3))).Source.Excerpt {
		t.Error("only an export with lines missing is an excerpt")
	}
}

func FuzzProxyLog(f *testing.F)   { fuzzParser(f, proxyLogSample, parseProxyLog) }
func FuzzAccessLog(f *testing.F)  { fuzzParser(f, accessLogSample, parseAccessLog) }
func FuzzGatewayLog(f *testing.F) { fuzzParser(f, gatewaySample, new(gatewayLog).parseLines) }
func FuzzExport(f *testing.F)     { fuzzParser(f, exportedLine(1), parseExport) }
