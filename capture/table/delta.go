package table

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Positions and times differ little from row to row, and are stored as those differences: Parquet's
// DELTA_BINARY_PACKED. A block has the least of its differences, then each stretch's width, then
// what every difference is above that least, packed into bits.
const (
	deltaBlock     = 128
	deltaStretches = 4
	deltaStretch   = deltaBlock / deltaStretches
)

// appendDeltas fails if the differences in a block span more than 32 bits.
func appendDeltas(out []byte, numbers []int64) (_ []byte, ok bool) {
	for _, n := range [...]int{deltaBlock, deltaStretches, len(numbers)} {
		out = binary.AppendUvarint(out, uint64(n))
	}
	last := numbers[0]
	out = binary.AppendVarint(out, last)
	for block := range slices.Chunk(numbers[1:], deltaBlock) {
		var deltas [deltaBlock]int64
		for i, n := range block {
			deltas[i], last = n-last, n
		}
		least := slices.Min(deltas[:len(block)])
		var set [deltaStretches]uint64
		for i := range block {
			deltas[i] -= least
			set[i/deltaStretch] |= uint64(deltas[i])
		}
		out = binary.AppendVarint(out, least)
		for _, all := range set {
			if all>>32 != 0 {
				return nil, false
			}
			out = append(out, byte(bits.Len64(all)))
		}
		for i, all := range set {
			if all != 0 {
				out = appendBits(out, deltas[i*deltaStretch:][:deltaStretch], bits.Len64(all))
			}
		}
	}
	return out, true
}

// cutDeltas reads what appendDeltas writes.
func cutDeltas(into []int64, page []byte) error {
	for _, want := range [...]int{deltaBlock, deltaStretches, len(into)} {
		got, n := binary.Uvarint(page)
		if n <= 0 || got != uint64(want) {
			return errDamaged
		}
		page = page[n:]
	}
	last, n := binary.Varint(page)
	if n <= 0 {
		return errDamaged
	}
	into[0], page = last, page[n:]
	for block := range slices.Chunk(into[1:], deltaBlock) {
		least, n := binary.Varint(page)
		if n <= 0 || n+deltaStretches > len(page) {
			return errDamaged
		}
		widths := page[n:]
		page = widths[deltaStretches:]
		for stretch := range slices.Chunk(block, deltaStretch) {
			width := int(widths[0])
			if width > 32 || width*deltaStretch/8 > len(page) {
				return errDamaged
			}
			var above [deltaStretch]uint32
			unpackBits(above[:], page, width)
			for i := range stretch {
				last += least + int64(above[i])
				stretch[i] = last
			}
			widths, page = widths[1:], page[width*deltaStretch/8:]
		}
	}
	return nil
}
