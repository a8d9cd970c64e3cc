package usage

import (
	"bytes"
	"encoding/json"
	"iter"
	"maps"
	"slices"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
)

// Shape is what some values have in common: their types, and the shapes of their members and items. It keeps no value.
type Shape struct {
	// Types is empty if every value was masked, since a mask hides the type too.
	Types schema.Type
	// Values counts the values, and Objects those that were objects.
	Values, Objects int64
	// Malformed means that some body was not JSON, although its media type said so.
	Malformed bool
	// Items is nil if no array had any.
	Items   *Shape
	members map[string]*Shape
}

// sample is one value of a gap, in whichever way it was written.
type sample struct {
	json   []byte
	isBody bool
	form   iter.Seq2[string, string]
	text   string
	isText bool
}

// deepestShape is the depth from which only types are kept.
const deepestShape = 32

func (s *Shape) add(value sample, left *room) {
	switch {
	case value.isText:
		s.addText(value.text)
	case value.form != nil:
		s.Types |= schema.Object
		s.Values++
		s.Objects++
		for name, text := range value.form {
			s.member([]byte(name), left).addText(text)
		}
	case value.isBody && !isJSON(value.json):
		s.Malformed = true
	case value.json != nil:
		s.addJSON(value.json, left, 0)
	}
}

// isJSON asks the validator, which is several times as quick as encoding/json but gives up on deep nesting.
func isJSON(body []byte) bool {
	verdict := new(schema.Validator).Validate(schema.Anything, body, schema.Reply).Verdict
	if verdict == schema.Unusable {
		return json.Valid(bytes.TrimPrefix(body, []byte("\ufeff")))
	}
	return verdict == schema.Valid
}

// addText reads a field of a query or a form. Any text is a string, so that type takes in the others.
func (s *Shape) addText(text string) {
	s.Values++
	switch {
	case mask.Holds(text):
	case text == "true" || text == "false":
		s.Types |= schema.Boolean
	case schema.IsNumber([]byte(text)):
		s.Types |= schema.TypeOf([]byte(text))
	default:
		s.Types |= schema.String
	}
}

// addJSON takes a value that is well formed.
func (s *Shape) addJSON(value []byte, left *room, depth int) {
	t := schema.TypeOf(value)
	s.Values++
	if t != schema.String || !mask.Holds(value) {
		s.Types |= t
	}
	if t == schema.Object {
		s.Objects++
	}
	if depth == deepestShape {
		return
	}
	httptext.JSONChildren(value, func(name, value []byte) {
		if t == schema.Object {
			s.member(name, left).addJSON(value, left, depth+1)
			return
		}
		if s.Items == nil {
			s.Items = &Shape{}
		}
		s.Items.addJSON(value, left, depth+1)
	})
}

// member returns the shape of a member. Past the limits, all further names share one.
func (s *Shape) member(name []byte, left *room) *Shape {
	if known := s.members[string(name)]; known != nil {
		return known
	}
	if len(name) > longestName || len(s.members) >= mostNames || !left.take() {
		return s.ensure(AnyName)
	}
	return s.ensure(string(name))
}

func (s *Shape) ensure(name string) *Shape {
	if s.members == nil {
		s.members = map[string]*Shape{}
	}
	if s.members[name] == nil {
		s.members[name] = &Shape{}
	}
	return s.members[name]
}

// Merge adds the values of another shape, which may be nil.
func (s *Shape) Merge(other *Shape) {
	if other == nil {
		return
	}
	s.Types |= other.Types
	s.Malformed = s.Malformed || other.Malformed
	s.Values += other.Values
	s.Objects += other.Objects
	if s.Items == nil && other.Items != nil {
		s.Items = &Shape{}
	}
	s.Items.Merge(other.Items)
	for name, shape := range other.members {
		s.ensure(name).Merge(shape)
	}
}

// NamedShape is the shape of one member.
type NamedShape struct {
	Name string
	*Shape
}

// Members lists an object's members by name. Those whose names are data, or in a request a fuzzer's, are merged in
// rest, which is nil if there are none.
func (t *Tally) Members(s *Shape, d schema.Direction) (named []NamedShape, rest *Shape) {
	names := census{holders: s.Objects, counts: map[string]int64{}, identifiers: t.identifiers}
	for name, shape := range s.members {
		names.counts[name] = shape.Values
	}
	isNoName := names.data()
	if d == schema.Request {
		isNoName = names.invented()
	}
	for _, name := range slices.Sorted(maps.Keys(s.members)) {
		if !isNoName(name) {
			named = append(named, NamedShape{name, s.members[name]})
			continue
		}
		if rest == nil {
			rest = &Shape{}
		}
		rest.Merge(s.members[name])
	}
	return named, rest
}

// LearnMember adds a member to the shape of some objects, which the caller counts.
func (t *Tally) LearnMember(s *Shape, name, value []byte) { t.Learn(s.member(name, &t.left), value) }

// Learn adds a JSON value to a shape, within the tally's limit on memory.
func (t *Tally) Learn(s *Shape, value []byte) { s.addJSON(value, &t.left, 0) }
