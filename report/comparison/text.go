package comparison

import (
	"bufio"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/rejudge/rejudge/report/escape"
)

// The console shows this many rows of a listing, and wraps sentences at this width.
const (
	consoleRows  = 30
	consoleWidth = 110
)

func writeText(w *bufio.Writer, c *Comparison, _ Options) error {
	o := c.outline()
	fmt.Fprintf(w, "%s\n%s\n", escape.Terminal(o.Title), escape.Terminal(o.Scope))
	for _, s := range o.Sections {
		if !s.hasText() {
			continue
		}
		fmt.Fprintf(w, "\n== %s ==\n", escape.Terminal(s.Title))
		for _, t := range s.Tables {
			t.writeText(w)
		}
		if len(s.Remarks) > 0 {
			fmt.Fprintln(w)
		}
		for _, remark := range s.Remarks {
			writeWrapped(w, escape.Terminal(remark))
		}
	}
	return nil
}

func writeWrapped(w *bufio.Writer, sentence string) {
	line := "-"
	for word := range strings.FieldsSeq(sentence) {
		if len(line) > 1 && utf8.RuneCountInString(line+word) >= consoleWidth {
			fmt.Fprintln(w, line)
			line = " "
		}
		line += " " + word
	}
	fmt.Fprintln(w, line)
}

func (t table) writeText(w *bufio.Writer) {
	shown := t.Rows
	if t.Long != "" {
		shown = shown[:min(len(shown), consoleRows)]
	}
	lines := [][]string{escaped(entries(t.Head), escape.Terminal, "%s")}
	for _, row := range shown {
		lines = append(lines, escaped(row, escape.Terminal, "%s"))
	}
	widths := make([]int, len(t.Head))
	for _, line := range lines {
		for i, text := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(text))
		}
	}
	fmt.Fprintf(w, "\n%s\n", escape.Terminal(t.Caption))
	for _, line := range lines {
		for i, text := range line {
			if i < t.Words {
				fmt.Fprintf(w, "  %-*s", widths[i], text)
			} else {
				fmt.Fprintf(w, "  %*s", widths[i], text)
			}
		}
		fmt.Fprintln(w)
	}
	if more := len(t.Rows) - len(shown); more > 0 {
		fmt.Fprintf(w, "  and %d more: see --format csv --table %s\n", more, t.Long)
	}
}

// escaped returns a row's texts in some markup. bold has a %s for the text of the best.
func escaped(row []entry, plain func(string) string, bold string) []string {
	texts := make([]string, len(row))
	for i, e := range row {
		if texts[i] = plain(e.Text); e.Best {
			texts[i] = fmt.Sprintf(bold, texts[i])
		}
	}
	return texts
}
