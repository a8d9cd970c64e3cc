package tree

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file that a person wrote, in UTF-8 or, after a byte-order mark, UTF-16, into UTF-8.
// It replaces the bytes that are neither, and garbledAt is the line of the first, or 0.
func Decode(data []byte) (text []byte, garbledAt int, err error) {
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, 0, err
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, 0, errors.New("it holds NUL bytes, so it is compressed, or UTF-16 with no byte-order mark; save it as UTF-8 text")
	}
	sound, _, err := transform.Bytes(encoding.UTF8Validator, data)
	if err == nil {
		return sound, 0, nil
	}
	text, err = unicode.UTF8.NewDecoder().Bytes(data)
	return text, 1 + bytes.Count(sound, []byte("\n")), err
}
