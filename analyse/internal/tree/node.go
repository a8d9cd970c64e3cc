// Package tree parses the JSON and YAML files of a document into one kind of tree, and follows
// references between them. Unlike a decoded map, the tree keeps the order of members, the line of
// each value and every digit of each number.
package tree

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Kind is a JSON type.
type Kind uint8

// The kinds. Absent is that of a nil Node.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// Node is one value. Its methods accept nil, so a chain of Get needs no checks.
type Node struct {
	// Line is that of the value's name if it has one.
	Line int
	// File is nil for a node made by NewObject.
	File   *File
	Parent *Node

	kind  Kind
	text  string
	names []string
	kids  []*Node
	index map[string]int
}

// indexFrom is the number of members from which a map beats a search.
const indexFrom = 24

// NewObject returns an empty object that belongs to no file.
func NewObject() *Node { return &Node{kind: Object} }

// NewStrings returns an array of strings that belongs to no file.
func NewStrings(values ...string) *Node {
	n := &Node{kind: Array}
	for _, v := range values {
		n.kids = append(n.kids, &Node{kind: String, text: v})
	}
	return n
}

// Set adds a member to an object. Of two with one name the last counts, as in most parsers.
func (n *Node) Set(name string, value *Node) {
	if i := n.find(name); i >= 0 {
		n.kids[i] = value
		return
	}
	n.names, n.kids = append(n.names, name), append(n.kids, value)
	switch {
	case n.index != nil:
		n.index[name] = len(n.names) - 1
	case len(n.names) >= indexFrom:
		n.index = make(map[string]int, 2*indexFrom)
		for i, name := range n.names {
			n.index[name] = i
		}
	}
}

// add is Set for a member as the file has it. One that a YAML merge brought in is there to be replaced.
func (n *Node) add(name string, value *Node) {
	if earlier := n.Get(name); earlier != nil && earlier.Parent == n {
		n.File.Repeats = append(n.File.Repeats, value)
	}
	n.Set(name, value)
}

func (n *Node) find(name string) int {
	if n.index == nil {
		return slices.Index(n.names, name)
	}
	if i, ok := n.index[name]; ok {
		return i
	}
	return -1
}

// Kind returns the node's type.
func (n *Node) Kind() Kind {
	if n == nil {
		return Absent
	}
	return n.kind
}

// Get returns the named member, or nil.
func (n *Node) Get(name string) *Node {
	if n != nil {
		if i := n.find(name); i >= 0 {
			return n.kids[i]
		}
	}
	return nil
}

// Text is a string's value, or the JSON of a number or a boolean. Otherwise it is empty.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// True reports whether the node is true. A quoted "true", and the "yes" of YAML 1.1, count too.
func (n *Node) True() bool { return n.Text() == "true" || n.Text() == "yes" }

// Items returns the elements of an array.
func (n *Node) Items() []*Node {
	if n.Kind() != Array {
		return nil
	}
	return n.kids
}

// Members yields the members of an object in document order.
func (n *Node) Members(yield func(string, *Node) bool) {
	if n == nil {
		return
	}
	for i, name := range n.names {
		if !yield(name, n.kids[i]) {
			return
		}
	}
}

// Len counts members or elements.
func (n *Node) Len() int {
	if n == nil {
		return 0
	}
	return len(n.kids)
}

// Pointer is the node's JSON pointer within its file.
func (n *Node) Pointer() string {
	if n == nil || n.Parent == nil {
		return ""
	}
	i := slices.Index(n.Parent.kids, n)
	if n.Parent.kind == Object && i >= 0 {
		return n.Parent.Pointer() + "/" + Escape(n.Parent.names[i])
	}
	return n.Parent.Pointer() + "/" + strconv.Itoa(i)
}

// Name is the key or index that a node stands under. It is empty for the whole of a file.
func (n *Node) Name() string {
	pointer := n.Pointer()
	return Unescape(pointer[strings.LastIndexByte(pointer, '/')+1:])
}

// Escape writes a name as one step of a JSON pointer.
func Escape(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1")
}

// Unescape undoes Escape.
func Unescape(step string) string {
	return strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
}

// At follows a JSON pointer. It is nil if there is nothing there.
func (n *Node) At(pointer string) *Node {
	if pointer == "" {
		return n
	}
	for step := range strings.SplitSeq(pointer[1:], "/") {
		if n.Kind() != Array {
			n = n.Get(Unescape(step))
			continue
		}
		i, err := strconv.Atoi(step)
		if err != nil || i < 0 || i >= len(n.kids) {
			return nil
		}
		n = n.kids[i]
	}
	return n
}

// Value converts the node to what encoding/json decodes, with json.Number for numbers.
func (n *Node) Value() any {
	switch n.Kind() {
	case Bool:
		return n.True()
	case Number:
		return json.Number(n.text)
	case String:
		return n.text
	case Array:
		items := make([]any, len(n.kids))
		for i, kid := range n.kids {
			items[i] = kid.Value()
		}
		return items
	case Object:
		members := make(map[string]any, len(n.kids))
		for name, kid := range n.Members {
			members[name] = kid.Value()
		}
		return members
	}
	return nil
}

// JSON returns the node as compact JSON.
func (n *Node) JSON() []byte {
	var b strings.Builder
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	_ = e.Encode(n.Value()) // Value returns nothing that cannot be encoded.
	return []byte(strings.TrimSuffix(b.String(), "\n"))
}
