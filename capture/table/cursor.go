package table

import (
	"cmp"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// cursor steps through one column of a row group.
type cursor[R any] interface {
	// Ready returns how many rows Give or Skip can take, which is at least one.
	Ready() (int, error)
	// Give sets the column in the next rows.
	Give(rows []R)
	Skip(rows int)
}

// batchRows is how many values of a column are decoded at once.
const batchRows = 1024

// readBatch is Arrow's ReadBatchInPage.
type readBatch[V any] func(most int64, values []V, definitions, repetitions []int16) (int64, int, error)

func (c *Column[R]) newCursor(chunk file.ColumnChunkReader) cursor[R] {
	switch chunk := chunk.(type) {
	case *file.Int32ColumnChunkReader:
		set := func(row *R, value int32) { c.setNumber(row, int64(value)) }
		return &batchCursor[R, int32]{read: chunk.ReadBatchInPage, set: set}
	case *file.Int64ColumnChunkReader:
		return &batchCursor[R, int64]{read: chunk.ReadBatchInPage, set: c.setNumber}
	case *file.ByteArrayColumnChunkReader:
		setBytes := c.bytesSetter()
		set := func(row *R, value parquet.ByteArray) { setBytes(row, value) }
		return &batchCursor[R, parquet.ByteArray]{read: chunk.ReadBatchInPage, set: set}
	}
	panic("only SQL reads a column of type " + c.SQLType)
}

// batchCursor decodes a batch only when the last is used up, since byte strings point into the page
// that the next batch may overwrite.
type batchCursor[R, V any] struct {
	read readBatch[V]
	set  func(*R, V)

	valueBuffer [batchRows]V
	levelBuffer [batchRows]int16
	// values and levels are what is left of the batch.
	values []V
	levels []int16
}

func (c *batchCursor[R, V]) Ready() (int, error) {
	if len(c.levels) > 0 {
		return len(c.levels), nil
	}
	err := c.decodeBatch()
	return len(c.levels), err
}

func (c *batchCursor[R, V]) decodeBatch() (err error) {
	// Arrow's decoders panic on some damaged pages.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a page is damaged: %v", cause)
		}
	}()
	rows, _, err := c.read(batchRows, c.valueBuffer[:], c.levelBuffer[:], nil)
	if err != nil || rows == 0 {
		return cmp.Or(err, io.ErrUnexpectedEOF)
	}
	c.values, c.levels = c.valueBuffer[:], c.levelBuffer[:rows]
	return nil
}

func (c *batchCursor[R, V]) Give(rows []R) {
	used := 0
	for i, level := range c.levels[:len(rows)] {
		if level == present {
			c.set(&rows[i], c.values[used])
			used++
		}
	}
	c.values, c.levels = c.values[used:], c.levels[len(rows):]
}

func (c *batchCursor[R, V]) Skip(rows int) {
	used := 0
	for _, level := range c.levels[:rows] {
		if level == present {
			used++
		}
	}
	c.values, c.levels = c.values[used:], c.levels[rows:]
}
