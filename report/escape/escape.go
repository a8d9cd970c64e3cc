// Package escape keeps recorded text as text in the places it is written to. A recording is made of
// whatever a fuzzer sent and a broken API returned, so any of it may be markup, a terminal escape,
// a formula or a command.
package escape

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// unsafe reports whether r acts on its reader instead of showing: a control, a line separator, a
// change of writing direction, or a code point that XML forbids.
func unsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return r < 0xa0 || r == 0x2028 || r == 0x2029 || r == 0xfffe || r == 0xffff || unicode.Is(unicode.Bidi_Control, r)
}

// Terminal returns s as one line that a terminal only displays. Controls and bytes that are not
// UTF-8 are spelt out, as \n, \x1b or \u202e.
func Terminal(s string) string { return spell(s, false) }

// Lines is Terminal for text that may keep its line feeds and tabs. What either returns is legal in
// XML 1.0, and still goes through encoding/xml or html/template, which escape markup.
func Lines(s string) string { return spell(strings.ReplaceAll(s, "\r\n", "\n"), true) }

func spell(s string, keepLayout bool) string {
	var out strings.Builder
	written := 0
	for i := 0; i < len(s); {
		if s[i]-' ' <= '~'-' ' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		broken := r == utf8.RuneError && size == 1
		if layout := keepLayout && (r == '\n' || r == '\t'); broken || unsafe(r) && !layout {
			out.WriteString(s[written:i])
			switch {
			case r == '\n':
				out.WriteString(`\n`)
			case r == '\r':
				out.WriteString(`\r`)
			case r == '\t':
				out.WriteString(`\t`)
			case size == 1:
				fmt.Fprintf(&out, `\x%02x`, s[i])
			default:
				fmt.Fprintf(&out, `\u%04x`, r)
			}
			written = i + size
		}
		i += size
	}
	if written == 0 {
		return s
	}
	return out.String() + s[written:]
}

// Markdown returns s as one line of plain text for a paragraph, heading or table cell. It makes no
// link, image, tag, mention, formula or emphasis.
func Markdown(s string) string {
	s = Terminal(s)
	var out strings.Builder
	for i := range len(s) {
		c := s[i]
		switch {
		case c == '<':
			out.WriteString("&lt;")
		case c == '>':
			out.WriteString("&gt;")
		case c == '&':
			out.WriteString("&amp;")
		case c == '@', c == ':' && strings.HasPrefix(s[i:], "://"), c == '.' && i >= 3 && strings.EqualFold(s[i-3:i], "www"):
			// Forges find mentions and bare links after unescaping; an empty comment splits the word.
			out.WriteString(s[i:i+1] + "<!---->")
		case strings.IndexByte("\\`*_[]|~#$!", c) >= 0, i == 0 && (c == '-' || c == '+' || c == '='):
			out.WriteString(`\` + s[i:i+1])
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// MarkdownBlock returns s as a fenced code block that nothing in s can close.
func MarkdownBlock(language, s string) string {
	longest, run := 2, 0
	for i := range len(s) {
		if run++; s[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + Lines(s) + "\n" + fence
}

// CSV returns a text cell that a spreadsheet will not take for a formula, nor a terminal for an
// escape. It still goes through encoding/csv for quoting. Numbers should not be passed through it.
func CSV(s string) string {
	s = Lines(s)
	if rest := strings.TrimLeft(s, " \t\n"); rest != "" && strings.IndexByte("=+-@", rest[0]) >= 0 {
		return "'" + s
	}
	return s
}

// JSON rewrites encoded JSON so that it means the same and is also safe to print: encoding/json
// leaves DEL, the C1 controls and changes of direction as they are.
func JSON(encoded []byte) []byte {
	var out []byte
	written := 0
	for i := 0; i < len(encoded); {
		if encoded[i] < 0x7f {
			i++
			continue
		}
		r, size := utf8.DecodeRune(encoded[i:])
		if unsafe(r) || r == utf8.RuneError && size == 1 {
			out = fmt.Appendf(append(out, encoded[written:i]...), `\u%04x`, r)
			written = i + size
		}
		i += size
	}
	if written == 0 {
		return encoded
	}
	return append(out, encoded[written:]...)
}

// Cut shortens s to at most limit characters, the last of which is then an ellipsis.
func Cut(s string, limit int) string {
	count, last := 0, 0
	for i := range s {
		if count++; count > limit {
			return s[:last] + "…"
		}
		last = i
	}
	return s
}
