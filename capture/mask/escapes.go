package mask

import (
	"bytes"
	"html"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
)

// escaping is a way to spell bytes. We undo it one escape at a time, because a secret that is
// found in the decoded text must be replaced in the text as it was written.
type escaping struct {
	// mark begins each escape.
	mark byte
	// one appends what the escape at the start of a text stands for. The length is 0 if it is none.
	one func(out, text []byte) (_ []byte, length int)
}

var (
	percents    = &escaping{'%', onePercent}
	backslashes = &escaping{'\\', oneBackslash}
	entities    = &escaping{'&', oneEntity}
	escapings   = [...]*escaping{backslashes, percents, entities}
)

func onePercent(out, text []byte) ([]byte, int) {
	const length = len("%00")
	if len(text) >= length {
		if decoded := jsonscan.Hex(text[1:length]); decoded >= 0 {
			return append(out, byte(decoded)), length
		}
	}
	return out, 0
}

var afterBackslash = [256]byte{
	'"': '"', '\'': '\'', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t',
}

func oneBackslash(out, text []byte) ([]byte, int) {
	if len(text) > 1 && afterBackslash[text[1]] != 0 {
		return append(out, afterBackslash[text[1]]), 2
	}
	return jsonscan.AppendUnicodeEscape(out, text)
}

func oneEntity(out, text []byte) ([]byte, int) {
	const longest = len("&#x10FFFF;")
	end := skip(text[:min(len(text), longest)], 1, func(c byte) bool { return isAlphanumeric(c) || c == '#' })
	if !standsAt(text, end, ";") {
		return out, 0
	}
	entity := string(text[:end+1])
	decoded := html.UnescapeString(entity)
	if decoded == entity {
		return out, 0
	}
	return append(out, decoded...), len(entity)
}

func (e *escaping) isIn(text []byte) bool { return e != nil && bytes.IndexByte(text, e.mark) >= 0 }

// decode returns the text itself if it has no escape, or if there is no escaping.
func (e *escaping) decode(text []byte) []byte {
	if !e.isIn(text) {
		return text
	}
	out := make([]byte, 0, len(text))
	for len(text) > 0 {
		var length int
		out, length = e.next(out, text)
		text = text[length:]
	}
	return out
}

// next appends one escape, or the bytes up to the next, and says how much of the text that was.
func (e *escaping) next(out, text []byte) ([]byte, int) {
	if text[0] == e.mark {
		if decoded, length := e.one(out, text); length > 0 {
			return decoded, length
		}
	}
	length := len(text)
	if i := bytes.IndexByte(text[1:], e.mark); i >= 0 {
		length = 1 + i
	}
	return append(out, text[:length]...), length
}

// relocate moves places that were found in the decoded form of text[at] to where they are written.
func (e *escaping) relocate(places []place, text []byte, at span) {
	if len(places) == 0 {
		return
	}
	offsets := e.offsets(at.of(text))
	for i := range places {
		p := &places[i]
		if offsets != nil {
			p.span = span{int(offsets[p.start]), int(offsets[p.end])}
		}
		p.span = span{at.start + p.start, at.start + p.end}
	}
}

// offsets gives, for each decoded byte and for the end, its offset in the text. It is nil if
// they are the same.
func (e *escaping) offsets(text []byte) (offsets []int32) {
	if !e.isIn(text) {
		return nil
	}
	var decoded []byte
	for at, length := 0, 0; at < len(text); at += length {
		decoded, length = e.next(decoded[:0], text[at:])
		isEscape := len(decoded) != length
		for i := range decoded {
			if isEscape {
				i = 0
			}
			offsets = append(offsets, int32(at+i))
		}
	}
	return append(offsets, int32(len(text)))
}
