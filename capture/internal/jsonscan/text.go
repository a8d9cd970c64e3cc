package jsonscan

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// special has a high bit in the first byte of word that is a quote or a backslash.
func special(word uint64) uint64 {
	quotes, slashes := word^('"'*ones), word^('\\'*ones)
	return ((quotes-ones)&^quotes | (slashes-ones)&^slashes) & highs
}

// nextSpecial returns the offset of the first quote or backslash from i on, or the end.
func nextSpecial(data []byte, i int) int {
	for ; i+8 <= len(data); i += 8 {
		if found := special(binary.LittleEndian.Uint64(data[i:])); found != 0 {
			return i + bits.TrailingZeros64(found)>>3
		}
	}
	for i < len(data) && data[i] != '"' && data[i] != '\\' {
		i++
	}
	return min(i, len(data))
}

// StringEnd returns the offset of the quote that closes the string whose text begins at start, or the end.
func StringEnd(data []byte, start int) int {
	i := nextSpecial(data, start)
	for i < len(data) && data[i] != '"' {
		i = nextSpecial(data, i+2)
	}
	return i
}

func (c *Cursor) skipQuoted() {
	c.at = StringEnd(c.data, c.at+1)
	if c.at == len(c.data) {
		c.Fail("a string is unfinished")
		return
	}
	c.at++
}

// quoted reads the string at the cursor. Most have no escapes and are returned in place.
func (c *Cursor) quoted() []byte {
	data, start := c.data, c.at+1
	i := nextSpecial(data, start)
	if i < len(data) && data[i] == '"' {
		c.at = i + 1
		return data[start:i:i]
	}
	return c.unescape(start)
}

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape copies eight bytes at a time and then steps back to the escape among them, since a JSON
// body inside a JSON string has one every few bytes.
func (c *Cursor) unescape(i int) []byte {
	data, first := c.data, len(c.Arena)
	out, n := c.Arena[:cap(c.Arena)], first
	for i < len(data) {
		if n+16 > len(out) {
			out = slices.Grow(out[:n], 4096)
			out = out[:cap(out)]
		}
		if i+8 <= len(data) {
			word := binary.LittleEndian.Uint64(data[i:])
			binary.LittleEndian.PutUint64(out[n:], word)
			found := special(word)
			if found == 0 {
				i, n = i+8, n+8
				continue
			}
			plain := bits.TrailingZeros64(found) >> 3
			i, n = i+plain, n+plain
		}
		switch b := data[i]; {
		case b == '"':
			c.at, c.Arena = i+1, out[:n]
			return out[first:n:n]
		case b != '\\':
			out[n] = b
			i, n = i+1, n+1
		case i+1 < len(data) && escapes[data[i+1]] != 0:
			out[n] = escapes[data[i+1]]
			i, n = i+2, n+1
		default:
			text, length := AppendUnicodeEscape(out[:n], data[i:])
			if length == 0 {
				if c.at = i; i+6 > len(data) {
					c.at = len(data)
				}
				c.Fail("a string has an unknown escape")
				return nil
			}
			i, n = i+length, len(text)
		}
	}
	c.at = len(data)
	c.Fail("a string is unfinished")
	return nil
}

// AppendUnicodeEscape decodes the \uXXXX that text begins with, or a pair of them, and returns how
// long it was, or 0. Python writes a byte that is not UTF-8 as a lone low surrogate; it is restored.
func AppendUnicodeEscape(out, text []byte) ([]byte, int) {
	r := unicodeEscape(text)
	switch {
	case r < 0:
		return out, 0
	case r >= 0xDC80 && r <= 0xDCFF:
		return append(out, byte(r)), 6
	case utf16.IsSurrogate(r):
		if pair := utf16.DecodeRune(r, unicodeEscape(text[6:])); pair != utf8.RuneError {
			return utf8.AppendRune(out, pair), 12
		}
	}
	return utf8.AppendRune(out, r), 6
}

func unicodeEscape(text []byte) rune {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	return Hex(text[2:6])
}

// Hex reads up to eight hexadecimal digits. The result is negative if they are not that.
func Hex(digits []byte) (r rune) {
	for _, b := range digits {
		switch {
		case b-'0' <= 9:
			r = r<<4 | rune(b-'0')
		case (b|0x20)-'a' <= 'f'-'a':
			r = r<<4 | rune((b|0x20)-'a'+10)
		default:
			return -1
		}
	}
	return r
}

// AppendCompact appends JSON without the white space between its tokens.
func AppendCompact(out, text []byte) []byte {
	c := Cursor{data: text}
	for !c.AtEnd() {
		start := c.at
		if text[start] == '"' {
			c.skipQuoted()
		} else {
			c.at++
		}
		out = append(out, text[start:c.at]...)
	}
	return out
}
