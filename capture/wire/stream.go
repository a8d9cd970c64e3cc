package wire

import (
	"strconv"
	"strings"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"github.com/rejudge/rejudge/capture/run"
)

// FeedBlock takes a header block of the HTTP/2 stream whose request or reply the parser holds. The first is
// kept in the form of HTTP/1, with :authority as the Host header. One after it is the trailers.
func (p *Parser) FeedBlock(block *HeaderBlock) {
	switch {
	case p.stage >= Done:
		return
	case p.stage == InBody:
		p.trailers = appendFields(p.trailers, block.Fields)
	case p.isReply:
		p.beginStreamReply(block.Fields)
	default:
		p.beginStreamRequest(block.Fields)
	}
	if block.EndsStream {
		p.endStream()
	}
}

// FeedData takes a piece of the stream's body.
func (p *Parser) FeedData(frame *http2.DataFrame) {
	if p.stage != InBody {
		return
	}
	p.keep(frame.Data())
	if frame.StreamEnded() {
		p.endStream()
	}
}

// ReaderLeft completes a stream's message that has all the bytes that it declares. A client that has had them
// need not wait for the frame that ends the stream.
func (p *Parser) ReaderLeft() {
	if p.stage == InBody && (p.bodiless() || p.hasLength && p.length == p.declared) {
		p.stage = Done
	}
}

func (p *Parser) beginStreamRequest(fields []hpack.HeaderField) {
	method, target := fieldValue(fields, ":method"), fieldValue(fields, ":path")
	authority := fieldValue(fields, ":authority")
	if method == "CONNECT" && target == "" {
		target = authority
	}
	p.head = append(p.head, method+" "+target+" "+HTTP2+"\r\n"...)
	p.headersAt = len(p.head)
	if authority != "" && fieldValue(fields, "host") == "" {
		p.head = run.AppendHeader(p.head, "host", authority)
	}
	p.endStreamHead(fields)
}

func (p *Parser) beginStreamReply(fields []hpack.HeaderField) {
	p.head = append(p.head, HTTP2+" "+fieldValue(fields, ":status")+"\r\n"...)
	p.headersAt = len(p.head)
	p.status, _ = splitStatusLine(p.startLine())
	if p.status/100 == 1 {
		p.BeginReply(p.asked)
		return
	}
	p.endStreamHead(fields)
	switch {
	case p.status == 0:
		p.lose("it has no status")
	case p.asked == "CONNECT" && p.status/100 == 2:
		p.stage = Done
	}
}

func (p *Parser) endStreamHead(fields []hpack.HeaderField) {
	p.head = appendFields(p.head, fields)
	p.stage, p.headEnded = InBody, true
	if length, err := strconv.ParseUint(fieldValue(fields, "content-length"), 10, 63); err == nil {
		p.declared, p.hasLength = int64(length), true
	}
}

func (p *Parser) endStream() {
	switch {
	case p.stage == Idle:
		p.lose("its stream ended after an interim reply")
	case p.stage != InBody:
	case p.hasLength && p.length != p.declared && !p.bodiless():
		p.lose("its body is not as long as its Content-Length says")
	default:
		p.stage = Done
	}
}

func fieldValue(fields []hpack.HeaderField, name string) string {
	for _, field := range fields {
		if field.Name == name {
			return field.Value
		}
	}
	return ""
}

// appendFields leaves out the pseudo-headers, and joins the cookies, which HTTP/2 sends one by one.
func appendFields(list run.Headers, fields []hpack.HeaderField) run.Headers {
	var cookies []string
	for _, field := range fields {
		switch {
		case field.IsPseudo():
		case field.Name == "cookie":
			cookies = append(cookies, field.Value)
		default:
			list = run.AppendHeader(list, field.Name, field.Value)
		}
	}
	if len(cookies) > 0 {
		list = run.AppendHeader(list, "cookie", strings.Join(cookies, "; "))
	}
	return list
}

// StreamReset is the failure of a stream that the target has reset.
func StreamReset(code http2.ErrCode) Failure {
	reason := "the target reset the stream with " + code.String()
	// With these two codes, a server says that it has not acted on the request.
	if code == http2.ErrCodeRefusedStream || code == http2.ErrCodeHTTP11Required {
		return Failure{Ending: run.Refused, Reason: reason}
	}
	return Failure{Ending: run.Reset, Reason: reason}
}

// GoAway is a server's notice that it is ending a connection.
type GoAway struct {
	// LastStream is the last one that the server may have acted on.
	LastStream uint32
	Code       http2.ErrCode
}

// Refusal is the failure of the streams after the last.
func (g *GoAway) Refusal() Failure {
	reason := "the target did not take the stream, and sent GOAWAY with " + g.Code.String()
	return Failure{Ending: run.Refused, Reason: reason}
}

// Explain adds the notice, if there was one, to why the connection then ended.
func (g *GoAway) Explain(why Failure) Failure {
	if g != nil && (why.Ending == run.Closed || why.Ending == run.Reset) {
		why.Reason += " after GOAWAY with " + g.Code.String()
	}
	return why
}

// FramesLost is the failure of the streams on a connection whose frames cannot be read any further.
func FramesLost(err error) Failure {
	return Failure{Ending: run.FramingLost, Reason: "the HTTP/2 connection cannot be followed: " + err.Error()}
}
