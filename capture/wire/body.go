package wire

import (
	"bytes"
	"strconv"
)

// chunkStep is the place in a chunked body.
type chunkStep uint8

const (
	atSize chunkStep = iota
	inChunk
	afterChunk
	inTrailers
)

func (p *Parser) feedBody(b []byte) []byte {
	switch {
	case p.untilClose:
		p.keep(b)
		return nil
	case !p.chunked || p.step == inChunk:
		return p.feedCounted(b)
	case p.step == inTrailers:
		start := p.lineAt
		line, rest := p.takeLine(&p.trailers, b)
		if line != nil && len(line) == 0 {
			p.trailers, p.stage = p.trailers[:start], Done
		}
		return rest
	default:
		return p.feedChunkLine(b)
	}
}

func (p *Parser) feedCounted(b []byte) []byte {
	n := min(int64(len(b)), p.remaining)
	p.keep(b[:n])
	if p.remaining -= n; p.remaining == 0 {
		if p.chunked {
			p.step = afterChunk
		} else {
			p.stage = Done
		}
	}
	return b[n:]
}

// feedChunkLine reads a chunk's size, or the line end after its data.
func (p *Parser) feedChunkLine(b []byte) []byte {
	// A body that is not chunked after all may hold no line end to wait for.
	if len(p.sizeLine) == 0 && !p.mayBeginChunkLine(b[0]) {
		p.lose(flawBadChunk)
		return b
	}
	line, rest := p.takeLine(&p.sizeLine, b)
	if line == nil {
		return rest
	}
	digits, _, _ := bytes.Cut(line, []byte{';'})
	switch size, err := parseSize(digits); {
	case p.step == afterChunk && len(line) == 0:
		p.step = atSize
	case p.step == afterChunk || err != nil:
		p.lose(flawBadChunk)
		p.keep(p.sizeLine)
	case size == 0:
		p.step = inTrailers
	default:
		p.step, p.remaining = inChunk, int64(size)
	}
	p.sizeLine, p.lineAt = p.sizeLine[:0], 0
	return rest
}

const flawBadChunk = "a chunk does not match its size line"

func parseSize(digits []byte) (uint64, error) {
	if len(digits) == 0 {
		return 0, strconv.ErrSyntax // without the allocation, since every chunk ends in an empty line
	}
	return strconv.ParseUint(string(bytes.TrimSpace(digits)), 16, 63)
}

func (p *Parser) mayBeginChunkLine(c byte) bool {
	if p.step == afterChunk {
		return c == '\r' || c == '\n'
	}
	return c-'0' < 10 || (c|0x20)-'a' < 6
}
