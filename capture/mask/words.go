package mask

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

// isPlain is true of words, phrases, numbers and dates: what an API says every day, and so what
// may stand somewhere else by chance.
func isPlain(value []byte) bool {
	var hasLetter, hasDigit bool
	humps := 0
	for i, c := range value {
		switch {
		case isDigit(c):
			hasDigit = true
		case isLetter(c):
			// A date has these two.
			hasLetter = hasLetter || c != 'T' && c != 'Z'
			if i > 0 && isUpper(c) && isLower(value[i-1]) {
				humps++
			}
		case strings.IndexByte("!#$%&*?^~", c) >= 0:
			return false
		}
	}
	const shortestHump = 5
	mixed := hasLetter && hasDigit
	return !mixed && humps*shortestHump <= len(value)
}

// isWordy is true of a plain value that is short enough to be met by chance.
func isWordy(value []byte) bool {
	const longestPhrase = 19
	return len(value) <= longestPhrase && isPlain(value)
}

// mayBeName is isPlain for the name of a member or a segment of a path, such as password2 or oauth2.
func mayBeName(value []byte) bool {
	if len(value) > 0 && isDigit(value[len(value)-1]) {
		value = value[:len(value)-1]
	}
	return isPlain(value)
}

func isSingleWord(value []byte) bool {
	return len(value) > 0 && skip(value, 0, isLetter) == len(value) && isPlain(value)
}

// looksGenerated is true of what a machine would hand out as a token.
func looksGenerated(value []byte) bool {
	return len(value) >= minInRun && !bytes.ContainsAny(value, " \"") && !isWordy(value)
}

// isFiller finds the long repetitions with which fuzzers try a limit.
func isFiller(value []byte) bool {
	const repeats = 4
	return bytes.Count(value, value[:minInExchange]) >= repeats
}

// isProbe finds the injections that security tools try as passwords. They are no secrets, and
// rules must see them.
func isProbe(value []byte) bool {
	if !bytes.ContainsAny(value, "(<'") {
		return false
	}
	return containsAny(bytes.ToLower(value), "sleep(", "waitfor delay", "<script", "javascript:", "onerror=", "onload=")
}

// complaints are words that an error message nearly always has one of.
var complaints = strings.Fields("must not is are required invalid should too cannot missing expired expected " +
	"blank empty incorrect wrong")

// isMessage tells "must not be blank" from a password. In a refusal or a list of errors, a message
// may be in any language, and in such a list it may be any single word.
func isMessage(value []byte, inRefusal, amongErrors bool) bool {
	hasSpace := bytes.IndexByte(value, ' ') > 0
	switch {
	case (inRefusal || amongErrors) && (hasSpace || !isASCII(value) && isPlain(value)):
		return true
	case amongErrors && isWordy(value):
		return true
	case !hasSpace && !isWordy(value):
		return false
	}
	words := bytes.FieldsFunc(value, func(c rune) bool { return strings.ContainsRune(" _-.,:;!", c) })
	return slices.ContainsFunc(words, func(word []byte) bool { return isOneOf(word, complaints...) })
}

func isASCII(text []byte) bool {
	return !slices.ContainsFunc(text, func(c byte) bool { return c >= utf8.RuneSelf })
}

// wordSet remembers texts by their hashes. When it is full it starts again, which can only lead
// to more masking.
type wordSet map[uint64]struct{}

const mostWords = 1 << 18

func (s wordSet) add(word []byte) {
	if len(s) >= mostWords {
		clear(s)
	}
	s[xxh3.Hash(word)] = struct{}{}
}

func (s wordSet) has(word []byte) bool {
	_, found := s[xxh3.Hash(word)]
	return found
}
