package comparison

import (
	"bufio"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/rejudge/rejudge/report"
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
			fmt.Fprintln(w, strings.Join(report.Wrap("- "+escape.Terminal(remark), consoleWidth), "\n"))
		}
	}
	return nil
}

// widths gives the characters in each column's longest cell, once it is as shown.
func (t table) widths(shown func(string) string) []int {
	widths := make([]int, len(t.Head))
	for _, row := range append([][]entry{entries(t.Head)}, t.Rows...) {
		for i, e := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(shown(e.Text)))
		}
	}
	return widths
}

func (t table) writeText(w *bufio.Writer) {
	more := 0
	if t.Long != "" && len(t.Rows) > consoleRows {
		t.Rows, more = t.Rows[:consoleRows], len(t.Rows)-consoleRows
	}
	widths := t.widths(escape.Terminal)
	fmt.Fprintf(w, "\n%s\n", escape.Terminal(t.Caption))
	for _, row := range append([][]entry{entries(t.Head)}, t.Rows...) {
		for i, text := range escaped(row, escape.Terminal, "%s") {
			if i < t.Words {
				fmt.Fprintf(w, "  %-*s", widths[i], text)
			} else {
				fmt.Fprintf(w, "  %*s", widths[i], text)
			}
		}
		fmt.Fprintln(w)
	}
	if more > 0 {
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
