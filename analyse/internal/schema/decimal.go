package schema

import (
	"bytes"
	"cmp"
	"math/big"
)

// decimal is a JSON number read exactly, as 0.digits × 10^point. Its digits, which have no zero at
// either end, are those of head and then tail; both are parts of the number's text.
type decimal struct {
	negative   bool
	head, tail []byte
	point      int64
}

func parseDecimal(text []byte) decimal {
	var d decimal
	text, d.negative = bytes.CutPrefix(text, []byte("-"))
	i := skipDigits(text, 0)
	d.head, d.point = text[:i], int64(i)
	if at(text, i) == '.' {
		end := skipDigits(text, i+1)
		d.tail, i = text[i+1:end], end
	}
	if i < len(text) {
		var exponent int64
		for _, c := range bytes.TrimLeft(text[i+1:], "+-") {
			exponent = min(exponent*10+int64(c-'0'), 1<<56)
		}
		if text[i+1] == '-' {
			exponent = -exponent
		}
		d.point += exponent
	}
	if d.head[0] == '0' {
		tail := bytes.TrimLeft(d.tail, "0")
		d.head, d.tail, d.point = nil, tail, d.point-int64(1+len(d.tail)-len(tail))
	}
	if d.tail = bytes.TrimRight(d.tail, "0"); len(d.tail) == 0 {
		d.head = bytes.TrimRight(d.head, "0")
	}
	if d.digits() == 0 {
		return decimal{}
	}
	return d
}

func (d decimal) digits() int { return len(d.head) + len(d.tail) }

// digit is the value of the digit at i, which is zero past the last.
func (d decimal) digit(i int) byte {
	switch {
	case i < len(d.head):
		return d.head[i] - '0'
	case i < d.digits():
		return d.tail[i-len(d.head)] - '0'
	}
	return 0
}

// scale is the power of ten of the last digit.
func (d decimal) scale() int64 { return d.point - int64(d.digits()) }

func (d decimal) whole() bool { return d.scale() >= 0 }

func (d decimal) sign() int {
	switch {
	case d.digits() == 0:
		return 0
	case d.negative:
		return -1
	}
	return 1
}

func (d decimal) compare(e decimal) int {
	if d.sign() != e.sign() {
		return cmp.Compare(d.sign(), e.sign())
	}
	order := cmp.Compare(d.point, e.point)
	for i := 0; order == 0 && i < max(d.digits(), e.digits()); i++ {
		order = cmp.Compare(d.digit(i), e.digit(i))
	}
	return order * d.sign()
}

// clamped is the size of a whole number, or unlimited if nothing could be counted that high.
func (d decimal) clamped() (n int) {
	if d.point > 18 {
		return unlimited
	}
	for i := range int(d.point) {
		n = n*10 + int(d.digit(i))
	}
	return n
}

// smallInteger reads a number that is only digits, and too few to overflow.
func smallInteger(text []byte) (n int64, ok bool) {
	sign := int64(1)
	if text[0] == '-' {
		sign, text = -1, text[1:]
	}
	if len(text) > 18 {
		return 0, false
	}
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + int64(c-'0')
	}
	return sign * n, true
}

// bound is a minimum or a maximum.
type bound struct {
	keyword, text    string
	upper, exclusive bool
	limit            decimal
	small            int64
	isSmall          bool
}

func (b *bound) allows(text []byte) bool {
	var order int
	if n, ok := smallInteger(text); ok && b.isSmall {
		order = cmp.Compare(n, b.small)
	} else {
		order = parseDecimal(text).compare(b.limit)
	}
	if order == 0 {
		return !b.exclusive
	}
	return order < 0 == b.upper
}

func (b *bound) words() string {
	switch {
	case b.upper && b.exclusive:
		return "less than " + b.text
	case b.upper:
		return "at most " + b.text
	case b.exclusive:
		return "more than " + b.text
	}
	return "at least " + b.text
}

// divisor is the value of multipleOf, as units × 10^scale.
type divisor struct {
	text  string
	units *big.Int
	scale int64
}

func newDivisor(d decimal, text string) *divisor {
	if d.sign() <= 0 {
		return nil
	}
	units, _ := new(big.Int).SetString(string(d.head)+string(d.tail), 10)
	return &divisor{text: text, units: units, scale: d.scale()}
}

func (m *divisor) divides(d decimal) bool {
	if d.sign() == 0 {
		return true
	}
	if d.scale() < m.scale {
		return false
	}
	// Each zero adds a factor 2 and a factor 5, and units has fewer of either than it has bits.
	digits := d.digits() + int(min(d.scale()-m.scale, int64(m.units.BitLen())))
	if m.units.BitLen() <= 60 {
		var rest uint64
		for i := range digits {
			rest = (rest*10 + uint64(d.digit(i))) % m.units.Uint64()
		}
		return rest == 0
	}
	rest, ten, digit := new(big.Int), big.NewInt(10), new(big.Int)
	for i := range digits {
		rest.Mod(rest.Add(rest.Mul(rest, ten), digit.SetInt64(int64(d.digit(i)))), m.units)
	}
	return rest.Sign() == 0
}
