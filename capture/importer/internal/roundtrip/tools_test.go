package roundtrip

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/cmd/bench/traffic"
)

func writeHAR(out output, all exchanges) { _ = traffic.WriteHAR(out, all) }

// writeNDJSON puts a hundred cases in a scenario, which is Schemathesis's default.
func writeNDJSON(out output, all exchanges) {
	out.printf(`{"Initialize":{"command":"st run openapi.json","schemathesis_version":"4.9.5","seed":1}}` + "\n")
	var cases, checks, interactions []string
	flush := func() {
		out.printf(`{"ScenarioFinished":{"phase":"Fuzzing","status":"success","recorder":{"label":"GET /","cases":{%s},"checks":{%s},"interactions":{%s}}}}`+"\n",
			strings.Join(cases, ","), strings.Join(checks, ","), strings.Join(interactions, ","))
		cases, checks, interactions = cases[:0], checks[:0], interactions[:0]
	}
	n := 0
	for x := range all {
		n++
		id, body := uuid(n)[:6], ""
		if len(x.Request.Body) > 0 {
			body = fmt.Sprintf(`,"body":{"$base64":"%s"}`, base64.StdEncoding.EncodeToString(x.Request.Body))
		}
		cases = append(cases, fmt.Sprintf(`%q:{"value":{"method":%q,"path":%q,"id":%[1]q,"body":%[4]s},"is_transition_applied":false}`, id, x.Method, x.Target, jsonValue(x.Request.Body)))
		checks = append(checks, fmt.Sprintf(`%q:[%s{"name":"not_a_server_error","status":"success"}]`, id, strings.Repeat(`{"name":"status_code_conformance","status":"success"},`, 9)))
		interactions = append(interactions, fmt.Sprintf(`%q:{"request":{"method":%q,"uri":%q,"headers":{%s}%s},`+
			`"response":{"status_code":%d,"headers":{%s},"content":{"$base64":"%s"},"elapsed":%.6f},"timestamp":%.6f}`,
			id, x.Method, x.URL(), joinHeaders(x.Request.Headers, "%s:[%s]", ","), body,
			x.Status, joinHeaders(x.Reply.Headers, "%s:[%s]", ","), base64.StdEncoding.EncodeToString(x.Reply.Body), x.Elapsed.Seconds(), seconds(end(x))))
		if len(cases) == 100 {
			flush()
		}
	}
	flush()
	out.printf(`{"EngineFinished":{"running_time":1}}` + "\n")
}

func writeVCR(out output, all exchanges) {
	const header, check = "      %s:\n      - %s\n", "    - name: 'status_code_conformance'\n      status: 'SUCCESS'\n      message: ~\n"
	out.printf("command: 'st run openapi.json'\nrecorded_with: 'Schemathesis 4.9.5'\nseed: 1\nhttp_interactions:")
	n := 0
	for x := range all {
		n++
		out.printf("\n- id: '%s'\n  status: 'SUCCESS'\n  generation:\n    time: 0.002\n    mode: positive\n  phase:\n    name: 'fuzzing'\n    data: {}\n  recorded_at: '%s'\n  checks:\n%s\n",
			uuid(n)[:6], end(x).Format("2006-01-02T15:04:05.000000+00:00"), strings.Repeat(check, 10))
		out.printf("  request:\n    uri: '%s'\n    method: '%s'\n    headers:\n%s\n", x.URL(), x.Method, joinHeaders(x.Request.Headers, header, ""))
		if len(x.Request.Body) > 0 {
			out.printf("    body:\n      encoding: 'utf-8'\n      string: %s\n", quoted(x.Request.Body))
		}
		out.printf("  response:\n    status:\n      code: '%d'\n      message: %q\n    elapsed: '%.6f'\n    headers:\n%s\n    body:\n      encoding: 'utf-8'\n      string: %s\n    http_version: '1.1'",
			x.Status, x.StatusText, x.Elapsed.Seconds(), joinHeaders(x.Reply.Headers, header, ""), quoted(x.Reply.Body))
	}
}

func writeFlows(out output, all exchanges) {
	value := func(kind string, parts ...string) string {
		text := strings.Join(parts, "")
		return strconv.Itoa(len(text)) + ":" + text + kind
	}
	member := func(name, kind, text string) string { return value(";", name) + value(kind, text) }
	message := func(m *run.Message, at time.Time) string {
		var headers []string
		for name, text := range m.Headers.All() {
			headers = append(headers, value("]", value(",", string(name)), value(",", string(text))))
		}
		stamp := fmt.Sprintf("%.6f", seconds(at))
		return member("timestamp_end", "^", stamp) + member("timestamp_start", "^", stamp) + member("trailers", "~", "") +
			member("content", ",", string(m.Body)) + member("headers", "]", strings.Join(headers, "")) + member("http_version", ",", "HTTP/1.1")
	}
	connection := strings.Repeat(member("timestamp_tls_setup", "~", ""), 16)
	n := 0
	for x := range all {
		n++
		out.printf("%s", value("}", member("websocket", "~", ""),
			member("response", "}", member("reason", ",", x.StatusText)+member("status_code", "#", strconv.Itoa(x.Status))+message(&x.Reply, end(x))),
			member("request", "}", member("path", ",", x.Target)+member("scheme", ",", "http")+member("method", ",", x.Method)+
				member("port", "#", address(x).Port())+member("host", ";", address(x).Hostname())+message(&x.Request, x.SentAt)),
			member("server_conn", "}", connection), member("client_conn", "}", connection), member("error", "~", ""),
			member("id", ";", uuid(n)), member("type", ";", "http"), member("version", "#", "21")))
	}
}

func writeNewman(out output, all exchanges) {
	const header = `{"key":%s,"value":%s}`
	out.printf("{\n  \"collection\": {},\n  \"run\": {\n    \"executions\": [")
	n, separator := 0, ""
	for x := range all {
		n++
		u := address(x)
		path, _ := json.Marshal(strings.Split(u.EscapedPath(), "/")[1:])
		var query []string
		for parameter := range strings.SplitSeq(u.RawQuery, "&") {
			if name, value, found := strings.Cut(parameter, "="); found {
				query = append(query, fmt.Sprintf(header, quoted(name), quoted(value)))
			}
		}
		request := fmt.Sprintf(`{"url":{"protocol":"http","port":%q,"path":%s,"host":[%q],"query":[%s],"variable":[]},"header":%s,"method":%q,"body":{"mode":"raw","raw":%s}}`,
			u.Port(), path, u.Hostname(), strings.Join(query, ","), headerList(x.Request.Headers, header), x.Method, quoted(x.Request.Body))
		var numbers []byte
		for _, c := range x.Reply.Body {
			numbers = append(strconv.AppendInt(numbers, int64(c), 10), ',')
		}
		out.printf("%s\n      %s", separator, indented(fmt.Appendf(nil, `{"cursor":{"ref":%q},"item":{"request":%s},"request":%[2]s,`+
			`"response":{"status":%q,"code":%d,"header":%s,"stream":{"type":"Buffer","data":[%s]},"responseTime":%d}}`,
			uuid(n), request, x.StatusText, x.Status, headerList(x.Reply.Headers, header), numbers[:max(0, len(numbers)-1)], x.Elapsed.Milliseconds()), "      "))
		separator = ","
	}
	out.printf("\n    ]\n  }\n}\n")
}

func writeRESTlerLog(out output, all exchanges) {
	const stamp = "2006-01-02 15:04:05.000"
	literal := strings.NewReplacer(`\`, `\\`, "'", `\'`, "\r", `\r`, "\n", `\n`).Replace
	for x := range all {
		out.printf("\nGeneration-1: Rendering Sequence-1\n\n\tRequest: 1 (Remaining candidate combinations: 1)\n\n%s\n",
			joinHeaders(x.Request.Headers, "\t\t- restler_static_string: %s %s\n", ""))
		out.printf("%s: Sending: '%s'\n\n%s: Received: '%s'\n", x.SentAt.Format(stamp), literal(string(rawRequest(x))), end(x).Format(stamp), literal(string(rawReply(x))))
	}
}

func writeRESTlerTrace(out output, all exchanges) {
	n := 0
	for x := range all {
		n++
		rest := fmt.Sprintf(`"request_json": null, "response_json": null, "tags": {"request_id": %q, "sequence_id": %[1]q, "origin": "main_driver"}, "replay_blocks"`, uuid(n))
		out.printf(`{"sent_timestamp": %q, "received_timestamp": null, "request": %s, "response": null, %s: %s}`+"\n",
			x.SentAt.Format(time.RFC3339Nano), quoted(rawRequest(x)), rest, headerList(x.Request.Headers, `["restler_static_string", %s, %s, null, null, null]`))
		out.printf(`{"sent_timestamp": null, "received_timestamp": %q, "request": null, "response": %s, %s: null}`+"\n", end(x).Format(time.RFC3339Nano), quoted(rawReply(x)), rest)
	}
}

func writeCATS(dir string, all exchanges) error {
	const header = `{"key":%s,"value":%s}`
	err, n := os.Mkdir(dir, 0o777), 0
	for x := range all {
		if n++; err != nil {
			break
		}
		body := x.Reply.Body
		if !json.Valid(body) {
			body = fmt.Appendf(nil, `{"notAJson":%s}`, quoted(body))
		}
		err = os.WriteFile(filepath.Join(dir, fmt.Sprintf("Test%d.json", n)), indented(fmt.Appendf(nil,
			`{"testId":"Test %d","traceId":%q,"scenario":"Send a request with a field that is too long","expectedResult":"Should return [4XX]","result":"success",`+
				`"request":{"headers":%s,"payload":%s,"httpMethod":%q,"url":%q,"timestamp":%q,"sendBody":%[13]t},`+
				`"response":{"responseCode":%[8]d,"responseTimeInMs":%d,"contentLengthInBytes":%d,"jsonBody":%s,"headers":%s},"fullRequestPath":%[6]q,"fuzzer":"VeryLargeStringsInFields"}`,
			n, uuid(n), headerList(x.Request.Headers, header), quoted(x.Request.Body), x.Method, x.URL(), x.SentAt.Format("Mon, 2 Jan 2006 15:04:05 -0700"),
			x.Status, x.Elapsed.Milliseconds(), len(x.Reply.Body), body, headerList(x.Reply.Headers, header), len(x.Request.Body) > 0), ""), 0o666)
	}
	return err
}

func writeWFD(out output, all exchanges) {
	out.printf("\"status_code\",\"path\",\"method\"\r\n")
	for x := range all {
		out.printf("%d,\"%s\",\"%s\"\r\n", x.Status, x.Target, x.Method)
	}
}
