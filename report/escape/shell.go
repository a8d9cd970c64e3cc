package escape

import (
	"strings"
	"unicode/utf8"
)

// Shell returns s as one word of a POSIX shell, on one printable line. No argument can hold a NUL,
// and a shell drops the line feeds that end a substitution: pipe such bytes in with Printf.
func Shell(s string) string {
	switch {
	case !Printable(s):
		return `"$(` + Printf(s) + `)"`
	case s != "" && !strings.ContainsFunc(s, needsQuotes):
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

func needsQuotes(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '-' || r > '9') && r != '_' // "-./" precede the digits
}

// Printable reports whether s is UTF-8 that Terminal leaves as it is.
func Printable(s string) bool {
	for len(s) > 0 && s[0] >= ' ' && s[0] <= '~' {
		s = s[1:]
	}
	return utf8.ValidString(s) && !strings.ContainsFunc(s, unsafe)
}

// Printf returns a POSIX shell command, on one printable line, that writes exactly the bytes of s.
func Printf(s string) string {
	out := append(make([]byte, 0, len(s)+len(s)/8+16), "printf '"...)
	for i := range len(s) {
		switch c := s[i]; {
		case c == '\n':
			out = append(out, `\n`...)
		case c == '\r':
			out = append(out, `\r`...)
		case c == '%', c == '\\':
			out = append(out, c, c)
		// A leading dash would be an option, and ! is history to an interactive shell inside "$(...)".
		case c < ' ', c > '~', c == '\'', c == '!', c == '-' && i == 0:
			out = append(out, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			out = append(out, c)
		}
	}
	return string(append(out, '\''))
}
