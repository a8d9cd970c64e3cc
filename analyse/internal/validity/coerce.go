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
		return append(text, c.coercedScalar(sh.types, value)...)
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
		text = c.appendCoerced(text, c.shapeOf(within), child, depth+1)
	})
	return append(text, value[len(value)-1])
}

func (c *Checker) coercedScalar(types schema.Type, value []byte) []byte {
	switch {
	case value[0] == '"' && types&schema.String == 0:
		literal, strict := asLiteral(string(httptext.JSONString(value)), types)
		if strict {
			return []byte(literal)
		}
	case !schema.IsNumber(value) || types&schema.Number != 0:
	case types&schema.Boolean != 0 && (string(value) == "0" || string(value) == "1"):
		return strconv.AppendBool(nil, string(value) == "1")
	case c.replyQuotes(value):
		return schema.AppendString(nil, value)
	}
	return value
}

// replyQuotes reports whether the reply has a number as a string. Many servers store a number in the place of a string
// as it came, so only the reply can show that it was coerced.
func (c *Checker) replyQuotes(number []byte) bool {
	sent, _ := strconv.ParseFloat(string(number), 64)
	for scalar := range httptext.JSONScalars(c.reply) {
		text := c.reply[scalar.Start:scalar.End]
		if !scalar.Quoted || scalar.IsName || !schema.IsNumber(text) {
			continue
		}
		if shown, _ := strconv.ParseFloat(string(text), 64); shown == sent {
			return true
		}
	}
	return false
}
