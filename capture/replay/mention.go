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
	inCookies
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
	subject := subjectOf(string(path))
	found = headerMentions(found, headers, subject)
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

// headerMentions appends an ETag, the value of a header that is named as an identifier, and each word of
// any other that is long enough to mean one thing.
func headerMentions(found []mention, headers run.Headers, subject noun) []mention {
	for name, value := range headers.All() {
		// A value is a slice of the headers, so the two capacities give its offset.
		start := cap(headers) - cap(value)
		add := func(m mention, word []byte) {
			m.start = start + bytes.Index(value, word)
			m.end, m.in = m.start+len(word), inHeaders
			found = append(found, m)
		}
		name = bytes.TrimPrefix(bytes.TrimPrefix(name, []byte("X-")), []byte("x-"))
		_, isID := cutIDWord(name)
		switch {
		case len(value) == 0:
		case run.SameName(name, "If-Match") || run.SameName(name, "If-None-Match"):
			add(mention{key: keyOf(entityTag, value)}, value)
		case isID || isNumber(value) && !run.SameName(name, "Content-Length"):
			add(valueMention(nil, name, value, subject), value)
		case len(value) >= distinctive:
			for word := range bytes.SplitSeq(value, []byte{' '}) {
				word = bytes.TrimRight(word, ";,")
				if run.SameName(name, "Cookie") {
					_, word, _ = bytes.Cut(word, []byte{'='})
				}
				if len(word) >= distinctive {
					add(mention{key: keyOf(anyThing, word)}, word)
				}
			}
		}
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
