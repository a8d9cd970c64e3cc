package httptext

import (
	"encoding/hex"
	"net/url"
	"strings"
)

// AppendDecoded undoes percent-encoding. A percent sign that starts no escape stays, where net/url
// would refuse the whole text.
func AppendDecoded(dst []byte, text string) []byte {
	for {
		before, after, found := strings.Cut(text, "%")
		dst = append(dst, before...)
		if !found {
			return dst
		}
		var escaped [1]byte
		digits := after[:min(2, len(after))]
		if n, _ := hex.Decode(escaped[:], []byte(digits)); n == 1 {
			dst = append(dst, escaped[0])
			text = after[2:]
		} else {
			dst = append(dst, '%')
			text = after
		}
	}
}

// Decoded is AppendDecoded for a string, which it copies only if there is a percent sign.
func Decoded(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	return string(AppendDecoded(make([]byte, 0, len(text)), text))
}

// FormDecoded is Decoded for a query or a form, where a plus sign stands for a space.
func FormDecoded(text string) string {
	return Decoded(strings.ReplaceAll(text, "+", " "))
}

// Encoded percent-encodes a value so that it is safe in a path, a query and a form alike.
func Encoded(value string) string {
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}
