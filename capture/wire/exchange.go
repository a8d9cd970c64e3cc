package wire

import (
	"bytes"

	"github.com/rejudge/rejudge/capture/run"
)

// FillRequest sets the method, target, protocol and request of x from what has come so far. The
// bytes stay the parser's, and hold until its next message begins.
func (p *Parser) FillRequest(x *run.Exchange) {
	method, target, protocol := SplitRequestLine(p.startLine())
	x.Method, x.Target, x.Protocol = text(method), string(target), text(protocol)
	x.Request = p.message()
}

// FillReply sets the status, reply and outcome of x. If the reply is unfinished, why is the cause.
// The bytes stay the parser's, and the body keeps its Content-Encoding.
func (p *Parser) FillReply(x *run.Exchange, why Failure) {
	x.Status, x.StatusText, x.Reply = 0, "", run.Message{}
	if p.stage == Idle {
		why.Fill(x)
		return
	}
	status, reason := splitStatusLine(p.startLine())
	x.Status, x.StatusText, x.Reply = status, text(reason), p.message()
	x.Outcome, x.Ending, x.Reason, x.TimedOut = run.Malformed, "", "", ""
	switch {
	case p.stage == Done:
		x.Outcome = run.Answered
	case p.flaw == flawNotHTTP:
		x.Ending, x.Reason = run.NotHTTP, "the reply is not HTTP"
		x.Reply.HeadersState = run.NotRecorded
	case p.stage == Lost:
		x.Ending, x.Reason = run.FramingLost, "the reply cannot be framed: "+p.flaw
	default:
		why.FillPartial(x)
	}
}

// Header is the first value of the named header, or nil.
func (p *Parser) Header(name string) []byte { return run.Headers(p.head[p.headersAt:]).Get(name) }

// Flaw says why the message's framing cannot be trusted, or is empty if it can.
func (p *Parser) Flaw() string { return p.flaw }

func (p *Parser) message() run.Message {
	m := run.Message{HeadersState: run.Whole, Body: p.body, BodyState: run.Whole, Trailers: endLine(p.trailers)}
	if p.headersAt > 0 {
		m.Headers = endLine(p.head[p.headersAt:])
	}
	if !p.headEnded {
		m.HeadersState = run.Cut
	}
	if p.stage == Lost {
		m.Body = p.body[:p.unframedAt+beforeCredentials(p.body[p.unframedAt:])]
	}
	switch {
	case p.length > int64(len(m.Body)):
		m.BodyState, m.FullLength = run.Cut, max(p.length, p.declared)
	case p.stage == InBody:
		m.BodyState, m.FullLength = run.Cut, p.declared
	case p.stage == InHead:
		m.BodyState = run.Cut
	case p.stage == Lost || p.coded && len(m.Body) > 0:
		m.BodyState = run.Lossy
	}
	return m
}

// endLine completes a header line that broke off, without writing into the parser's buffer.
func endLine(h []byte) run.Headers {
	if n := len(h); n > 0 && h[n-1] != '\n' {
		return append(h[:n:n], '\n')
	}
	return h
}

// beforeCredentials says how many unframed bytes are safe to store. They may hold further
// messages, whose credentials nothing would mask inside a body, so they are cut at the first line
// that could be a header or a request line with a query.
func beforeCredentials(unframed []byte) int {
	n := 0
	for line := range bytes.Lines(unframed) {
		if (line[0]|0x20)-'a' < 26 && bytes.ContainsAny(line, ":?") {
			break
		}
		n += len(line)
	}
	return n
}
