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
	latexRows    = 45
	latexColumns = 6
	latexCell    = 100
)

func writeLaTeX(w *bufio.Writer, c *Comparison, _ Options) error {
	o := c.outline()
	fmt.Fprintf(w, "%s\\begin{document}\n\\section*{%s}\n%s\n", preamble, escape.LaTeX(o.Title), escape.LaTeX(o.Scope))
	for _, s := range o.Sections {
		if !s.hasText() {
			continue
		}
		fmt.Fprintf(w, "\n\\subsection*{%s}\n", latexCut(s.Title))
		for _, t := range s.Tables {
			t.writeLaTeX(w)
		}
		for _, remark := range s.Remarks {
			fmt.Fprintf(w, "\n%s\n", escape.LaTeX(remark))
		}
	}
	fmt.Fprintln(w, "\n\\end{document}")
	return nil
}

func latexCut(text string) string { return escape.LaTeX(escape.Cut(text, latexCell)) }

func (t table) writeLaTeX(w *bufio.Writer) {
	caption := escape.LaTeX(escape.Cut(t.Caption, 3*latexCell))
	numbers := len(t.Head) - t.Words
	// Seven columns become four and three, not six and one.
	parts := (numbers + latexColumns - 1) / latexColumns
	width := (numbers + parts - 1) / parts
	continued := ""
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
