package mask

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/rejudge/rejudge/capture/httptext"
)

// search looks for echoes: places where a known secret stands with no name to give it away.
type search []*finder

// mostLayers is how many escapings are undone within each other, as for a URL in a JSON string.
const mostLayers = 2

// text appends the echoes in a text of any syntax, however they are escaped.
func (s search) text(found []place, text []byte, layers int) []place {
	known := len(found)
	for _, f := range s {
		if f.hasAny() {
			found = f.find(found, text)
		}
	}
	for _, e := range escapings {
		if layers == 0 {
			break
		}
		if decoded := e.decode(text); len(decoded) != len(text) {
			before := len(found)
			found = s.text(found, decoded, layers-1)
			e.relocate(found[before:], text, span{0, len(text)})
		}
	}
	return append(found[:known], outsideMasks(found[known:], text)...)
}

// outsideMasks drops what was found in a label, as the password "REDACTED" would be.
func outsideMasks(found []place, text []byte) []place {
	if len(found) == 0 {
		return found
	}
	masks := masksIn(text)
	return slices.DeleteFunc(found, func(p place) bool {
		next, _ := slices.BinarySearchFunc(masks, p.start+1, func(m span, end int) int { return m.end - end })
		return next < len(masks) && masks[next].start < p.end
	})
}

// judgedHeaders hold values that a fuzzer may try as a secret too, and a mask for one would read as a fault.
var judgedHeaders = []string{
	"Content-Type", "Content-Length", "Content-Encoding", "Transfer-Encoding", "Accept", "Allow", "Date", "Host",
}

// in lists the echoes in one field, and keeps to the places where a label does not break its syntax.
func (s search) in(f *field) []place {
	if f.syntax == originSyntax || len(f.text) < minInExchange || !slices.ContainsFunc(s, (*finder).hasAny) {
		return nil
	}
	found := s.text(nil, f.text, mostLayers)
	switch {
	case len(found) == 0:
		return nil
	case f.syntax == headerSyntax:
		return slices.DeleteFunc(found, func(p place) bool { return !mayMaskInHeaders(f.text, p.span) })
	case httptext.MayBeJSON(f.text) && json.Valid(f.text):
		return s.json(f.text, f.syntax == bodySyntax)
	}
	return found
}

func mayMaskInHeaders(text []byte, at span) bool {
	before := text[bytes.LastIndexByte(text[:at.start], '\n')+1 : at.start]
	name, _, inValue := bytes.Cut(before, []byte(":"))
	isFolded := len(before) > 0 && isBlank(before[0])
	isOwnValue := isOneOf(name, judgedHeaders...) && mayBeSetting(at.of(text))
	return (inValue || isFolded) && !isOwnValue && bytes.IndexByte(at.of(text), '\n') < 0
}

// mayBeSetting is true of what may be a media type, a host, a date or a list.
func mayBeSetting(value []byte) bool {
	isDottedName := bytes.ContainsAny(value, "./") && !slices.ContainsFunc(value, isUpper)
	return isPlain(value) || isDottedName || containsAny(value, " ", ",", ":", ";", "application/", "ISO-")
}

// json searches each string by itself. A number counts only if all of it is a secret.
func (s search) json(text []byte, withNumbers bool) (found []place) {
	for scalar := range httptext.JSONScalars(text) {
		at := span{scalar.Start, scalar.End}
		echoes := s.text(nil, backslashes.decode(at.of(text)), mostLayers)
		backslashes.relocate(echoes, text, at)
		for _, p := range echoes {
			p.number = !scalar.Quoted
			if scalar.IsName && isWordy(p.value) || p.number && (!withNumbers || p.span != at) {
				continue
			}
			found = append(found, p)
		}
	}
	return found
}
