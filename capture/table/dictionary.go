package table

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

// dictionary numbers byte strings in order of first sight, and copies each only once: straight into
// what will be its page.
type dictionary struct {
	isText bool
	// page holds each distinct value after its length, and ends says where each stops.
	page []byte
	ends []uint32
	// indexes has the number of every value that was added, and last is the latest value.
	indexes []uint32
	last    []byte
	// slots is an open hash table. A slot's low bits are a value's number plus one, and the bits that
	// this leaves are from its hash.
	slots []uint32
}

const lengthBytes = 4

// again adds s if it is the value added last.
func (d *dictionary) again(s string) bool {
	n := len(d.indexes)
	if n == 0 || string(d.last) != s {
		return false
	}
	d.indexes = append(d.indexes, d.indexes[n-1])
	return true
}

func (d *dictionary) home(hash uint64) uint32 { return uint32(hash>>32) & uint32(len(d.slots)-1) }

// add keeps no reference to s.
func (d *dictionary) add(s string, hash uint64) {
	mask := uint32(len(d.slots) - 1)
	at, tag := d.home(hash), uint32(hash)&^mask
	for ; d.slots[at] != 0; at = (at + 1) & mask {
		if number := d.slots[at] ^ tag; number <= mask {
			if value := d.value(number - 1); string(value) == s {
				d.indexes, d.last = append(d.indexes, number-1), value
				return
			}
		}
	}
	if d.isText && !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, "\uFFFD")
		d.add(s, xxh3.HashString(s))
		return
	}
	d.page = append(binary.LittleEndian.AppendUint32(d.page, uint32(len(s))), s...)
	d.indexes, d.last = append(d.indexes, uint32(len(d.ends))), d.page[len(d.page)-len(s):]
	d.ends = append(d.ends, uint32(len(d.page)))
	if d.slots[at] = tag | uint32(len(d.ends)); 2*len(d.ends) > len(d.slots) {
		d.grow()
	}
}

func (d *dictionary) value(number uint32) []byte {
	if number == 0 {
		return d.page[lengthBytes:d.ends[0]]
	}
	return d.page[d.ends[number-1]+lengthBytes : d.ends[number]]
}

func (d *dictionary) grow() {
	d.slots = make([]uint32, 2*len(d.slots))
	mask := uint32(len(d.slots) - 1)
	for number := range uint32(len(d.ends)) {
		hash := xxh3.Hash(d.value(number))
		at := d.home(hash)
		for d.slots[at] != 0 {
			at = (at + 1) & mask
		}
		d.slots[at] = uint32(hash)&^mask | (number + 1)
	}
}

func (d *dictionary) reset() {
	clear(d.slots)
	d.page, d.ends, d.indexes, d.last = d.page[:0], d.ends[:0], d.indexes[:0], nil
}
