package contract

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/httptext"
)

// Parameter returns the text of a path parameter, still percent-encoded. It is not certain if the
// path can be divided in several ways, as a.b.c can under {name}.{extension}.
func (r Route) Parameter(name string) (value string, certain bool) {
	if r.Operation == nil {
		return "", false
	}
	// spare counts the segments that go to parameters which span several.
	spare := strings.Count(r.Rest, "/") - len(r.template)
	rest := r.Rest
	for i, s := range r.template {
		from := rest
		_, rest = nextSegment(rest)
		if s.spans && spare > 0 {
			if slices.ContainsFunc(r.template[i+1:], func(later segment) bool { return later.spans }) {
				return "", false
			}
			for ; spare > 0; spare-- {
				_, rest = nextSegment(rest)
			}
		}
		if wanted := slices.Index(s.names, name); wanted >= 0 {
			return s.value(from[1:len(from)-len(rest)], wanted)
		}
	}
	return "", false
}

// value picks the parameter at a position out of the segment's text.
func (s *segment) value(text string, wanted int) (value string, certain bool) {
	if len(s.names) == 1 && s.literalLength() == 0 {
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

// selectedBy counts the fields that the path's key asks for. It is -1 if the target's query lacks one.
func (p *Path) selectedBy(target string) int {
	_, query, _ := strings.Cut(target, "?")
	for _, wanted := range p.query {
		if !hasField(query, wanted) {
			return -1
		}
	}
	return len(p.query)
}

// hasField takes any value for a field that is written as ?name or ?name={name}.
func hasField(query string, wanted httptext.Field) bool {
	anyValue := wanted.Value == "" || strings.HasPrefix(wanted.Value, "{")
	for name, value := range httptext.DecodedFields(query) {
		if name == httptext.FormDecoded(wanted.Name) && (anyValue || value == httptext.FormDecoded(wanted.Value)) {
			return true
		}
	}
	return false
}
