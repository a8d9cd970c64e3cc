package run

import (
	"bytes"
	"iter"
)

// Headers is a header list as it goes on the wire: "Name: value" lines, each ending in CRLF or LF,
// with no start line and no closing blank line. Order, case and repeats are thereby kept.
type Headers []byte

// AppendHeader adds one header. A value of several lines becomes one header a line, which is how
// browsers write repeats and which keeps a value from passing for a header of another name.
func AppendHeader[N, V string | []byte](h Headers, name N, value V) Headers {
	for {
		start := len(h)
		h = append(h, name...)
		for i := start; i < len(h); i++ {
			if h[i] == '\n' {
				h[i] = ' '
			}
		}
		h = append(h, ':', ' ')
		start = len(h)
		h = append(h, value...)
		end := bytes.IndexByte(h[start:], '\n')
		if end < 0 {
			return append(h, '\r', '\n')
		}
		h = append(bytes.TrimSuffix(h[:start+end], []byte{'\r'}), '\r', '\n')
		if value = value[end+1:]; len(value) == 0 {
			return h
		}
	}
}

// All yields each name and value, without the space around the value. A line with no colon is
// yielded as a name with a nil value.
func (h Headers) All() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for rest := []byte(h); len(rest) > 0; {
			var line []byte
			line, rest = cutLine(rest)
			name, value := line, []byte(nil)
			if colon := bytes.IndexByte(line, ':'); colon >= 0 {
				name, value = line[:colon], trimSpace(line[colon+1:])
			}
			if len(line) > 0 && !yield(name, value) {
				return
			}
		}
	}
}

// Get returns the first value of the named header, whatever its case, or nil if there is none.
func (h Headers) Get(name string) []byte {
	for rest := []byte(h); len(rest) > len(name); {
		if rest[len(name)] == ':' && SameName(rest[:len(name)], name) {
			value, _ := cutLine(rest[len(name)+1:])
			return trimSpace(value)
		}
		end := bytes.IndexByte(rest, '\n')
		if end < 0 {
			break
		}
		rest = rest[end+1:]
	}
	return nil
}

// SameName compares header names, which ignore ASCII case alone.
func SameName(a []byte, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i, c := range a {
		if d := b[i]; c != d && (c|0x20 != d|0x20 || (c|0x20)-'a' > 'z'-'a') {
			return false
		}
	}
	return true
}

func cutLine(b []byte) (line, rest []byte) {
	line = b
	if end := bytes.IndexByte(b, '\n'); end >= 0 {
		line, rest = b[:end], b[end+1:]
	}
	if n := len(line); n > 0 && line[n-1] == '\r' {
		line = line[:n-1]
	}
	return line, rest
}

// trimSpace never turns an empty value into nil, which would read as an absent header.
func trimSpace(b []byte) []byte {
	for len(b) > 0 && (b[0] == ' ' || b[0] == '\t') {
		b = b[1:]
	}
	for len(b) > 0 && (b[len(b)-1] == ' ' || b[len(b)-1] == '\t') {
		b = b[:len(b)-1]
	}
	return b
}
