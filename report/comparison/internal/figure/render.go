package figure

import (
	"bytes"
	"fmt"
	"image/color"

	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Drawing is any of the plots.
type Drawing interface{ layOut() (picture, error) }

// picture is a plot that is ready to be painted in any format.
type picture struct {
	height vg.Length
	paint  func(draw.Canvas)
}

// SVG draws a plot for a screen.
func SVG(d Drawing) ([]byte, error) {
	svg, err := render(d, func(height vg.Length) vg.CanvasWriterTo { return vgsvg.New(width, height) })
	// Arial has the same widths, for a reader who lacks Liberation.
	const family = `style="font-family:Liberation Sans`
	return bytes.ReplaceAll(svg, []byte(family+";"), []byte(family+",Arial,sans-serif;")), err
}

// PDF draws a plot for a paper, with its font embedded as publishers ask.
func PDF(d Drawing) ([]byte, error) {
	return render(d, func(height vg.Length) vg.CanvasWriterTo { return pdfCanvas{vgpdf.New(width, height)} })
}

// render paints a plot on a white page.
func render(d Drawing, newCanvas func(height vg.Length) vg.CanvasWriterTo) ([]byte, error) {
	p, err := d.layOut()
	if err != nil {
		return nil, err
	}
	canvas := newCanvas(p.height)
	whole := draw.New(canvas)
	whole.SetColor(color.White)
	whole.Fill(whole.Path())
	p.paint(draw.Crop(whole, margin, -margin, margin, -margin))
	var out bytes.Buffer
	_, err = canvas.WriteTo(&out)
	return out.Bytes(), err
}

// pdfCanvas gives the library's canvas its colours and text in the form that it takes them to be in.
type pdfCanvas struct{ *vgpdf.Canvas }

// SetColor undoes Go's multiplying of a colour by its opacity, which would turn every band grey.
func (c pdfCanvas) SetColor(shade color.Color) {
	if plain, isPlain := shade.(color.NRGBA); isPlain {
		shade = color.RGBA(plain)
	}
	c.Canvas.SetColor(shade)
}

// FillString writes Windows-1252, which is all that the embedded font has. Other characters are spelt out.
func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	var encoded []byte
	for _, letter := range text {
		if code, exists := charmap.Windows1252.EncodeRune(letter); exists {
			encoded = append(encoded, code)
		} else {
			encoded = fmt.Appendf(encoded, "<U+%04X>", letter)
		}
	}
	c.Canvas.FillString(face, at, string(encoded))
}
