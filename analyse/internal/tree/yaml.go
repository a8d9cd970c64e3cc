package tree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// MaxAliased is how many values the YAML aliases of one file may stand for, in all.
const MaxAliased = 2_000_000

// measured is a converted node with the size and depth that it would have without aliases.
type measured struct {
	node         *Node
	size, height int
}

// yamlConverter shares the node of an anchor among its aliases.
type yamlConverter struct {
	file    *File
	anchors map[*yaml.Node]measured
	aliased int
}

func parseYAML(f *File, data []byte) (*Node, error) {
	// The library refuses any version but 1.1, though scalar reads values as 1.2 does.
	decoder := yaml.NewDecoder(bytes.NewReader(bytes.Replace(data, []byte("%YAML 1.2"), []byte("%YAML 1.1"), 1)))
	var root yaml.Node
	// A --- under a comment may leave an empty document before the real one.
	for len(root.Content) == 0 || root.Content[0].ShortTag() == "!!null" && root.Content[0].Value == "" {
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return nil, errors.New("the file is empty")
		} else if err != nil {
			return nil, notYAML(data, err)
		}
	}
	c := yamlConverter{file: f, anchors: map[*yaml.Node]measured{}}
	m, err := c.convert(root.Content[0], nil, 0)
	return m.node, err
}

func notYAML(data []byte, err error) error {
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	at := bytes.IndexFunc(data, func(c rune) bool { return unicode.IsControl(c) && !strings.ContainsRune("\t\r\n\u0085", c) })
	if at >= 0 && strings.HasPrefix(cause, "control characters") {
		cause = fmt.Sprintf("line %d: %s", 1+bytes.Count(data[:at], []byte("\n")), cause)
	}
	return errors.New("neither JSON nor YAML: " + cause)
}

func (c *yamlConverter) convert(y *yaml.Node, parent *Node, depth int) (measured, error) {
	if y.Kind == yaml.AliasNode {
		return c.alias(y, depth)
	}
	if depth > MaxDepth {
		return measured{}, fmt.Errorf("line %d: %w", y.Line, errTooDeep)
	}
	m := measured{node: &Node{File: c.file, Parent: parent, Line: y.Line}, size: 1}
	switch y.Kind {
	case yaml.MappingNode:
		m.node.kind = Object
	case yaml.SequenceNode:
		m.node.kind = Array
	default:
		m.node.kind, m.node.text = scalar(y)
	}
	var key *yaml.Node
	for i, child := range y.Content {
		kid, err := c.convert(child, m.node, depth+1)
		if err != nil {
			return m, err
		}
		m.size, m.height = m.size+kid.size, max(m.height, kid.height+1)
		switch {
		case y.Kind == yaml.SequenceNode:
			m.node.kids = append(m.node.kids, kid.node)
		case i%2 == 0:
			key = child
		default:
			m.node.setYAML(key, kid.node)
		}
	}
	if y.Anchor != "" {
		c.anchors[y] = m
	}
	return m, nil
}

func (c *yamlConverter) alias(y *yaml.Node, depth int) (measured, error) {
	m, done := c.anchors[y.Alias]
	c.aliased += m.size
	switch {
	case !done:
		return m, fmt.Errorf("line %d: the alias *%s is inside its own anchor; use $ref for recursion", y.Line, y.Value)
	case c.aliased > MaxAliased:
		return m, fmt.Errorf("line %d: YAML aliases stand for more than %d values; use $ref instead", y.Line, MaxAliased)
	case depth+m.height > MaxDepth:
		return m, fmt.Errorf("line %d: %w", y.Line, errTooDeep)
	}
	return m, nil
}

// setYAML takes a key as it is written, so an unquoted 200 is the name "200".
func (n *Node) setYAML(key *yaml.Node, value *Node) {
	if key.Tag == "!!merge" {
		for _, source := range append([]*Node{value}, value.Items()...) {
			for name, member := range source.Members {
				if n.Get(name) == nil {
					n.Set(name, member)
				}
			}
		}
		return
	}
	if value.Parent == n {
		value.Line = key.Line
	}
	if key.Alias != nil {
		key = key.Alias
	}
	n.add(key.Value, value)
}

// scalar keeps to the types of JSON: a date stays the text that it was written as.
func scalar(y *yaml.Node) (Kind, string) {
	isNumber := y.Value != "" && strings.IndexByte("-0123456789", y.Value[0]) >= 0 && json.Valid([]byte(y.Value))
	switch tag := y.ShortTag(); {
	case tag == "!!null":
		return Null, ""
	case tag == "!!bool":
		return Bool, strings.ToLower(y.Value)
	case isNumber && (y.Style == 0 || tag == "!!int" || tag == "!!float"):
		return Number, strings.TrimSpace(y.Value)
	case tag == "!!int" || tag == "!!float":
		// YAML 1.2, which OpenAPI asks for, reads 010 as ten and 1_000 as text.
		base := 10
		if strings.ContainsAny(y.Value, "xo") {
			base = 0
		}
		if i, ok := new(big.Int).SetString(y.Value, base); ok {
			return Number, i.String()
		}
		f, err := strconv.ParseFloat(y.Value, 64)
		if err == nil && !math.IsInf(f, 0) && !math.IsNaN(f) && !strings.Contains(y.Value, "_") {
			return Number, strconv.FormatFloat(f, 'g', -1, 64)
		}
	}
	return String, y.Value
}
