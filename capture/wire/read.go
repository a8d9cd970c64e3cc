package wire

import (
	"bytes"
	"errors"
	"io"

	"github.com/rejudge/rejudge/capture/run"
)

// ParseRequest fills the method, target, protocol and request of x from one whole message, as a
// log holds it. The message ends where raw does, whatever its Content-Length says.
func ParseRequest(raw []byte, x *run.Exchange) {
	var p Parser
	p.BeginRequest()
	p.feedWhole(raw)
	p.FillRequest(x)
}

// ParseReply fills the status, reply and outcome of x from one whole message, as ParseRequest does.
// Set x.Method first. Chunk framing is removed, and a chunked body with no last chunk broke off.
func ParseReply(raw []byte, x *run.Exchange) {
	var p Parser
	p.BeginReply(x.Method)
	p.feedWhole(raw)
	p.FillReply(x, Failure{Ending: run.Closed, Reason: "the recorded reply is incomplete"})
}

// feedWhole trusts the end of raw over the headers, because logs rewrite bodies.
func (p *Parser) feedWhole(raw []byte) {
	for len(raw) > 0 && p.stage <= InHead {
		n := len(raw)
		if end := bytes.IndexByte(raw, '\n'); end >= 0 {
			n = end + 1
		}
		raw = raw[p.Feed(raw[:n]):]
	}
	if !p.headEnded {
		p.Feed(raw)
		return
	}
	if p.chunked && p.stage == InBody {
		if p.Feed(raw); p.step == inTrailers && p.stage == InBody {
			p.stage = Done
		}
		if p.stage != Lost || p.unframedAt > 0 {
			return
		}
		// Not even the first chunk was one: the log has removed the framing already.
	}
	p.stage, p.body, p.length, p.declared = Done, p.body[:0], 0, 0
	p.keep(raw)
}

// ReplyReader reads replies from a connection on which one request is sent at a time.
type ReplyReader struct {
	parser Parser
	buffer [32 << 10]byte
}

// Read fills the status, reply and outcome of x, whose Method must be set, with the next reply on
// conn or with what happened instead; a deadline that passes counts as a timeout. The bytes hold
// until the next call. It reports whether conn can carry another request.
func (r *ReplyReader) Read(conn io.Reader, x *run.Exchange) (reusable bool) {
	p := &r.parser
	p.BeginReply(x.Method)
	var err error
	for p.stage < Done && err == nil {
		var n int
		n, err = conn.Read(r.buffer[:])
		rest := r.buffer[p.Feed(r.buffer[:n]):n]
		if len(rest) > 0 && !MayBeginReply(rest) && p.ResumeBody() {
			rest = rest[p.Feed(rest):]
		}
		if rest = SkipBlank(rest); len(rest) > 0 && !p.Switched() {
			p.Overrun(rest)
		}
	}
	if errors.Is(err, io.EOF) {
		p.Closed()
	}
	var why Failure
	if err != nil {
		why = ReadFailure(err)
	}
	p.FillReply(x, why)
	persistent := !p.closes && (p.keepsAlive || !bytes.HasPrefix(p.head, []byte("HTTP/1.0")))
	return err == nil && p.stage == Done && persistent && !p.Switched() && !p.MayResume()
}
