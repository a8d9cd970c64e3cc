package contract

import "strings"

// AppendDecoded undoes percent-encoding. A percent sign that starts no escape stays, where net/url
// would refuse the whole text.
func AppendDecoded(dst []byte, text string) []byte {
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if high, low := hexDigit(text[i+1]), hexDigit(text[i+2]); high|low < 16 {
				c, i = high<<4|low, i+2
			}
		}
		dst = append(dst, c)
	}
	return dst
}

// Decoded is AppendDecoded for a string, which it copies only if there is a percent sign.
func Decoded(text string) string {
	if strings.IndexByte(text, '%') < 0 {
		return text
	}
	return string(AppendDecoded(make([]byte, 0, len(text)), text))
}

func hexDigit(c byte) byte {
	switch {
	case c-'0' < 10:
		return c - '0'
	case c|0x20-'a' < 6:
		return c | 0x20 - 'a' + 10
	}
	return 0xff
}
