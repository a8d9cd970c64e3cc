package table

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// dictionary numbers byte strings in order of first sight, and copies them straight into what will
// be its page. Only a repeat that shows at a glance is noticed as it comes. The others are left to
// merge, which has the processor's cache to itself.
type dictionary struct {
	isText bool
	// page holds each value after its length, and ends says where each stops.
	page []byte
	ends []uint32
	// indexes has the number of every value that was added.
	indexes []uint32
	// memos know recent strings by their address. Most are constants or come from a document.
	memos [1 << memoBits]memo
}

const (
	lengthBytes = 4
	memoBits    = 8
)

// memo keeps its string alive, so no other can come to have that address.
type memo struct {
	value  string
	number uint32
}

func (d *dictionary) memoOf(s string) *memo {
	const spread = 0x9E3779B97F4A7C15
	return &d.memos[uint64(uintptr(unsafe.Pointer(unsafe.StringData(s))))*spread>>(64-memoBits)]
}

func (m *memo) is(s string) bool {
	return unsafe.StringData(m.value) == unsafe.StringData(s) && len(m.value) == len(s)
}

// enter returns a number for s, and keeps no reference to it.
func (d *dictionary) enter(s string) uint32 {
	next := uint32(len(d.ends))
	if next > 0 && string(d.value(next-1)) == s {
		return next - 1
	}
	if d.isText && !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, "\uFFFD")
	}
	d.page = append(binary.LittleEndian.AppendUint32(d.page, uint32(len(s))), s...)
	d.ends = append(d.ends, uint32(len(d.page)))
	return next
}

func (d *dictionary) value(number uint32) []byte {
	if number == 0 {
		return d.page[lengthBytes:d.ends[0]]
	}
	return d.page[d.ends[number-1]+lengthBytes : d.ends[number]]
}

// merging is the working memory of merge.
type merging struct {
	// slots is an open hash table. A slot's low bits are a value's number plus one, and the bits that
	// this leaves are from its hash.
	slots      []uint32
	newNumbers []uint32
}

// merge leaves each value in the page once.
func (d *dictionary) merge(m *merging) {
	m.slots, m.newNumbers = resized(m.slots, 2<<bits.Len(uint(len(d.ends)))), resized(m.newNumbers, len(d.ends))
	clear(m.slots)
	slots, mask := m.slots, uint32(len(m.slots)-1)
	var start, keptBytes, kept uint32
	for i, end := range d.ends {
		entry := d.page[start:end]
		hash := xxh3.Hash(entry[lengthBytes:])
		at, tag := uint32(hash>>32)&mask, uint32(hash)&^mask
		for slots[at] != 0 && (slots[at]&^mask != tag || string(d.value(slots[at]&mask-1)) != string(entry[lengthBytes:])) {
			at = (at + 1) & mask
		}
		if slots[at] == 0 {
			if keptBytes < start {
				copy(d.page[keptBytes:], entry)
			}
			keptBytes += end - start
			d.ends[kept] = keptBytes
			kept++
			slots[at] = tag | kept
		}
		m.newNumbers[i], start = slots[at]&mask-1, end
	}
	if int(kept) < len(d.ends) {
		d.page, d.ends = d.page[:keptBytes], d.ends[:kept]
		for i, number := range d.indexes {
			d.indexes[i] = m.newNumbers[number]
		}
		clear(d.memos[:])
	}
}

func (d *dictionary) reset() {
	if len(d.ends) > 0 {
		clear(d.memos[:])
	}
	d.page, d.ends, d.indexes = d.page[:0], d.ends[:0], d.indexes[:0]
}
