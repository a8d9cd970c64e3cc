package importer

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// The reasons for skipping an entry that several formats share.
const (
	noRequest = "no request"
	noMethod  = "no method"
	noURL     = "no URL"
	notHTTP   = "not an HTTP URL"
	badStatus = "no HTTP status"
	tunnel    = "a WebSocket or a tunnel"
)

// setRequestLine fills in the method and the URL, or says why the entry cannot be used.
func (b *batch) setRequestLine(x *run.Exchange, method, url []byte) string {
	scheme, rest, absolute := bytes.Cut(url, []byte("://"))
	switch {
	case len(url) == 0:
		return noURL
	case url[0] == '/':
		x.Target = string(url)
	case absolute && (run.SameName(scheme, "http") || run.SameName(scheme, "https")):
		end := len(url) - len(rest)
		for end < len(url) && url[end] != '/' && url[end] != '?' {
			end++
		}
		if x.Origin, x.Target = b.text(url[:end]), string(url[end:]); !strings.HasPrefix(x.Target, "/") {
			x.Target = "/" + x.Target
		}
	case run.SameName(scheme, "ws") || run.SameName(scheme, "wss") || string(method) == "CONNECT":
		return tunnel
	default:
		return notHTTP
	}
	if x.Method = b.text(method); x.Method == "" {
		return noMethod
	}
	return ""
}

// withoutFragment drops the part of a client's URL that it never sends.
func withoutFragment(url []byte) []byte { return url[:indexOrEnd(url, '#')] }

// setOriginFromHost is for sources that record no scheme.
func (b *batch) setOriginFromHost(x *run.Exchange) {
	if host := x.Request.Headers.Get("Host"); len(host) > 0 {
		x.Origin = b.text(b.build(func(out []byte) []byte { return append(append(out, "http://"...), host...) }))
	}
}

func setStatus(x *run.Exchange, status int64) string {
	if status < 100 || status > 999 {
		return badStatus
	}
	x.Outcome, x.Status = run.Answered, int(status)
	return ""
}

func protocolNamed(version []byte) string {
	if len(version) > 5 && run.SameName(version[:5], "HTTP/") {
		version = version[5:]
	}
	switch string(version) {
	case "1.1":
		return "HTTP/1.1"
	case "1.0":
		return "HTTP/1.0"
	case "2", "2.0", "h2", "h2c":
		return "HTTP/2"
	case "3", "3.0", "h3":
		return "HTTP/3"
	}
	return ""
}

// readHeaderList reads a list of {"name" or "key", "value"} objects, or of [name, value] pairs.
// No request or reply has no headers at all, so an empty list is one that was not recorded.
func (b *batch) readHeaderList(m *run.Message) {
	c := &b.json
	for more := c.Array(); more; more = c.Next() {
		if b.headers, more = c.AppendPairs(b.headers); !more {
			break
		}
		if name, value, enabled := b.readPair(); enabled {
			b.addHeader(name, value)
		}
	}
	if len(b.headers) > 0 {
		b.takeHeaders(m, run.Whole)
	}
}

func (b *batch) readPair() (name, value []byte, enabled bool) {
	c, enabled := &b.json, true
	if c.Peek() == '[' {
		for more := c.Array(); more; more = c.Next() {
			name, value = value, c.Scalar()
		}
		return name, value, true
	}
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "name", "key":
			name = c.Scalar()
		case "value":
			value = c.Scalar()
		case "disabled":
			enabled = !c.Bool()
		default:
			c.Skip()
		}
	}
	return name, value, enabled
}

// supplyContentType gives a message the type that its source keeps apart from the headers.
func (b *batch) supplyContentType(m *run.Message, mediaType []byte) {
	if bytes.IndexByte(mediaType, '/') > 0 && string(mediaType) != "unknown/unknown" && m.Headers.Get("Content-Type") == nil {
		b.headers = run.AppendHeader(append(b.headers, m.Headers...), "Content-Type", mediaType)
		b.takeHeaders(m, run.Cut)
	}
}

// labels makes the JSON object of an exchange's labels from names and values, without the empty ones.
func (b *batch) labels(pairs ...[]byte) string {
	text := b.build(func(out []byte) []byte {
		opening := byte('{')
		for i := 0; i < len(pairs); i += 2 {
			if len(pairs[i+1]) > 0 {
				out = appendQuoted(append(appendQuoted(append(out, opening), pairs[i]), ':'), pairs[i+1])
				opening = ','
			}
		}
		if opening == '{' {
			return out
		}
		return append(out, '}')
	})
	return b.text(text)
}

func appendQuoted(out, text []byte) []byte {
	for _, c := range text {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(string(text))
			return append(out, quoted...)
		}
	}
	return append(append(append(out, '"'), text...), '"')
}
