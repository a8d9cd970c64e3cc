package comparison

import (
	"bufio"
	_ "embed"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report/escape"
)

var (
	//go:embed page/preamble.tex
	preamble string
	//go:embed page/table.tex
	tableHead string
	//go:embed page/fitted.tex
	fitted string
)

// A table is split to fit a page, since longtable does not work in the two columns of most papers.
// TeX cannot measure a line of several metres, so a cell is cut too.
const (
	latexRows       = 45
	latexCharacters = 130
	latexCell       = 100
)

// columnCharacters is about how many fit in one column of a paper that has two.
const columnCharacters = 65

// float is the environment that a table stands in, and where LaTeX may put it.
type float struct{ environment, placement string }

var (
	inPlace     = float{"table", "H"}
	oneColumn   = float{"table", "tbp"}
	bothColumns = float{"table*", "tp"}
)

func writeLaTeX(w *bufio.Writer, c *Comparison, _ Options) error {
	o := c.outline()
	fmt.Fprint(w, preamble, fitted)
	fmt.Fprintf(w, "\\begin{document}\n\\section*{%s}\n%s\n", escape.LaTeX(o.Title), escape.LaTeX(o.Scope))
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
				t.writeLaTeX(w, inPlace)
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
		t.writeLaTeX(w, inPlace)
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

// writeLaTeXFile writes the table by itself, for a paper to \input.
func (t table) writeLaTeXFile(out io.Writer) error {
	characters := 0
	for _, width := range t.widths(escape.Terminal) {
		characters += width + 2
	}
	where := oneColumn
	if characters > columnCharacters {
		where = bothColumns
	}
	w := bufio.NewWriter(out)
	fmt.Fprint(w, tableHead, fitted)
	t.writeLaTeX(w, where)
	return w.Flush()
}

// parts splits a table into those that fit a page. Each has all the columns of words.
func (t table) parts() (parts []table) {
	width := t.columnsPerPart()
	for from := t.Words; from < len(t.Head); from += width {
		to := min(from+width, len(t.Head))
		for rows := range slices.Chunk(t.Rows, latexRows) {
			part := table{Head: slices.Concat(t.Head[:t.Words], t.Head[from:to]), Words: t.Words}
			for _, row := range rows {
				part.Rows = append(part.Rows, slices.Concat(row[:t.Words], row[from:to]))
			}
			parts = append(parts, part)
		}
	}
	return parts
}

func (t table) writeLaTeX(w *bufio.Writer, where float) {
	row := func(cells []entry) {
		fmt.Fprintf(w, "%s \\\\\n", strings.Join(escaped(cells, latexCut, `\textbf{%s}`), " & "))
	}
	for i, part := range t.parts() {
		caption := escape.LaTeX(escape.Cut(t.Caption, 3*latexCell))
		label := "tab:" + t.name
		if i > 0 {
			caption += " (continued)"
			label += fmt.Sprint(":", i+1)
		}
		columns := strings.Repeat("l", part.Words) + strings.Repeat("r", len(part.Head)-part.Words)
		fmt.Fprintf(w, "\n\\begin{%s}[%s]\n\\centering\\small\n", where.environment, where.placement)
		fmt.Fprintf(w, "\\caption{%s}\n\\label{%s}\n\\smallskip\n", caption, label)
		fmt.Fprintf(w, "\\fitted{\\begin{tabular}{%s}\n\\toprule\n", columns)
		row(entries(part.Head))
		fmt.Fprintln(w, `\midrule`)
		for _, cells := range part.Rows {
			row(cells)
		}
		fmt.Fprintf(w, "\\bottomrule\n\\end{tabular}}\n\\end{%s}\n", where.environment)
	}
}
