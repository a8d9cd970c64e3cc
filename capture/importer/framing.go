package importer

import (
	"bytes"
	"encoding/json"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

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
