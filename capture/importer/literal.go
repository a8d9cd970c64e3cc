package importer

import (
	"bytes"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
)

// simpleEscapes are those of YAML's double-quoted strings, which include all that Python's repr writes.
var simpleEscapes = [256]string{
	'0': "\x00", 'a': "\a", 'b': "\b", 't': "\t", 'n': "\n", 'v': "\v", 'f': "\f", 'r': "\r", 'e': "\x1B", ' ': " ",
	'"': `"`, '\'': "'", '/': "/", '\\': `\`, 'N': "\u0085", '_': "\u00A0", 'L': "\u2028", 'P': "\u2029",
}

// unquote reads a string that takes all of text, with escapes that stand for code points.
func (b *batch) unquote(text []byte) (value []byte, ok bool) {
	if len(text) < 2 || text[0] != '"' && text[0] != '\'' || text[len(text)-1] != text[0] {
		return nil, false
	}
	text = text[1 : len(text)-1 : len(text)-1]
	if bytes.IndexByte(text, '\\') < 0 {
		return text, true
	}
	value = b.build(func(out []byte) []byte {
		for {
			plain := indexOrEnd(text, '\\')
			out, text = append(out, text[:plain]...), text[plain:]
			if ok = len(text) == 0; len(text) < 2 {
				return out
			}
			length := 2
			switch kind := text[1]; kind {
			case 'u':
				out, length = jsonscan.AppendUnicodeEscape(out, text)
			case 'x', 'U':
				if length = 4; kind == 'U' {
					length = 10
				}
				if length > len(text) || jsonscan.Hex(text[2:length]) < 0 {
					return out
				}
				out = utf8.AppendRune(out, jsonscan.Hex(text[2:length]))
			default:
				if out = append(out, simpleEscapes[kind]...); simpleEscapes[kind] == "" {
					return out
				}
			}
			if length == 0 {
				return out
			}
			text = text[length:]
		}
	})
	return value, ok
}

// nextLine returns the line that starts at offset, without its end, and where the next one starts.
func nextLine(data []byte, offset int) (line []byte, next int) {
	end := offset + indexOrEnd(data[offset:], '\n')
	line = data[offset:end]
	if n := len(line); n > 0 && line[n-1] == '\r' {
		line = line[:n-1]
	}
	return line, min(end+1, len(data))
}
