package resource

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/capture/httptext"
)

// Kind is the sort of value that a member has.
type Kind uint8

// A List's text is a digest of its elements, in any order. Each list is followed by its Length. An object that is
// empty or lies too deep is Opaque, and so is a long text.
const (
	Null Kind = iota
	Scalar
	List
	Length
	Opaque
)

// Member is one value of a body. Objects are flattened, so {"owner": {"name": "Ann"}} has the member owner.name.
type Member struct {
	*Name
	Kind Kind
	// Text is the same for "2" and 2. It is valid UTF-8, and empty for an empty list or object.
	Text []byte
	// JSON is the value as it was written, and nil in a form or XML.
	JSON []byte
}

// Body is what a request sent or a reply showed.
type Body struct {
	Members []Member
	// Doubt says why the members are not known, as a rule's reason.
	Doubt string
}

// IsList reports whether the whole body is an array.
func (b Body) IsList() bool { return len(b.Members) == 1 && b.Members[0].Path == "[]" }

// IsEmpty reports whether the body is an empty object or list, or one in an envelope.
func (b Body) IsEmpty() bool {
	return !slices.ContainsFunc(b.Members, func(m Member) bool {
		return len(m.Text) > 0 && (m.Kind != Length || string(m.Text) != "0")
	})
}

const (
	// maxMembers is how many members a body may have for them to be compared.
	maxMembers = 500
	// maxDepth leaves room for a nested member inside two envelopes.
	maxDepth = 4
	// maxTextBytes is the longest value that is kept as it is.
	maxTextBytes = 100
)

// Reader reads JSON, JSON Patch, forms and XML. Its zero value is ready, and it is for one goroutine.
type Reader struct {
	names names
	body  Body
	// depth is how many objects are opened, and met how many members were seen.
	depth, met int
	// texts holds the values that are not slices of the body.
	texts []byte
}

// Read returns members that last until the next call.
func (r *Reader) Read(contentType string, body []byte) Body {
	r.readTo(maxDepth, contentType, body)
	if r.body.Doubt == "tooManyMembers" {
		r.readTo(1, contentType, body)
	}
	if r.body.Doubt != "" {
		return Body{Doubt: r.body.Doubt}
	}
	return r.body
}

func (r *Reader) readTo(depth int, contentType string, body []byte) {
	r.body = Body{Members: r.body.Members[:0]}
	r.depth, r.met = depth, 0
	r.texts = r.texts[:0]
	root := r.names.nextBody()
	readable := true
	switch essence := httptext.Essence(contentType); {
	case len(body) == 0:
	case essence == "application/json-patch+json":
		readable = r.readPatch(root, body)
	case httptext.IsJSON(essence):
		readable = r.readJSON(root, body)
	case httptext.IsForm(essence):
		for field, value := range httptext.Form(contentType, body) {
			// Rails, PHP and others write the member pet.name as pet[name].
			steps := strings.Split(strings.ReplaceAll(field, "]", ""), "[")
			r.add(r.names.below(root, steps...), Scalar, []byte(value), nil)
		}
	case httptext.IsXML(essence):
		readable = r.readXML(root, body)
	default:
		readable = false
	}
	if !readable {
		r.body.Doubt = "itemNotFound"
	}
}

func (r *Reader) readJSON(root *Name, body []byte) bool {
	var elements int64
	kind := httptext.JSONChildren(body, func(name, value []byte) {
		if name == nil {
			elements++
		} else {
			r.addJSON(r.names.child(root, name), value)
		}
	})
	if kind == httptext.JSONArray {
		r.add(r.names.length(root), Length, r.number(uint64(elements), 10), nil)
	}
	return kind != httptext.NoJSON
}

// readPatch takes the operations that set a member.
func (r *Reader) readPatch(root *Name, body []byte) bool {
	return httptext.JSONArray == httptext.JSONChildren(body, func(_, operation []byte) {
		parts := map[string][]byte{}
		httptext.JSONChildren(operation, func(name, value []byte) { parts[string(name)] = value })
		verb := string(httptext.JSONString(parts["op"]))
		pointer, rooted := strings.CutPrefix(string(httptext.JSONString(parts["path"])), "/")
		if (verb == "add" || verb == "replace") && rooted && parts["value"] != nil {
			r.addJSON(r.names.below(root, strings.Split(pointer, "/")...), parts["value"])
		}
	})
}

func (r *Reader) addJSON(name *Name, value []byte) {
	if name == nil {
		return
	}
	switch value[0] {
	case 'n':
		r.add(name, Null, nil, value)
	case '"':
		r.add(name, Scalar, httptext.JSONString(value), value)
	case '[':
		r.addList(name, value)
	case '{':
		r.addObject(name, value)
	default:
		r.add(name, Scalar, value, value)
	}
}

func (r *Reader) addObject(name *Name, value []byte) {
	switch {
	case len(bytes.TrimSpace(value[1:])) == 1:
		r.add(name, Opaque, nil, value)
	case name.depth >= r.depth:
		r.add(name, Opaque, r.number(xxh3.Hash(value), 36), value)
	case r.meet(name):
		httptext.JSONChildren(value, func(inner, value []byte) { r.addJSON(r.names.child(name, inner), value) })
	}
}

func (r *Reader) addList(name *Name, value []byte) {
	var elements, sum uint64
	httptext.JSONChildren(value, func(_, element []byte) {
		if element[0] == '"' {
			element = httptext.JSONString(element)
		}
		elements++
		sum += xxh3.Hash(element)
	})
	var digest []byte
	if elements > 0 {
		digest = r.number(sum, 36)
	}
	r.add(name, List, digest, value)
	r.add(r.names.length(name), Length, r.number(elements, 10), nil)
}

// readXML reads the elements just inside the outermost.
func (r *Reader) readXML(root *Name, body []byte) bool {
	decoder := xml.NewDecoder(bytes.NewReader(body))
	var text []byte
	var depth int
	var nested bool
	for {
		token, err := decoder.Token()
		if err != nil {
			return errors.Is(err, io.EOF)
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			text, nested = nil, depth > 2
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			depth--
			if depth == 1 && !nested {
				r.add(r.names.below(root, token.Name.Local), Scalar, bytes.TrimSpace(text), nil)
			}
		}
	}
}

func (r *Reader) number(n uint64, base int) []byte {
	start := len(r.texts)
	r.texts = strconv.AppendUint(r.texts, n, base)
	return r.texts[start:]
}

// meet reports whether the body can still be compared. Of a repeated name, servers take the first or the last.
func (r *Reader) meet(name *Name) bool {
	r.met++
	switch {
	case r.met > maxMembers:
		r.body.Doubt = "tooManyMembers"
	case r.names.repeats(name):
		r.body.Doubt = "repeatedMember"
	}
	return r.body.Doubt == ""
}

func (r *Reader) add(name *Name, kind Kind, text, json []byte) {
	if name == nil || !r.meet(name) || name.volatile {
		return
	}
	if len(text) > maxTextBytes || !utf8.Valid(text) {
		kind, text = Opaque, r.number(xxh3.Hash(text), 36)
	}
	r.body.Members = append(r.body.Members, Member{name, kind, text, json})
}
