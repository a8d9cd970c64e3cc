package comparison

import (
	"fmt"
	"strings"

	"github.com/rejudge/rejudge/report/escape"
)

// names hands out names that are safe for a file and for a LaTeX label, each of them once.
type names map[string]bool

// longestName leaves room for a prefix and an ending in a file's name.
const longestName = 150

func (taken names) claim(wanted string) string {
	stem := strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' {
			return c
		}
		return '_'
	}, escape.Cut(wanted, longestName))
	name := stem
	// Some file systems take no notice of case.
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprint(stem, "-", n)
	}
	taken[strings.ToLower(name)] = true
	return name
}
