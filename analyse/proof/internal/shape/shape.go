// Package shape compares two JSON texts by their members and types, and ignores their values.
package shape

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
)

// Difference is one place where two texts differ. Before and After are a type, several joined by "|", or Absent.
type Difference struct{ Where, Before, After string }

// Absent stands for the type of a member that is not there.
const Absent = "absent"

// maxDepth is how far into a text shapes are compared.
const maxDepth = 32

// shape is what all the values at one place have been. The elements of an array share a place, and so do
// the members of a map whose keys are identifiers.
type shape struct {
	types   []string
	members map[string]*shape
	// items is nil if every array was empty, and keyed if no key was an identifier.
	items, keyed *shape
}

// Compare lists the differences between two bodies, in the order of their places. Bodies that are
// not JSON have no shape, so two such are alike.
func Compare(before, after []byte) []Difference {
	if bytes.Equal(before, after) {
		return nil
	}
	was, wasJSON := of(before)
	now, isJSON := of(after)
	if !wasJSON && !isJSON {
		return nil
	}
	return compare(nil, "$", was, now)
}

func of(body []byte) (s *shape, isJSON bool) {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	switch {
	case len(body) == 0:
		return &shape{types: []string{"empty"}}, false
	case !httptext.MayBeJSON(body) && string(body) != "null" || !json.Valid(body):
		return &shape{types: []string{"text"}}, false
	}
	return added(nil, body, 0), true
}

// added takes one more value into a shape, which may be nil.
func added(s *shape, value []byte, depth int) *shape {
	if s == nil {
		s = &shape{members: map[string]*shape{}}
	}
	name := typeOf(value)
	if name != "" && !slices.Contains(s.types, name) {
		s.types = append(s.types, name)
		slices.Sort(s.types)
	}
	if depth == maxDepth || name != "object" && name != "array" {
		return s
	}
	httptext.JSONChildren(value, func(key, child []byte) {
		switch {
		case name == "array":
			s.items = added(s.items, child, depth+1)
		case isIdentifier(key):
			s.keyed = added(s.keyed, child, depth+1)
		default:
			s.members[string(key)] = added(s.members[string(key)], child, depth+1)
		}
	})
	return s
}

// typeOf is empty for a mask, which may have been a number.
func typeOf(value []byte) string {
	switch value[0] {
	case '{':
		return "object"
	case '[':
		return "array"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	case '"':
		if start, end := mask.Find(value); start == 1 && end == len(value)-1 {
			return ""
		}
		return "string"
	}
	return "number"
}

var (
	// A name has its digits in one place, as sha256 and address2 have. An id or a time has more of them,
	// or in several places.
	identifier = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\d+$|\d\D+\d.*\d|\d{4}|[-_:/]\d{2,}$|^[0-9a-f]{8,}$`)
	})
	plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w@$-]+$`) })
)

func isIdentifier(key []byte) bool {
	return bytes.ContainsFunc(key, unicode.IsDigit) && identifier().Match(key) || mask.Holds(key)
}

func (s *shape) String() string {
	switch {
	case s == nil:
		return Absent
	case len(s.types) == 0:
		return "string"
	}
	return strings.Join(s.types, "|")
}

func compare(found []Difference, where string, was, now *shape) []Difference {
	if was == nil || now == nil || retyped(was.types, now.types) {
		return append(found, Difference{where, was.String(), now.String()})
	}
	if was.items != nil && now.items != nil {
		found = compare(found, where+"[*]", was.items, now.items)
	}
	if was.keyed != nil && now.keyed != nil {
		found = compare(found, where+".*", was.keyed, now.keyed)
	}
	if !slices.Contains(was.types, "object") || !slices.Contains(now.types, "object") {
		return found
	}
	both := maps.Clone(was.members)
	maps.Copy(both, now.members)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		step := "." + name
		if !plainName().MatchString(name) {
			step = "[" + strconv.Quote(name) + "]"
		}
		found = compare(found, where+step, was.members[name], now.members[name])
	}
	return found
}

// retyped reports whether a place now has a type that it never had. A list of which some items have a null
// where none had before holds other data, and has not changed its shape.
func retyped(was, now []string) bool {
	if len(was) == 0 {
		return false
	}
	shared := slices.ContainsFunc(now, func(name string) bool { return slices.Contains(was, name) })
	return slices.ContainsFunc(now, func(name string) bool {
		onlyData := shared && (name == "null" || slices.Equal(was, []string{"null"}))
		return !slices.Contains(was, name) && !onlyData
	})
}
