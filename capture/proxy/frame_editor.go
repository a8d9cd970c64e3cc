package proxy

import (
	"slices"
	"strings"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"github.com/rejudge/rejudge/capture/wire"
)

// frameEditor is to HTTP/2 what headEditor is to HTTP/1: it replaces the host, and adds the user's headers.
// A header block refers to those before it, so if one changes, each has to be encoded again.
type frameEditor struct {
	proxy *Proxy
	in    *wire.FrameReader
	out   *wire.FrameWriter
}

// newFrameEditor returns nil if there is nothing to change.
func newFrameEditor(p *Proxy) *frameEditor {
	if !p.editsHeaders() {
		return nil
	}
	return &frameEditor{proxy: p, in: wire.NewClientFrames(), out: wire.NewFrameWriter()}
}

// edit returns the frames that b completes. They hold until the next call.
func (e *frameEditor) edit(b []byte) []byte {
	// What cannot be read passes as it is, for the target to refuse.
	unread, _ := e.in.Feed(b, e.pass)
	e.out.WriteBytes(unread)
	return e.out.Take()
}

func (e *frameEditor) pass(frame wire.Frame) {
	switch frame.Frame.(type) {
	case *http2.HeadersFrame, *http2.ContinuationFrame:
		if frame.Block != nil {
			block := *frame.Block
			block.Fields = e.edited(block.Fields)
			e.out.WriteBlock(block)
		}
	default:
		e.out.WriteBytes(frame.Raw)
	}
}

func (e *frameEditor) edited(fields []hpack.HeaderField) []hpack.HeaderField {
	isRequest := len(fields) > 0 && fields[0].IsPseudo()
	if !isRequest {
		return fields
	}
	for i, field := range fields {
		if e.proxy.replaceHost && (field.Name == ":authority" || field.Name == "host") {
			fields[i].Value = e.proxy.target.Authority
		}
	}
	for _, added := range e.proxy.headers {
		name := strings.ToLower(added.name)
		if !slices.ContainsFunc(fields, func(field hpack.HeaderField) bool { return field.Name == name }) {
			fields = append(fields, hpack.HeaderField{Name: name, Value: added.value, Sensitive: true})
		}
	}
	return fields
}
