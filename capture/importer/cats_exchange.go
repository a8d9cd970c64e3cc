package importer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

func readCATSTest(b *batch, x *run.Exchange) string {
	c := &b.json
	request, reply := noRequest, badStatus
	var fuzzer, result []byte
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "testId":
			x.SourceID = string(c.Scalar())
		case "fuzzer":
			fuzzer = c.String()
		case "result":
			result = c.String()
		case "request":
			request = readCATSRequest(b, x)
		case "response":
			reply = readCATSReply(b, x)
		default:
			c.Skip()
		}
	}
	if x.Labels = b.labels([]byte("fuzzer"), fuzzer, []byte("result"), result); request != "" {
		return request
	}
	return reply
}

func readCATSRequest(b *batch, x *run.Exchange) string {
	c, m := &b.json, &x.Request
	var method, url, payload []byte
	var sendsBody bool
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "httpMethod":
			method = c.String()
		case "url":
			url = c.String()
		case "headers":
			readCATSHeaders(b, m)
		case "payload":
			payload = c.String()
		case "sendBody":
			sendsBody = c.Bool()
		case "timestamp":
			stamp := string(c.String())
			// Java writes a day below the tenth with one digit.
			for _, layout := range [...]string{"Mon, 2 Jan 2006 15:04:05 -0700", "Mon, 2 Jan 2006 15:04:05 GMT"} {
				if t, err := time.Parse(layout, stamp); err == nil {
					x.SentAt = t
					break
				}
			}
		default:
			c.Skip()
		}
	}
	switch {
	case string(url) == "####" || string(method) == "####":
		return "a request that was never made"
	case !sendsBody && !slices.Contains([]string{"POST", "PUT", "PATCH", "PROPPATCH", "REPORT"}, string(method)):
		// The payload holds the parameters, which went into the URL. CATS takes out the type after recording it.
		m.BodyState = run.Whole
		m.Headers = withoutHeader(m.Headers, "Content-Type")
	case payload == nil:
	case httptext.IsJSON(httptext.Essence(string(m.Headers.Get("Content-Type")))):
		m.Body, m.BodyState = payload, run.Whole
	default:
		m.Body, m.BodyState = payload, run.Lossy
	}
	url = catsQueryMask.ReplaceAll(withoutFragment(url), []byte("="+run.Mask+"$1"))
	return b.setRequestLine(x, method, url)
}

// catsQueryMask is how CATS hides a parameter's value, as in ?token=$$TOKEN.
var catsQueryMask = regexp.MustCompile(`=\$\$[A-Za-z]\w*(&|$)`)

func withoutHeader(all run.Headers, unwanted string) (kept run.Headers) {
	for name, value := range all.All() {
		if !run.SameName(name, unwanted) {
			kept = run.AppendHeader(kept, name, value)
		}
	}
	return kept
}

// readCATSHeaders turns CATS's mask, which is $$ and the header's name, into ours.
func readCATSHeaders(b *batch, m *run.Message) {
	for more := b.json.Array(); more; more = b.json.Next() {
		name, value, _ := b.readPair()
		if rest, masked := bytes.CutPrefix(value, []byte("$$")); masked &&
			run.SameName(rest, strings.ReplaceAll(strings.ReplaceAll(string(name), "-", ""), "_", "")) {
			value = []byte(run.Mask)
		}
		b.addHeader(name, value)
	}
	if len(b.headers) > 0 {
		b.takeHeaders(m, run.Whole)
	}
}

// catsFailure explains the codes that CATS makes up when no reply came.
func catsFailure(x *run.Exchange, code int64) bool {
	for _, f := range [...]struct {
		code     int64
		reason   string
		ending   run.Ending
		timedOut run.Wait
	}{
		// 954 and 959 do not say whether the connection had been made, so neither shows a wait for the reply.
		{954, "socket timeout", "", ""}, {959, "call timeout", "", ""},
		{952, "empty reply", run.Closed, ""}, {953, "connection refused", run.Refused, ""},
		{955, "write timeout", "", ""}, {956, "connect timeout", "", run.ForConnection}, {957, "protocol error", run.NotHTTP, ""},
		{958, "connection reset", run.Reset, ""}, {999, "unknown failure", "", ""},
	} {
		if f.code == code {
			x.Reply, x.Outcome, x.Ending, x.TimedOut = run.Message{}, run.Failed, f.ending, f.timedOut
			if x.Reason = fmt.Sprintf("%s (CATS code %d)", f.reason, code); f.ending == run.NotHTTP {
				x.Outcome = run.Malformed
			}
			return true
		}
	}
	return false
}

func readCATSReply(b *batch, x *run.Exchange) string {
	c := &b.json
	var body, mediaType []byte
	var truncated bool
	code, length := int64(0), int64(-1)
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "responseCode":
			code = c.Int(0)
		case "headers":
			readCATSHeaders(b, &x.Reply)
		case "jsonBody":
			body = c.Raw()
		case "responseContentType":
			mediaType = c.String()
		case "responseTimeInMs":
			setElapsed(x, c.Float(-1), time.Millisecond)
		case "bodyTruncated":
			truncated = c.Bool()
		case "contentLengthInBytes":
			length = c.Int(-1)
		default:
			c.Skip()
		}
	}
	if catsFailure(x, code) {
		return ""
	}
	b.supplyContentType(&x.Reply, mediaType)
	setCATSBody(b, &x.Reply, body, length)
	if truncated {
		x.Reply.BodyState = run.Cut
	}
	return setStatus(x, code)
}

// setCATSBody takes JSON for the reply's value, whose white space is lost. Of other text CATS keeps the
// first 500 characters, so that is whole only if it has the length of what came.
func setCATSBody(b *batch, m *run.Message, value []byte, length int64) {
	if length == 0 {
		m.BodyState = run.Whole
		return
	}
	var body []byte
	isJSON := firstOf(value, "notAJson") != '"'
	if !isJSON {
		var wrapper struct{ NotAJson string }
		_ = json.Unmarshal(value, &wrapper)
		body = []byte(wrapper.NotAJson)
	} else if string(value) != "null" {
		body = b.build(func(out []byte) []byte { return jsonscan.AppendCompact(out, value) })
	}
	switch n := int64(len(body)); {
	case n == 0 || length < 0 && string(body) == "{}":
		m.FullLength = max(length, 0)
	case n == length, isJSON && length > 0:
		framingOf(m.Headers).setDecoded(m, body)
	default:
		m.Body, m.BodyState = body, run.Lossy
	}
}
