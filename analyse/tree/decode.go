package tree

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file that a person wrote, in UTF-8 or, after a byte-order mark, UTF-16, into UTF-8.
// A byte that is neither is read as Windows-1252, which older Windows tools write. That is a guess,
// so guessedAt is the line of the first such byte, or 0.
func Decode(data []byte) (text []byte, guessedAt int, err error) {
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, 0, err
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, 0, errors.New("it holds NUL bytes, so it is compressed, or UTF-16 with no byte-order mark; save it as UTF-8 text")
	}
	if utf8.Valid(data) {
		return data, 0, nil
	}
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			if r = charmap.Windows1252.DecodeByte(data[0]); guessedAt == 0 {
				guessedAt = 1 + bytes.Count(text, []byte("\n"))
			}
		}
		text, data = utf8.AppendRune(text, r), data[size:]
	}
	return text, guessedAt, nil
}
