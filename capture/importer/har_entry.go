package importer

import (
	"bytes"
	"time"

	"github.com/rejudge/rejudge/capture/run"
)

const neverSent = "answered by the browser itself"

// harEntry is what an entry says beyond its exchange. Members come in any order, so it is all
// gathered before any of it is weighed.
type harEntry struct {
	hasRequest, hasStatus bool
	method, url           []byte
	status                int64
	failure, extension    []byte
	request, reply        harBody
	skip                  string
}

func (d harDialect) readEntry(b *batch, x *run.Exchange) string {
	c := &b.json
	e := harEntry{request: unknownBody, reply: unknownBody}
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "startedDateTime":
			x.SentAt = parseTime(c.String())
		case "time":
			setElapsed(x, c.Float(-1), time.Millisecond)
		case "request":
			e.readRequest(b, x)
		case "response":
			e.readResponse(b, x)
		case "_rejudge":
			e.extension = c.Raw()
		case "_fetchType":
			if bytes.Contains(c.String(), []byte("Cache")) {
				e.skip = neverSent
			}
		case "_fromCache", "_wasFulfilled":
			if value := c.Scalar(); len(value) > 0 && string(value) != "false" {
				e.skip = neverSent
			}
		case "_webSocketMessages":
			if bytes.IndexByte(c.Raw(), '{') >= 0 {
				e.skip = tunnel
			}
		default:
			c.Skip()
		}
	}
	if !c.OK() || !e.hasRequest {
		return noRequest
	}
	if e.extension != nil {
		return e.restore(b, x)
	}
	return d.weigh(b, &e, x)
}

func (e *harEntry) readRequest(b *batch, x *run.Exchange) {
	c := &b.json
	for more := c.Object(); more; more = c.More() {
		e.hasRequest = true
		switch string(c.Key()) {
		case "method":
			e.method = c.String()
		case "url":
			e.url = c.String()
		case "httpVersion":
			x.Protocol = protocolNamed(c.Scalar())
		case "headers":
			b.readHeaderList(&x.Request)
		case "bodySize":
			e.request.wireSize = c.Int(-1)
		case "postData":
			e.request.read(b)
		default:
			c.Skip()
		}
	}
}

func (e *harEntry) readResponse(b *batch, x *run.Exchange) {
	c := &b.json
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "status":
			e.status = c.Int(1)
			e.hasStatus = true
		case "statusText":
			x.StatusText = b.text(c.String())
		case "headers":
			b.readHeaderList(&x.Reply)
		case "bodySize":
			e.reply.wireSize = c.Int(-1)
		case "content":
			e.reply.read(b)
		case "_error", "_failureText":
			if reason := c.String(); len(reason) > 0 {
				e.failure = reason
			}
		default:
			c.Skip()
		}
	}
}

func (d harDialect) weigh(b *batch, e *harEntry, x *run.Exchange) string {
	if !d.mitmproxy {
		e.url = withoutFragment(e.url)
	}
	if reason := b.setRequestLine(x, e.method, e.url); reason != "" {
		return reason
	}
	switch {
	case e.skip != "":
		return e.skip
	case !e.hasStatus:
		return badStatus
	case e.status == 101 || x.Method == "CONNECT" && x.Target == "/":
		return tunnel
	case e.status == 307 && x.Reply.Headers.Get("Non-Authoritative-Reason") != nil:
		return neverSent
	}
	if d.schemathesis {
		// Other programs use the same HAR library, and stamp the start as the format says.
		if x.SourceID = string(x.Request.Headers.Get("X-Schemathesis-TestCaseId")); x.SourceID != "" {
			stampedAtEnd(x)
		}
	}
	d.setRequestBody(b, &e.request, x)
	if e.status <= 0 {
		x.StatusText = ""
		setFailure(x, string(e.failure))
		// Only a browser times a failure, and it shows the headers that it meant to send.
		if x.Timed = x.Timed && !d.schemathesis && !d.mitmproxy; !x.Timed {
			x.Elapsed = 0
		}
		if d.browser && x.Request.HeadersState == run.Whole {
			x.Request.HeadersState = run.Cut
		}
		return ""
	}
	if reason := setStatus(x, e.status); reason != "" {
		return reason
	}
	d.setReplyBody(b, &e.reply, x)
	// Chromium reports an abort whenever it has no body to read.
	if len(e.failure) > 0 && (!bodiless(x) || !bytes.Contains(e.failure, []byte("ABORTED"))) {
		if setFailure(x, string(e.failure)); x.Reply.BodyState.Complete() {
			x.Reply.BodyState = run.Cut
		}
	}
	return ""
}
