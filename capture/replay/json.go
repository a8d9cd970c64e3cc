package replay

import "bytes"

// maxDepth is how far into a JSON body identifiers are looked for.
const maxDepth = 8

// scalar is a string, without its quotes, or a number in a JSON body.
type scalar struct {
	// name is the nearest member that holds it, and parent the one that holds that.
	parent, name []byte
	start, end   int
	quoted       bool
	// listed is true within an array, unless that is the whole body.
	listed bool
}

// scalars shows visit each scalar of body, which need not be valid: a test tool's often is not, and
// its identifiers are to be carried all the same, with every other byte left as it is.
func scalars(body []byte, visit func(scalar)) {
	var outer [maxDepth]scalar
	var here scalar
	depth := 0
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '{' || c == '[':
			if depth < maxDepth {
				outer[depth] = here
			}
			if c == '{' {
				here.parent, here.name = here.name, nil
			} else if depth > 0 {
				here.listed = true
			}
			depth++
		case (c == '}' || c == ']') && depth > 0:
			if depth--; depth < maxDepth {
				here = outer[depth]
			}
		case c == '"':
			here.start, here.end, here.quoted = i+1, stringEnd(body, i+1), true
			if i = here.end; isKey(body[min(i+1, len(body)):]) {
				here.name = body[here.start:here.end]
			} else if depth <= maxDepth {
				visit(here)
			}
		case c == '-' || isDigit(c):
			here.start, here.quoted = i, false
			for i+1 < len(body) && (isDigit(body[i+1]) || bytes.IndexByte([]byte(".eE+-"), body[i+1]) >= 0) {
				i++
			}
			if here.end = i + 1; depth <= maxDepth {
				visit(here)
			}
		}
	}
}

func stringEnd(body []byte, i int) int {
	for ; i < len(body) && body[i] != '"'; i++ {
		if body[i] == '\\' {
			i++
		}
	}
	return min(i, len(body))
}

func isKey(after []byte) bool {
	for _, c := range after {
		if c > ' ' {
			return c == ':'
		}
	}
	return false
}

// mayBeJSON goes by the first byte, since tools send JSON under any Content-Type.
func mayBeJSON(body []byte) bool {
	body = bytes.TrimLeft(body, " \t\r\n")
	return len(body) > 0 && (body[0] == '{' || body[0] == '[' || body[0] == '"')
}

func isDigit(c byte) bool { return c-'0' <= 9 }
