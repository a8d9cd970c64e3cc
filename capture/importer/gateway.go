package importer

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

// Kong logs an object with a request and a response in it. nginx and Apache log whatever they are told to,
// by custom under the names of nginx's variables. Entries come one a line, or as one list.

// gatewayMarks are members that show an entry to be a gateway's.
var gatewayMarks = []string{
	"latencies", "route", "started_at", "client_ip",
	"remote_addr", "request_uri", "request_method", "time_iso8601", "time_local", "upstream_response_time",
}

func isGatewayLog(head []byte) bool {
	first := bytes.TrimLeft(head, "[ \t\r\n")
	return firstOf(first, gatewayMarks...) != 0 &&
		firstOf(first, "request", "method", "request_method") != 0 &&
		firstOf(first, "response", "status", "status_code", "response_status") != 0
}

// gatewayLog notes what some entry lacked. Entries are read on several goroutines.
type gatewayLog struct {
	noQuery, wholeSeconds atomic.Bool
}

func readGatewayLog(s *session, in *stream) (err error) {
	source := &s.summary.Source
	source.Credentials = run.CredentialsRemoved
	s.gap("The log holds only the headers and bodies that the gateway was told to log.")
	var log gatewayLog
	o := outline{session: s, in: in}
	if o.atList() {
		o.entries("entry", log.readEntry, nil)
		err = o.finish()
	} else {
		err = s.readEntries(in, layout{boundary: lineBoundary, parse: log.parseLines})
	}
	if log.noQuery.Load() {
		source.QueriesDropped = true
		s.gap("It logs paths without their queries; log $request_uri to have those too.")
	}
	if log.wholeSeconds.Load() {
		s.coarsestClock = time.Second
	}
	return err
}

func (g *gatewayLog) parseLines(b *batch) {
	parseLines(b, func(b *batch, offset int) { b.settle(offset, g.readEntry(b, b.begin())) })
}

// logged is the first of the named members that has a value. nginx writes a variable that has none as "" or "-".
func logged(n *node, names ...string) *node {
	for _, name := range names {
		member := n.get(name)
		if text := member.textOrJSON(); len(text) > 0 && string(text) != "-" {
			return member
		}
	}
	return nil
}

func (g *gatewayLog) readEntry(b *batch, x *run.Exchange) string {
	e := readNode(&b.json, 0)
	request, reply := e, e.first("response", "res")
	if nested := e.first("request", "req"); nested.isMap() {
		request = nested
	}
	readLoggedHeaders(b, &x.Request, cmp.Or(request.get("headers"), e.get("request_headers")), e, "http_")
	replyHeaders := cmp.Or(reply.get("headers"), e.first("response_headers", "headers_out"))
	readLoggedHeaders(b, &x.Reply, replyHeaders, e, "sent_http_")
	if e.get("latencies") != nil && len(x.Reply.Headers) > 0 {
		x.Reply.HeadersState = run.Whole // Kong logs them all.
	}
	setLoggedBody(&x.Request, cmp.Or(logged(request, "body", "raw_body"), logged(e, "request_body")))
	setLoggedBody(&x.Reply, cmp.Or(logged(reply, "body", "raw_body"), logged(e, "response_body", "resp_body")))
	g.readTimes(x, e)

	method, target, protocol := splitRequestLine(cmp.Or(e.get("request"), request.get("request_line")).text())
	x.Protocol = protocolNamed(protocol)
	if named := cmp.Or(logged(request, "method", "http_method"), logged(e, "request_method", "method")); named != nil {
		method = named.text()
	}
	if len(target) == 0 {
		target = g.targetOf(e, request)
	}
	if reason := b.setRequestLine(x, method, target); reason != "" {
		return reason
	}
	host := cmp.Or(logged(request, "http_host", "host"), request.get("headers", "host"),
		logged(e, "server_name", "vhost"))
	if x.Origin == "" && host != nil {
		x.Origin = cmp.Or(string(logged(request, "scheme").text()), "http") + "://" + string(host.text())
	}
	return setLoggedStatus(x, cmp.Or(
		logged(reply, "status", "status_code", "statusCode"), logged(e, "status", "status_code", "response_status")))
}

func (g *gatewayLog) targetOf(e, request *node) []byte {
	whole := cmp.Or(logged(request, "request_uri", "url"),
		logged(e, "request_uri", "url", "request_url", "absolute_uri"))
	if whole != nil {
		return whole.text()
	}
	// Kong's uri has the query, and nginx's does not.
	target := logged(request, "uri", "path").text()
	query := request.first("args", "query_string")
	switch {
	case len(target) == 0 || bytes.ContainsRune(target, '?'):
	case query == nil:
		g.noQuery.CompareAndSwap(false, e.get("latencies") == nil)
	case logged(request, "args", "query_string") != nil:
		return []byte(string(target) + "?" + strings.TrimPrefix(string(query.text()), "?"))
	}
	return target
}

// notHeaders are what some logs put after "http_".
var notHeaders = []string{"method", "version", "protocol", "status"}

// readLoggedHeaders reads a map of headers, or else members of the entry such as http_user_agent.
func readLoggedHeaders(b *batch, m *run.Message, headers, e *node, prefix string) {
	for key := range e.members {
		name, isHeader := strings.CutPrefix(key, prefix)
		value := logged(e, key).text()
		if isHeader && headers == nil && value != nil && !slices.Contains(notHeaders, name) {
			b.addHeader([]byte(strings.ReplaceAll(name, "_", "-")), value)
		}
	}
	b.setHeaders(m, headers, run.Cut)
	// Kong writes this in place of a credential.
	m.Headers = bytes.ReplaceAll(m.Headers, []byte(": REDACTED\r"), []byte(": "+run.Mask+"\r"))
}

// setLoggedBody trusts a body only if it shows itself to be whole, since gateways log the start of a long one.
func setLoggedBody(m *run.Message, body *node) {
	m.Body = body.textOrJSON()
	f := framingOf(m.Headers)
	switch {
	case body == nil:
	case isWholeJSON(m.Body) || f.plainLength() == int64(len(m.Body)):
		f.setDecoded(m, m.Body)
	default:
		m.BodyState = run.Lossy
	}
}

func (g *gatewayLog) readTimes(x *run.Exchange, e *node) {
	number := func(n *node) float64 { return jsonscan.ParseFloat(n.text(), -1) }
	setElapsed(x, number(e.get("latencies", "request")), time.Millisecond)
	setElapsed(x, number(e.get("request_time")), time.Second)
	if started := e.first("started_at", "startedAt"); started != nil {
		x.SentAt = cmp.Or(epochTime(number(started)/1000), parseTime(started.text()))
		return
	}
	stamp := logged(e, "msec", "time_iso8601", "timestamp", "time", "time_local", "@timestamp")
	local, _ := time.Parse(accessTime, string(stamp.text()))
	x.SentAt = cmp.Or(local, epochTime(number(stamp)), parseTime(stamp.text()))
	if stamp != nil && !bytes.ContainsRune(stamp.text(), '.') {
		g.wholeSeconds.Store(true)
	}
	stampedAtEnd(x)
}
