package validity

import (
	"bytes"
	"strconv"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
)

// maxCoercionDepth bounds the work, since each level of a body is read once for every level above it.
const maxCoercionDepth = 16

// fitsOnceCoerced reports whether a JSON body is wrong only in ways that a framework mends without loss.
func (c *Checker) fitsOnceCoerced(sh *shape, body []byte) bool {
	coerced := c.appendCoerced(nil, sh, bytes.TrimSpace(body), 0)
	return c.validate(sh.schema, coerced).Verdict == schema.Valid
}

// appendCoerced writes a value with each scalar in the type that its schema wants, where that loses nothing.
func (c *Checker) appendCoerced(text []byte, sh *shape, value []byte, depth int) []byte {
	if sh.schema == nil || depth == maxCoercionDepth || len(value) == 0 {
		return append(text, value...)
	}
	if value[0] != '{' && value[0] != '[' {
		return append(text, coercedScalar(sh.types, value)...)
	}
	text = append(text, value[0])
	empty := len(text)
	httptext.JSONChildren(value, func(name, child []byte) {
		if len(text) > empty {
			text = append(text, ',')
		}
		within := sh.items
		if value[0] == '{' {
			within = sh.member(string(name))
			text = append(schema.AppendString(text, name), ':')
		}
		if c.keptAsItCame(name, child) {
			within = nil
		}
		text = c.appendCoerced(text, c.shapeOf(within), child, depth+1)
	})
	return append(text, value[len(value)-1])
}

func coercedScalar(types schema.Type, value []byte) []byte {
	text := string(value)
	isBoolean := text == "true" || text == "false"
	switch {
	case value[0] == '"':
		literal, strict := asLiteral(string(httptext.JSONString(value)), types)
		if strict && types&schema.String == 0 {
			return []byte(literal)
		}
	case text == "null", isBoolean && types&schema.Boolean != 0, !isBoolean && types&schema.Number != 0:
	case types&schema.Boolean != 0 && (text == "0" || text == "1"):
		return strconv.AppendBool(nil, text == "1")
	case types&schema.Number != 0 && text == "true":
		return []byte("1")
	case types&schema.Number != 0 && text == "false":
		return []byte("0")
	case types&schema.String != 0:
		return schema.AppendString(nil, value)
	}
	return value
}

// keptAsItCame reports whether the reply shows that a number or a boolean was stored without being coerced.
func (c *Checker) keptAsItCame(name, value []byte) bool {
	if name == nil || !schema.IsNumber(value) && value[0] != 't' && value[0] != 'f' {
		return false
	}
	member := string(schema.AppendString(nil, name)) + ":"
	return bytes.Contains(c.reply, []byte(member+string(value))) || bytes.Contains(c.reply, []byte(member+" "+string(value)))
}
