package roundtrip

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report/export"
)

// headerMap is valid as JSON and as YAML. Each header of the traffic has one value.
func headerMap(h run.Headers, value string) string {
	return "{" + joinHeaders(h, "%s: "+value, ", ") + "}"
}

func writeVCRPy(out output, all exchanges) {
	out.printf("interactions:\n")
	for x := range all {
		out.printf("- request:\n    body: %s\n    headers: %s\n    method: %s\n    uri: %q\n",
			quoted(x.Request.Body), headerMap(x.Request.Headers, "[%s]"), x.Method, x.URL())
		out.printf("  response:\n    body:\n      string: %s\n    headers: %s\n    status:\n      code: %d\n",
			quoted(x.Reply.Body), headerMap(x.Reply.Headers, "[%s]"), x.Status)
	}
	out.printf("version: 1\n")
}

func writeRubyJSON(out output, all exchanges) {
	var items []string
	for x := range all {
		items = append(items, fmt.Sprintf(`{"request": {"method": %q, "uri": %q, "body": {"string": %s}, "headers": %s},
			"response": {"status": {"code": %d}, "headers": %s, "body": {"string": %s}}, "recorded_at": %q}`,
			strings.ToLower(x.Method), x.URL(), quoted(x.Request.Body), headerMap(x.Request.Headers, "[%s]"),
			x.Status, headerMap(x.Reply.Headers, "[%s]"), quoted(x.Reply.Body), end(x).UTC().Format(http.TimeFormat)))
	}
	out.printf(`{"http_interactions": [%s], "recorded_with": "VCR 6.3.1"}`, strings.Join(items, ","))
}

func writeGoVCR(out output, all exchanges) {
	out.printf("---\nversion: 2\ninteractions:\n")
	for x := range all {
		out.printf("  - id: %d\n    request: {body: %s, headers: %s, url: %q, method: %s}\n",
			x.Seq, quoted(x.Request.Body), headerMap(x.Request.Headers, "[%s]"), x.URL(), x.Method)
		out.printf("    response: {body: %s, headers: %s, code: %d, duration: %s}\n",
			quoted(x.Reply.Body), headerMap(x.Reply.Headers, "[%s]"), x.Status, x.Elapsed)
	}
}

func writeKeploy(dir string, all exchanges) error {
	err := os.Mkdir(dir, 0o777)
	for x := range all {
		text := fmt.Appendf(nil, "version: api.keploy.io/v1beta1\nkind: Http\nname: test-%d\nspec:\n"+
			"  req: {method: %s, url: %q, header: %s, body: %s, timestamp: %q}\n"+
			"  resp: {status_code: %d, header: %s, body: %s, timestamp: %q}\n", x.Seq,
			x.Method, x.URL(), headerMap(x.Request.Headers, "%s"), quoted(x.Request.Body), x.SentAt.Format(time.RFC3339Nano),
			x.Status, headerMap(x.Reply.Headers, "%s"), quoted(x.Reply.Body), end(x).Format(time.RFC3339Nano))
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, fmt.Sprintf("test-%d.yaml", x.Seq)), text, 0o666))
	}
	return err
}

func writeWireMock(dir string, all exchanges) error {
	stubs, bodies := filepath.Join(dir, "mappings"), filepath.Join(dir, "__files")
	err := errors.Join(os.MkdirAll(stubs, 0o777), os.MkdirAll(bodies, 0o777))
	for x := range all {
		name := fmt.Sprintf("%d-stub.json", x.Seq)
		text := fmt.Appendf(nil, `{"request": {"method": %q, "url": %q, "headers": %s, "bodyPatterns": [{"equalTo": %s}]},
			"response": {"status": %d, "headers": %s, "bodyFileName": %q}}`,
			x.Method, x.Target, headerMap(x.Request.Headers, `{"equalTo": %s}`), quoted(x.Request.Body),
			x.Status, headerMap(x.Reply.Headers, "%s"), name)
		err = errors.Join(err,
			os.WriteFile(filepath.Join(stubs, name), text, 0o666),
			os.WriteFile(filepath.Join(bodies, name), x.Reply.Body, 0o666))
	}
	return err
}

func writeTrace(out output, all exchanges) {
	archive := zip.NewWriter(out)
	add := func(name string, content []byte) string {
		member, _ := archive.Create(name)
		_, _ = member.Write(content)
		return filepath.Base(name)
	}
	const header = `{"name":%s,"value":%s}`
	var network []byte
	for x := range all {
		network = fmt.Appendf(network, `{"type":"resource-snapshot","snapshot":{"startedDateTime":%q,"time":%f,`+
			`"request":{"method":%q,"url":%q,"headers":%s,"postData":{"text":"","_sha1":%q}},`+
			`"response":{"status":%d,"headers":%s,"content":{"_sha1":%q}}}}`+"\n",
			x.SentAt.Format(time.RFC3339Nano), x.Elapsed.Seconds()*1000, x.Method, x.URL(),
			headerList(x.Request.Headers, header), add(fmt.Sprint("resources/sent", x.Seq), x.Request.Body),
			x.Status, headerList(x.Reply.Headers, header), add(fmt.Sprint("resources/got", x.Seq), x.Reply.Body))
	}
	add("trace.network", network)
	_ = archive.Close()
}

func writeProxyLog(out output, all exchanges) {
	for x := range all {
		out.printf("========REQUEST========\n%s\n%s\n%s\n", x.Method, x.URL(), x.Request.Body)
		out.printf("========RESPONSE========\n%f\n%d\n%s\n", seconds(end(x)), x.Status, x.Reply.Body)
	}
}

func writeKong(out output, all exchanges) {
	for x := range all {
		out.printf(`{"started_at":%d,"latencies":{"request":%d},"request":{"method":%q,"url":%q,"headers":%s},`+
			`"response":{"status":%d,"headers":%s}}`+"\n", x.SentAt.UnixMilli(), x.Elapsed.Milliseconds(),
			x.Method, x.URL(), headerMap(x.Request.Headers, "%s"), x.Status, headerMap(x.Reply.Headers, "%s"))
	}
}

func writeNginx(out output, all exchanges) {
	for x := range all {
		line, _ := json.Marshal(map[string]string{
			"time_iso8601": end(x).Format(time.RFC3339), "request_method": x.Method, "request_uri": x.Target,
			"status": fmt.Sprint(x.Status), "request_body": string(x.Request.Body),
		})
		out.printf("%s\n", line)
	}
}

func writeAccessLog(out output, all exchanges) {
	for x := range all {
		out.printf("::1 - - [%s] \"%s %s HTTP/1.1\" %d %d \"-\" \"demo\"\n",
			end(x).Format("02/Jan/2006:15:04:05 -0700"), x.Method, x.Target, x.Status, len(x.Reply.Body))
	}
}

func exported(format string) func(output, exchanges) {
	return func(out output, all exchanges) {
		_ = export.Write(out, format, export.Traffic{Exchanges: func(yield func(*run.Exchange, error) bool) {
			all(func(x *run.Exchange) bool { return yield(x, nil) })
		}})
	}
}
