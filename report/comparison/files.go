package comparison

import (
	"io"

	"github.com/rejudge/rejudge/report/comparison/internal/figure"
)

// File is one plot or table for a paper.
type File struct {
	// Name is one that no other file has, made of ASCII letters, digits and punctuation that is safe.
	Name  string
	Write func(io.Writer) error
}

// Files lists each plot as SVG and as PDF, and each table as LaTeX. Nothing is drawn until it is written.
func (c *Comparison) Files() (files []File) {
	for _, p := range c.plots() {
		files = append(files, p.file(".svg", figure.SVG), p.file(".pdf", figure.PDF))
	}
	for _, s := range c.outline().Sections {
		for _, t := range s.Tables {
			files = append(files, File{"table-" + t.name + ".tex", t.writeLaTeXFile})
		}
	}
	return files
}

func (p plot) file(ending string, draw func(figure.Drawing) ([]byte, error)) File {
	return File{p.name + ending, func(w io.Writer) error {
		image, err := draw(p.drawing)
		if err != nil {
			return err
		}
		_, err = w.Write(image)
		return err
	}}
}
