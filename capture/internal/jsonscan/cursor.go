// Package jsonscan picks values out of JSON in one pass, with no allocation. Recordings run to
// gigabytes, and encoding/json reads them at a tenth of the speed of a disk.
//
// A Cursor keeps its first flaw and reads nothing after it, so callers check once, at the end. A
// value of another type than the one asked for is no flaw: it is skipped and reads as absent.
package jsonscan

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

// MaxDepth is how deeply values may nest.
const MaxDepth = 10_000

// Cursor is a position in JSON text.
type Cursor struct {
	// Arena holds the strings that had escapes. Callers may append to it too.
	Arena []byte

	data   []byte
	at     int
	flaw   string
	flawAt int
}

// Reset starts on new text. The arena is left as it is.
func (c *Cursor) Reset(data []byte) { c.data, c.at, c.flaw = data, 0, "" }

// Offset is how much has been read.
func (c *Cursor) Offset() int { return c.at }

// Since returns the text from an earlier offset up to the cursor.
func (c *Cursor) Since(offset int) []byte { return c.data[offset:c.at] }

// Rest is the text not yet read.
func (c *Cursor) Rest() []byte { return c.data[c.at:] }

// Advance moves over n bytes that the caller has read from Rest.
func (c *Cursor) Advance(n int) { c.at += n }

// Flaw says what is wrong with the text and where, or is empty.
func (c *Cursor) Flaw() (cause string, offset int) { return c.flaw, c.flawAt }

// OK reports whether there has been no flaw.
func (c *Cursor) OK() bool { return c.flaw == "" }

// Short reports whether the only flaw is that the text ended too soon.
func (c *Cursor) Short() bool { return c.flaw != "" && c.flawAt >= len(c.data) }

// Fail records a flaw at the cursor.
func (c *Cursor) Fail(cause string) {
	if c.flaw == "" {
		c.flaw, c.flawAt = cause, c.at
	}
	c.at = len(c.data)
}

// Peek skips white space and returns the next byte, or 0 at the end.
func (c *Cursor) Peek() byte {
	if c.at < len(c.data) && c.data[c.at] > ' ' {
		return c.data[c.at]
	}
	return c.peekPastSpace()
}

const (
	ones   = 0x0101010101010101
	highs  = 0x8080808080808080
	spaces = ' ' * ones
)

func (c *Cursor) peekPastSpace() byte {
	c.at = SkipSpace(c.data, c.at)
	if c.at == len(c.data) {
		return 0
	}
	return c.data[c.at]
}

// SkipSpace returns the first offset from i on that holds no white space.
func SkipSpace(data []byte, i int) int {
	for i < len(data) {
		if b := data[i]; b > ' ' || b != ' ' && b != '\n' && b != '\r' && b != '\t' {
			break
		}
		// Indentation is most of an indented file.
		for i++; i+8 <= len(data); i += 8 {
			if other := binary.LittleEndian.Uint64(data[i:]) ^ spaces; other != 0 {
				i += bits.TrailingZeros64(other) >> 3
				break
			}
		}
	}
	return i
}

// AtEnd reports whether only white space is left.
func (c *Cursor) AtEnd() bool { return c.Peek() == 0 && c.at == len(c.data) }

// Object enters an object and reports whether it has a member:
//
//	for more := c.Object(); more; more = c.More() { switch string(c.Key()) { ... } }
func (c *Cursor) Object() bool { return c.enter('{', '}') }

// Array enters an array and reports whether it has an element. Next moves to the one after.
func (c *Cursor) Array() bool { return c.enter('[', ']') }

func (c *Cursor) enter(open, shut byte) bool {
	if c.Peek() != open {
		c.Skip()
		return false
	}
	c.at++
	switch c.Peek() {
	case shut:
		c.at++
		return false
	case 0:
		c.Fail("a value is missing")
		return false
	}
	return true
}

// More moves to an object's next member, or out of the object.
func (c *Cursor) More() bool { return c.proceed('}', "a comma or } is missing") }

// Next moves to an array's next element, or out of the array.
func (c *Cursor) Next() bool { return c.proceed(']', "a comma or ] is missing") }

func (c *Cursor) proceed(shut byte, otherwise string) bool {
	if c.at < len(c.data) && c.data[c.at] == ',' {
		c.at++
		return true
	}
	switch c.Peek() {
	case ',':
		c.at++
		return true
	case shut:
		c.at++
	default:
		c.Fail(otherwise)
	}
	return false
}

// Key reads a member's name and its colon.
func (c *Cursor) Key() []byte {
	data := c.data
	if start := SkipSpace(data, c.at) + 1; start < len(data) && data[start-1] == '"' {
		if end := nextSpecial(data, start); end+2 < len(data) && data[end] == '"' && data[end+1] == ':' {
			// The one space that most writers put here would otherwise cost every value the slow path.
			if c.at = end + 2; data[c.at] == ' ' {
				c.at++
			}
			return data[start:end]
		}
	}
	if c.Peek() != '"' {
		c.Fail("a member's name is missing")
		return nil
	}
	key := c.quoted()
	if c.Peek() != ':' {
		c.Fail("a colon is missing")
		return nil
	}
	c.at++
	return key
}

// String reads a string. It is nil only if the value is something else.
func (c *Cursor) String() []byte {
	if c.Peek() != '"' {
		c.Skip()
		return nil
	}
	return c.quoted()
}

// Scalar reads a string, or a number or truth value as it is written.
func (c *Cursor) Scalar() []byte {
	switch c.Peek() {
	case '"':
		return c.quoted()
	case '{', '[', 'n':
		c.Skip()
		return nil
	}
	return c.Raw()
}

// Bool reports whether the value is true.
func (c *Cursor) Bool() bool { return string(c.Raw()) == "true" }

// Float reads a number, quoted or not.
func (c *Cursor) Float(otherwise float64) float64 { return ParseFloat(c.Scalar(), otherwise) }

// Int reads a number, quoted or not, and drops any fraction.
func (c *Cursor) Int(otherwise int64) int64 { return ParseInt(c.Scalar(), otherwise) }

// ParseFloat reads a number of a size that a count or a time can have.
func ParseFloat(text []byte, otherwise float64) float64 {
	if len(text) == 0 {
		return otherwise
	}
	if f, err := strconv.ParseFloat(string(text), 64); err == nil && f > -1e18 && f < 1e18 {
		return f
	}
	return otherwise
}

// ParseInt is ParseFloat without the fraction.
func ParseInt(text []byte, otherwise int64) (n int64) {
	if len(text) == 0 || len(text) > 18 {
		return otherwise
	}
	for _, b := range text {
		if b-'0' > 9 {
			return int64(ParseFloat(text, float64(otherwise)))
		}
		n = n*10 + int64(b-'0')
	}
	return n
}

// Raw reads any value as it is written.
func (c *Cursor) Raw() []byte {
	c.Peek()
	start := c.at
	if c.Skip(); !c.OK() {
		return nil
	}
	return c.data[start:c.at]
}

// Skip moves over any value, and checks its structure.
func (c *Cursor) Skip() { c.skip(0) }

func (c *Cursor) skip(depth int) {
	switch first := c.Peek(); {
	case first == '"':
		c.skipQuoted()
	case depth == MaxDepth:
		c.Fail("values nest more than " + strconv.Itoa(MaxDepth) + " deep")
	case first == '{':
		for more := c.Object(); more; more = c.More() {
			c.Key()
			c.skip(depth + 1)
		}
	case first == '[':
		for more := c.Array(); more; more = c.Next() {
			c.skip(depth + 1)
		}
	default:
		c.skipBare()
	}
}

func (c *Cursor) skipBare() {
	data, end, numeric := c.data, c.at, true
	for ; end < len(data); end++ {
		if b := data[end]; b-'0' > 9 && b != '.' && b != '-' && b != '+' {
			if (b|0x20)-'a' > 'z'-'a' {
				break
			}
			numeric = numeric && b|0x20 == 'e' && end > c.at
		}
	}
	switch word := data[c.at:end]; {
	case end == len(data):
		// More of it may be still to come.
		c.at = end
		c.Fail("a value is unfinished")
	// Python writes the last three, and its tools' files are to be read.
	case numeric && len(word) > 0, string(word) == "null", string(word) == "true", string(word) == "false",
		string(word) == "NaN", string(word) == "Infinity", string(word) == "-Infinity":
		c.at = end
	default:
		c.Fail("a value is missing or misspelt")
	}
}

// Find reads an object, and calls read at the value that the names lead to, if there is one.
func (c *Cursor) Find(read func(), names ...string) {
	if len(names) == 0 {
		read()
		return
	}
	for more := c.Object(); more; more = c.More() {
		if string(c.Key()) == names[0] {
			c.Find(read, names[1:]...)
		} else {
			c.Skip()
		}
	}
}
