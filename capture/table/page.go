package table

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
)

// values is how many rows are not NULL.
func (c *chunk) values() int { return max(len(c.numbers), len(c.strings.indexes)) }

// index completes the chunk's dictionary.
func (c *chunk) index(m *merging) {
	if c.physical == parquet.Types.ByteArray {
		c.strings.merge(m)
	} else if c.physical == parquet.Types.Int32 && len(c.numbers) > 0 {
		c.indexNumbers()
	}
}

// indexNumbers gives a dictionary to numbers that lie close together, such as statuses.
func (c *chunk) indexNumbers() {
	d, least := &c.strings, slices.Min(c.numbers)
	d.reset()
	// places has the place of each number in the dictionary, from 1.
	var places [1024]uint32
	for _, n := range c.numbers {
		above := uint64(n - least)
		if above >= uint64(len(places)) {
			d.reset()
			return
		}
		if places[above] == 0 {
			d.page = binary.LittleEndian.AppendUint32(d.page, uint32(n))
			d.ends = append(d.ends, uint32(len(d.page)))
			places[above] = uint32(len(d.ends))
		}
		d.indexes = append(d.indexes, places[above]-1)
	}
}

// repeats reports whether the chunk is written with its dictionary.
func (c *chunk) repeats() bool { return len(c.strings.ends) < len(c.strings.indexes) }

// appendPage lays the chunk out as one data page: which rows are NULL, then the values of the others.
func (c *chunk) appendPage(out []byte, rows int) ([]byte, parquet.Encoding) {
	start := len(out)
	out = append(out, make([]byte, lengthBytes)...)
	if values := c.values(); values == 0 || values == rows {
		out = appendRepeated(out, rows, uint32(min(values, 1)), 1)
	} else {
		out = appendStretch(out, rows, 1, func(out []byte) []byte { return append(out, c.present...) })
	}
	binary.LittleEndian.PutUint32(out[start:], uint32(len(out)-start-lengthBytes))

	if c.physical == parquet.Types.Int64 && len(c.numbers) > 0 {
		if page, ok := appendDeltas(out, c.numbers); ok {
			return page, parquet.Encodings.DeltaBinaryPacked
		}
	}
	switch {
	case c.repeats():
		return appendIndexes(out, c.strings.indexes, len(c.strings.ends)), parquet.Encodings.RLEDict
	case c.physical == parquet.Types.ByteArray:
		out = append(out, c.strings.page...)
	case c.physical == parquet.Types.Boolean:
		out = appendBits(out, c.numbers, 1)
	default:
		out = appendNumbers(out, c.numbers, c.physical.ByteSize())
	}
	return out, parquet.Encodings.Plain
}

func appendIndexes(out []byte, indexes []uint32, distinct int) []byte {
	width := max(1, bits.Len(uint(distinct-1)))
	if out = append(out, byte(width)); distinct == 1 {
		return appendRepeated(out, len(indexes), 0, width)
	}
	return appendStretch(out, len(indexes), width, func(out []byte) []byte { return appendBits(out, indexes, width) })
}

func appendNumbers(out []byte, numbers []int64, size int) []byte {
	for _, n := range numbers {
		out = binary.LittleEndian.AppendUint64(out, uint64(n))[:len(out)+size]
	}
	return out
}

// statistics let a query pass over a row group. None does so by the least and greatest of a byte string.
func (c *chunk) statistics(rows int) (s metadata.EncodedStatistics) {
	s.SetNullCount(int64(rows - c.values()))
	if len(c.numbers) > 0 {
		s.Signed = c.physical != parquet.Types.Boolean
		s.SetMin(appendNumbers(nil, []int64{slices.Min(c.numbers)}, c.physical.ByteSize()))
		s.SetMax(appendNumbers(nil, []int64{slices.Max(c.numbers)}, c.physical.ByteSize()))
	}
	return s
}
