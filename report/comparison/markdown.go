package comparison

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/rejudge/rejudge/report/escape"
)

func writeMarkdown(w *bufio.Writer, c *Comparison, _ Options) error {
	o := c.outline()
	fmt.Fprintf(w, "# %s\n\n%s\n", escape.Markdown(o.Title), escape.Markdown(o.Scope))
	row := func(cells []entry) {
		fmt.Fprintf(w, "| %s |\n", strings.Join(escaped(cells, escape.Markdown, "**%s**"), " | "))
	}
	for _, s := range o.Sections {
		if !s.hasText() {
			continue
		}
		fmt.Fprintf(w, "\n## %s\n", escape.Markdown(s.Title))
		for _, t := range s.Tables {
			// The word keeps a label at the start of a caption from opening a list or a block of code.
			fmt.Fprintf(w, "\nTable: %s\n\n", escape.Markdown(t.Caption))
			row(entries(t.Head))
			fmt.Fprintf(w, "|%s%s\n", strings.Repeat(" --- |", t.Words), strings.Repeat(" ---: |", len(t.Head)-t.Words))
			for _, cells := range t.Rows {
				row(cells)
			}
		}
		if len(s.Remarks) > 0 {
			fmt.Fprintln(w)
		}
		for _, remark := range s.Remarks {
			fmt.Fprintf(w, "- %s\n", escape.Markdown(remark))
		}
	}
	return nil
}
