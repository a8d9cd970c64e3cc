package contract

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// Router finds the operation of a request. It never changes, and is safe for concurrent use.
type Router struct {
	root branch
	// lowered holds the same templates in lower case. It is nil unless the server ignores case.
	lowered *branch
}

// branch is a node in the tree of segments.
type branch struct {
	literals map[string]*branch
	// patterns have parameters. They are in the order of compareSegments.
	patterns []*branch
	segment  segment
	leaves   []leaf
}

// leaf is an operation, or a path that has none, under one base path.
type leaf struct {
	path      *Path
	operation *Operation
	template  template
	// depth is the number of segments in the base path.
	depth int
}

// Route is where a request belongs.
type Route struct {
	// Operation is nil if the request is unmatched.
	Operation *Operation
	// Path is the operation's. For an unmatched request it is the best path that fits, if one does:
	// the request's method is then not declared for it.
	Path *Path
	// Rest is the request's path below the base path, still percent-encoded. It is set with Path.
	Rest string

	template template
}

// Router returns a router for the document's own base paths or, if basePath is not nil, for that one.
func (d *Document) Router(basePath *string) *Router { return d.RouterWith(basePath, Habits{}) }

// RouterWith is Router for a server that has habits.
func (d *Document) RouterWith(basePath *string, habits Habits) *Router {
	r := &Router{}
	if habits.AnyCase {
		r.lowered = &branch{}
	}
	spanning := map[string]bool{}
	for _, template := range habits.Spanning {
		spanning[template] = true
	}
	add := func(bases []string, t template, l leaf) {
		if basePath != nil {
			bases = []string{CleanBasePath(*basePath)}
		}
		l.template = t.spanningAt(l.path.Template, spanning)
		for _, base := range bases {
			r.add(base, l)
		}
	}
	for _, p := range d.Paths {
		for _, o := range p.Operations {
			add(o.basePaths, o.template, leaf{path: p, operation: o})
		}
		if len(p.Operations) == 0 {
			add(d.BasePaths, parseTemplate(p.Template), leaf{path: p})
		}
	}
	return r
}

func (r *Router) add(base string, l leaf) {
	var prefix template
	if base != "" {
		prefix = parseTemplate(base)
	}
	l.depth = len(prefix)
	whole := slices.Concat(prefix, l.template)
	r.root.grow(whole, l)
	if r.lowered != nil {
		r.lowered.grow(whole.lowered(), l)
	}
}

// grow adds the leaf below b.
func (b *branch) grow(t template, l leaf) {
	if len(t) == 0 {
		b.leaves = append(b.leaves, l)
		return
	}
	b.child(t[0]).grow(t[1:], l)
	if t[0].shape != nil {
		// One segment that misses the pattern is still a request to this operation, and an invalid one.
		narrow := t[0]
		narrow.reach = reach{}
		b.child(narrow).grow(t[1:], l)
	}
}

func (b *branch) child(s segment) *branch {
	if len(s.names) == 0 {
		if b.literals == nil {
			b.literals = map[string]*branch{}
		}
		text := string(s.literals[0])
		if b.literals[text] == nil {
			b.literals[text] = &branch{}
		}
		return b.literals[text]
	}
	for _, next := range b.patterns {
		if slices.EqualFunc(next.segment.literals, s.literals, bytes.Equal) && next.segment.String() == s.String() {
			return next
		}
	}
	next := &branch{segment: s}
	b.patterns = append(b.patterns, next)
	slices.SortStableFunc(b.patterns, func(x, y *branch) int { return compareSegments(&x.segment, &y.segment) })
	return next
}

// compareSegments puts first the one that fits fewer requests.
func compareSegments(a, b *segment) int {
	looseness := func(s *segment) int {
		switch {
		case s.shape != nil:
			return 0
		case !s.spans:
			return 1
		}
		return 2
	}
	return cmp.Or(b.literalLength()-a.literalLength(), looseness(a)-looseness(b))
}

// Route matches a method and a target, which is a path with or without a query. The path is split
// at its slashes and then decoded; literal segments beat parameters, from left to right; if the
// best path lacks the method, the next that has it is taken. Route allocates nothing unless a
// segment is longer than 256 bytes.
func (r *Router) Route(method, target string) Route { return r.root.route(method, target, false) }

// RouteExchange is Route for a request whose reply is known. Where the server ignores case, so does
// it, unless the reply is a 404: that may be about the path itself.
func (r *Router) RouteExchange(x *run.Exchange) Route {
	route := r.Route(x.Method, x.Target)
	if r.lowered == nil || x.Status == 404 || route.Path != nil && !route.Spans() {
		return route
	}
	// A catch-all fits any spelling, and must not take a request from the path that it was meant for.
	lowered := r.lowered.route(x.Method, x.Target, true)
	if route.Path != nil && lowered.Operation == nil {
		return route
	}
	return lowered
}

// Spans reports whether a parameter took several segments of the request's path.
func (r Route) Spans() bool { return strings.Count(r.Rest, "/") > len(r.template) }

func (b *branch) route(method, target string, lower bool) Route {
	path := cmp.Or(httptext.Path(target), "/")
	if path[0] != '/' {
		return Route{}
	}
	s := search{method: method, target: target}
	if lower {
		s.below(b, strings.ToLower(path))
	} else {
		s.below(b, path)
	}
	best := s.best
	// The path declares the method, but for another server. So this request shows nothing about the path.
	if best.path == nil || best.operation == nil && best.path.Operation(method) != nil {
		return Route{}
	}
	for range best.depth {
		_, path = nextSegment(path)
	}
	route := Route{Operation: best.operation, Path: best.path, Rest: path, template: best.template}
	if best.operation != nil && best.operation.twins != nil {
		return route.amongTwins()
	}
	return route
}

// nextSegment splits a path that starts with a slash. The rest is empty or starts with one too.
func nextSegment(path string) (segment, rest string) {
	if i := strings.IndexByte(path[1:], '/'); i >= 0 {
		return path[1 : i+1], path[i+1:]
	}
	return path[1:], ""
}

// search is the state of routing one request.
type search struct {
	method, target string
	// best holds the first path that fits, until an operation is found.
	best leaf
	// spans counts the ways in which parameters were tried over several segments.
	spans int
}

// mostSpans bounds the work on a very deep path. Past it, parameters take one segment each.
const mostSpans = 1000

// below reports whether it found the operation for the rest of a path.
func (s *search) below(b *branch, path string) bool {
	if path == "" {
		return s.among(b.leaves)
	}
	encoded, rest := nextSegment(path)
	var room [256]byte
	text := httptext.AppendDecoded(room[:0], encoded)
	if next := b.literals[string(text)]; next != nil && s.below(next, rest) {
		return true
	}
	for _, next := range b.patterns {
		if next.segment.fits(text) && s.below(next, rest) {
			return true
		}
	}
	return s.spanning(b, path, rest)
}

// spanning lets each parameter that may take several segments take one more at a time. Taking few
// leaves the most for the literal text that follows.
func (s *search) spanning(b *branch, path, rest string) bool {
	if !slices.ContainsFunc(b.patterns, func(next *branch) bool { return next.segment.spans }) {
		return false
	}
	for rest != "" && s.spans < mostSpans {
		s.spans++
		_, rest = nextSegment(rest)
		text := httptext.AppendDecoded(nil, path[1:len(path)-len(rest)])
		for _, next := range b.patterns {
			if next.segment.spans && next.segment.fits(text) && s.below(next, rest) {
				return true
			}
		}
	}
	return false
}

// among takes the operation for the method whose key asks the most of the query and gets it. If no
// key gets what it asks, the first is taken.
func (s *search) among(leaves []leaf) bool {
	found, bestScore := false, 0
	for _, l := range leaves {
		if s.best.path == nil {
			s.best = l
			s.best.operation = nil
		}
		if l.operation == nil || l.operation != l.path.Operation(s.method) {
			continue
		}
		if score := l.path.selectedBy(s.target); !found || score > bestScore {
			s.best = l
			found, bestScore = true, score
		}
	}
	return found
}
