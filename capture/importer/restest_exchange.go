package importer

import (
	"bytes"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/run"
)

// readInteraction reads the JSON in which RESTest writes an exchange, in its store and in its report.
func readInteraction(b *batch, x *run.Exchange) string {
	c := &b.json
	request, outcome := noRequest, "no outcome"
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "id":
			x.SourceID = string(c.String())
		case "sentAt":
			x.SentAt = parseTime(c.String())
		case "elapsed":
			x.Elapsed, x.Timed = parsePeriod(c.String())
		case "testCase":
			readTestCase(b, x)
		case "request":
			request = readRESTestRequest(b, x)
		case "outcome":
			outcome = readOutcome(b, x)
		default:
			c.Skip()
		}
	}
	if request != "" {
		return request
	}
	return outcome
}

// parsePeriod reads an ISO 8601 duration of hours, minutes and seconds, which in lower case is Go's.
func parsePeriod(text []byte) (time.Duration, bool) {
	rest, found := bytes.CutPrefix(text, []byte("PT"))
	period, err := time.ParseDuration(strings.ToLower(string(rest)))
	if !found || err != nil || period < 0 {
		return 0, false
	}
	return period, true
}

func readTestCase(b *batch, x *run.Exchange) {
	c := &b.json
	object := func() string {
		if raw := c.Raw(); len(raw) > 0 && raw[0] == '{' {
			return string(raw)
		}
		return ""
	}
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "operation":
			x.Operation = b.text(c.String())
		case "intent":
			x.Intent = run.Intent(b.text(c.String()))
		case "mutation":
			x.Mutation = object()
		case "sequence":
			x.Series = object()
		default:
			c.Skip()
		}
	}
}

func readRESTestRequest(b *batch, x *run.Exchange) string {
	c := &b.json
	var method, url, mediaType []byte
	x.Request.BodyState = run.Whole
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "method":
			method = c.String()
		case "url":
			url = c.String()
		case "headers":
			b.readHeaderList(&x.Request)
		case "body":
			mediaType = readRESTestBody(b, &x.Request)
		default:
			c.Skip()
		}
	}
	if x.Request.HeadersState == run.NotRecorded {
		b.supplyContentType(&x.Request, mediaType)
	}
	return b.setRequestLine(x, method, withoutFragment(url))
}

func readRESTestBody(b *batch, m *run.Message) (mediaType []byte) {
	c := &b.json
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "mediaType":
			mediaType = c.String()
		case "text":
			m.Body = c.String()
		case "base64":
			var ok bool
			if m.Body, ok = b.base64(c.String()); !ok {
				m.BodyState = run.Lossy
			}
		case "wireLength":
			m.FullLength = c.Int(0)
		default:
			c.Skip()
		}
	}
	if m.FullLength > int64(len(m.Body)) {
		m.BodyState = run.Cut
	} else {
		m.FullLength = 0
	}
	return mediaType
}

func readOutcome(b *batch, x *run.Exchange) string {
	c := &b.json
	var status int64
	x.Reply.BodyState = run.Whole
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "kind":
			x.Outcome = run.Outcome(b.text(c.String()))
		case "status":
			status = c.Int(0)
		case "statusText":
			x.StatusText = b.text(c.String())
		case "protocol":
			x.Protocol = protocolNamed(c.String())
		case "headers":
			// RESTest records every header, so here an empty list is a reply that had none.
			b.readHeaderList(&x.Reply)
			x.Reply.HeadersState = run.Whole
		case "body":
			readRESTestBody(b, &x.Reply)
		case "reason":
			x.Reason = b.text(c.String())
		case "timedOutWaitingFor":
			x.TimedOut = run.Wait(b.text(c.String()))
		default:
			c.Skip()
		}
	}
	switch x.Outcome {
	case run.Answered:
		// RESTest judges the body as it is stored. One that is no text under a coding is still coded.
		if f := framingOf(x.Reply.Headers); f.coded && x.Reply.BodyState == run.Whole {
			if f.setDecoded(&x.Reply, x.Reply.Body); !utf8.Valid(x.Reply.Body) {
				x.Reply.BodyState = run.Lossy
			}
		}
		return setStatus(x, status)
	case run.Malformed:
		if x.Reply.BodyState = run.Cut; status >= 100 && status <= 999 {
			x.Status, x.Ending = int(status), run.BrokeOff
		}
	case run.Failed:
		// Only timedOutWaitingFor may say that a wait ran out: RESTest's own rule goes by nothing else.
		recorded := x.TimedOut
		setFailure(x, x.Reason)
		if x.Outcome, x.TimedOut, x.Reply = run.Failed, recorded, (run.Message{}); recorded != "" {
			x.Ending = ""
		}
	default:
		return "an outcome of an unknown kind"
	}
	return ""
}
