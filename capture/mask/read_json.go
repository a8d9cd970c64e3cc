package mask

import (
	"bytes"
	"encoding/json"

	"github.com/rejudge/rejudge/capture/httptext"
)

// isJSON goes by how a text begins. It tells JSON from "[error] ..." and from Python's {'a': 1}.
func isJSON(text []byte) bool {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	start := skip(text, 0, isSpace)
	switch {
	case standsAt(text, start, `"`):
		return json.Valid(text)
	case !standsAt(text, start, "{") && !standsAt(text, start, "["):
		return false
	}
	first := skip(text, start, func(c byte) bool { return isSpace(c) || c == '[' || c == '{' })
	return standsAt(text, first, `"`) || json.Valid(text)
}

// json reads the strings of a JSON text, which may be broken or cut. A label goes between the quotes.
func (r *reader) json(text []byte) {
	atOAuth := r.inRequest && containsAny(text, `"code"`) && isOAuth(r.ownPath, text)
	var pair namedValue
	for s := range httptext.JSONScalars(text) {
		at := span{s.Start, s.End}
		switch {
		case s.IsName:
			r.meet(at.of(text))
			if r.guesses {
				r.within(text, at, backslashes, (*reader).shapes)
			}
		case !s.Quoted:
			r.jsonNumber(text, at, s.Name)
		case atOAuth && string(s.Name) == "code":
			r.named(oauthCode, at, s.Text(text), false)
		default:
			r.jsonString(text, &s)
			pair.read(r, text, &s)
		}
	}
}

func (r *reader) jsonString(text []byte, s *httptext.Scalar) {
	at := span{s.Start, s.End}
	if m := r.jsonMember(s); m.inBody != ordinary && r.named(m, at, s.Text(text), namesErrors(s.Parent)) {
		return
	}
	const longestIdentifier = 64
	value := at.of(text)
	if len(value) >= minInRun && len(value) <= longestIdentifier {
		if isSingleWord(value) || !r.inRequest && namesIdentifier(s.Name) {
			r.values = append(r.values, value)
		}
	}
	r.within(text, at, backslashes, (*reader).any)
}

// jsonMember also goes by the parent: {"password": {"value": ...}} is a secret, and
// {"paging": {"token": ...}} is none.
func (r *reader) jsonMember(s *httptext.Scalar) meaning {
	m := r.member(backslashes.decode(s.Name))
	if m.inBody != ordinary {
		isToken := bytes.HasSuffix(s.Name, []byte("oken"))
		if isToken && isOneOf(s.Parent, "paging", "pagination", "pageInfo") ||
			isOneOf(s.Name, "token") && isOneOf(s.Parent, "page", "next", "cursor") {
			return meaning{}
		}
		return m
	}
	parent := meaningOf(s.Parent)
	switch {
	case parent.inHead == ordinary || parent.ifGenerated:
		return m
	case string(s.Name) == "value":
		return meaning{inBody: secret}
	}
	return meaning{inBody: guess}
}

func namesErrors(name []byte) bool {
	return containsAny(bytes.ToLower(name), "error", "violation", "validation", "invalid", "message", "detail")
}

// jsonNumber guesses that four digits may be a PIN. Fewer are a count, or a fuzzer's wrong type.
func (r *reader) jsonNumber(text []byte, at span, name []byte) {
	const shortestPIN = 4
	if !r.guesses {
		return
	}
	value := at.of(text)
	if len(value) >= shortestPIN && skip(value, 0, isDigit) == len(value) && r.member(name).inBody != ordinary {
		// Within a string, quotes would end that string.
		r.add(place{span: at, value: value, role: guess, number: r.depth == 0})
	}
}

// namedValue follows objects such as {"name": "DB_PASSWORD", "value": ...} and a JSON Patch's
// {"path": "/password", "value": ...}, whose two members come in either order.
type namedValue struct {
	meaning meaning
	value   httptext.Scalar
	// end is where the last of the two ended.
	end int
}

func (n *namedValue) read(r *reader, text []byte, s *httptext.Scalar) {
	var isValue bool
	switch string(s.Name) {
	case "value", "rejectedValue":
		isValue = true
	case "name", "key", "field", "path":
	default:
		return
	}
	if containsAny(text[n.end:s.Start], "{", "}") {
		*n = namedValue{}
	}
	n.end = s.End
	if isValue {
		n.value = *s
	} else if name := text[s.Start:s.End]; bytes.IndexByte(name, ' ') < 0 && n.meaning.inBody == ordinary {
		n.meaning = r.member(name[bytes.LastIndexByte(name, '/')+1:])
	}
	if n.value.Quoted && n.meaning.inBody != ordinary {
		r.named(n.meaning, span{n.value.Start, n.value.End}, n.value.Text(text), false)
		*n = namedValue{end: s.End}
	}
}
