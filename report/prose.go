package report

import (
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Number writes n with its thousands apart.
func Number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Counted writes n and its noun, as "1 fault" or "1,200 replies".
func Counted[N int | int64](n N, noun string) string {
	if stem, found := strings.CutSuffix(noun, "y"); found && n != 1 {
		noun = stem + "ies"
	} else if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Wrap breaks prose between words, where a terminal would break it inside one. Lines after the
// first are indented by two.
func Wrap(text string, width int) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		switch last := len(lines) - 1; {
		case last < 0:
			lines = append(lines, word)
		case utf8.RuneCountInString(lines[last]+word) >= width:
			lines = append(lines, "  "+word)
		default:
			lines[last] += " " + word
		}
	}
	return lines
}
