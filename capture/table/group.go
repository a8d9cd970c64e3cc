package table

import (
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/parquet"
)

// Group gathers copies of rows, by column, until they are written. Reset readies it for more.
type Group[R any] struct {
	chunks []*chunk
	// These are the same chunks by kind, so that adding a row asks no column what it is.
	texts   []source[func(*R) *string]
	blobs   []source[func(*R) ([]byte, bool)]
	numbers []source[func(*R) (int64, bool)]

	filling
	pack pack
}

type filling struct{ rows, bytes int }

type source[Getter any] struct {
	get  Getter
	into *chunk
}

// chunk is one column of a group.
type chunk struct {
	name     string
	physical parquet.Type
	// present has a bit for each row that is not NULL. It ends with the last of them.
	present []byte
	strings dictionary
	numbers []int64
}

func (c *chunk) mark(row int) {
	for row>>3 >= len(c.present) {
		c.present = append(c.present, 0)
	}
	c.present[row>>3] |= 1 << (row & 7)
}

// NewGroup returns an empty group.
func NewGroup[R any](columns []Column[R]) *Group[R] {
	g := &Group[R]{}
	for _, c := range columns {
		into := &chunk{name: c.Name, physical: c.physical, strings: dictionary{isText: c.SQLType == "VARCHAR"}}
		switch g.chunks = append(g.chunks, into); {
		case c.text != nil:
			g.texts = append(g.texts, source[func(*R) *string]{c.text, into})
		case c.getBytes != nil:
			g.blobs = append(g.blobs, source[func(*R) ([]byte, bool)]{c.getBytes, into})
		default:
			g.numbers = append(g.numbers, source[func(*R) (int64, bool)]{c.getNumber, into})
		}
	}
	return g
}

// Add copies a row into the group.
func (g *Group[R]) Add(row *R) {
	for _, c := range g.texts {
		if s := *c.get(row); s != "" {
			g.PutText(Cells{c.into}, s)
		}
	}
	for _, c := range g.blobs {
		if b, ok := c.get(row); ok {
			g.PutBytes(Cells{c.into}, b)
		}
	}
	for _, c := range g.numbers {
		if n, ok := c.get(row); ok {
			g.PutNumber(Cells{c.into}, n)
		}
	}
	g.EndRow()
}

// Cells is one column of one group. A row that has few values is quicker to add by putting each of
// them, once, and then calling EndRow.
type Cells struct{ *chunk }

// Cells finds a column by its name.
func (g *Group[R]) Cells(name string) Cells {
	return Cells{g.chunks[slices.IndexFunc(g.chunks, func(c *chunk) bool { return c.name == name })]}
}

// PutText is for a string that is not empty.
func (f *filling) PutText(c Cells, s string) {
	memo := c.strings.memoOf(s)
	if !memo.is(s) {
		memo.value, memo.number = s, c.strings.enter(s)
	}
	f.put(c, memo.number, len(s))
}

// PutBytes keeps no reference to b.
func (f *filling) PutBytes(c Cells, b []byte) {
	f.put(c, c.strings.enter(unsafe.String(unsafe.SliceData(b), len(b))), len(b))
}

func (f *filling) put(c Cells, number uint32, length int) {
	c.mark(f.rows)
	c.strings.indexes = append(c.strings.indexes, number)
	f.bytes += length
}

// PutNumber is for a column of numbers, times or truth values.
func (f *filling) PutNumber(c Cells, n int64) {
	c.mark(f.rows)
	c.numbers = append(c.numbers, n)
}

// EndRow leaves NULL where nothing was put.
func (f *filling) EndRow() { f.rows++ }

// Rows is the number of rows held.
func (g *Group[R]) Rows() int { return g.rows }

// Bytes is the size of the byte strings that were added, repeats included.
func (g *Group[R]) Bytes() int { return g.bytes }

// Reset empties the group and keeps its memory.
func (g *Group[R]) Reset() {
	for _, c := range g.chunks {
		c.present, c.numbers = c.present[:0], c.numbers[:0]
		c.strings.reset()
	}
	g.rows, g.bytes, g.pack.rows = 0, 0, 0
}
