package importer

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/importer/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/mask"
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

// parseTime reads ISO 8601. A time with no zone is read as UTC, so that the machine plays no part.
func parseTime(text []byte) (t time.Time) {
	if len(text) == 0 || t.UnmarshalText(text) == nil {
		return t
	}
	for _, layout := range [...]string{"2006-01-02 15:04:05", "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04Z07:00"} {
		if t, err := time.Parse(layout, string(text)); err == nil {
			return t
		}
	}
	return time.Time{}
}

// epochTime reads seconds since 1970, which a float holds to the microsecond.
func epochTime(seconds float64) time.Time {
	if seconds <= 0 || seconds > 1e11 {
		return time.Time{}
	}
	return time.UnixMicro(int64(math.Round(seconds * 1e6)))
}

// setElapsed takes a negative amount for unknown.
func setElapsed(x *run.Exchange, amount float64, unit time.Duration) {
	if nanos := math.Round(amount * float64(unit)); amount >= 0 && nanos < math.MaxInt64/2 {
		x.Elapsed, x.Timed = time.Duration(nanos), true
	}
}

func setEnd(x *run.Exchange, end time.Time) {
	if !x.SentAt.IsZero() && !end.Before(x.SentAt) {
		x.Elapsed, x.Timed = end.Sub(x.SentAt), true
	}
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

// framing is what a message's headers say about its body.
type framing struct {
	// length is -1 if there is no Content-Length.
	length         int64
	coded, chunked bool
}

func framingOf(h run.Headers) framing {
	f := framing{length: -1}
	for len(h) > 0 {
		line := h[:indexOrEnd(h, '\n')]
		h = h[min(len(h), len(line)+1):]
		switch {
		case len(line) > 15 && line[14] == ':' && run.SameName(line[:14], "Content-Length"):
			f.length = jsonscan.ParseInt(bytes.TrimSpace(line[15:]), -1)
		case len(line) > 17 && line[16] == ':' && run.SameName(line[:16], "Content-Encoding"):
			value := bytes.TrimSpace(line[17:])
			f.coded = len(value) > 0 && !run.SameName(value, "identity")
		case len(line) > 18 && line[17] == ':' && run.SameName(line[:17], "Transfer-Encoding"):
			f.chunked = true
		}
	}
	return f
}

// plainLength is the length of the decoded body, or -1 if the headers do not give it.
func (f framing) plainLength() int64 {
	if f.coded || f.chunked {
		return -1
	}
	return f.length
}

// setDecoded records a body from which the source has removed any Content-Encoding.
func (f framing) setDecoded(m *run.Message, body []byte) {
	if m.Body, m.BodyState = body, run.Whole; f.coded && len(body) > 0 {
		m.BodyState = run.Decoded
	}
}

// setText records a body that the source has turned into text, and sets it against the true length,
// if that is known, to see what was lost on the way.
func (f framing) setText(m *run.Message, text []byte, length int64) {
	f.setDecoded(m, text)
	switch n := int64(len(text)); {
	case length < 0 || n == length:
	case n == 0:
		m.Body, m.BodyState, m.FullLength = nil, run.NotRecorded, length
	case bytes.Contains(text, []byte("\uFFFD")):
		m.BodyState = run.Lossy
	case n < length && !isWholeJSON(text) && !mask.Holds(text):
		m.BodyState, m.FullLength = run.Cut, length
	}
}

// isWholeJSON shows that a text shorter than its stated size was not cut: it lost only white space
// or a byte order mark.
func isWholeJSON(text []byte) bool {
	text = bytes.TrimSpace(text)
	return len(text) > 0 && (text[0] == '{' || text[0] == '[') && json.Valid(text)
}

// latin1 undoes the reading of bytes as ISO 8859-1, if that is how text came about.
func (b *batch) latin1(text []byte) (original []byte, ok bool) {
	ok = true
	return b.build(func(out []byte) []byte {
		for _, r := range string(text) {
			out, ok = append(out, byte(r)), ok && r <= 0xFF
		}
		return out
	}), ok
}

// bodiless reports whether HTTP gives a reply no body, whatever its Content-Length says.
func bodiless(x *run.Exchange) bool {
	return x.Method == "HEAD" || x.Status == 204 || x.Status == 304 || x.Status < 200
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
