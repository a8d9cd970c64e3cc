// Package fold takes identifiers out of text, so that what differs only in them is counted as one. It goes by the look
// of the text alone and never by the rest of the run, so that the same text folds the same way in every run.
package fold

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/rejudge/rejudge/capture/mask"
)

// Placeholder stands for an identifier in a path.
const Placeholder = "{id}"

// Path replaces each segment of a path that looks like an identifier, so that /orders/17 becomes /orders/{id}.
func Path(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if isIdentifier(segment) {
			segments[i] = Placeholder
		}
	}
	return strings.Join(segments, "/")
}

// nameWithDigit fits versions, such as v1.1 and v2beta1, and the usual names that have a digit.
var nameWithDigit = regexp.MustCompile(`(?i)^(v\d{1,2}(\.\d+)?((alpha|beta)\d*)?` +
	`|([a-z.-]+[.-])?(oauth[12]|saml2|2fa|u2f|k8s|s3|ec2|b2b|i18n|l10n|ipv[46]|base64|sha256|x509|utf-?8)([.-][a-z.-]+)?)$`)

func isIdentifier(segment string) bool {
	switch {
	case strings.ContainsFunc(segment, func(c rune) bool { return c == '%' || c == '@' || c > unicode.MaxASCII }):
		return true
	case strings.ContainsAny(segment, "0123456789"):
		return !nameWithDigit.MatchString(segment)
	}
	return IsRandom(segment) || mask.Holds(segment)
}

// IsRandom reports whether a word looks drawn at random even if it has next to no digits: it is long and hexadecimal,
// or changes case more often than a name in camel case does.
func IsRandom(word string) bool {
	const shortestHex, shortestMixed = 8, 10
	if len(word) >= shortestHex && strings.Trim(word, "0123456789abcdefABCDEF-") == "" {
		return true
	}
	capitals, rises := 0, 0
	afterSmall := false
	for _, c := range word {
		if unicode.IsUpper(c) {
			capitals++
			if afterSmall {
				rises++
			}
		}
		afterSmall = unicode.IsLower(c)
	}
	return len(word) >= shortestMixed && capitals*10 >= len(word)*3 && rises*8 >= len(word)
}
