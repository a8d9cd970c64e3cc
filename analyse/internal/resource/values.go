package resource

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/rejudge/rejudge/analyse/internal/schema"
)

func isEmpty(text string) bool { return text == "" || text == "0" || text == "false" }

// tidy passes over what servers change in a name: case, spaces and punctuation.
func tidy(text string) string {
	return strings.Map(func(c rune) rune {
		if !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			return -1
		}
		return unicode.ToLower(c)
	}, text)
}

// rewritten finds a time of day, an IPv6 address, a quantity such as 90m, or a URL with an IPv6 host, a default port,
// a dot segment or a space.
var rewritten = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\d:\d\d:\d\d|^[[:xdigit:]]*:[[:xdigit:]]*:[[:xdigit:]:./]*$|` +
		`^[\d.]+ ?[A-Za-z]{1,3}$|://.*(\[|:(80|443)\b|/\.| )`)
})

// isPlain reports whether any server should keep the value as it came. Servers round fractions,
// rewrite dates and some addresses, strip markup and take an empty string for none.
func isPlain(text []byte) bool {
	if schema.IsNumber(text) {
		n, _ := strconv.ParseFloat(string(text), 64)
		return math.Abs(n) < 1<<31 && n == math.Round(n*100)/100
	}
	isOdd := func(c rune) bool { return c < ' ' || c > '~' || strings.ContainsRune(`<>&"'\%`, c) }
	isWord := func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }
	if bytes.ContainsFunc(text, isOdd) || !bytes.ContainsFunc(text, isWord) {
		return false
	}
	beginsWithDigit := unicode.IsDigit(rune(text[0]))
	if beginsWithDigit && len(text) >= 5 {
		isDate := text[4] == '-' && unicode.IsDigit(rune(text[3])) || text[2] == '/'
		if isDate || text[2] == ':' {
			return false
		}
	}
	return !beginsWithDigit && !bytes.Contains(text, []byte(":")) || !rewritten().Match(text)
}
