package schema

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Every function that reads a value takes the offset of its first byte and returns the offset just
// past it. On failure it returns the complement, which is negative, of the offset that it reached.

// at is the byte at i, or 0 past the end.
func at(b []byte, i int) byte {
	if uint(i) < uint(len(b)) {
		return b[i]
	}
	return 0
}

func skipSpace(b []byte, i int) int {
	for uint(i) < uint(len(b)) && b[i] <= ' ' && 1<<b[i]&uint64(1<<' '|1<<'\n'|1<<'\r'|1<<'\t') != 0 {
		i++
	}
	return i
}

// typeAt tells a value's type from its first byte. Any number is Number.
func typeAt(first byte) Type {
	switch first {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case 'n':
		return Null
	}
	return Number
}

func scanString(b []byte, i int) (end int, escaped bool) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for i++; ; {
		// Eight bytes at a time, up to the first quote, backslash or control character.
		for i+8 <= len(b) {
			w := binary.LittleEndian.Uint64(b[i:])
			if stop := ((w ^ ones*'"' - ones) | (w ^ ones*'\\' - ones) | (w - ones*' ')) &^ w & tops; stop != 0 {
				i += bits.TrailingZeros64(stop) / 8
				break
			}
			i += 8
		}
		switch c := at(b, i); {
		case c == '"':
			return i + 1, escaped
		case c < ' ':
			return ^i, false
		case c != '\\':
			i++
		default:
			n := escapeLength(b, i)
			if n == 0 {
				return ^i, false
			}
			i, escaped = i+n, true
		}
	}
}

func escapeLength(b []byte, i int) int {
	switch at(b, i+1) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return 2
	case 'u':
		if hex4(b, i+2) >= 0 {
			return 6
		}
	}
	return 0
}

// hex4 is the value of four hexadecimal digits, or -1.
func hex4(b []byte, i int) (r rune) {
	for k := range 4 {
		switch c := at(b, i+k); {
		case c-'0' < 10:
			r = r<<4 | rune(c-'0')
		case c|0x20-'a' < 6:
			r = r<<4 | rune(c|0x20-'a'+10)
		default:
			return -1
		}
	}
	return r
}

// appendUnescaped decodes the inside of a string that scanString accepted.
func appendUnescaped(dst, s []byte) []byte {
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '\\' {
			i++
			switch c = s[i]; c {
			case 'b':
				c = '\b'
			case 'f':
				c = '\f'
			case 'n':
				c = '\n'
			case 'r':
				c = '\r'
			case 't':
				c = '\t'
			case 'u':
				r := hex4(s, i+1)
				if i += 4; at(s, i+1) == '\\' && at(s, i+2) == 'u' {
					if pair := utf16.DecodeRune(r, hex4(s, i+3)); pair != utf8.RuneError {
						r, i = pair, i+6
					}
				}
				dst = utf8.AppendRune(dst, r)
				continue
			}
		}
		dst = append(dst, c)
	}
	return dst
}

// AppendString writes s as a JSON string, escaping only what must be.
func AppendString[T string | []byte](dst []byte, s T) []byte {
	dst = append(dst, '"')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c < ' ':
			dst = strconv.AppendUint(append(dst, '\\', 'u', '0', '0', '0'+c>>4), uint64(c&15), 16)
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

func skipDigits(b []byte, i int) int {
	for uint(i) < uint(len(b)) && b[i]-'0' < 10 {
		i++
	}
	return i
}

// scanNumber also reports whether the number is written with neither a fraction nor an exponent.
func scanNumber(b []byte, i int) (end int, bare bool) {
	if at(b, i) == '-' {
		i++
	}
	if end = i + 1; at(b, i) != '0' {
		if end = skipDigits(b, i); end == i {
			return ^i, false
		}
	}
	bare = true
	if at(b, end) == '.' {
		i, bare = end+1, false
		if end = skipDigits(b, i); end == i {
			return ^i, false
		}
	}
	if at(b, end)|0x20 == 'e' {
		if i, bare = end+1, false; at(b, i) == '+' || at(b, i) == '-' {
			i++
		}
		if end = skipDigits(b, i); end == i {
			return ^i, false
		}
	}
	return end, bare
}

// IsNumber reports whether text is exactly one JSON number.
func IsNumber(text []byte) bool {
	end, _ := scanNumber(text, 0)
	return end == len(text)
}

// scanWord reads true, false or null.
func scanWord(b []byte, i int) int {
	if i+4 <= len(b) {
		switch string(b[i : i+4]) {
		case "true", "null":
			return i + 4
		case "fals":
			if at(b, i+4) == 'e' {
				return i + 5
			}
		}
	}
	return ^i
}

// skip checks the syntax of one value, and nothing else.
func (v *Validator) skip(i int) int {
	switch at(v.body, i) {
	case '"':
		i, _ = scanString(v.body, i)
	case '{', '[':
		i = v.skipContainer(i)
	case 't', 'f', 'n':
		i = scanWord(v.body, i)
	default:
		i, _ = scanNumber(v.body, i)
	}
	return i
}

func (v *Validator) skipContainer(i int) int {
	b := v.body
	closer := b[i] + 2 // In ASCII, } and ] come two after { and [.
	if v.depth >= MaxDepth {
		return v.giveUp(i, tooDeep)
	}
	if i = skipSpace(b, i+1); at(b, i) == closer {
		return i + 1
	}
	v.depth++
	for {
		if closer == '}' {
			if _, i, _ = scanName(b, i); i < 0 {
				break
			}
		}
		if i = v.skip(i); i < 0 {
			break
		}
		if i = skipSpace(b, i); at(b, i) != ',' {
			i = closing(b, i, closer)
			break
		}
		i = skipSpace(b, i+1)
	}
	v.depth--
	return i
}

func closing(b []byte, i int, closer byte) int {
	if at(b, i) != closer {
		return ^i
	}
	return i + 1
}

// scanName reads a member's name and colon. It returns the name's end and the value's start.
func scanName(b []byte, i int) (end, value int, escaped bool) {
	if at(b, i) != '"' {
		return 0, ^i, false
	}
	if end, escaped = scanString(b, i); end < 0 {
		return 0, end, false
	}
	if i = skipSpace(b, end); at(b, i) != ':' {
		return 0, ^i, false
	}
	return end, skipSpace(b, i+1), escaped
}

// child is a member or an element. An element has no name.
type child struct{ index, name, value, end int }

// eachChild visits what is in the container at i, whose syntax has been checked.
func (v *Validator) eachChild(i int, visit func(child) bool) {
	b := v.body
	isObject := b[i] == '{'
	for c := (child{value: skipSpace(b, i+1)}); ; c.index++ {
		if c.name = c.value; isObject {
			if _, c.value, _ = scanName(b, c.name); c.value < 0 {
				return
			}
		}
		if c.end = v.skip(c.value); c.end < 0 || !v.spend(c.end-c.name) || !visit(c) {
			return
		}
		if i = skipSpace(b, c.end); at(b, i) != ',' {
			return
		}
		c.value = skipSpace(b, i+1)
	}
}

// textAt is the value of the sound string at i. It lasts until the next call.
func (v *Validator) textAt(i int) []byte {
	end, escaped := scanString(v.body, i)
	return v.decoded(i, end, escaped)
}

func (v *Validator) decoded(start, end int, escaped bool) []byte {
	if !escaped {
		return v.body[start+1 : end-1]
	}
	v.scratch = appendUnescaped(v.scratch[:0], v.body[start+1:end-1])
	return v.scratch
}
