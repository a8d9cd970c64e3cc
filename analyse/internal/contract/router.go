package contract

import (
	"bytes"
	"slices"
	"strings"
	"unsafe"

	"github.com/rejudge/rejudge/capture/httptext"
)

// Router finds the operation of a request. It never changes, and is safe for concurrent use.
type Router struct{ root branch }

// branch is a node in the tree of segments.
type branch struct {
	literals map[string]*branch
	// patterns have parameters. The one with the most literal text is first.
	patterns []*branch
	segment  segment
	leaves   []leaf
}

// leaf is an operation, or a path that has none, under one base path.
type leaf struct {
	path      *Path
	operation *Operation
	depth     int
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
}

// Router returns a router for the document's own base paths or, if basePath is not nil, for that one.
func (d *Document) Router(basePath *string) *Router {
	r := &Router{}
	add := func(bases []string, t template, l leaf) {
		if basePath != nil {
			bases = []string{CleanBasePath(*basePath)}
		}
		for _, base := range bases {
			var prefix template
			if base != "" {
				prefix = parseTemplate(base)
			}
			l.depth = len(prefix)
			b := r.root.grow(prefix).grow(t)
			b.leaves = append(b.leaves, l)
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

func (b *branch) grow(t template) *branch {
	for _, s := range t {
		b = b.child(s)
	}
	return b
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
		if slices.EqualFunc(next.segment.literals, s.literals, bytes.Equal) {
			return next
		}
	}
	next := &branch{segment: s}
	b.patterns = append(b.patterns, next)
	slices.SortStableFunc(b.patterns, func(x, y *branch) int { return y.segment.literalLength() - x.segment.literalLength() })
	return next
}

// Route matches a method and a target, which is a path with or without a query. The path is split
// at its slashes and then decoded; literal segments beat parameters, from left to right; if the
// best path lacks the method, the next that has it is taken. Route allocates nothing unless a
// segment is longer than 256 bytes.
func (r *Router) Route(method, target string) Route {
	path := pathOf(target)
	if path == "" {
		path = "/"
	}
	var best leaf
	if path[0] == '/' {
		r.root.search(method, path, &best)
	}
	if best.path == nil {
		return Route{}
	}
	for range best.depth {
		_, path = nextSegment(path)
	}
	route := Route{Operation: best.operation, Path: best.path, Rest: path}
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

// search reports whether it found the operation. Until then best holds the first path that fits.
func (b *branch) search(method, path string, best *leaf) bool {
	if path == "" {
		for _, l := range b.leaves {
			if l.operation != nil && l.operation.Method == method {
				*best = l
				return true
			}
			if best.path == nil {
				*best = leaf{path: l.path, depth: l.depth}
			}
		}
		return false
	}
	end := 1
	for end < len(path) && path[end] != '/' && path[end] != '%' {
		end++
	}
	if end == len(path) || path[end] == '/' {
		return b.descend(method, unsafe.Slice(unsafe.StringData(path), end)[1:], path[end:], best)
	}
	encoded, rest := nextSegment(path)
	var room [256]byte
	return b.descend(method, httptext.AppendDecoded(room[:0], encoded), rest, best)
}

// descend only reads text, which is one decoded segment.
func (b *branch) descend(method string, text []byte, rest string, best *leaf) bool {
	if next := b.literals[string(text)]; next != nil && next.search(method, rest, best) {
		return true
	}
	for _, next := range b.patterns {
		if _, ok := next.segment.find(text, 0, false); ok && next.search(method, rest, best) {
			return true
		}
	}
	return false
}

// Parameter returns the text of a path parameter, still percent-encoded. It is not certain if the
// segment can be divided in several ways, as a.b.c can under {name}.{extension}.
func (r Route) Parameter(name string) (value string, certain bool) {
	if r.Operation == nil {
		return "", false
	}
	rest := r.Rest
	for _, s := range r.Operation.template {
		var text string
		text, rest = nextSegment(rest)
		wanted := slices.Index(s.names, name)
		switch {
		case wanted < 0:
			continue
		case len(s.names) == 1 && s.literalLength() == 0:
			return text, true
		}
		least, ok := s.find([]byte(text), wanted, false)
		if !ok {
			// The request encodes the literal text too.
			text = strings.ReplaceAll(httptext.Decoded(text), "%", "%25")
			least, ok = s.find([]byte(text), wanted, false)
		}
		most, _ := s.find([]byte(text), wanted, true)
		return string(least), ok && bytes.Equal(least, most)
	}
	return "", false
}
