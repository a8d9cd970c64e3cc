package table

import (
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Group gathers copies of rows, by column, until they are written. Reset readies it for more.
type Group[R any] struct {
	chunks []*chunk
	// These are the same chunks by kind, so that adding a row asks no column what it is.
	texts   []source[func(*R) *string]
	blobs   []source[func(*R) ([]byte, bool)]
	numbers []source[func(*R) (int64, bool)]

	rows, bytes int

	// changed are the strings of one row that differ from the row before. Their slots are mostly out of
	// the processor's cache, and summing them into touched fetches all at once.
	changed []change
	touched uint32
}

type change struct {
	into  *dictionary
	value string
	hash  uint64
}

type source[Getter any] struct {
	get  Getter
	into *chunk
}

// chunk is one column of a group.
type chunk struct {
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
		into := &chunk{strings: dictionary{isText: c.SQLType == "VARCHAR", slots: make([]uint32, 64)}}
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
	g.changed = g.changed[:0]
	for _, c := range g.texts {
		if s := *c.get(row); s != "" {
			g.addString(c.into, s)
		}
	}
	for _, c := range g.blobs {
		if b, ok := c.get(row); ok {
			g.addString(c.into, unsafe.String(unsafe.SliceData(b), len(b)))
		}
	}
	for _, c := range g.changed {
		g.touched += c.into.slots[c.into.home(c.hash)]
	}
	for _, c := range g.numbers {
		if n, ok := c.get(row); ok {
			c.into.mark(g.rows)
			c.into.numbers = append(c.into.numbers, n)
		}
	}
	for _, c := range g.changed {
		c.into.add(c.value, c.hash)
	}
	g.rows++
}

func (g *Group[R]) addString(c *chunk, s string) {
	c.mark(g.rows)
	if g.bytes += len(s); !c.strings.again(s) {
		g.changed = append(g.changed, change{&c.strings, s, xxh3.HashString(s)})
	}
}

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
	g.rows, g.bytes = 0, 0
}
