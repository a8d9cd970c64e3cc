package contract

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/httptext"
)

const (
	// maxPrefixDepth is the most segments that an inferred base path has.
	maxPrefixDepth = 8
	// maxPrefixes bounds the memory of a Survey. A prefix first seen after that many is not counted.
	maxPrefixes = 10_000
)

// Survey works out the base path of an API that was deployed under another prefix than its
// document says. It is for one goroutine.
type Survey struct {
	declared, bare   *Router
	requests, fitted int
	prefixes         map[string]*support
}

// support is the evidence for one prefix.
type support struct {
	requests int
	paths    []*Path
}

// enoughPaths is how many of the document's paths must fit under a prefix to rule out chance.
const enoughPaths = 3

// Survey starts a survey.
func (d *Document) Survey() *Survey {
	return &Survey{declared: d.Router(nil), bare: d.Router(new("")), prefixes: map[string]*support{}}
}

// Add counts one request.
func (s *Survey) Add(method, target string) {
	s.requests++
	if s.declared.Route(method, target).Operation != nil {
		s.fitted++
		return
	}
	path := httptext.Path(target)
	for depth, rest := 0, path; depth <= maxPrefixDepth && strings.HasPrefix(rest, "/"); depth++ {
		// A template such as /{id} fits the end of any path, and so shows nothing.
		if o := s.bare.Route(method, rest).Operation; o != nil &&
			slices.ContainsFunc(o.template, func(g segment) bool { return g.literalLength() > 0 }) {
			s.count(path[:len(path)-len(rest)], o.Path)
		}
		_, rest = nextSegment(rest)
	}
}

func (s *Survey) count(prefix string, p *Path) {
	e := s.prefixes[prefix]
	if e == nil {
		if len(s.prefixes) >= maxPrefixes {
			return
		}
		e = &support{}
		s.prefixes[strings.Clone(prefix)] = e
	}
	if e.requests++; len(e.paths) < enoughPaths && !slices.Contains(e.paths, p) {
		e.paths = append(e.paths, p)
	}
}

// BasePath returns the prefix under which most requests fit, if the document's own base paths fit
// next to none: a tenth as many or fewer. Otherwise inferred is false.
func (s *Survey) BasePath() (basePath string, inferred bool) {
	best := &support{}
	for prefix, e := range s.prefixes {
		// Of two that fit as many, the shorter leaves more of the path explained by the document.
		if cmp.Or(e.requests-best.requests, len(basePath)-len(prefix), strings.Compare(basePath, prefix)) > 0 {
			basePath, best = prefix, e
		}
	}
	convincing := len(best.paths) >= enoughPaths || 2*best.requests >= s.requests
	if best.requests == 0 || !convincing || best.requests < 10*s.fitted {
		return "", false
	}
	return basePath, true
}
