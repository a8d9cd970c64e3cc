package schema

import "github.com/rejudge/rejudge/analyse/internal/tree"

// Children visits the members of a JSON object or the elements of an array, which have no name, and
// returns the body's type. A name is decoded and lasts for one visit; a value is as it was written.
// The type is 0 if the body proves not to be one JSON value, and what was visited is then void.
func (v *Validator) Children(body []byte, visit func(name, value []byte)) Type {
	v.body, v.gaveUp = body, ""
	start := firstValue(body)
	t, end := typeAt(at(body, start)), ^0
	if first := skipSpace(body, start+1); t != Object && t != Array || at(body, first) == body[start]+2 {
		end = v.skip(start)
	} else {
		v.eachChild(start, func(c child) bool {
			var name []byte
			if t == Object {
				name = v.textAt(c.name)
			}
			visit(name, body[c.value:c.end])
			end = closing(body, skipSpace(body, c.end), body[start]+2)
			return true
		})
	}
	if end < 0 || skipSpace(body, end) != len(body) {
		return 0
	}
	return t
}

// AppendText decodes a string that Children has visited.
func AppendText(dst, quoted []byte) []byte { return appendUnescaped(dst, quoted[1:len(quoted)-1]) }

// Default is the first default that the schema declares, or nil.
func (s *Schema) Default() *tree.Node {
	for _, part := range s.parts(true) {
		if value := part.source.Get("default"); value != nil {
			return value
		}
	}
	return nil
}
