package escape

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// LaTeX returns s as one line of plain text for a document with the T1 font encoding. A character
// that pdfLaTeX would stop at is spelt out, as <U+4E2D>.
func LaTeX(s string) string {
	var out strings.Builder
	var before rune
	for _, c := range Terminal(s) {
		switch {
		case strings.ContainsRune("#$%&_{}", c):
			out.WriteString(`\` + string(c))
		case c == '\\':
			out.WriteString(`\textbackslash{}`)
		case c == '^':
			out.WriteString(`\textasciicircum{}`)
		case c == '~':
			out.WriteString(`\textasciitilde{}`)
		case c == '`':
			out.WriteString(`\textasciigrave{}`)
		case c == '–':
			out.WriteString(`\textendash{}`)
		case c == '…':
			out.WriteString(`\dots{}`)
		case c == '[' || c == '*' || c == '(' && out.Len() == 0:
			// At the start of a row, the \\ or rule before it would take any of these as its own.
			out.WriteString("{" + string(c) + "}")
		case c == before && strings.ContainsRune("-<>,'", c):
			// Two of these would be set as one dash or quotation mark.
			out.WriteString("{}" + string(c))
		case c < utf8.RuneSelf, 'À' <= c && c <= 'ž' && !strings.ContainsRune("ĦħĸĿŀŉŦŧ", c):
			out.WriteRune(c)
		default:
			fmt.Fprintf(&out, "<U+%04X>", c)
		}
		before = c
	}
	return out.String()
}
