package schema

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// digest hashes the sound value at i so that values equal in JSON Schema's sense hash alike: 1 and
// 1.0, or two objects whose members come in another order. At 128 bits, equal hashes are taken
// for equal values.
func (v *Validator) digest(i int) (sum xxh3.Uint128, end int) {
	b := v.body
	switch t := typeAt(b[i]); t {
	case String:
		end, escaped := scanString(b, i)
		return xxh3.Hash128Seed(v.decoded(i, end, escaped), uint64(t)), end
	case Number:
		end, _ = scanNumber(b, i)
		d := parseDecimal(b[i:end])
		v.scratch = binary.AppendVarint(append(v.scratch[:0], byte(d.sign())), d.point)
		v.scratch = append(append(v.scratch, d.head...), d.tail...)
		return xxh3.Hash128Seed(v.scratch, uint64(t)), end
	case Array, Object:
		return v.digestContainer(i, t)
	}
	end = scanWord(b, i)
	return xxh3.Hash128(b[i:end]), end
}

func (v *Validator) digestContainer(i int, t Type) (xxh3.Uint128, int) {
	b := v.body
	sum := xxh3.Uint128{Lo: uint64(t)}
	for i = skipSpace(b, i+1); b[i] != '}' && b[i] != ']'; {
		var name, value xxh3.Uint128
		if t == Object {
			name, i = v.digest(i)
			i = skipSpace(b, skipSpace(b, i)+1)
		}
		if value, i = v.digest(i); t == Array {
			sum = combine(sum, value)
		} else {
			// Addition does not depend on the order.
			pair := combine(name, value)
			sum.Hi, sum.Lo = sum.Hi+pair.Hi, sum.Lo+pair.Lo
		}
		if i = skipSpace(b, i); b[i] == ',' {
			i = skipSpace(b, i+1)
		}
	}
	return combine(sum, xxh3.Uint128{Hi: uint64(t)}), i + 1
}

func combine(a, b xxh3.Uint128) xxh3.Uint128 {
	var both [32]byte
	for i, word := range [...]uint64{a.Hi, a.Lo, b.Hi, b.Lo} {
		binary.LittleEndian.PutUint64(both[8*i:], word)
	}
	return xxh3.Hash128(both[:])
}
