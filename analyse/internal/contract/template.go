package contract

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/httptext"
)

// template is a path template, split at its slashes.
type template []segment

// segment is literal text around parameters: it has one literal more than it has names.
type segment struct {
	literals [][]byte
	names    []string
	reach
}

func parseTemplate(text string) template {
	path, _ := splitKey(text)
	var t template
	for _, part := range splitOutsideBraces(strings.TrimPrefix(path, "/")) {
		t = append(t, parseSegment(part))
	}
	return t
}

// splitKey parts the key of a path from the query or fragment that some documents add, to tell apart
// operations that share a path.
func splitKey(key string) (path, query string) {
	// As in /pets{?limit}, a URI template's way to write a query that may be left out.
	key, _, _ = strings.Cut(key, "{?")
	path = httptext.Path(key)
	return path, strings.NewReplacer("?", "&", "#", "&").Replace(key[len(path):])
}

// splitOutsideBraces splits a path at its slashes, but not at those within {name=shelves/*}.
func splitOutsideBraces(path string) (parts []string) {
	start := 0
	for i := 0; i < len(path); i++ {
		switch path[i] {
		case '{':
			i += max(0, strings.IndexByte(path[i:], '}'))
		case '/':
			parts = append(parts, path[start:i])
			start = i + 1
		}
	}
	return append(parts, path[start:])
}

func parseSegment(text string) (s segment) {
	if text == "**" {
		text = "{*}"
	}
	for {
		literal, rest, opened := strings.Cut(text, "{")
		braced, rest, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			break
		}
		name, reach := parameterIn(braced)
		s.literals = append(s.literals, httptext.AppendDecoded(nil, literal))
		s.names = append(s.names, name)
		if reach.spans {
			s.reach = reach
		}
		text = rest
	}
	s.literals = append(s.literals, httptext.AppendDecoded(nil, text))
	return s
}

// fits reports whether decoded text, of one segment or several, fits a segment that has parameters.
func (s *segment) fits(text []byte) bool {
	value, ok := s.find(text, 0, false)
	if ok && s.shape != nil && len(s.names) == 1 {
		// The copy keeps the caller's text on the stack.
		return s.shape.MatchString(string(value))
	}
	return ok
}

func (t template) names() []string {
	var names []string
	for _, s := range t {
		names = append(names, s.names...)
	}
	return names
}

func (t template) has(name string) bool { return slices.Contains(t.names(), name) }

func (s *segment) literalLength() (n int) {
	for _, literal := range s.literals {
		n += len(literal)
	}
	return n
}

// find matches a segment that has parameters, none of which may be empty, and returns the text of
// the one at position wanted. Each takes as little as it can or, if greedy, as much.
func (s *segment) find(text []byte, wanted int, greedy bool) (value []byte, ok bool) {
	first, last := 0, len(s.names)
	text, starts := bytes.CutPrefix(text, s.literals[first])
	text, ends := bytes.CutSuffix(text, s.literals[last])
	if !starts || !ends {
		return nil, false
	}
	for ; last-first > 1 && len(text) > 0; first, last = narrow(first, last, greedy) {
		var taken []byte
		position := first
		if greedy {
			literal := s.literals[last-1]
			i := bytes.LastIndex(text[:len(text)-1], literal)
			if i < 0 {
				return nil, false
			}
			position, taken, text = last-1, text[i+len(literal):], text[:i]
		} else {
			literal := s.literals[first+1]
			i := bytes.Index(text[1:], literal) + 1
			if i < 1 {
				return nil, false
			}
			taken, text = text[:i], text[i+len(literal):]
		}
		if position == wanted {
			value = taken
		}
	}
	if first == wanted {
		value = text
	}
	return value, len(text) > 0
}

func narrow(first, last int, fromEnd bool) (int, int) {
	if fromEnd {
		return first, last - 1
	}
	return first + 1, last
}

// lowered copies t with its literal text in lower case.
func (t template) lowered() template {
	t = slices.Clone(t)
	for i := range t {
		literals := make([][]byte, len(t[i].literals))
		for k, literal := range t[i].literals {
			literals[k] = bytes.ToLower(literal)
		}
		t[i].literals = literals
	}
	return t
}
