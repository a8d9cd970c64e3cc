package validity

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
)

// written is a value as the wire has it.
type written struct {
	// values has one entry for each time that the name occurs.
	values    []string
	coding    coding
	delimiter string
	// repeated means that an array has an entry for each item; pairs, that an object is written as
	// k=v,k=v and not k,v,k,v; padded, that there may be space around the delimiter.
	repeated, pairs, padded bool
}

// reading is one way to understand text as a JSON value.
type reading struct {
	// json is nil if the text was not understood. It lasts until the next request.
	json   []byte
	result schema.Result
	// floor is the least verdict that this reading leads to: Doubtful for a generous one.
	floor Verdict
	// implied marks the empty array that a form may mean by saying nothing.
	implied bool
}

func undecided(v Verdict) reading { return reading{floor: v} }

func (r reading) fails() bool {
	return r.result.Verdict == schema.Invalid || r.result.Verdict == schema.NotJSON
}

func (r reading) generous() reading {
	r.floor = max(r.floor, Doubtful)
	return r
}

// or prefers r, also to explain a failure, unless only the other reading passes.
func (r reading) or(other reading) reading {
	if r.fails() && !other.fails() {
		return other
	}
	return r
}

// finish validates the JSON that was written since start.
func (c *Checker) finish(sh *shape, start int, floor Verdict) reading {
	text := c.json[start:len(c.json):len(c.json)]
	return reading{json: text, result: c.validate(sh.schema, text), floor: floor}
}

// read tries the value as each kind of thing that its schema admits.
func (c *Checker) read(sh *shape, w written) reading {
	switch {
	case slices.ContainsFunc(w.values, func(v string) bool { return hides(sh, w.coding.decode(v)) }):
		return undecided(Hidden)
	case sh.types&(schema.Array|schema.Object) == 0:
		return c.readRepeatedScalar(sh, w)
	case sh.onlyObject():
		return c.readDelimitedObject(sh, w)
	case sh.types&scalars == 0:
		return c.readArray(sh, w)
	}
	return c.readRepeatedScalar(sh, w).or(c.readArray(sh, w))
}

// hides reports whether a mask keeps a value from being read. A numbered label in a string is still
// a string, and the validator knows which of its constraints that leaves open.
func hides(sh *shape, text string) bool {
	return mask.Holds(text) && (sh.types&^schema.Null != schema.String || mask.Blurs(text))
}

// readRepeatedScalar knows that servers take the first of several values, or the last.
func (c *Checker) readRepeatedScalar(sh *shape, w written) reading {
	r := c.readScalar(sh, w.coding.decode(w.values[0]))
	for _, value := range w.values[1:] {
		r = r.or(c.readScalar(sh, w.coding.decode(value))).generous()
	}
	if r.fails() && w.coding == form && strings.Contains(w.values[0], "+") {
		// Not every server takes a plus sign for a space.
		return r.or(c.readScalar(sh, percent.decode(w.values[0])).generous())
	}
	return r
}

// readScalar reads decoded text as a number, a boolean, a string or null, whichever fits.
func (c *Checker) readScalar(sh *shape, text string) reading {
	if sh.binary {
		return undecided(Valid)
	}
	if sh.types != 0 && sh.types&scalars == 0 && sh.types != schema.Null {
		// No style says how to write an array or an object inside another.
		return undecided(Doubtful)
	}
	start := len(c.json)
	literal, strict := asLiteral(text, sh.types)
	var typed reading
	if literal != "" {
		c.json = append(c.json, literal...)
		if typed = c.finish(sh, start, Valid); strict && !typed.fails() || sh.types&schema.String == 0 {
			if !strict {
				return typed.generous()
			}
			return typed
		}
		start = len(c.json)
	}
	c.json = schema.AppendString(c.json, text)
	r := c.finish(sh, start, Valid)
	if !utf8.ValidString(text) {
		r = r.generous()
	}
	if literal != "" {
		return r.or(typed.generous())
	}
	return r
}

// asLiteral is the JSON of the number, boolean or null that text spells, if the types admit one.
// It is strict if JSON would spell it the same way.
func asLiteral(text string, types schema.Type) (literal string, strict bool) {
	if types&schema.Number != 0 {
		if schema.IsNumber([]byte(text)) {
			return text, true
		}
		if number := tidyNumber(text); schema.IsNumber([]byte(number)) {
			return number, false
		}
	}
	if types&schema.Boolean != 0 {
		switch lower := strings.ToLower(text); lower {
		case "true", "false":
			return lower, lower == text
		case "1", "on", "yes":
			return "true", false
		case "0", "off", "no":
			return "false", false
		}
	}
	if types&schema.Null != 0 && (text == "" || text == "null") {
		return "null", false
	}
	return "", false
}

// tidyNumber rewrites what most number parsers accept and JSON does not: " 7", "+7", "007", ".5", "7.".
func tidyNumber(text string) string {
	digits, negative := strings.CutPrefix(strings.TrimSpace(text), "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	if !strings.ContainsAny(digits, "0123456789") || digits[0] != '.' && digits[0]-'0' > 9 {
		return ""
	}
	if digits = strings.TrimSuffix(strings.TrimLeft(digits, "0"), "."); digits == "" || digits[0]-'0' > 9 {
		digits = "0" + digits
	}
	if negative {
		return "-" + digits
	}
	return digits
}

// readContent reads a value that has a media type instead of a style.
func (c *Checker) readContent(sh *shape, mediaType, text string) reading {
	switch {
	case mask.Holds(text):
		return undecided(Hidden)
	case httptext.IsJSON(mediaType) && !json.Valid([]byte(text)) && isOtherNotation(text):
		return undecided(Doubtful)
	case httptext.IsJSON(mediaType):
		start := len(c.json)
		c.json = append(c.json, text...)
		r := c.finish(sh, start, Valid)
		if !json.Valid(r.json) {
			r.json = nil
		}
		return r
	case mediaType == "text/plain" || sh.binary:
		return c.readScalar(sh, text)
	}
	return undecided(Unusable)
}

// isOtherNotation finds an object such as (page:2) or {page:2}. APIs that take Rison or JSON5 in a query declare JSON.
func isOtherNotation(text string) bool {
	if !strings.Contains(text, ":") {
		return false
	}
	ends := text[:1] + text[len(text)-1:]
	return ends == "()" || ends == "{}"
}
