package mask

import "github.com/rejudge/rejudge/capture/run"

// Blurs reports whether a text holds a mask with no number, which may stand for any value. A text
// whose masks all have numbers is equal to another just when the two were equal on the wire.
func Blurs[T ~string | ~[]byte](text T) bool {
	for rest := []byte(text); ; {
		start, end := Find(rest)
		if start < 0 {
			return Holds(rest)
		}
		if end == start+len(run.Mask) || !isDigit(rest[start+len(run.Mask)+1]) || Holds(rest[:start]) {
			return true
		}
		rest = rest[end:]
	}
}
