package trigger

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A condition is something that a request does with one input, such as sending it negative.
type condition struct {
	input string
	trait trait
	// value is the enum's value or the truth value, for the trait equals.
	value string
}

// A trait is a way in which a value stands out. Of two that fit the same requests, the earlier is named.
type trait int

const (
	absent trait = iota
	null
	empty
	mistyped
	unknown
	negative
	zero
	beyond64Bits
	beyond32Bits
	large
	over10000Long
	over1000Long
	over255Long
	long
	hasNUL
	hasControl
	hasEmoji
	hasNonASCII
	hasQuote
	hasBackslash
	hasPercent
	hasSlash
	hasAngle
	hasOdd
	hasSpace
	equals
	present
)

var traitTexts = [...]string{
	absent:        "is absent",
	null:          "is null",
	empty:         "is empty",
	mistyped:      "has the wrong type",
	unknown:       "names something that the run never showed to exist",
	negative:      "is negative",
	zero:          "is zero",
	beyond64Bits:  "is very large (beyond 64 bits)",
	beyond32Bits:  "is very large (beyond 32 bits)",
	large:         "is very large (a million or more)",
	over10000Long: "is very long (over 10,000)",
	over1000Long:  "is very long (over 1,000)",
	over255Long:   "is very long (over 255)",
	long:          "is very long (100 or more)",
	hasNUL:        "holds an odd character (NUL)",
	hasControl:    "holds an odd character (a control character)",
	hasEmoji:      "holds an odd character (beyond U+FFFF, as emoji are)",
	hasNonASCII:   "holds an odd character (beyond ASCII)",
	hasQuote:      "holds an odd character (a quote)",
	hasBackslash:  "holds an odd character (a backslash)",
	hasPercent:    "holds an odd character (a percent sign)",
	hasSlash:      "holds an odd character (a slash)",
	hasAngle:      "holds an odd character (< or >)",
	hasOdd:        "holds an odd character",
	hasSpace:      "holds a space",
	present:       "is present",
}

func (c condition) String() string {
	if c.trait == equals {
		return c.input + " is " + c.value
	}
	return c.input + " " + traitTexts[c.trait]
}

// traits is a set.
type traits uint32

func (s *traits) addIf(t trait, holds bool) {
	if holds {
		*s |= 1 << t
	}
}

func (s traits) has(t trait) bool { return s&(1<<t) != 0 }

func numberTraits(n float64) (s traits) {
	s.addIf(negative, n < 0)
	s.addIf(zero, n == 0)
	s.addIf(large, math.Abs(n) >= 1e6)
	s.addIf(beyond32Bits, n > math.MaxInt32 || n < math.MinInt32)
	s.addIf(beyond64Bits, math.Abs(n) >= math.MaxInt64)
	return s
}

// lengthTraits takes the characters of a text, or the elements of an array.
func lengthTraits(length int) (s traits) {
	s.addIf(empty, length == 0)
	s.addIf(long, length >= 100)
	s.addIf(over255Long, length > 255)
	s.addIf(over1000Long, length > 1000)
	s.addIf(over10000Long, length > 10_000)
	return s
}

// ordinarySigns are those of names, dates and addresses.
var ordinarySigns = []rune(" -_.,:@+")

func textTraits(text string) traits {
	s := lengthTraits(utf8.RuneCountInString(text))
	for _, c := range text {
		if c < utf8.RuneSelf && (unicode.IsLetter(c) || unicode.IsDigit(c)) {
			continue
		}
		s.addIf(hasSpace, c == ' ')
		s.addIf(hasOdd, !slices.Contains(ordinarySigns, c))
		s.addIf(hasNUL, c == 0)
		s.addIf(hasControl, unicode.IsControl(c))
		s.addIf(hasEmoji, c > 0xFFFF)
		s.addIf(hasNonASCII, c > unicode.MaxASCII)
		s.addIf(hasQuote, strings.ContainsRune(`'"`, c))
		s.addIf(hasBackslash, c == '\\')
		s.addIf(hasPercent, c == '%')
		s.addIf(hasSlash, c == '/')
		s.addIf(hasAngle, c == '<' || c == '>')
	}
	return s
}
