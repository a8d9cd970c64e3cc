package table

import (
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// Group gathers copies of rows, by column, until they are written. Reset readies it for more.
type Group[R any] struct {
	buffers []buffer[R]
	rows    int
	bytes   int
}

// NewGroup returns an empty group.
func NewGroup[R any](columns []Column[R]) *Group[R] {
	g := &Group[R]{buffers: make([]buffer[R], len(columns))}
	for i, c := range columns {
		g.buffers[i] = c.buffer()
	}
	return g
}

// Add copies a row into the group.
func (g *Group[R]) Add(row *R) {
	for _, b := range g.buffers {
		g.bytes += b.Add(row)
	}
	g.rows++
}

// Rows is the number of rows held.
func (g *Group[R]) Rows() int { return g.rows }

// Bytes is the size of the byte strings held.
func (g *Group[R]) Bytes() int { return g.bytes }

// Reset empties the group and keeps its memory.
func (g *Group[R]) Reset() {
	for _, b := range g.buffers {
		b.Reset()
	}
	g.rows, g.bytes = 0, 0
}

type buffer[R any] interface {
	Add(row *R) (bytes int)
	Write(file.ColumnChunkWriter) error
	Reset()
}

type batchWriter[V any] interface {
	WriteBatch(values []V, defined, repeated []int16) (int64, error)
}

// values are a column's values that are not NULL, and Parquet's definition level for every row.
type values[V any] struct {
	present []V
	defined []int16
}

func (v *values[V]) put(value V) {
	v.present = append(v.present, value)
	v.defined = append(v.defined, 1)
}

func (v *values[V]) putNull() { v.defined = append(v.defined, 0) }

func (v *values[V]) Write(chunk file.ColumnChunkWriter) error {
	_, err := chunk.(batchWriter[V]).WriteBatch(v.present, v.defined, nil)
	return err
}

func (v *values[V]) Reset() { v.present, v.defined = v.present[:0], v.defined[:0] }

type fixedBuffer[R, V any] struct {
	values[V]
	get func(*R) (V, bool)
}

func (b *fixedBuffer[R, V]) Add(row *R) int {
	if v, ok := b.get(row); ok {
		b.put(v)
	} else {
		b.putNull()
	}
	return 0
}

type bytesBuffer[R any] struct {
	values[parquet.ByteArray]
	arena
	get func(*R) ([]byte, bool)
}

func (b *bytesBuffer[R]) Add(row *R) int {
	v, ok := b.get(row)
	if !ok {
		b.putNull()
		return 0
	}
	b.put(append(b.take(len(v)), v...))
	return len(v)
}

func (b *bytesBuffer[R]) Write(chunk file.ColumnChunkWriter) error {
	return writeStrings(chunk, b.values)
}

func (b *bytesBuffer[R]) Reset() { b.values.Reset(); b.rewind() }

// arena hands out room from blocks that it keeps, so that a group in steady use allocates nothing.
type arena struct {
	blocks [][]byte
	next   int
	free   []byte
}

const (
	firstBlock   = 4 << 10
	largestBlock = 256 << 10
)

// take returns an empty slice with room for exactly n bytes.
func (a *arena) take(n int) []byte {
	if n > largestBlock/4 {
		return make([]byte, 0, n)
	}
	for len(a.free) < n || a.free == nil {
		if a.next == len(a.blocks) {
			a.blocks = append(a.blocks, make([]byte, min(firstBlock<<min(a.next, 10), largestBlock)))
		}
		a.free = a.blocks[a.next]
		a.next++
	}
	room := a.free[:0:n]
	a.free = a.free[n:]
	return room
}

func (a *arena) rewind() { a.next, a.free = 0, nil }
