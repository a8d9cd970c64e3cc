package contract

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// reach is how many segments of a path a parameter takes.
type reach struct {
	// spans means one or more. Otherwise it takes exactly one.
	spans bool
	// shape, if it is not nil, is what the text of several segments must match.
	shape *regexp.Regexp
}

func (r reach) String() string {
	switch {
	case r.shape != nil:
		return r.shape.String()
	case r.spans:
		return "**"
	}
	return ""
}

// parameterIn reads what stands between braces. OpenAPI has only {name}. Gateways and frameworks also
// write {name+}, {+name}, {name*}, {*name}, {name:path} and {name=shelves/*}.
func parameterIn(braced string) (name string, r reach) {
	if name, glob, found := strings.Cut(braced, "="); found {
		return name, reachOfGlob(glob)
	}
	name = strings.Trim(strings.TrimSuffix(braced, ":path"), "+*")
	return name, reach{spans: name != braced}
}

func reachOfGlob(glob string) reach {
	if glob == "*" {
		return reach{}
	}
	if glob == "**" {
		return reach{spans: true}
	}
	pattern := strings.NewReplacer(`\*\*`, ".+", `\*`, "[^/]+").Replace(regexp.QuoteMeta(glob))
	return reachOfPattern(pattern)
}

func reachOfPattern(pattern string) reach {
	// A pattern that Go cannot read leaves the shape open. Validation reads it, or reports it.
	shape, _ := regexp.Compile("^(?:" + pattern + ")$")
	return reach{spans: true, shape: shape}
}

var negatedClass = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\^(\\.|[^\]])*\]`) })

// declaredReach is what the declaration of a path parameter says.
func (r *reader) declaredReach(parameter *tree.Node) reach {
	declared, _ := r.files.Follow(r.schemaOf(parameter))
	pattern := declared.Get("pattern").Text()
	switch {
	case parameter.Get("x-multi-segment").True(), parameter.Get("x-ms-skip-url-encoding").True():
		return reach{spans: true}
	case declared.Get("format").Text() == "path":
		return reach{spans: true}
	case strings.Contains(pattern, "/") && strings.Contains(negatedClass().ReplaceAllString(pattern, ""), "/"):
		return reachOfPattern(pattern)
	}
	return reach{}
}

// widen gives the named parameter a reach, unless the template itself has given it one.
func (t template) widen(name string, r reach) {
	for i := range t {
		if s := &t[i]; slices.Equal(s.names, []string{name}) && !s.spans {
			s.reach = r
		}
	}
}

// spanningAt copies t, and lets each parameter span that ends one of the given templates. key is t as it was written.
func (t template) spanningAt(key string, templates map[string]bool) template {
	if len(templates) == 0 {
		return t
	}
	t = slices.Clone(t)
	prefix := ""
	for i, part := range splitOutsideBraces(strings.TrimPrefix(key, "/")) {
		prefix += "/" + part
		if i < len(t) && templates[prefix] {
			t[i].spans = true
		}
	}
	return t
}
