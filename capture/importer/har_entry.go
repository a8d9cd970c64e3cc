package importer

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/httptext"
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
	// query and cookies are Insomnia's own lists.
	query, cookies []byte
	// reachedServer means that the server's address is given, and nothingCame that no bytes crossed the network.
	reachedServer, nothingCame bool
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
			e.readRequest(b, x, d.insomnia)
		case "response":
			e.readResponse(b, x)
		case "serverIPAddress":
			e.reachedServer = len(c.Scalar()) > 0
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

func (e *harEntry) readRequest(b *batch, x *run.Exchange, listsApart bool) {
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
		case "queryString":
			e.query = b.readFormIf(listsApart)
		case "cookies":
			e.cookies = b.readFormIf(listsApart)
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
		case "_transferSize":
			e.nothingCame = c.Int(-1) == 0
		case "_fetchedViaServiceWorker":
			if c.Bool() {
				e.skip = neverSent
			}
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
	case d.browser && e.status > 0 && e.nothingCame && !e.reachedServer && len(e.failure) == 0:
		// A service worker answered. What it asked of the server has an entry of its own.
		return neverSent
	}
	if d.insomnia {
		e.addListed(x)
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
	if d.browser && e.nothingCame && e.reply.wireSize < -1 || d.firefox && x.Timed && x.Elapsed == 0 && !e.reachedServer {
		markCached(x)
	}
	// Chromium reports an abort whenever it has no body to read.
	if len(e.failure) > 0 && (!bodiless(x) || !bytes.Contains(e.failure, []byte("ABORTED"))) {
		if setFailure(x, string(e.failure)); x.Reply.BodyState.Complete() {
			x.Reply.BodyState = run.Cut
		}
	}
	return ""
}

// addListed adds the parameters that the URL lacks, and the cookies if the headers have none.
func (e *harEntry) addListed(x *run.Exchange) {
	_, query, _ := strings.Cut(x.Target, "?")
	// What was typed into the URL may or may not be encoded.
	typed := map[string]bool{}
	for field := range httptext.Fields(query) {
		pair := field.Name + "=" + field.Value
		typed[pair] = true
		typed[httptext.FormDecoded(pair)] = true
		typed[httptext.Decoded(pair)] = true
	}
	for field := range httptext.Fields(string(e.query)) {
		switch pair := field.Name + "=" + field.Value; {
		case typed[httptext.FormDecoded(pair)]:
		case strings.Contains(x.Target, "?"):
			x.Target += "&" + pair
		default:
			x.Target += "?" + pair
		}
	}
	if m := &x.Request; len(e.cookies) > 0 && m.Headers.Get("Cookie") == nil {
		m.Headers = run.AppendHeader(m.Headers, []byte("Cookie"), bytes.ReplaceAll(e.cookies, []byte("&"), []byte("; ")))
		m.HeadersState = cmp.Or(m.HeadersState, run.Cut)
	}
}

// markCached is for an entry that only looks like a cache hit. Its request lacks the headers that the
// network adds, cookies among them, and its reply may be an old one.
func markCached(x *run.Exchange) {
	if x.Request.HeadersState == run.Whole {
		x.Request.HeadersState = run.Cut
	}
	if x.Reply.BodyState.Complete() {
		x.Reply.BodyState = run.Lossy
	}
}
