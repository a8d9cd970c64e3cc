package table

import (
	"strings"
	"unicode/utf8"
)

// Group gathers copies of rows, by column, until they are written. Reset readies it for more.
type Group[R any] struct {
	columns     []Column[R]
	chunks      []chunk
	rows, bytes int
}

// chunk is one column of a group, as Parquet has it: a definition level for each row, and a
// value for each row that is not NULL.
type chunk struct {
	// levels stops at the last row with a value, so that adding a NULL is no work.
	levels  []int16
	numbers []int64
	// data holds the byte strings one after another, and ends says where each stops.
	data []byte
	ends []int
}

// present is the definition level of a row that has a value. That of NULL is 0.
const present = 1

// NewGroup returns an empty group.
func NewGroup[R any](columns []Column[R]) *Group[R] {
	return &Group[R]{columns: columns, chunks: make([]chunk, len(columns))}
}

// Add copies a row into the group.
func (g *Group[R]) Add(row *R) {
	for i := range g.columns {
		column := &g.columns[i]
		switch {
		case column.text != nil:
			if text := *column.text(row); text != "" {
				g.bytes += len(text)
				addString(&g.chunks[i], g.rows, column.storable(text))
			}
		case column.getBytes != nil:
			if value, ok := column.getBytes(row); ok {
				g.bytes += len(value)
				addString(&g.chunks[i], g.rows, value)
			}
		default:
			if number, ok := column.getNumber(row); ok {
				g.chunks[i].addNumber(g.rows, number)
			}
		}
	}
	g.rows++
}

func (c *Column[R]) storable(text string) string {
	if c.logical == nil || utf8.ValidString(text) {
		return text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

func addString[S string | []byte](c *chunk, row int, value S) {
	c.markPresent(row)
	// append grows a large slice by a quarter, and so would copy a group's megabytes four times over.
	if need := len(c.data) + len(value); need > cap(c.data) {
		c.data = append(make([]byte, 0, max(need, 2*cap(c.data))), c.data...)
	}
	c.data = append(c.data, value...)
	c.ends = append(c.ends, len(c.data))
}

func (c *chunk) addNumber(row int, number int64) {
	c.markPresent(row)
	c.numbers = append(c.numbers, number)
}

func (c *chunk) markPresent(row int) {
	c.padWithNulls(row)
	c.levels = append(c.levels, present)
}

func (c *chunk) padWithNulls(rows int) {
	if missing := rows - len(c.levels); missing > 0 {
		c.levels = append(c.levels, make([]int16, missing)...)
	}
}

// Rows is the number of rows held.
func (g *Group[R]) Rows() int { return g.rows }

// Bytes is the size of the byte strings that were added, repeats included.
func (g *Group[R]) Bytes() int { return g.bytes }

// Reset empties the group and keeps its memory.
func (g *Group[R]) Reset() {
	for i := range g.chunks {
		c := &g.chunks[i]
		*c = chunk{levels: c.levels[:0], numbers: c.numbers[:0], data: c.data[:0], ends: c.ends[:0]}
	}
	g.rows, g.bytes = 0, 0
}
