package httptext

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// FoldedSegment stands for an identifier in a folded path.
const FoldedSegment = "{id}"

// FoldPath drops a target's query and writes each identifier in its path as FoldedSegment, so that
// /projects/7/archive and /projects/8/archive read alike.
func FoldPath(target string) string {
	segments := strings.Split(Path(target), "/")
	for i, segment := range segments {
		if IsIdentifier(Decoded(segment)) {
			segments[i] = FoldedSegment
		}
	}
	return strings.Join(segments, "/")
}

// Path is a target without its query and fragment.
func Path(target string) string {
	target, _, _ = strings.Cut(target, "?")
	target, _, _ = strings.Cut(target, "#")
	return target
}

// LastSegment is what follows the last slash of a path.
func LastSegment(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// numberedWord matches the words with digits that routes are made of: v2, v1.1, v1beta1, oauth2, i18n, 2fa.
var numberedWord = sync.OnceValue(func() *regexp.Regexp {
	const version = `v\d{1,2}(\.\d+)*([a-z]+\d?)?`
	const words = `([a-z]+[-_.])*([a-z]{2,}\d|[a-z]*\d\d?[a-z]+)([-_.][a-z]+)*`
	return regexp.MustCompile(`^(?i:` + version + `|` + words + `)$`)
})

// longestWord is more than any segment that a person writes into a route.
const longestWord = 64

// IsIdentifier reports whether a decoded segment of a path is, by its look alone, a value and no part of the route.
// A name such as alice looks like a word, so only the rest of a run can show that it is one.
func IsIdentifier(segment string) bool {
	if len(segment) > longestWord || strings.ContainsFunc(strings.TrimPrefix(segment, "@"), isNeverInRoute) {
		return true
	}
	return strings.ContainsAny(segment, "0123456789") && !numberedWord().MatchString(segment)
}

func isNeverInRoute(c rune) bool {
	return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("-_.~:$", c)
}
