// Package restgym counts the operations that a run covered in RESTgym's way.
package restgym

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
)

// Matcher credits requests to operations as RESTgym does, which is not as OpenAPI does. It is safe
// for concurrent use.
type Matcher struct{ byMethod map[string][]pattern }

type pattern struct {
	operation int
	// literals are texts that every match holds, which rules most patterns out cheaply.
	literals   []string
	expression *regexp.Regexp
}

// New compiles a document's templates. It fails, as RESTgym does, on one that is no regular expression.
func New(d *contract.Document) (*Matcher, error) {
	m := &Matcher{map[string][]pattern{}}
	parameter := regexp.MustCompile(`\{[^}]*\}`)
	for _, o := range d.Operations {
		template := strings.TrimSuffix(o.Template, "/")
		expression, err := regexp.Compile(parameter.ReplaceAllString(template, "[^/]*") + "/?")
		if err != nil {
			return nil, err
		}
		literals := parameter.Split(template, -1)
		if slices.ContainsFunc(literals, func(text string) bool { return regexp.QuoteMeta(text) != text }) {
			literals = nil
		}
		m.byMethod[o.Method] = append(m.byMethod[o.Method], pattern{o.Index, literals, expression})
	}
	return m, nil
}

// Credit returns the index of the operation that a request answered with 2xx counts for, or -1.
// wanted says which operations are still of interest: if none of those can match, it is also -1.
func (m *Matcher) Credit(method, target string, wanted func(operation int) bool) int {
	if method == "HEAD" {
		method = "GET"
	}
	path, _, _ := strings.Cut(target, "?")
	path = strings.ReplaceAll(path, "//", "/")
	patterns := m.byMethod[method]
	for i, p := range patterns {
		if wanted(p.operation) && p.matches(path) {
			if slices.ContainsFunc(patterns[:i], func(earlier pattern) bool { return earlier.matches(path) }) {
				return -1
			}
			return p.operation
		}
	}
	return -1
}

// matches reports whether the leftmost match ends where the path does.
func (p pattern) matches(path string) bool {
	for _, literal := range slices.Backward(p.literals) {
		if !strings.Contains(path, literal) {
			return false
		}
	}
	match := p.expression.FindStringIndex(path)
	return match != nil && match[1] == len(path)
}
