package httptext

import (
	"bytes"
	"iter"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
)

const jsonSpace = " \t\r\n"

// JSONKind is the type of a JSON text that may have children.
type JSONKind uint8

// NoJSON is also a number, a string or a truth value, since those have no children.
const (
	NoJSON JSONKind = iota
	JSONNull
	JSONObject
	JSONArray
)

// JSONChildren visits the members of an object or the elements of an array, which have a nil name.
// A name is decoded, and a value is as it was written. If the result is NoJSON, what was visited is void.
func JSONChildren(text []byte, visit func(name, value []byte)) JSONKind {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	var cursor jsonscan.Cursor
	cursor.Reset(text)
	kind := NoJSON
	switch cursor.Peek() {
	case 'n':
		if string(bytes.Trim(text, jsonSpace)) == "null" {
			return JSONNull
		}
	case '{':
		kind = JSONObject
		for more := cursor.Object(); more; more = cursor.More() {
			name := cursor.Key()
			if value := cursor.Raw(); value != nil {
				visit(name, value)
			}
		}
	case '[':
		kind = JSONArray
		for more := cursor.Array(); more; more = cursor.Next() {
			if value := cursor.Raw(); value != nil {
				visit(nil, value)
			}
		}
	}
	if !cursor.OK() || !cursor.AtEnd() {
		return NoJSON
	}
	return kind
}

// JSONString decodes a string, given with its quotes. The result may share the argument's memory,
// and is nil if that is no well-formed string.
func JSONString(quoted []byte) []byte {
	if len(quoted) >= 2 && quoted[0] == '"' && !bytes.Contains(quoted, []byte(`\`)) {
		return quoted[1 : len(quoted)-1]
	}
	// The cursor wants some room beyond the text, and would otherwise take a whole page.
	cursor := jsonscan.Cursor{Arena: make([]byte, 0, len(quoted)+16)}
	cursor.Reset(quoted)
	return cursor.String()
}

// MayBeJSON goes by the first byte, since tools send JSON under any Content-Type.
func MayBeJSON(text []byte) bool {
	text = text[jsonscan.SkipSpace(text, 0):]
	return len(text) > 0 && (text[0] == '{' || text[0] == '[' || text[0] == '"')
}

// Scalar is a string or a number in a JSON text.
type Scalar struct {
	// Start and End are offsets in the text. They leave out a string's quotes.
	Start, End int
	Quoted     bool
	// IsName means that the string is a member's name and no value.
	IsName bool
	// Name is the nearest member that holds the value, and Parent the one that holds that. Both are as written.
	Name, Parent []byte
	// Depth is how many objects and arrays are around it.
	Depth int
	// Listed is true within an array, unless that is the whole text.
	Listed bool
}

// Text decodes the scalar, given the text that it was found in. A flawed string stays as it was written.
func (s Scalar) Text(text []byte) []byte {
	if s.Quoted && s.End < len(text) {
		if decoded := JSONString(text[s.Start-1 : s.End+1]); decoded != nil {
			return decoded
		}
	}
	return text[s.Start:s.End]
}

// JSONScalars yields the names, strings and numbers of a text in order. The text need not be valid
// JSON: a test tool's often is not, and a body may have been cut. It ends at a nesting of 10,000.
func JSONScalars(text []byte) iter.Seq[Scalar] {
	return func(yield func(Scalar) bool) {
		outer := make([]Scalar, 0, 8)
		// here is changed in place, since copying it costs more than reading a short string.
		var here Scalar
		for i := 0; i < len(text) && here.Depth < jsonscan.MaxDepth; i++ {
			switch c := text[i]; {
			case c == '{' || c == '[':
				outer = append(outer, here)
				here.enter(c)
			case (c == '}' || c == ']') && len(outer) > 0:
				here = outer[len(outer)-1]
				outer = outer[:len(outer)-1]
			case c == '"':
				here.readString(text, i)
				if !yield(here) {
					return
				}
				if here.IsName {
					here.Name = text[here.Start:here.End]
				}
				i = here.End
			case c == '-' || isDigit(c):
				here.readNumber(text, i)
				if !yield(here) {
					return
				}
				i = here.End - 1
			}
		}
	}
}

// enter moves to the place of what follows an opening bracket.
func (s *Scalar) enter(bracket byte) {
	if bracket == '{' {
		s.Parent = s.Name
		s.Name = nil
	} else if s.Depth > 0 {
		s.Listed = true
	}
	s.Depth++
}

func (s *Scalar) readString(text []byte, quote int) {
	s.Start = quote + 1
	s.End = jsonscan.StringEnd(text, s.Start)
	s.Quoted = true
	next := jsonscan.SkipSpace(text, s.End+1)
	s.IsName = next < len(text) && text[next] == ':'
}

func (s *Scalar) readNumber(text []byte, start int) {
	end := start + 1
	for end < len(text) && (isDigit(text[end]) || bytes.IndexByte([]byte(".eE+-"), text[end]) >= 0) {
		end++
	}
	s.Start = start
	s.End = end
	s.Quoted = false
	s.IsName = false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
