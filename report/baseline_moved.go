package report

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"sync"
)

// framePattern fits the frame that the message of a server error keeps, as in "at Price.java:10".
var framePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(at \S+\.[a-z]+):\d+`) })

// followMoves takes a fault that only this run has for one that only the baseline has, if they differ in nothing but
// the line of their frame. Any edit further up in a file moves that line. Each known fault answers for one at most, so
// a second bug with the same message in that file is still new.
func (d *differ) followMoves() {
	present := map[gateKey]bool{}
	for _, p := range d.Problems {
		for _, o := range p.ByOperation {
			present[d.key(d.placeOfOccurrence(o), p.ID, p.Cause)] = true
		}
	}
	gone := map[gateKey][]gateKey{}
	for _, key := range slices.SortedFunc(maps.Keys(d.before), compareByLine) {
		if !present[key] {
			gone[key.withoutLine()] = append(gone[key.withoutLine()], key)
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(present), compareByLine) {
		_, known := d.before[key]
		alike := gone[key.withoutLine()]
		if known || len(alike) == 0 {
			continue
		}
		d.before[key] = d.before[alike[0]]
		delete(d.before, alike[0])
		gone[key.withoutLine()] = alike[1:]
	}
}

func (k gateKey) withoutLine() gateKey {
	k.cause = framePattern().ReplaceAllString(k.cause, "$1")
	return k
}

// compareByLine puts line 9 before line 10, among causes that are otherwise alike.
func compareByLine(a, b gateKey) int {
	return cmp.Or(cmp.Compare(len(a.cause), len(b.cause)), cmp.Compare(a.cause, b.cause))
}
