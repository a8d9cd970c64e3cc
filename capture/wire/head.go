package wire

import (
	"bytes"
	"strconv"

	"github.com/rejudge/rejudge/capture/run"
)

const (
	versionPrefix = "HTTP/"
	flawNotHTTP   = "it is not HTTP"
)

// framing is what a message's headers say about where it ends.
type framing struct {
	declared   int64
	hasLength  bool
	badLength  bool
	chunked    bool
	coded      bool // by a transfer coding other than chunked
	untilClose bool
	closes     bool
	keepsAlive bool
}

func (p *Parser) feedHead(b []byte) []byte {
	if p.isReply && len(p.head) < len(versionPrefix) && !continues(versionPrefix[len(p.head):], b) {
		p.disownHead()
		return b
	}
	if p.headersAt > 0 && p.lineAt == len(p.head) {
		if n := p.wholeHeaders(b[:min(len(b), MaxHead-len(p.head))]); n > 0 {
			p.head = append(p.head, b[:n]...)
			p.lineAt = len(p.head)
			return b[n:]
		}
	}
	start := p.lineAt
	line, rest := p.takeLine(&p.head, b)
	switch {
	case line == nil:
	case p.headersAt == 0:
		p.headersAt = len(p.head)
		p.readStartLine(line)
	case len(line) == 0:
		p.head, p.lineAt, p.headEnded = p.head[:start], 0, true
		p.chooseFraming()
	default:
		p.readHeader(line)
	}
	return rest
}

// wholeHeaders reads the complete header lines that b begins with, and returns their length.
func (p *Parser) wholeHeaders(b []byte) (length int) {
	for {
		end := bytes.IndexByte(b[length:], '\n')
		if end < len("\r\n") {
			return length
		}
		if mayFrame(b[length]) {
			p.readHeader(withoutEnding(b[length:][:end+1]))
		}
		length += end + 1
	}
}

func mayFrame(first byte) bool { return first|0x20 == 'c' || first|0x20 == 't' }

// disownHead turns what was taken for the start of a reply into bytes that are not HTTP.
func (p *Parser) disownHead() {
	p.lose(flawNotHTTP)
	p.keep(p.head)
	p.head, p.headersAt = p.head[:0], 0
}

func (p *Parser) readStartLine(line []byte) {
	if p.isReply {
		if p.status, _ = splitStatusLine(line); p.status == 0 {
			p.disownHead()
		}
		return
	}
	// The headers are still read as headers, so that the credentials among them get masked.
	if _, _, protocol := SplitRequestLine(line); len(protocol) == 0 {
		p.flaw = "its first line names no HTTP version"
	}
}

func (p *Parser) readHeader(line []byte) {
	name, value, _ := bytes.Cut(line, []byte{':'})
	switch {
	case run.SameName(name, "Content-Length"):
		for part := range bytes.SplitSeq(value, []byte{','}) {
			n, err := strconv.ParseUint(string(bytes.TrimSpace(part)), 10, 63)
			p.badLength = p.badLength || err != nil || p.hasLength && int64(n) != p.declared
			p.declared, p.hasLength = int64(n), true
		}
	case run.SameName(name, "Transfer-Encoding"):
		for part := range bytes.SplitSeq(value, []byte{','}) {
			if part = bytes.TrimSpace(part); len(part) > 0 && !run.SameName(part, "identity") {
				p.chunked = run.SameName(part, "chunked")
				p.coded = p.coded || !p.chunked
			}
		}
	case run.SameName(name, "Connection"):
		for part := range bytes.SplitSeq(value, []byte{','}) {
			part = bytes.TrimSpace(part)
			p.closes = p.closes || run.SameName(part, "close")
			p.keepsAlive = p.keepsAlive || run.SameName(part, "keep-alive")
		}
	}
}

// chooseFraming follows RFC 9112, section 6.3.
func (p *Parser) chooseFraming() {
	if p.chunked || p.coded || p.badLength {
		p.declared = 0
	}
	switch {
	case p.status/100 == 1 && p.status != 101:
		p.BeginReply(p.asked)
	case p.bodiless() || p.status == 101 || p.asked == "CONNECT" && p.status/100 == 2:
		p.stage = Done
	case p.chunked:
		p.stage = InBody
	case p.isReply && (p.coded || !p.hasLength):
		p.stage, p.untilClose = InBody, true
	case p.coded:
		p.lose("its Transfer-Encoding does not end in chunked")
	case p.badLength:
		p.lose("its Content-Length is not one whole number")
	case p.declared > 0:
		p.stage, p.remaining = InBody, p.declared
	default:
		p.stage = Done
	}
}

func (p *Parser) bodiless() bool { return p.status == 204 || p.status == 304 || p.asked == "HEAD" }

func (p *Parser) startLine() []byte {
	if p.headersAt == 0 {
		return withoutEnding(p.head)
	}
	return withoutEnding(p.head[:p.headersAt])
}

// Method is the method of the request, as far as it has come.
func (p *Parser) Method() string {
	method, _, _ := bytes.Cut(p.startLine(), []byte{' '})
	return text(method)
}

// SplitRequestLine splits at the first space and at the last, so a target may hold spaces. The
// protocol is empty if the last word is no HTTP version.
func SplitRequestLine(line []byte) (method, target, protocol []byte) {
	method, target, _ = bytes.Cut(line, []byte{' '})
	trimmed := bytes.TrimRight(target, " \t")
	last := bytes.LastIndexByte(trimmed, ' ')
	if word := trimmed[last+1:]; len(word) > len(versionPrefix) && continues(versionPrefix, word) {
		return method, trimmed[:max(last, 0)], word
	}
	return method, target, nil
}

// splitStatusLine gives status 0 unless the line has three digits from 100 up.
func splitStatusLine(line []byte) (status int, reason []byte) {
	_, rest, _ := bytes.Cut(line, []byte{' '})
	digits, reason, _ := bytes.Cut(bytes.TrimLeft(rest, " "), []byte{' '})
	status, err := strconv.Atoi(string(digits))
	if err != nil || len(digits) != 3 || status < 100 {
		return 0, nil
	}
	return status, reason
}

// MayBeginReply reports whether b could be the first bytes of a reply.
func MayBeginReply(b []byte) bool { return continues(versionPrefix, b) }

// MayBeginRequest reports whether b looks like the first bytes of a request, rather than like more
// of the one before.
func MayBeginRequest(b []byte) bool {
	line, _, complete := bytes.Cut(b, []byte{'\n'})
	method, _, protocol := SplitRequestLine(withoutEnding(line))
	if complete {
		return len(protocol) > 0
	}
	return len(method) > 0 && !bytes.ContainsFunc(method, func(r rune) bool { return r < 'A' || r > 'Z' })
}

// continues reports whether want and b agree, ignoring case, for as far as both go.
func continues(want string, b []byte) bool {
	n := min(len(want), len(b))
	return run.SameName(b[:n], want[:n])
}

// text spares an allocation for the words that nearly every message holds.
func text(b []byte) string {
	for _, word := range [...]string{"HTTP/1.1", "GET", "OK", "POST", "PUT", "DELETE", "PATCH"} {
		if string(b) == word {
			return word
		}
	}
	return string(b)
}
