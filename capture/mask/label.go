package mask

import (
	"bytes"
	"strconv"

	"github.com/rejudge/rejudge/capture/run"
)

// label is a secret's number, or 0 if it has none.
type label int32

func (l label) append(text []byte) []byte {
	text = append(text, run.Mask...)
	if l == 0 {
		return text
	}
	return strconv.AppendInt(append(text, '.'), int64(l), 10)
}

func (l label) String() string {
	var room [len(run.Mask + ".2147483647")]byte
	return string(l.append(room[:0]))
}

// labelOf reads the number of a mask. One that is too large to have been given out reads as none.
func labelOf(mask []byte) label {
	digits := bytes.TrimPrefix(mask, []byte(run.Mask+"."))
	number, err := strconv.ParseUint(string(digits), 10, 30)
	if err != nil {
		return 0
	}
	return label(number)
}

// foreignMasks are what Schemathesis and RESTler write in place of a secret.
var foreignMasks = [...]string{"[Filtered]", "%5BFiltered%5D", "_OMITTED_AUTH_TOKEN_"}

func isForeignMask(value []byte) bool {
	for _, foreign := range foreignMasks {
		if string(value) == foreign {
			return true
		}
	}
	return false
}

// Holds reports whether some of a value is a mask, ours or another tool's. What was on the wire is
// then unknown, so the value must not be judged or sent.
func Holds[T ~string | ~[]byte](value T) bool {
	text := []byte(value)
	for _, foreign := range foreignMasks {
		if bytes.Contains(text, []byte(foreign)) {
			return true
		}
	}
	return bytes.Contains(text, []byte(run.Mask))
}

// Blurs reports whether a text holds a mask with no number, which may stand for any value. A text
// whose masks all have numbers is equal to another just when the two were equal on the wire.
func Blurs[T ~string | ~[]byte](text T) bool {
	rest := []byte(text)
	for {
		start, end := Find(rest)
		if start < 0 {
			return Holds(rest)
		}
		if labelOf(rest[start:end]) == 0 || Holds(rest[:start]) {
			return true
		}
		rest = rest[end:]
	}
}

// Find returns where the first of our masks, or of RESTest's, lies in a text, with its number or
// scheme name. Both ends are -1 if there is none.
func Find(text []byte) (start, end int) {
	start = bytes.Index(text, []byte(run.Mask))
	if start < 0 {
		return -1, -1
	}
	end = start + len(run.Mask)
	switch {
	case end+1 >= len(text) || text[end] != '.':
		return start, end
	case isDigit(text[end+1]):
		return start, skip(text, end+1, isDigit)
	case isLetter(text[end+1]):
		return start, skip(text, end+1, isWord)
	}
	return start, end
}

// masksIn lists the masks that a text already has.
func masksIn(text []byte) (masks []span) {
	for from := 0; ; {
		start, end := Find(text[from:])
		if start < 0 {
			return masks
		}
		masks = append(masks, span{from + start, from + end})
		from += end
	}
}

func isMask(value []byte) bool {
	start, end := Find(value)
	return start == 0 && end == len(value)
}
