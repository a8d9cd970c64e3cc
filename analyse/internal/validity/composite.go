package validity

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/mask"
)

// split divides each value at the delimiter. Strictly, an escaped comma is part of an item; a space,
// a tab or a pipe cannot be written unescaped, so those divide either way.
func (w written) split(decodeFirst bool) []string {
	decodeFirst = decodeFirst || strings.ContainsAny(w.delimiter, " \t|")
	var items []string
	for _, value := range w.values {
		if decodeFirst {
			value = w.coding.decode(value)
		}
		for item := range strings.SplitSeq(value, w.delimiter) {
			if !decodeFirst {
				item = w.coding.decode(item)
			}
			if w.padded {
				item = strings.TrimSpace(item)
			}
			items = append(items, item)
		}
	}
	return items
}

func (c *Checker) readArray(sh *shape, w written) reading {
	var r reading
	if w.repeated {
		items := make([]string, len(w.values))
		for i, value := range w.values {
			items[i] = w.coding.decode(value)
		}
		r = c.readItems(sh, items)
	} else if r = c.readItems(sh, w.split(false)); len(w.values) > 1 && !w.padded {
		r = r.generous()
	}
	if r.fails() {
		r = r.or(c.readItems(sh, w.split(true)).generous())
	}
	if r.fails() && w.delimiter == "." {
		w.delimiter = ","
		r = r.or(c.readItems(sh, w.split(false)))
	}
	if r.fails() && len(w.values) == 1 && w.values[0] == "" {
		r = r.or(c.readItems(sh, nil).generous())
	}
	return r
}

func (c *Checker) readItems(sh *shape, items []string) reading {
	if len(items) > maxFields {
		return undecided(Unusable)
	}
	element, floor := c.shapeOf(sh.items), Valid
	parts := make([][]byte, len(items))
	for i, text := range items {
		r := c.readScalar(element, text)
		if r.json == nil && element.types&schema.Object != 0 && strings.HasPrefix(text, "{") {
			// Objects in a form's array are JSON by default.
			r = c.readContent(element, "application/json", text).generous()
		}
		if floor, parts[i] = max(floor, r.floor), r.json; r.json == nil {
			return undecided(floor)
		}
	}
	start := len(c.json)
	c.json = append(c.json, '[')
	for i, part := range parts {
		if i > 0 {
			c.json = append(c.json, ',')
		}
		c.json = append(c.json, part...)
	}
	c.json = append(c.json, ']')
	r := c.finish(sh, start, floor)
	if r.fails() && sh.several {
		// The items were read as the first alternative's, and another may have been meant.
		return undecided(Doubtful)
	}
	return r
}

func (c *Checker) readDelimitedObject(sh *shape, w written) reading {
	items := w.split(false)
	if len(items) == 1 {
		items = slices.DeleteFunc(w.split(true), func(item string) bool { return item == "" })
	}
	var members []field
	for i := 0; i < len(items); i++ {
		name, value, paired := strings.Cut(items[i], "=")
		if !w.pairs {
			if name, paired = items[i], i+1 < len(items); paired {
				i++
				value = items[i]
			}
		}
		if !paired || strings.HasPrefix(name, "{") {
			if strings.HasPrefix(items[0], "{") {
				// JSON is the usual way to write an object, whatever the document says.
				return c.readContent(sh, "application/json", w.coding.decode(w.values[0])).generous()
			}
			start := len(c.json)
			c.json = schema.AppendString(c.json, w.values[0])
			return c.finish(sh, start, Valid)
		}
		members = append(members, field{name: name, value: value})
	}
	return c.readObject(sh, members, verbatim)
}

// member is a name with the reading of its value.
type member struct {
	name string
	reading
}

func (c *Checker) readObject(sh *shape, fields []field, k coding) reading {
	return c.assemble(sh, c.appendUnclaimed(nil, sh, fields, k))
}

// appendUnclaimed reads the fields that nothing has claimed as members of an object.
func (c *Checker) appendUnclaimed(members []member, sh *shape, fields []field, k coding) []member {
	var names []string
	values := map[string][]string{}
	for _, f := range fields {
		if !f.claimed {
			if values[f.name] == nil {
				names = append(names, f.name)
			}
			values[f.name] = append(values[f.name], f.value)
		}
	}
	for _, name := range names {
		w := written{values: values[name], coding: k, delimiter: ",", repeated: true}
		members = append(members, member{name, c.read(c.shapeOf(sh.member(name)), w)})
	}
	return members
}

// assemble validates an object. A member that was not understood counts as present, and as sound.
func (c *Checker) assemble(sh *shape, members []member) reading {
	start, floor := len(c.json), Valid
	var unread []string
	c.json = append(c.json, '{')
	for i, m := range members {
		if i > 0 {
			c.json = append(c.json, ',')
		}
		if mask.Holds(m.name) {
			return undecided(Hidden)
		}
		c.json = append(schema.AppendString(c.json, m.name), ':')
		if floor = max(floor, m.floor); m.json == nil {
			if m.json = []byte(`""`); !m.fails() {
				unread = append(unread, pointerTo(m.name))
			}
		}
		c.json = append(c.json, m.json...)
	}
	c.json = append(c.json, '}')
	c.validator.FirstOnly = unread == nil
	r := c.finish(sh, start, floor)
	c.validator.FirstOnly = true
	if r.result.Verdict != schema.Invalid || unread == nil && !sh.several {
		return r
	}
	r.result.Violations = slices.DeleteFunc(r.result.Violations, func(v schema.Violation) bool {
		return slices.Contains(unread, v.Pointer) && v.Keyword != "additionalProperties"
	})
	switch {
	case len(r.result.Violations) == 0:
		return undecided(floor)
	case sh.several && r.result.Violations[0].Keyword != "required":
		return undecided(max(floor, Doubtful))
	}
	return r
}
