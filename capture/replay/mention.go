package replay

import (
	"bytes"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// part is a part of a request.
type part uint8

const (
	inTarget part = iota
	inHeaders
	inBody
)

// mention is a place in a request that may hold an identifier.
type mention struct {
	// loose is the key under anyThing, if the value may be the identifier of some other thing.
	key, loose key
	start, end int
	in         part
	// inURL values are percent-encoded; bare ones are JSON numbers.
	inURL, bare bool
	// unnamed means that nothing in the name says that the value is an identifier.
	unnamed bool
}

// mentions appends the places of x's request, each part's in order.
func mentions(found []mention, target, body []byte, headers run.Headers) []mention {
	path, _, _ := bytes.Cut(target, []byte{'?'})
	var before []byte
	at := 0
	for segment := range bytes.SplitSeq(path, []byte{'/'}) {
		if len(segment) > 0 {
			of := nounOf(before)
			found = append(found, mention{key: keyOf(of, unescaped(segment)), start: at, end: at + len(segment), inURL: true})
			// As in /pets/7.json and /pets/7:adopt.
			if cut := bytes.IndexAny(segment, ".:;"); cut > 0 {
				found = append(found, mention{key: keyOf(of, unescaped(segment[:cut])), start: at, end: at + cut, inURL: true})
			}
		}
		before, at = segment, at+len(segment)+1
	}
	for _, name := range [...]string{"If-Match", "If-None-Match"} {
		if tag := headers.Get(name); len(tag) > 0 {
			start := cap(headers) - cap(tag)
			found = append(found, mention{key: keyOf(entityTag, tag), start: start, end: start + len(tag), in: inHeaders})
			break
		}
	}
	if len(path) == len(target) && len(body) == 0 {
		return found
	}
	subject := subjectOf(string(path))
	found = pairs(found, target, len(path)+1, subject, inTarget)
	switch {
	case len(body) == 0 || len(body) > mostScanBytes:
	case httptext.MayBeJSON(body):
		for s := range httptext.JSONScalars(body) {
			if mayIdentify(s) {
				m := valueMention(s.Parent, s.Name, body[s.Start:s.End], subject)
				m.start, m.end = s.Start, s.End
				m.in, m.bare = inBody, !s.Quoted
				found = append(found, m)
			}
		}
	case isForm(headers):
		found = pairs(found, body, 0, subject, inBody)
	}
	return found
}

func isForm(h run.Headers) bool {
	return httptext.Essence(string(h.Get("Content-Type"))) == httptext.FormType
}

// maxDepth is how far into a JSON body identifiers are looked for.
const maxDepth = 8

func mayIdentify(s httptext.Scalar) bool { return !s.IsName && s.Depth <= maxDepth }

// valueMention is for the value of a member or parameter, in a message about subject.
func valueMention(parent, name, value []byte, subject noun) (m mention) {
	if isNoIdentifier(name, value) {
		return m
	}
	of, isID := nounAt(parent, name, subject)
	if m.key = keyOf(of, value); of != subject && (isID || isNumber(value)) {
		m.loose, m.unnamed = keyOf(anyThing, value), !isID
	}
	return m
}

// pairs appends the values of a query or form that begins at from. A value may be a list with commas.
func pairs(found []mention, text []byte, from int, subject noun, in part) []mention {
	for field := range httptext.Fields(string(text[min(from, len(text)):])) {
		name, at := []byte(field.Name), from+field.ValueAt
		for value := range bytes.SplitSeq(text[at:at+len(field.Value)], []byte{','}) {
			if len(value) > 0 {
				m := valueMention(nil, name, unescaped(value), subject)
				m.start, m.end, m.in, m.inURL = at, at+len(value), in, true
				found = append(found, m)
			}
			at += len(value) + 1
		}
	}
	return found
}
