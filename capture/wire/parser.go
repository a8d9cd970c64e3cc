// Package wire finds HTTP/1.x messages in a stream of bytes. It refuses nothing: test tools send
// broken requests on purpose and servers under test answer in kind, so whatever can be framed is
// kept as it came, and what cannot is reported as lost framing. It also reads HTTP/2's frames,
// and keeps a stream's messages in the same form.
package wire

import (
	"bytes"

	"github.com/rejudge/rejudge/capture/run"
)

// MaxHead is how many bytes a message's start line and headers, or its trailers, may take. Past
// it, framing counts as lost.
const MaxHead = 4 << 20

// maxIdleBuffer keeps one large message from pinning its memory for the life of a connection.
const maxIdleBuffer = 256 << 10

// Stage is how far a Parser has come in its message.
type Stage uint8

// The stages, in order.
const (
	// Idle means that nothing has come but blank lines and interim replies.
	Idle Stage = iota
	InHead
	InBody
	Done
	// Lost means that the end of the message cannot be found. All further bytes are taken.
	Lost
)

// Parser reads one message at a time from bytes that arrive in any pieces. Call BeginRequest or
// BeginReply before each message; the buffers are reused.
type Parser struct {
	// MaxBody is how many bytes of a body are kept; 0 means run.MaxBody.
	MaxBody int

	head, body, trailers, sizeLine []byte
	progress
}

// progress is all that a Parser forgets between messages.
type progress struct {
	stage     Stage
	isReply   bool
	asked     string // the method of the request that a reply answers
	lineAt    int    // where the unfinished line begins in head or trailers
	headersAt int    // 0 until the start line has ended
	headEnded bool
	status    int
	framing
	step      chunkStep
	remaining int64
	length    int64 // of the body so far, kept or not
	// unframedAt is where, in the body, the bytes begin that came after framing was lost.
	unframedAt int
	flaw       string
}

// BeginRequest makes the parser ready for a request.
func (p *Parser) BeginRequest() { p.begin(progress{}) }

// BeginReply makes the parser ready for the reply to a request with the given method.
func (p *Parser) BeginReply(method string) { p.begin(progress{isReply: true, asked: method}) }

func (p *Parser) begin(start progress) {
	p.head, p.body, p.trailers = emptied(p.head), emptied(p.body), emptied(p.trailers)
	p.sizeLine, p.progress = p.sizeLine[:0], start
}

func emptied(b []byte) []byte {
	if cap(b) > maxIdleBuffer {
		return nil
	}
	return b[:0]
}

// Stage says how far the message has come.
func (p *Parser) Stage() Stage { return p.stage }

// Feed takes the next bytes and returns how many belong to this message. It takes fewer than all
// only when the message is Done.
func (p *Parser) Feed(b []byte) int {
	rest := b
	for len(rest) > 0 && p.stage != Done {
		switch p.stage {
		case Idle:
			if rest = SkipBlank(rest); len(rest) > 0 {
				p.stage = InHead
			}
		case InHead:
			rest = p.feedHead(rest)
		case InBody:
			rest = p.feedBody(rest)
		default:
			p.keep(rest)
			rest = nil
		}
	}
	return len(b) - len(rest)
}

// SkipBlank drops the line ends that may stand between messages.
func SkipBlank(b []byte) []byte {
	for len(b) > 0 && (b[0] == '\r' || b[0] == '\n') {
		b = b[1:]
	}
	return b
}

// Overrun adds bytes that follow a finished message and begin no other, which shows that its
// framing was wrong.
func (p *Parser) Overrun(b []byte) {
	if p.stage != Lost {
		p.lose("more bytes followed than its framing declared")
	}
	p.keep(b)
}

// ResumeBody reopens a reply that may not have a body (204, 304, or to HEAD) but declares one.
// Most such replies send none, so this is for when the next bytes prove to be no reply. It reports
// whether there was such a body to resume.
func (p *Parser) ResumeBody() bool {
	if !p.MayResume() {
		return false
	}
	p.stage, p.remaining = InBody, p.declared
	return true
}

// MayResume reports whether ResumeBody would reopen the reply.
func (p *Parser) MayResume() bool {
	return p.stage == Done && p.bodiless() && p.length == 0 && p.step == atSize && (p.chunked || p.declared > 0)
}

// Closed tells the parser that the sender closed in an orderly way, which completes a reply that
// declares no length.
func (p *Parser) Closed() {
	if p.stage == InBody && p.untilClose {
		p.stage = Done
	}
}

// Switched reports whether a finished reply hands the connection over to another protocol.
func (p *Parser) Switched() bool {
	return p.stage == Done && (p.status == 101 || p.asked == "CONNECT" && p.status/100 == 2)
}

func (p *Parser) lose(flaw string) {
	p.stage, p.unframedAt = Lost, len(p.body)
	if p.flaw == "" {
		p.flaw = flaw
	}
}

func (p *Parser) keep(b []byte) {
	limit := p.MaxBody
	if limit == 0 {
		limit = run.MaxBody
	}
	p.length += int64(len(b))
	p.body = append(p.body, b[:min(len(b), limit-len(p.body))]...)
}

// takeLine moves bytes from b to *block up to the end of a line. Once the line is complete it
// returns it without its ending; until then, or if the block would pass MaxHead, line is nil.
func (p *Parser) takeLine(block *[]byte, b []byte) (line, rest []byte) {
	n := bytes.IndexByte(b, '\n') + 1
	complete := n > 0
	if !complete {
		n = len(b)
	}
	if room := MaxHead - len(*block); n > room {
		*block = append(*block, b[:room]...)
		p.lose("its headers are longer than 4 MiB")
		return nil, b[room:]
	}
	*block = append(*block, b[:n]...)
	if !complete {
		return nil, nil
	}
	line = withoutEnding((*block)[p.lineAt:])
	p.lineAt = len(*block)
	return line, b[n:]
}

func withoutEnding(line []byte) []byte {
	if n := len(line); n > 0 && line[n-1] == '\n' {
		line = line[:n-1]
	}
	if n := len(line); n > 0 && line[n-1] == '\r' {
		line = line[:n-1]
	}
	return line
}
