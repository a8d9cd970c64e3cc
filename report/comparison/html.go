package comparison

import (
	"bufio"
	_ "embed"
	"encoding/base64"
	"html/template"

	"github.com/rejudge/rejudge/report/comparison/internal/figure"
	"github.com/rejudge/rejudge/report/escape"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
)

type page struct {
	outline
	Style template.CSS
	Notes []string
	Parts []pagePart
}

type pagePart struct {
	section
	Plots []plot
}

// openRows is the most rows that a listing has and still starts unfolded.
const openRows = 12

func writeHTML(w *bufio.Writer, c *Comparison, _ Options) error {
	plots := c.plots()
	p := page{outline: c.outline(), Style: template.CSS(pageCSS), Notes: c.Notes} //nolint:gosec // our own file
	for _, s := range p.Sections {
		part := pagePart{section: s}
		for _, f := range plots {
			if f.topic == s.plots {
				part.Plots = append(part.Plots, f)
			}
		}
		// The notes stand at the top of the page.
		if (s.hasText() || len(part.Plots) > 0) && !s.notes {
			p.Parts = append(p.Parts, part)
		}
	}
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"line":   escape.Terminal,
		"folded": func(t table) bool { return t.Long != "" && len(t.Rows) > openRows },
		// As an image, an SVG can neither run a script nor fetch anything.
		"image": func(f plot) (template.URL, error) {
			svg, err := figure.SVG(f.drawing)
			address := "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg)
			return template.URL(address), err //nolint:gosec // base64 alone
		},
	}).Parse(pageHTML)).Execute(w, p)
}
