package comparison

import (
	"bufio"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report/escape"
)

//go:embed page/preamble.tex
var preamble string

// A table is split to fit a page, since longtable does not work in the two columns of most papers.
// TeX cannot measure a line of several metres, so a cell is cut too.
const (
	latexRows       = 45
	latexCharacters = 130
	latexCell       = 100
)

func writeLaTeX(w *bufio.Writer, c *Comparison, _ Options) error {
	o := c.outline()
	fmt.Fprintf(w, "%s\\begin{document}\n\\section*{%s}\n%s\n", preamble, escape.LaTeX(o.Title), escape.LaTeX(o.Scope))
	var listings []table
	for _, s := range o.Sections {
		if !s.hasText() {
			continue
		}
		fmt.Fprintf(w, "\n\\subsection*{%s}\n", latexCut(s.Title))
		for _, t := range s.Tables {
			if t.Long == "faults" && !c.SideBySide {
				listings = append(listings, t)
			} else {
				t.writeLaTeX(w)
			}
		}
		for _, remark := range s.Remarks {
			fmt.Fprintf(w, "\n%s\n", escape.LaTeX(remark))
		}
	}
	// These can run to many pages, which would bury the tables that a paper wants.
	if len(listings) > 0 {
		fmt.Fprintln(w, "\n\\clearpage\n\\subsection*{Every fault}")
	}
	for _, t := range listings {
		t.writeLaTeX(w)
	}
	fmt.Fprintln(w, "\n\\end{document}")
	return nil
}

func latexCut(text string) string { return escape.LaTeX(escape.Cut(text, latexCell)) }

// columnsPerPart is how many columns of numbers go beside the words. Seven become four and three, not six and one.
func (t table) columnsPerPart() int {
	room, needed := latexCharacters, 0
	for i, width := range t.widths(func(text string) string { return escape.Cut(text, latexCell) }) {
		if i < t.Words {
			room -= width + 2
		} else {
			needed += width + 2
		}
	}
	room = max(room, latexCharacters/2)
	parts := (needed + room - 1) / room
	return (len(t.Head) - t.Words + parts - 1) / parts
}

func (t table) writeLaTeX(w *bufio.Writer) {
	caption := escape.LaTeX(escape.Cut(t.Caption, 3*latexCell))
	width, continued := t.columnsPerPart(), ""
	for from := t.Words; from < len(t.Head); from += width {
		to := min(from+width, len(t.Head))
		row := func(cells []entry) {
			fmt.Fprintf(w, "%s \\\\\n", strings.Join(escaped(slices.Concat(cells[:t.Words], cells[from:to]), latexCut, `\textbf{%s}`), " & "))
		}
		for rows := range slices.Chunk(t.Rows, latexRows) {
			fmt.Fprintf(w, "\n\\begin{table}[H]\n\\centering\\small\n\\caption{%s%s}\n\\fitted{\\begin{tabular}{%s%s}\n\\toprule\n",
				caption, continued, strings.Repeat("l", t.Words), strings.Repeat("r", to-from))
			row(entries(t.Head))
			fmt.Fprintln(w, `\midrule`)
			for _, cells := range rows {
				row(cells)
			}
			fmt.Fprint(w, "\\bottomrule\n\\end{tabular}}\n\\end{table}\n")
			continued = " (continued)"
		}
	}
}
