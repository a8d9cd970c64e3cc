package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var parameterPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^{}]*\}`) })

// Key is the method and template without the names of parameters, by which runs are compared. It is
// empty for an operation that is known only by name.
func (o Operation) Key() string {
	if o.Method == "" {
		return ""
	}
	return strings.ToUpper(o.Method) + " " + parameterPattern().ReplaceAllString(o.Path, "{}")
}

// Matcher returns a function that finds another report's operation among the known ones. Reports name
// parameters as they like, and some put the base path first.
func Matcher(known []Operation, basePath string) func(Operation) (Operation, bool) {
	exact, byKey, byName := map[string]Operation{}, map[string]Operation{}, map[OperationName]Operation{}
	for _, o := range slices.Backward(known) {
		exact[o.Method+" "+o.Path], byKey[o.Key()], byName[o.Name] = o, o, o
	}
	return func(o Operation) (match Operation, found bool) {
		if o.Method == "" {
			match, found = byName[o.Name]
			return match, found
		}
		for _, path := range []string{o.Path, cmp.Or(strings.TrimPrefix(o.Path, basePath), "/")} {
			// Two templates may differ only in their parameters' names, so the exact one is tried first.
			if match, found = exact[o.Method+" "+path]; !found {
				match, found = byKey[Operation{Method: o.Method, Path: path}.Key()]
			}
			if found {
				break
			}
		}
		return match, found
	}
}
