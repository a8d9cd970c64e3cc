package importer

import (
	"encoding/base64"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// harBody is a postData or a content, with its message's bodySize. A size of -1 is unknown.
type harBody struct {
	// text is nil if there is none, and form is made from params.
	text, form, mediaType []byte
	// file names the file in which Playwright keeps the body.
	file                        string
	base64                      bool
	size, wireSize, compression int64
}

var unknownBody = harBody{size: -1, wireSize: -1}

// maxEmptyCoded is the most that gzip, deflate, brotli or zstd make of no bytes.
const maxEmptyCoded = 23

// emptyChunked is the length of the last chunk.
const emptyChunked = 5

func (h *harBody) read(b *batch) {
	c := &b.json
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "text":
			h.text = c.String()
		case "mimeType":
			h.mediaType = c.String()
		case "size":
			h.size = c.Int(-1)
		case "compression":
			h.compression = c.Int(0)
		case "encoding", "_encoding":
			h.base64 = run.SameName(c.String(), "base64")
		case "_file":
			h.file = string(c.String())
		case "_sha1": // as older traces name it
			h.file = "resources/" + string(c.String())
		case "params":
			h.form = b.readForm()
		default:
			c.Skip()
		}
	}
}

// readForm rebuilds a form from a list of names and values.
func (b *batch) readForm() (form []byte) {
	for more := b.json.Array(); more; more = b.json.Next() {
		name, value, enabled := b.readPair()
		if !enabled {
			continue
		}
		if len(form) > 0 {
			form = append(form, '&')
		}
		form = append(form, httptext.Encoded(string(name))+"="+httptext.Encoded(string(value))...)
	}
	return form
}

func (b *batch) readFormIf(wanted bool) []byte {
	if wanted {
		return b.readForm()
	}
	b.json.Skip()
	return nil
}

// set records the text, given the body's true length or -1.
func (d harDialect) set(b *batch, h *harBody, f framing, m *run.Message, length int64) {
	text := h.text
	switch {
	case h.base64:
		decoded, ok := b.base64(text)
		if !ok {
			m.Body, m.BodyState = text, run.Lossy
			return
		}
		// Optic gives the size of the base64.
		if length == int64(len(text)) {
			length = -1
		}
		if text = decoded; int64(len(text)) > length {
			length = -1
		}
	case d.mitmproxy && length < int64(len(text)) && length == int64(utf8.RuneCount(text)):
		if original, ok := b.latin1(text); ok {
			text = original
		}
	}
	f.setText(m, text, length)
}

func (d harDialect) setRequestBody(b *batch, h *harBody, x *run.Exchange) {
	m := &x.Request
	f := framingOf(m.Headers)
	length := f.plainLength()
	if length < 0 && h.wireSize > 0 && !f.coded && !f.chunked {
		length = h.wireSize
	}
	switch {
	case len(h.text) == 0 && h.file != "":
		b.newest().requestFile = bodyFile{root: d.folder, name: h.file}
		m.BodyState = run.Whole
	case len(h.text) > 0:
		// Text of just the length that base64 makes of the stated size, and that decodes, is base64.
		if d.schemathesis && !h.base64 && h.wireSize > 0 && h.wireSize < MaxRecord && len(h.text) == base64.StdEncoding.EncodedLen(int(h.wireSize)) {
			decoded, ok := b.base64(h.text)
			h.base64 = ok && int64(len(decoded)) == h.wireSize
		}
		d.set(b, h, f, m, length)
	case len(h.form) > 0:
		m.Body, m.BodyState = h.form, run.Lossy
	case h.wireSize > 0 || f.length > 0 || f.chunked:
		m.FullLength = max(length, 0)
	case h.wireSize == 0 || h.text != nil || m.HeadersState == run.Whole || x.Method == "GET" || x.Method == "HEAD":
		m.BodyState = run.Whole
	}
	if m.HeadersState == run.NotRecorded && len(m.Body) > 0 {
		b.supplyContentType(m, h.mediaType)
	}
}

func (d harDialect) setReplyBody(b *batch, h *harBody, x *run.Exchange) {
	m := &x.Reply
	if m.HeadersState == run.NotRecorded {
		// Beside recorded headers, mimeType may be a browser's guess.
		b.supplyContentType(m, h.mediaType)
	}
	f := framingOf(m.Headers)
	length := h.size
	switch {
	case d.mitmproxy:
		length += h.compression
	case f.coded && length == f.length && h.compression == 0:
		// This may be the size before decoding.
		length = min(length, int64(len(h.text)))
	case length <= int64(len(h.text)) && f.plainLength() > length:
		length = f.plainLength()
	}
	switch {
	case bodiless(x) && (x.Status != 204 || len(h.text) == 0):
		// The text of a 304 comes from the browser's cache.
		m.BodyState = run.Whole
	case len(h.text) == 0 && h.file != "":
		b.newest().replyFile = bodyFile{root: d.folder, name: h.file}
		m.BodyState = run.Whole
	case len(h.text) > 0:
		if length == 0 {
			length = -1
		}
		d.set(b, h, f, m, length)
		if h.base64 && m.BodyState == run.Decoded && !d.browser && !d.schemathesis && h.compression == 0 && int64(len(m.Body)) == h.wireSize && !utf8.Valid(m.Body) {
			// The exporter left the bytes as they came.
			m.BodyState = run.Whole
			b.decodeReply()
		}
	default:
		d.setMissingBody(h, f, x)
	}
}

// setMissingBody tells an empty body from one that broke off and from one that was left out.
func (d harDialect) setMissingBody(h *harBody, f framing, x *run.Exchange) {
	m := &x.Reply
	switch {
	case f.length == 0, f.coded && f.length > 0 && f.length <= maxEmptyCoded && h.text != nil, d.mitmproxy && h.size > 0 && h.size+h.compression == 0:
		m.BodyState = run.Whole
	case h.size == 0 && f.length > 0:
		m.FullLength = max(f.plainLength(), 0)
		// A browser follows a redirect without reading its body.
		if h.wireSize < f.length && (!d.browser || x.Status/100 != 3) {
			x.Outcome, x.Ending, x.Reason = run.Malformed, run.BrokeOff, "no body came, though Content-Length promised one"
			m.BodyState = run.Cut
		}
	case h.size > 0 || f.length > 0:
		m.FullLength = max(h.size, f.plainLength(), 0)
	case d.browser && h.wireSize > emptyChunked && (!f.coded || h.wireSize > maxEmptyCoded+2*emptyChunked+1):
		// Playwright gives no text for what a service worker fetched.
	case h.text != nil || h.size == 0 && h.wireSize <= 0:
		m.BodyState = run.Whole
	}
}
