package mask

import (
	"bytes"
)

// span is a part of a text, by its offsets.
type span struct{ start, end int }

func (s span) of(text []byte) []byte { return text[s.start:s.end] }

// trimmed leaves out the white space at both ends.
func (s span) trimmed(text []byte) span {
	s.start = skip(text[:s.end], s.start, isSpace)
	s.end = max(s.start, skipBack(text, s.end, isSpace))
	return s
}

// skip returns the first offset from i on whose byte is not one to pass over.
func skip(text []byte, i int, over func(byte) bool) int {
	for i < len(text) && over(text[i]) {
		i++
	}
	return i
}

// skipBack is skip towards the start: it returns where the bytes that end at i begin.
func skipBack(text []byte, i int, over func(byte) bool) int {
	for i > 0 && over(text[i-1]) {
		i--
	}
	return i
}

// until returns the offset of the first of some bytes from i on, or the end of the text.
func until(text []byte, i int, stops string) int {
	if length := bytes.IndexAny(text[min(i, len(text)):], stops); length >= 0 {
		return i + length
	}
	return len(text)
}

// untilText returns the offset of the first stop from i on, or the end of the text.
func untilText(text []byte, i int, stop string) int {
	if length := bytes.Index(text[i:], []byte(stop)); length >= 0 {
		return i + length
	}
	return len(text)
}

// standsAt reports whether a word stands at an offset, which may be outside the text.
func standsAt(text []byte, i int, word string) bool {
	return i >= 0 && i+len(word) <= len(text) && string(text[i:i+len(word)]) == word
}

func containsAny(text []byte, words ...string) bool {
	for _, word := range words {
		if bytes.Contains(text, []byte(word)) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool       { return isLower(c) || isUpper(c) }
func isAlphanumeric(c byte) bool { return isDigit(c) || isLetter(c) }
func isWord(c byte) bool         { return isAlphanumeric(c) || c == '_' || c == '-' }
func isBlank(c byte) bool        { return c == ' ' || c == '\t' }
func isSpace(c byte) bool        { return isBlank(c) || c == '\r' || c == '\n' }
func isQuote(c byte) bool        { return c == '"' || c == '\'' }
