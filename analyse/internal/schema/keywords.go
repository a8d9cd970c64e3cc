package schema

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// fill reads the keywords of one schema.
func (c *Compiler) fill(s *Schema) {
	n := s.source
	switch n.Kind() {
	case tree.Bool:
		if !n.True() {
			s.types = 0
		}
		return
	case tree.Null:
		c.ignored(n, "the schema is empty, so it allows anything")
		return
	case tree.Object:
	default:
		c.flawed(s, n, "a schema must be an object")
		s.unusable = s.flaw
		return
	}
	s.nullable = n.Get(c.nullableKeyword()).True()
	s.readOnly, s.writeOnly = n.Get("readOnly").True(), n.Get("writeOnly").True()
	if ref := n.Get("$ref"); ref.Kind() == tree.String {
		if c.reference(s, ref); c.dialect != Draft2020 {
			return
		}
	}
	for name, value := range n.Members {
		known := c.valueKeyword(s, name, value) || c.objectKeyword(s, name, value) ||
			c.arrayKeyword(s, name, value) || c.logicKeyword(s, name, value)
		if !known && c.dialect == Draft2020 {
			c.modernKeyword(s, name, value)
		} else if !known {
			c.foreignKeyword(s, name, value)
		}
	}
}

// foreignKeyword notes what belongs to another version of OpenAPI and was surely meant to count.
func (c *Compiler) foreignKeyword(s *Schema, name string, value *tree.Node) {
	switch own := c.nullableKeyword(); {
	case name == "const":
		// Ignored, it would make all the alternatives of a oneOf alike, and so every value wrong.
		c.flawed(s, value, "const means nothing before OpenAPI 3.1; write an enum of one value")
	case (name == "nullable" || name == "x-nullable") && name != own && value.True() && !s.nullable:
		c.ignored(value, name+" means nothing in this version and is ignored; write "+own)
	}
}

// enumKeyword holds no value to a list that is at odds with the type: YAML makes numbers of [01, 02],
// and springfox repeats the items' list on their array.
func (c *Compiler) enumKeyword(s *Schema, list *tree.Node) {
	declared, e := s.source.Get("type").Text(), newEnum("enum", list.Items())
	switch {
	case declared == "string" && e.types&(Number|Boolean) != 0:
		c.flawed(s, list, "the enum of a string has a number or a boolean; put it in quotes")
	case e.types&^Null == String && slices.Contains([]string{"integer", "number", "boolean", "array", "object"}, declared):
		c.flawed(s, list, "the enum has only strings and the type is "+declared+", so no value could fit both")
	default:
		s.enums = append(s.enums, e)
	}
}

func (c *Compiler) reference(s *Schema, ref *tree.Node) {
	if isMetaSchema(ref.Text()) {
		c.leaveToLibrary(s)
		return
	}
	target, err := c.target(ref)
	if err != nil {
		c.flawed(s, s.source, err.Error())
		return
	}
	s.logical().all = append(s.logical().all, c.schema(target))
}

func (c *Compiler) valueKeyword(s *Schema, name string, value *tree.Node) bool {
	switch name {
	case "type":
		c.typeKeyword(s, value)
	case "enum":
		if c.is(s, name, value, tree.Array) {
			c.enumKeyword(s, value)
		}
	case "format":
		s.format = formatNamed(value.Text())
	case "minLength":
		c.count(s, name, value, &s.textual().length.least)
	case "maxLength":
		c.count(s, name, value, &s.textual().length.most)
	case "pattern":
		s.textual().pattern = c.pattern(value.Text(), value)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		c.boundKeyword(s, name, value)
	case "multipleOf":
		if d, ok := c.decimal(s, name, value); ok {
			if s.numeric().multiple = newDivisor(d, value.Text()); s.number.multiple == nil {
				c.flawed(s, value, "multipleOf must be above zero")
			}
		}
	default:
		return false
	}
	return true
}

var typeNames = []struct {
	name, words string
	types       Type
}{
	{"object", "an object", Object}, {"array", "an array", Array}, {"string", "a string", String},
	{"number", "a number", Number}, {"integer", "an integer", Integer},
	{"boolean", "a boolean", Boolean}, {"null", "null", Null},
}

func (c *Compiler) typeKeyword(s *Schema, value *tree.Node) {
	names := value.Items()
	if len(names) == 0 {
		names = []*tree.Node{value}
	}
	s.types = 0
	for _, n := range names {
		var t Type
		for _, known := range typeNames {
			// An unquoted null in YAML is the value, not the name.
			if known.name == n.Text() || known.types == Null && n.Kind() == tree.Null && n != value {
				t = known.types
			}
		}
		if t == 0 {
			t = Any
			if n.Text() == "any" {
				c.ignored(n, `"any" is no type; it is read as allowing every type`)
			} else if n.Text() != "file" {
				c.flawed(s, n, fmt.Sprintf("%s is no type", excerpt(n.JSON())))
			}
		}
		s.types |= t
	}
}

// boundKeyword takes exclusiveMinimum and exclusiveMaximum in the form of either draft: documents
// mix them up, and neither form can be mistaken for the other.
func (c *Compiler) boundKeyword(s *Schema, name string, value *tree.Node) {
	b := bound{keyword: name, upper: strings.HasSuffix(name, "aximum"), exclusive: name[0] == 'e', text: value.Text()}
	if b.exclusive && value.Kind() == tree.Bool {
		return
	}
	if !b.exclusive {
		b.exclusive = s.source.Get("exclusiveM" + name[1:]).True()
	}
	var ok bool
	if b.limit, ok = c.decimal(s, name, value); ok {
		b.small, b.isSmall = smallInteger([]byte(b.text))
		s.numeric().bounds = append(s.numeric().bounds, b)
	}
}

// decimal reads a number, quoted or not.
func (c *Compiler) decimal(s *Schema, name string, value *tree.Node) (decimal, bool) {
	text := []byte(value.Text())
	if !IsNumber(text) {
		c.flawed(s, value, name+" must be a number")
		return decimal{}, false
	}
	return parseDecimal(text), true
}

func (c *Compiler) count(s *Schema, name string, value *tree.Node, into *int) {
	d, ok := c.decimal(s, name, value)
	if !ok {
		return
	}
	if d.negative || !d.whole() {
		c.flawed(s, value, name+" must be a whole number, zero or more")
		return
	}
	*into = d.clamped()
}

func (c *Compiler) is(s *Schema, name string, value *tree.Node, want tree.Kind) bool {
	if value.Kind() == tree.Null {
		// Generators write null for a keyword that was not set.
		return false
	}
	if value.Kind() != want {
		c.flawed(s, value, name+" must be "+map[tree.Kind]string{tree.Array: "a list", tree.Object: "an object"}[want])
	}
	return value.Kind() == want
}

func (c *Compiler) pattern(text string, at *tree.Node) *pattern {
	p := c.patterns[text]
	if p == nil {
		p = compilePattern(text)
		p.timeouts, p.place = new(atomic.Int32), at
		c.patterns[text] = p
	}
	if p.flaw != "" {
		c.Flaws = append(c.Flaws, Flaw{At: at, Message: p.flaw})
	}
	return p
}

func newEnum(keyword string, values []*tree.Node) enum {
	const shown = 8
	e := enum{keyword: keyword, strings: map[string]struct{}{}, others: map[xxh3.Uint128]struct{}{}}
	var words []string
	for i, value := range values {
		if i < shown {
			words = append(words, excerpt(value.JSON()))
		}
		if value.Kind() == tree.String {
			e.strings[value.Text()] = struct{}{}
			e.types |= String
			continue
		}
		v := Validator{body: value.JSON()}
		sum, _ := v.digest(0)
		e.others[sum] = struct{}{}
		e.types |= typeAt(v.body[0])
	}
	switch e.words = strings.Join(words, ", "); {
	case len(values) == 0:
		e.words = "no value"
	case len(values) > shown:
		e.words = fmt.Sprintf("one of %s and %d more", e.words, len(values)-shown)
	case len(values) > 1:
		e.words = "one of " + e.words
	}
	return e
}

func (s *Schema) textual() *textRules {
	if s.text == nil {
		s.text = &textRules{length: span{0, unlimited}}
	}
	return s.text
}

func (s *Schema) numeric() *numberRules {
	if s.number == nil {
		s.number = &numberRules{}
	}
	return s.number
}
