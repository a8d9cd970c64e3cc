package table

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// cursor steps through one column of a row group.
type cursor[R any] interface {
	Begin(file.PageReader)
	// Ready returns how many rows Give can take, which is at least one.
	Ready() (int, error)
	Give(rows []R)
	// Skip passes over rows that Give could take.
	Skip(rows int)
}

func (c Column[R]) newCursor() cursor[R] {
	switch {
	case c.text != nil:
		return &pageCursor[R, string]{
			cut: func(into []string, page []byte) error { return cutStrings(into, page, string(page)) },
			set: func(r *R, s string) { *c.text(r) = s },
		}
	case c.setBytes != nil:
		return &pageCursor[R, []byte]{
			cut: func(into [][]byte, page []byte) error { return cutStrings(into, page, page) },
			set: func(r *R, b []byte) { c.setBytes(r, slices.Clip(b)) },
		}
	}
	return &pageCursor[R, int64]{
		cut: func(into []int64, page []byte) error { return cutNumbers(into, page, c.physical.ByteSize()) },
		set: c.setNumber, cutDeltas: cutDeltas,
	}
}

// cutStrings fills into with parts of text, which has the bytes of page.
func cutStrings[S string | []byte](into []S, page []byte, text S) error {
	at := 0
	for i := range into {
		if at += lengthBytes; at > len(page) {
			return errDamaged
		}
		length := binary.LittleEndian.Uint32(page[at-lengthBytes:])
		if uint64(length) > uint64(len(page)-at) {
			return errDamaged
		}
		into[i] = text[at : at+int(length)]
		at += int(length)
	}
	return nil
}

func cutNumbers(into []int64, page []byte, size int) error {
	if len(into)*size > len(page) {
		return errDamaged
	}
	unused := 64 - 8*size
	for i := range into {
		into[i] = int64(word(page[i*size:])<<unused) >> unused
	}
	return nil
}

const (
	null = math.MaxUint32
	// mostInPage is far above what a row group holds. It keeps a damaged count from taking all memory.
	mostInPage = 1 << 22
)

// pageCursor decodes a page at a time, and only when a row needs it: the values of the last page
// may point into the buffer that this overwrites.
type pageCursor[R, V any] struct {
	// cutDeltas is nil unless the values are numbers.
	cut, cutDeltas func(into []V, page []byte) error
	set            func(*R, V)

	pages             file.PageReader
	dictionary, plain []V
	// values is one of those two, and nil if every row of the page is NULL. indexes has a place in it
	// for each row, or null; the last left of them are still to be given.
	values          []V
	indexes, levels []uint32
	left            int
}

func (c *pageCursor[R, V]) Begin(pages file.PageReader) {
	c.pages, c.dictionary, c.left = pages, c.dictionary[:0], 0
}

func (c *pageCursor[R, V]) Ready() (int, error) {
	for c.left == 0 {
		if !c.pages.Next() {
			return 0, cmp.Or(c.pages.Err(), io.ErrUnexpectedEOF)
		}
		page := c.pages.Page()
		count := int(page.NumValues())
		var err error
		switch {
		case count < 0 || count > mostInPage:
			err = errDamaged
		case page.Type() == file.PageTypeDictionaryPage:
			c.dictionary = resized(c.dictionary, count)
			err = c.cut(c.dictionary, page.Data())
		case page.Type() == file.PageTypeDataPage:
			err = c.decode(page.Data(), count, parquet.Encoding(page.Encoding()))
		default:
			err = fmt.Errorf("it has a %s, which rejudge does not write", page.Type())
		}
		if err != nil {
			return 0, err
		}
	}
	return c.left, nil
}

func (c *pageCursor[R, V]) decode(page []byte, rows int, encoding parquet.Encoding) error {
	var levels [1][]byte
	if err := cutStrings(levels[:], page, page); err != nil {
		return err
	}
	c.levels, c.indexes, page = resized(c.levels, rows), resized(c.indexes, rows), page[lengthBytes+len(levels[0]):]
	if err := unpack(c.levels, levels[0], 1); err != nil {
		return err
	}
	present := 0
	for _, level := range c.levels {
		present += int(level & 1)
	}
	if err := c.decodeValues(page, c.indexes[:present], encoding); err != nil {
		return err
	}
	// The indexes are spread over the rows from the end, where there is room.
	for row := rows - 1; present <= row && c.values != nil; row-- {
		if c.indexes[row] = null; c.levels[row]&1 == 1 {
			present--
			c.indexes[row] = c.indexes[present]
		}
	}
	c.left = rows
	return nil
}

func (c *pageCursor[R, V]) decodeValues(page []byte, indexes []uint32, encoding parquet.Encoding) error {
	switch {
	case len(indexes) == 0:
		c.values = nil
		return nil
	case encoding == parquet.Encodings.Plain:
		return c.cut(c.ownValues(indexes), page)
	case encoding == parquet.Encodings.DeltaBinaryPacked && c.cutDeltas != nil:
		return c.cutDeltas(c.ownValues(indexes), page)
	case encoding != parquet.Encodings.RLEDict && encoding != parquet.Encodings.PlainDict:
		return fmt.Errorf("it has the encoding %s, which rejudge does not write", encoding)
	case len(page) == 0 || unpack(indexes, page[1:], int(page[0])) != nil || uint64(slices.Max(indexes)) >= uint64(len(c.dictionary)):
		return errDamaged
	}
	c.values = c.dictionary
	return nil
}

// ownValues makes room for the values of a page that does not use the dictionary.
func (c *pageCursor[R, V]) ownValues(indexes []uint32) []V {
	for i := range indexes {
		indexes[i] = uint32(i)
	}
	c.plain = resized(c.plain, len(indexes))
	c.values = c.plain
	return c.plain
}

func (c *pageCursor[R, V]) Give(rows []R) {
	if c.values != nil {
		for i, index := range c.indexes[len(c.indexes)-c.left:][:len(rows)] {
			if index != null {
				c.set(&rows[i], c.values[index])
			}
		}
	}
	c.left -= len(rows)
}

func (c *pageCursor[R, V]) Skip(rows int) { c.left -= rows }
