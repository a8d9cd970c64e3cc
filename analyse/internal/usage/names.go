package usage

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
)

// census says how often each name was seen in one object or query. It tells the names that an API's authors chose
// from those that a fuzzer made up, and from the keys of a map.
type census struct {
	// holders is how many objects or queries were counted.
	holders int64
	counts  map[string]int64
	// identifiers are values that the run has in its paths.
	identifiers map[string]bool
}

// An object has a crowd of names if more than mostRare of them are each in under a tenth of its instances. The optional
// members of a real object are fewer, or come together.
const mostRare = 20

func (c census) isRare(name string) bool {
	// More names than can be kept are a map even if each reply has them all, and then they dwarf any one name.
	return 10*c.counts[name] < c.holders || c.counts[AnyName] > c.holders || c.holders == 1 && len(c.counts) > mostNames
}

func (c census) isCrowd() bool {
	rare := 0
	for name := range c.counts {
		if c.isRare(name) {
			rare++
		}
	}
	return rare > mostRare
}

// data returns a test for the names in a reply that are values.
func (c census) data() func(name string) bool {
	crowded := c.isCrowd()
	identifiers := 0
	for name := range c.counts {
		if c.identifiers[name] {
			identifiers++
		}
	}
	return func(name string) bool {
		// One name that is also an identifier may be chance, but two are the keys of a map.
		return crowded && c.isRare(name) || identifiers > 1 && c.identifiers[name] || isValue(name)
	}
}

// fuzzerMarks are in the names that test tools give to the headers, parameters and members that they add.
var fuzzerMarks = []string{"schemathesis", "catsfuzzy", "x-cats-", "emextra", "x-restler-"}

// invented returns a test for the names in a request that a fuzzer made up. Most APIs ignore those and answer 2xx.
// Where one name is garbled, a fuzzer was at work, and the rest are believed only if they came with most requests.
func (c census) invented() func(name string) bool {
	isData := c.data()
	fuzzed := false
	for name := range c.counts {
		fuzzed = fuzzed || isGarbled(name)
	}
	return func(name string) bool {
		marks := func(mark string) bool { return strings.Contains(strings.ToLower(name), mark) }
		isUsual := 2*c.counts[name] > c.holders && c.counts[name] > 1
		return isData(name) || isGarbled(name) || slices.ContainsFunc(fuzzerMarks, marks) || fuzzed && !isUsual
	}
}

// isGarbled reports whether nobody would choose the name.
func isGarbled(name string) bool {
	isOdd := func(c rune) bool { return !unicode.IsPrint(c) || c > unicode.MaxASCII && !unicode.IsLetter(c) }
	return !utf8.ValidString(name) || strings.ContainsFunc(name, isOdd) || !strings.ContainsFunc(name, unicode.IsLetter)
}

// isValue reports whether a name looks like a number, an address, a generated identifier or a secret.
func isValue(name string) bool {
	digits := 0
	for _, c := range name {
		if unicode.IsDigit(c) {
			digits++
		}
	}
	switch {
	case name == AnyName, !utf8.ValidString(name), digits > 0 && !strings.ContainsFunc(name, unicode.IsLetter):
		return true
	case strings.Contains(name, "://"):
		return true
	case strings.Index(name, "@") > 0 && strings.Contains(name, ".") && !strings.Contains(name, "@odata"):
		return true
	}
	return digits > 4 && httptext.IsIdentifier(name) || IsSecret(name)
}

// IsSecret reports whether recorded text is masked, would be in an output, or looks like a short token.
func IsSecret(text string) bool {
	return mask.Holds(text) || isShortToken(text) || mask.ShareText(text) != text
}

// shortestToken is about the least that holds 120 random bits. An output masks only longer ones, since its reader
// needs the identifiers, but a document needs none.
const shortestToken = 20

// isShortToken tells random letters and digits from a name in camel case by the length of their words. A word is a
// number, or capitals and then small letters. Random ones average little over two characters.
func isShortToken(text string) bool {
	if len(text) < shortestToken || !strings.ContainsFunc(text, unicode.IsDigit) {
		return false
	}
	words, last := 1, rune(text[0])
	for _, c := range text {
		switches := unicode.IsLetter(last) && unicode.IsDigit(c) || unicode.IsDigit(last) && unicode.IsLetter(c)
		if switches || unicode.IsLower(last) && unicode.IsUpper(c) {
			words++
		}
		last = c
	}
	return strings.ContainsFunc(text, unicode.IsUpper) && 3*words > len(text)
}
