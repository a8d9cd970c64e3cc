package tree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// MaxDepth is how deeply the values of a file may nest.
const MaxDepth = 500

var errTooDeep = fmt.Errorf("values nest more than %d deep", MaxDepth)

// MaxValues is about how many values a file may have, going by its commas or lines. Each takes 100 bytes of memory or more.
const MaxValues = 10_000_000

// File is one parsed file.
type File struct {
	// Name is a slash-separated path from the document's folder, or a URL.
	Name string
	Root *Node
	// GarbledAt is the first line that is not UTF-8, or 0. See Decode.
	GarbledAt int
	// Repeats are the members that took the place of an earlier one of their name.
	Repeats []*Node
}

// Parse reads JSON or YAML, in any encoding that Decode takes.
func Parse(name string, data []byte) (*File, error) {
	data, garbledAt, err := Decode(data)
	if err != nil {
		return nil, err
	}
	if max(bytes.Count(data, []byte(",")), bytes.Count(data, []byte("\n"))) > MaxValues {
		return nil, fmt.Errorf("it has more than %d million values or lines; split it into files", MaxValues/1_000_000)
	}
	f := &File{Name: name, GarbledAt: garbledAt}
	if json.Valid(data) {
		p := jsonParser{file: f, text: string(data), line: 1}
		f.Root, err = p.value(nil, 0)
		return f, err
	}
	if f.Root, err = parseYAML(f, data); err != nil && bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		// It was meant as JSON, so a complaint about YAML would mislead.
		var syntax *json.SyntaxError
		if errors.As(json.Unmarshal(data, new(struct{})), &syntax) {
			line := 1 + bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n"))
			return nil, fmt.Errorf("line %d: not valid JSON: %w", line, syntax)
		}
	}
	return f, err
}

// jsonParser builds the tree of a text already known to be valid.
type jsonParser struct {
	file     *File
	text     string
	at, line int
	spare    []Node
}

// next returns the first byte of the next value, name or closing bracket.
func (p *jsonParser) next() byte {
	for ; ; p.at++ {
		switch c := p.text[p.at]; c {
		case '\n':
			p.line++
		case ' ', '\t', '\r', ',', ':':
		default:
			return c
		}
	}
}

func (p *jsonParser) value(parent *Node, depth int) (*Node, error) {
	if depth > MaxDepth {
		return nil, fmt.Errorf("line %d: %w", p.line, errTooDeep)
	}
	if len(p.spare) == 0 {
		p.spare = make([]Node, min(256, 1+len(p.text)/8))
	}
	n := &p.spare[0]
	p.spare = p.spare[1:]
	first := p.next()
	n.File, n.Parent, n.Line = p.file, parent, p.line
	switch first {
	case '{':
		n.kind = Object
		return n, p.children(n, '}', depth)
	case '[':
		n.kind = Array
		return n, p.children(n, ']', depth)
	case '"':
		n.kind, n.text = String, p.quoted()
	case 'n':
		n.kind = Null
		p.word()
	case 't', 'f':
		n.kind, n.text = Bool, p.word()
	default:
		n.kind, n.text = Number, p.word()
	}
	return n, nil
}

func (p *jsonParser) children(n *Node, closer byte, depth int) error {
	for p.at++; p.next() != closer; {
		name, line := "", p.line
		if n.kind == Object {
			name = p.quoted()
		}
		kid, err := p.value(n, depth+1)
		if err != nil {
			return err
		}
		if kid.Line = line; n.kind == Object {
			n.add(name, kid)
		} else {
			n.kids = append(n.kids, kid)
		}
	}
	p.at++
	return nil
}

func (p *jsonParser) word() string {
	word := p.text[p.at:]
	if end := strings.IndexAny(word, ",]} \t\r\n"); end >= 0 {
		word = word[:end]
	}
	p.at += len(word)
	return word
}

func (p *jsonParser) quoted() string {
	start, escaped := p.at, false
	for p.at++; p.text[p.at] != '"'; p.at++ {
		if p.text[p.at] == '\\' {
			escaped = true
			p.at++
		}
	}
	p.at++
	if !escaped {
		return p.text[start+1 : p.at-1]
	}
	var s string
	_ = json.Unmarshal([]byte(p.text[start:p.at]), &s) // The whole text is valid.
	return s
}
