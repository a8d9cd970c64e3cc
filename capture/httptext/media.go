// Package httptext reads the small syntaxes within an HTTP message: media types, percent-encoding,
// queries, forms, cookies and JSON.
//
// Its readers are lenient, where the standard library's refuse a whole text for one flaw or lose its
// order. Test tools send flawed requests on purpose, and those are the ones that matter most.
package httptext

import (
	"iter"
	"strings"
)

// The media types of forms.
const (
	FormType      = "application/x-www-form-urlencoded"
	MultipartType = "multipart/form-data"
)

// Essence is a media type in lower case, without its parameters.
func Essence(contentType string) string {
	essence, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(essence))
}

// IsJSON reports whether an Essence is application/json or ends in +json.
func IsJSON(essence string) bool {
	return essence == "application/json" || strings.HasSuffix(essence, "+json")
}

// IsXML reports whether an Essence ends in /xml or +xml.
func IsXML(essence string) bool {
	return strings.HasSuffix(essence, "/xml") || strings.HasSuffix(essence, "+xml")
}

// Parameters yields the name and value of each parameter of a media type, without spaces or quotes.
func Parameters(contentType string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		_, parameters, _ := strings.Cut(contentType, ";")
		for field := range split(parameters, ";") {
			if !yield(strings.TrimSpace(field.Name), strings.Trim(field.Value, " \t\"")) {
				return
			}
		}
	}
}

// Parameter returns the first parameter of a media type that has the name, in any letter case.
func Parameter(contentType, name string) (value string, found bool) {
	for given, value := range Parameters(contentType) {
		if strings.EqualFold(given, name) {
			return value, true
		}
	}
	return "", false
}

// IsUTF8 reports whether a media type names UTF-8 as its charset, or names none.
func IsUTF8(contentType string) bool {
	charset, _ := Parameter(contentType, "charset")
	charset = strings.Trim(charset, "'")
	return charset == "" || strings.EqualFold(charset, "utf-8") || strings.EqualFold(charset, "utf8")
}
