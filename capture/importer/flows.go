package importer

import (
	"bytes"
	"strconv"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

// netstring is one value of a mitmproxy flow file: LENGTH:BYTES and a letter for the type.
type netstring struct {
	data []byte
	kind byte
}

// cutNetstring returns the first value and its whole length, which exceeds len(data) if the value is
// unfinished and is 0 if data begins with no value.
func cutNetstring(data []byte) (value netstring, length int) {
	size := 0
	for i, c := range data {
		switch {
		case c-'0' <= 9 && i < 9:
			size = size*10 + int(c-'0')
		case c != ':' || i == 0:
			return value, 0
		case i+2+size > len(data):
			return value, i + 2 + size
		default:
			return netstring{data[i+1 : i+1+size : i+1+size], data[i+1+size]}, i + 2 + size
		}
	}
	return value, len(data) + 1
}

// flowReader walks lists and dictionaries, and remembers having met one that is damaged.
type flowReader struct {
	*batch
	damaged bool
}

// next takes the first element off a list or a dictionary.
func (r *flowReader) next(from *netstring) netstring {
	value, length := cutNetstring(from.data)
	if length == 0 || length > len(from.data) {
		r.damaged, length = true, len(from.data)
	}
	from.data = from.data[length:]
	return value
}

func (n netstring) time() float64 { return jsonscan.ParseFloat(n.data, 0) }

func isFlows(head []byte) bool {
	_, length := cutNetstring(head)
	colon := bytes.IndexByte(head, ':')
	if length == 0 || colon < 0 {
		return false
	}
	key, _ := cutNetstring(head[colon+1:])
	return (key.kind == ';' || key.kind == ',') && len(key.data) < 32 && (length > len(head) || head[length-1] == '}')
}

func readFlows(s *session, in *stream) error {
	s.summary.Source.Creator = "mitmproxy"
	return s.readEntries(in, layout{noun: "flow", parse: parseFlows, boundary: func(data []byte) (end int) {
		for {
			_, length := cutNetstring(data[end:])
			if length == 0 {
				// parseFlows names the damage.
				return len(data)
			}
			if end+length > len(data) {
				return end
			}
			end += length
		}
	}})
}

func parseFlows(b *batch) {
	for at := 0; at < len(b.data); {
		flow, length := cutNetstring(b.data[at:])
		if at+length > len(b.data) {
			b.fail(len(b.data), cutShort)
			return
		}
		r := flowReader{batch: b}
		reason := r.readFlow(flow, b.begin())
		if flow.kind != '}' || r.damaged {
			b.drop()
			b.fail(at, "this is not a mitmproxy flow")
			return
		}
		b.settle(at, reason)
		at += length
	}
}

func (r *flowReader) readFlow(flow netstring, x *run.Exchange) string {
	var request, reply, failure netstring
	for len(flow.data) > 0 {
		switch key, value := r.next(&flow), r.next(&flow); string(key.data) {
		case "request":
			request = value
		case "response":
			reply = value
		case "error":
			failure = value
		case "id":
			x.SourceID = string(value.data)
		}
	}
	if request.kind != '}' {
		return "not HTTP"
	}
	asked := r.readMessage(request, &x.Request)
	x.Method, x.Target, x.Protocol, x.SentAt = r.text(asked.method), string(asked.path), protocolNamed(asked.version), epochTime(asked.start)
	x.Origin = r.text(r.build(asked.appendOrigin))
	switch {
	case x.Method == "":
		return noMethod
	case x.Method == "CONNECT" && x.Target == "":
		return tunnel
	}
	if reply.kind == '}' {
		answer := r.readMessage(reply, &x.Reply)
		if reason := setStatus(x, answer.status); reason != "" {
			return reason
		}
		if x.Status == 101 {
			return tunnel
		}
		x.StatusText = r.text(answer.reason)
		setEnd(x, epochTime(answer.end))
		// An error that comes after the whole reply is no fault of the server's.
		if x.Reply.BodyState == run.Whole || answer.end > 0 && failure.kind != '}' {
			r.decodeReply()
			return ""
		}
	}
	var reason string
	for len(failure.data) > 0 {
		switch key, value := r.next(&failure), r.next(&failure); string(key.data) {
		case "msg":
			reason = r.text(value.data)
		case "timestamp":
			setEnd(x, epochTime(value.time()))
		}
	}
	setFailure(x, reason)
	return ""
}

// flowMessage is what a request or a response holds besides its headers and its body.
type flowMessage struct {
	method, scheme, host, path, version, reason []byte
	port, status                                int64
	start, end                                  float64
}

func (r *flowReader) readMessage(message netstring, m *run.Message) (f flowMessage) {
	for len(message.data) > 0 {
		switch key, value := r.next(&message), r.next(&message); string(key.data) {
		case "method":
			f.method = value.data
		case "scheme":
			f.scheme = value.data
		case "host":
			f.host = value.data
		case "port":
			f.port = jsonscan.ParseInt(value.data, 0)
		case "path":
			f.path = value.data
		case "http_version":
			f.version = value.data
		case "status_code":
			f.status = jsonscan.ParseInt(value.data, 0)
		case "reason":
			f.reason = value.data
		case "timestamp_start":
			f.start = value.time()
		case "timestamp_end":
			f.end = value.time()
		case "headers":
			m.Headers, m.HeadersState = r.readHeaders(value), run.Whole
		case "trailers":
			m.Trailers = r.readHeaders(value)
		case "content":
			// A body that was streamed, or that broke off, is null.
			if value.kind != '~' {
				m.Body, m.BodyState = value.data, run.Whole
			}
		}
	}
	return f
}

func (r *flowReader) readHeaders(list netstring) run.Headers {
	return r.build(func(out []byte) []byte {
		for len(list.data) > 0 {
			pair := r.next(&list)
			name, value := r.next(&pair), r.next(&pair)
			out = run.AppendHeader(out, name.data, value.data)
		}
		return out
	})
}

func (f *flowMessage) appendOrigin(out []byte) []byte {
	if len(f.host) == 0 {
		return out
	}
	out = append(append(out, f.scheme...), "://"...)
	if bytes.IndexByte(f.host, ':') >= 0 {
		out = append(append(append(out, '['), f.host...), ']')
	} else {
		out = append(out, f.host...)
	}
	if f.port == 80 && string(f.scheme) == "http" || f.port == 443 && string(f.scheme) == "https" {
		return out
	}
	return strconv.AppendInt(append(out, ':'), f.port, 10)
}
