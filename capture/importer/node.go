package importer

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

// node is a value of JSON or YAML, for the formats that come in many shapes and are small enough to hold.
// A nil node is a value that is absent or null, and all methods take one.
type node struct {
	// scalar is nil for a list or a map, and raw is the text of one that was read from JSON.
	scalar, raw []byte
	// names has the name of each child of a map.
	names    []string
	children []*node
}

// get follows names down through maps.
func (n *node) get(path ...string) *node {
	for _, name := range path {
		if n == nil {
			return nil
		}
		at := slices.Index(n.names, name)
		if at < 0 {
			return nil
		}
		n = n.children[at]
	}
	return n
}

// first returns the first of the named members that is there.
func (n *node) first(names ...string) *node {
	for _, name := range names {
		if member := n.get(name); member != nil {
			return member
		}
	}
	return nil
}

// text is nil unless the node is a scalar.
func (n *node) text() []byte {
	if n == nil {
		return nil
	}
	return n.scalar
}

// textOrJSON is for a member that may hold a body either as a string or as the JSON value itself.
func (n *node) textOrJSON() []byte {
	if n != nil && n.raw != nil {
		return n.raw
	}
	return n.text()
}

func (n *node) integer(otherwise int64) int64 { return jsonscan.ParseInt(n.text(), otherwise) }

func (n *node) isMap() bool { return n != nil && len(n.names) > 0 }

// items are the elements of a list, or a scalar by itself.
func (n *node) items() []*node {
	switch {
	case n == nil || n.isMap():
		return nil
	case n.scalar != nil:
		return []*node{n}
	}
	return n.children
}

// members yields the names and values of a map.
func (n *node) members(yield func(string, *node) bool) {
	if n == nil {
		return
	}
	for i, name := range n.names {
		if !yield(name, n.children[i]) {
			return
		}
	}
}

// setHeaders reads a map of names, each with a value or a list of them. With none, they are not recorded.
func (b *batch) setHeaders(m *run.Message, headers *node, state run.State) {
	for name, values := range headers.members {
		for _, value := range values.items() {
			b.addHeader([]byte(name), value.text())
		}
	}
	if len(b.headers) > 0 {
		b.takeHeaders(m, state)
	}
}

// readNode reads the JSON value at the cursor, which lies within depth others.
func readNode(c *jsonscan.Cursor, depth int) *node {
	kind := c.Peek()
	start := c.Offset()
	n := &node{}
	switch {
	case depth > jsonscan.MaxDepth:
		c.Fail("it is nested too deeply")
	case kind == '{':
		for more := c.Object(); more; more = c.More() {
			n.names = append(n.names, string(c.Key()))
			n.children = append(n.children, readNode(c, depth+1))
		}
	case kind == '[':
		for more := c.Array(); more; more = c.Next() {
			n.children = append(n.children, readNode(c, depth+1))
		}
	default:
		n.scalar = c.Scalar()
		if n.scalar == nil {
			return nil
		}
		return n
	}
	n.raw = c.Since(start)
	return n
}

// readDocuments reads the batch's whole file: one JSON value, or any number of YAML documents.
func (b *batch) readDocuments() ([]*node, error) {
	c := &b.json
	if c.Peek() != '{' {
		return readYAML(b.data)
	}
	root := readNode(c, 0)
	if !c.AtEnd() {
		c.Fail("more text follows its end")
	}
	cause, at := c.Flaw()
	switch {
	case c.Short():
		return nil, errors.New(cutShort)
	case cause != "":
		return nil, fmt.Errorf("line %d is not JSON: %s", countLines(b.data[:at])+1, cause)
	}
	return []*node{root}, nil
}

func readYAML(text []byte) (documents []*node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	converter := yamlConverter{room: maxAliasGrowth*len(text) + 1<<20}
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, fmt.Errorf("it is cut short or is not YAML (%s)", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		root, err := converter.convert(document.Content[0], 0)
		if err != nil {
			return nil, err
		}
		documents = append(documents, root)
	}
}

// maxAliasGrowth is how many times its size a YAML file may take once its aliases are written out.
const maxAliasGrowth = 20

type yamlConverter struct {
	// room is how many more bytes of values it may make.
	room int
}

func (c *yamlConverter) convert(y *yaml.Node, depth int) (*node, error) {
	c.room -= len(y.Value) + 8
	switch {
	case c.room < 0:
		return nil, fmt.Errorf("its aliases make it over %d times as large, which no recorder does", maxAliasGrowth)
	case depth > jsonscan.MaxDepth:
		return nil, fmt.Errorf("line %d is nested too deeply", y.Line)
	case y.Kind == yaml.AliasNode:
		return c.convert(y.Alias, depth+1)
	case y.Kind == yaml.ScalarNode:
		return convertScalar(y)
	}
	n := &node{}
	for i, child := range y.Content {
		if y.Kind == yaml.MappingNode && i%2 == 0 {
			n.names = append(n.names, child.Value)
			c.room -= len(child.Value)
			continue
		}
		value, err := c.convert(child, depth+1)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, value)
	}
	return n, nil
}

func convertScalar(y *yaml.Node) (*node, error) {
	switch y.Tag {
	case "!!null":
		return nil, nil
	case "!!binary", "!binary": // Ruby writes the second.
		data, err := base64.StdEncoding.DecodeString(strings.ReplaceAll(y.Value, " ", ""))
		if err != nil {
			return nil, fmt.Errorf("the value at line %d is cut short or is not base64", y.Line)
		}
		return &node{scalar: data}, nil
	}
	return &node{scalar: []byte(y.Value)}, nil
}
