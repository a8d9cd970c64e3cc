// Package schema validates JSON against the schemas of an OpenAPI document. A Compiler turns
// schemas into a graph; a Validator walks that graph and the bytes of a body together, and builds
// no value in between.
//
// A flaw in a schema costs only the verdicts that depend on it. The validator lets the flawed part
// pass and remembers that it did: Invalid is always certain, and a body that passed only thanks to
// a flaw is Unusable.
//
// Dynamic references, custom vocabularies and references to a draft's own meta-schema are left to
// santhosh-tekuri/jsonschema.
package schema

import (
	"math"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// Type is a set of JSON types.
type Type uint8

// The types. Fraction is any number that is no Integer.
const (
	Null Type = 1 << iota
	Boolean
	Integer
	Fraction
	String
	Array
	Object

	Number = Integer | Fraction
	Any    = Null | Boolean | Number | String | Array | Object
)

// unlimited is the upper bound on a count when the schema sets none.
const unlimited = math.MaxInt

// span is the least and the most of something counted.
type span struct{ least, most int }

func (s span) holds(n int) bool { return s.least <= n && n <= s.most }

// Schema is a compiled schema. It is safe for concurrent use.
type Schema struct {
	types Type
	// plain means that types, and the members or items of a container, are all there is to check.
	plain bool
	// nullable lets null pass whatever else the schema says. meantNullable is the same keyword
	// where the dialect has dropped it.
	nullable, meantNullable bool
	readOnly, writeOnly     bool
	// wholeByForm is draft 4's rule that 1.0 is no integer.
	wholeByForm bool

	// flat and onlyChoice are quicker ways to the verdict on an object. They give no messages.
	onlyChoice bool
	flat       *Schema

	object *objectRules
	array  *arrayRules
	text   *textRules
	number *numberRules
	enums  []enum
	logic  *logicRules
	format *format

	// flaw says why part of the schema could not be read; unusable, why none of it could.
	flaw, unusable string
	// foreign marks a schema that uses, or leads to, a keyword left to the library.
	foreign bool
	library *library

	id     int
	source *tree.Node
	files  *tree.Files
	admits Type
	// oneWay holds the readOnly and writeOnly members, those of allOf included.
	oneWay map[string]Direction
}

type objectRules struct {
	members []member
	byName  map[string]int
	// required has a bit for each of the first 64 members that must be there. tracked means that
	// presence also matters beyond those.
	required uint64
	tracked  bool
	count    span
	// follows guesses the member that comes first, and the one after each. It starts as the
	// document's order and learns the server's; lessons stops that before cores contend for it.
	follows []atomic.Int32
	lessons atomic.Int32

	patterns   []patternMember
	additional *Schema
	names      *Schema
	needs      []dependency
}

// member is a name that properties, required or a dependency mentions.
type member struct {
	name string
	// quoted is the name as a compact body writes it, colon included.
	quoted   string
	schema   *Schema
	required bool
	// only is the one direction that the member travels in, if it is readOnly or writeOnly.
	only Direction
}

type patternMember struct {
	pattern *pattern
	schema  *Schema
}

// dependency demands one member when another is there. Both are positions in members.
type dependency struct{ given, needed int }

type arrayRules struct {
	prefix []*Schema
	items  *Schema
	count  span
	unique bool
}

type textRules struct {
	length  span
	pattern *pattern
}

type numberRules struct {
	bounds   []bound
	multiple *divisor
}

// enum is the values of an enum or a const.
type enum struct {
	keyword string
	strings map[string]struct{}
	others  map[xxh3.Uint128]struct{}
	types   Type
	words   string
}

// logicRules are the keywords that read a value again.
type logicRules struct {
	// all holds allOf, and a $ref that has siblings.
	all, anyOf, oneOf          []*Schema
	not, when, then, otherwise *Schema
	dependents                 []dependent
	contains                   *Schema
	containsCount              span
	restOfMembers, restOfItems *Schema
	tag                        *tag
	// byFormat means that formats may tell the alternatives of oneOf apart.
	byFormat bool
	// discriminator picks among anyOf or oneOf. subtypes picks a schema to apply in place of all.
	discriminator, subtypes *discriminator
}

// dependent applies a schema to an object that has the named member.
type dependent struct {
	name   string
	schema *Schema
}

// ID tells apart the schemas of one Compiler. References to one schema share it.
func (s *Schema) ID() int { return s.id }

// Unusable says why the schema as a whole cannot be read. It is empty if it can.
func (s *Schema) Unusable() string { return s.unusable }
