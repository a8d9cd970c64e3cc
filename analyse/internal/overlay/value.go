package overlay

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// Value is a JSON value whose members keep their order.
type Value yaml.Node

func (v *Value) node() *yaml.Node { return (*yaml.Node)(v) }

// Object returns an empty object.
func Object() *Value { return &Value{Kind: yaml.MappingNode, Tag: "!!map"} }

// List returns an array.
func List(items ...*Value) *Value {
	list := &Value{Kind: yaml.SequenceNode, Tag: "!!seq"}
	for _, item := range items {
		list.Append(item)
	}
	return list
}

// Texts returns an array of strings.
func Texts(texts ...string) *Value {
	list := List()
	for _, text := range texts {
		list.Append(Text(text))
	}
	return list
}

// Text returns a string, which stays one for any reader of YAML.
func Text(text string) *Value {
	v := &Value{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(text, "\ufffd")}
	// YAML 1.1 reads these words as truth values, and 12:30 or 1_000 as numbers.
	isWord := len(text) <= 3 && slices.Contains([]string{"y", "n", "yes", "no", "on", "off"}, strings.ToLower(text))
	if isWord || strings.IndexFunc(text, startsPlainText) != 0 {
		v.Style = yaml.DoubleQuotedStyle
	}
	return v
}

func startsPlainText(c rune) bool { return unicode.IsLetter(c) || c == '$' || c == '/' }

// Bool returns a truth value.
func Bool(truth bool) *Value {
	return &Value{Kind: yaml.ScalarNode, Tag: "!!bool", Value: strconv.FormatBool(truth)}
}

// Null returns null.
func Null() *Value { return &Value{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"} }

// Number returns the number that JSON writes as the text.
func Number(text string) *Value {
	if strings.ContainsAny(text, ".eE") {
		return &Value{Kind: yaml.ScalarNode, Tag: "!!float", Value: text}
	}
	return &Value{Kind: yaml.ScalarNode, Tag: "!!int", Value: text}
}

// From copies a part of a document. What a YAML alias stands for is copied for each use.
func From(n *tree.Node) *Value { return FromWith(n, (*tree.Node).Text) }

// FromWith is From with a say in what each $ref becomes.
func FromWith(n *tree.Node, reference func(*tree.Node) string) *Value {
	switch n.Kind() {
	case tree.Bool:
		return Bool(n.True())
	case tree.Number:
		return Number(n.Text())
	case tree.String:
		return Text(n.Text())
	case tree.Array:
		list := List()
		for _, item := range n.Items() {
			list.Append(FromWith(item, reference))
		}
		return list
	case tree.Object:
		object := Object()
		for name, member := range n.Members {
			if name == "$ref" && member.Kind() == tree.String {
				object.With(name, Text(reference(member)))
			} else {
				object.With(name, FromWith(member, reference))
			}
		}
		return object
	}
	return Null()
}

// With adds a member to an object, and returns the object. It adds nothing if the value is nil.
func (v *Value) With(name string, value *Value) *Value {
	if value != nil {
		v.Content = append(v.Content, Text(name).node(), value.node())
	}
	return v
}

// WithAll adds the members of another object, and returns the first.
func (v *Value) WithAll(other *Value) *Value {
	v.Content = append(v.Content, other.Content...)
	return v
}

// Append adds an item to an array.
func (v *Value) Append(item *Value) { v.Content = append(v.Content, item.node()) }

// IsEmpty reports whether an object or an array has nothing in it.
func (v *Value) IsEmpty() bool { return len(v.Content) == 0 }

func (v *Value) members(yield func(string, *Value) bool) {
	for i := 0; v.Kind == yaml.MappingNode && i < len(v.Content); i += 2 {
		if !yield(v.Content[i].Value, (*Value)(v.Content[i+1])) {
			return
		}
	}
}

func (v *Value) get(wanted string) *Value {
	for name, member := range v.members {
		if name == wanted {
			return member
		}
	}
	return nil
}

// JSON returns the value as compact JSON.
func (v *Value) JSON() []byte { return v.appendJSON(nil) }

func (v *Value) appendJSON(text []byte) []byte {
	switch {
	case v.Kind == yaml.MappingNode:
		text = append(text, '{')
		for name, member := range v.members {
			text = append(schema.AppendString(text, name), ':')
			text = append(member.appendJSON(text), ',')
		}
		return append(bytes.TrimSuffix(text, []byte(",")), '}')
	case v.Kind == yaml.SequenceNode:
		text = append(text, '[')
		for _, item := range v.Content {
			text = append((*Value)(item).appendJSON(text), ',')
		}
		return append(bytes.TrimSuffix(text, []byte(",")), ']')
	case v.Tag == "!!str" || v.Tag != "!!null" && !json.Valid([]byte(v.Value)):
		return schema.AppendString(text, v.Value)
	}
	return append(text, v.Value...)
}

// Write writes the value as indented YAML or JSON.
func (v *Value) Write(w io.Writer, asJSON bool) error {
	if asJSON {
		var indented bytes.Buffer
		if err := json.Indent(&indented, v.JSON(), "", "  "); err != nil {
			return err
		}
		_, err := fmt.Fprintf(w, "%s\n", &indented)
		return err
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(v.node()); err != nil {
		return err
	}
	return encoder.Close()
}

// Path is a JSONPath that leads to one value.
type Path string

// Root leads to the whole document.
const Root Path = "$"

// Member leads to a member of the object at p.
func (p Path) Member(name string) Path {
	isOdd := func(c rune) bool { return c > unicode.MaxASCII || !unicode.IsLetter(c) && c != '_' }
	// Some readers take these words for keywords after a dot.
	keywords := []string{"true", "false", "null", "length", "count", "match", "search", "value"}
	if name == "" || slices.Contains(keywords, name) || strings.ContainsFunc(name, isOdd) {
		return p + Path("["+quoted(name)+"]")
	}
	return p + "." + Path(name)
}

// Item leads to an item of the array at p.
func (p Path) Item(i int) Path { return p + Path("["+strconv.Itoa(i)+"]") }

// Equal leads to the items of the array at p that are the text.
func (p Path) Equal(text string) Path { return p + Path("[?(@ == "+quoted(text)+")]") }

func quoted(text string) string {
	var b strings.Builder
	for _, c := range text {
		switch {
		case c == '\'' || c == '\\':
			b.WriteString(`\` + string(c))
		case c < ' ':
			fmt.Fprintf(&b, `\u%04x`, c)
		default:
			b.WriteRune(c)
		}
	}
	return "'" + b.String() + "'"
}
