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
}

func parseTemplate(text string) template {
	// As in /pets{?limit}, a URI template's way to write a query.
	text, _, _ = strings.Cut(text, "{?")
	text = strings.TrimPrefix(pathOf(text), "/")
	var t template
	for part := range strings.SplitSeq(text, "/") {
		var s segment
		for {
			literal, rest, opened := strings.Cut(part, "{")
			name, rest, closed := strings.Cut(rest, "}")
			if !opened || !closed {
				break
			}
			s.literals, s.names, part = append(s.literals, httptext.AppendDecoded(nil, literal)), append(s.names, name), rest
		}
		s.literals = append(s.literals, httptext.AppendDecoded(nil, part))
		t = append(t, s)
	}
	return t
}

// pathOf drops the query and the fragment of a target.
func pathOf(target string) string {
	if i := strings.IndexByte(target, '?'); i >= 0 {
		target = target[:i]
	}
	if i := strings.IndexByte(target, '#'); i >= 0 {
		target = target[:i]
	}
	return target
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
