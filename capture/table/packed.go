package table

import (
	"encoding/binary"
	"errors"
	"slices"
)

// Parquet stores small numbers as a row of stretches. The head of each is a varint whose lowest bit
// tells the kind: 0 for one number and how often it repeats, 1 for eights of numbers packed into bits.

var errDamaged = errors.New("a page is damaged")

func appendRepeated(out []byte, count int, number uint32, width int) []byte {
	out = binary.AppendUvarint(out, uint64(count)<<1)
	return binary.LittleEndian.AppendUint32(out, number)[:len(out)+(width+7)/8]
}

// appendStretch makes a stretch of count numbers from what fill appends, which may stop short.
func appendStretch(out []byte, count, width int, fill func([]byte) []byte) []byte {
	eights := (count + 7) / 8
	out = binary.AppendUvarint(out, uint64(eights)<<1|1)
	end := len(out) + eights*width
	out = fill(out)
	return append(out, make([]byte, end-len(out))...)
}

// appendBits packs numbers of up to 32 bits, the lowest bit first.
func appendBits[N uint32 | int64](out []byte, numbers []N, width int) []byte {
	var pending uint64
	filled := 0
	for _, n := range numbers {
		pending |= uint64(n) << (filled & 63)
		if filled += width; filled >= 32 {
			out = binary.LittleEndian.AppendUint32(out, uint32(pending))
			pending, filled = pending>>32, filled-32
		}
	}
	return binary.LittleEndian.AppendUint32(out, uint32(pending))[:len(out)+(filled+7)/8]
}

// unpack fills numbers from stretches.
func unpack(numbers []uint32, in []byte, width int) error {
	for len(numbers) > 0 {
		head, n := binary.Uvarint(in)
		if n <= 0 || width > 32 || head > 1<<32 {
			return errDamaged
		}
		in = in[n:]
		count, size := int(head>>1), (width+7)/8
		if head&1 == 1 {
			count, size = 8*count, width*count
		}
		stretch := numbers[:min(count, len(numbers))]
		if head&1 == 1 && (len(stretch)*width+7)/8 <= len(in) {
			unpackBits(stretch, in, width)
		} else if head&1 == 0 && size <= len(in) {
			fill(stretch, uint32(word(in[:size])))
		} else {
			return errDamaged
		}
		numbers, in = numbers[len(stretch):], in[min(size, len(in)):]
	}
	return nil
}

func unpackBits(numbers []uint32, in []byte, width int) {
	mask := uint64(1)<<width - 1
	for i := range numbers {
		bit := i * width
		numbers[i] = uint32(word(in[bit>>3:]) >> (bit & 7) & mask)
	}
}

// word reads up to eight bytes.
func word(b []byte) uint64 {
	if len(b) >= 8 {
		return binary.LittleEndian.Uint64(b)
	}
	var whole [8]byte
	copy(whole[:], b)
	return binary.LittleEndian.Uint64(whole[:])
}

func fill(numbers []uint32, n uint32) {
	for i := range numbers {
		numbers[i] = n
	}
}

func resized[V any](s []V, n int) []V { return slices.Grow(s[:0], n)[:n] }
