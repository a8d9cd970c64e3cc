// Package validity decides whether a recorded request obeys its operation's declaration. It judges
// what was on the wire, not what a tool meant to send: the number 5 and the string "5" are the
// same query.
//
// The wire is ambiguous, and servers are entitled to read it generously. So a request is Invalid
// only if no reasonable reading of it is valid, and Valid only if the strict reading is.
package validity

import (
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/capture/run"
)

// Verdict is what a request is. Of the verdicts on its parts, the greatest stands.
type Verdict uint8

// The verdicts.
const (
	Valid Verdict = iota
	// Doubtful means that nothing is wrong for certain, but an API could refuse the request with
	// reason: it has an undeclared parameter, say, or writes true as "True".
	Doubtful
	// Unusable means that the verdict depends on a flaw in the document, or on a body in a media
	// type that rejudge does not read.
	Unusable
	// Hidden means that the verdict depends on something masked, damaged or not recorded.
	Hidden
	Invalid
)

func (v Verdict) String() string {
	return [...]string{"valid", "doubtful", "unusable", "hidden", "invalid"}[v]
}

// Judgement is the verdict on one request.
type Judgement struct {
	Verdict Verdict
	// Flaw completes "The request ..." for the first thing wrong with an Invalid one, as in
	// "left out the required body.photoUrls". It quotes names, never values.
	Flaw string
	// Cause is the input and what it breaks, as in "query.limit: minimum". It is the same for every request that is
	// wrong in the same way.
	Cause string
}

// Checker judges requests. Its zero value is ready, and it is for one goroutine.
type Checker struct {
	// Source says what the recording may have dropped unannounced.
	Source run.Source

	validator schema.Validator
	direction schema.Direction
	shapes    map[*schema.Schema]*shape
	judgement Judgement
	query     []field
	fields    []field
	values    []string
	// fieldsCut means that some were not read, so that any may seem to be missing.
	fieldsCut bool
	// json holds every reading of the request in hand.
	json        []byte
	contentType string
	// reply is the body that the request in hand got.
	reply []byte
}

// Check judges a request as one to the given operation, which is usually the route's.
func (c *Checker) Check(o *contract.Operation, route contract.Route, x *run.Exchange) Judgement {
	c.begin(schema.Request)
	c.reply = x.Reply.Body
	if o.RequestInPart {
		c.raise(Unusable)
	}
	if c.parameters(o, route, x); c.judgement.Verdict != Invalid {
		c.body(o, x)
	}
	if c.fieldsCut {
		return Judgement{Verdict: Unusable}
	}
	return c.judgement
}

func (c *Checker) begin(d schema.Direction) {
	c.direction = d
	c.judgement = Judgement{}
	c.json = c.json[:0]
	c.fieldsCut = false
	c.validator.FirstOnly = true
}

func (c *Checker) raise(v Verdict) { c.judgement.Verdict = max(c.judgement.Verdict, v) }

func (c *Checker) object(flaw, cause string) {
	if c.judgement.Verdict != Invalid {
		c.judgement = Judgement{Invalid, flaw, cause}
	}
}

// take adds the result of validating the value called in.name, or just in, against a schema.
func (c *Checker) take(r schema.Result, s *schema.Schema, in, name string) {
	switch r.Verdict {
	case schema.Valid:
		if r.Doubtful {
			c.raise(Doubtful)
		}
	case schema.Unusable:
		c.raise(Unusable)
	case schema.KeyHidden:
		c.raise(Hidden)
	case schema.NotJSON:
		c.object("sent a "+place(in, name, "")+" that is not JSON", place(in, name, "")+": not JSON")
	case schema.Invalid:
		c.object(sentence(r.Violations[0], in, name), c.cause(r.Violations[0], s, in, name))
	}
}

func sentence(v schema.Violation, in, name string) string {
	where := place(in, name, v.Pointer)
	switch v.Keyword {
	case "required", "dependentRequired":
		return "left out the required " + where
	case "additionalProperties", "unevaluatedProperties", "propertyNames":
		return "sent " + where + ", which the schema does not allow"
	}
	return "sent an invalid " + where + " (expected " + v.Expected + ")"
}

// maxPlace is how many bytes of a place are quoted: a fuzzer's member names can be very long.
const maxPlace = 100

// place writes a JSON pointer the way that people name a value, as in body.tags[0].name.
func place(in, name, pointer string) string {
	if name != "" {
		in += "." + name
	}
	for _, step := range strings.Split(pointer, "/")[1:] {
		if step != "" && strings.Trim(step, "0123456789") == "" {
			in += "[" + step + "]"
		} else {
			in += "." + tree.Unescape(step)
		}
		if len(in) > maxPlace {
			return strings.ToValidUTF8(in[:maxPlace], "") + "…"
		}
	}
	return in
}

func pointerTo(name string) string { return "/" + tree.Escape(name) }

// shape is what reading text as a schema's value needs to know. Its schema may be nil.
type shape struct {
	schema *schema.Schema
	types  schema.Type
	// several means that alternatives give the items or members different schemas.
	binary, several   bool
	items, additional *schema.Schema
	members           []schema.Member
	byName            map[string]*schema.Schema
}

func (c *Checker) shapeOf(s *schema.Schema) *shape {
	sh := c.shapes[s]
	if sh == nil {
		sh = &shape{schema: s, types: s.Types(), binary: s.Binary(), several: s.Alternatives(schema.Array) > 1 || s.Alternatives(schema.Object) > 1}
		sh.items, sh.additional, sh.members = s.Items(), s.Additional(), s.Members()
		sh.byName = make(map[string]*schema.Schema, len(sh.members))
		for _, m := range sh.members {
			sh.byName[m.Name] = m.Schema
		}
		if c.shapes == nil {
			c.shapes = map[*schema.Schema]*shape{}
		}
		c.shapes[s] = sh
	}
	return sh
}

func (sh *shape) member(name string) *schema.Schema {
	if s := sh.byName[name]; s != nil {
		return s
	}
	return sh.additional
}

const scalars = schema.Boolean | schema.Number | schema.String

func (sh *shape) onlyObject() bool { return sh.types&^schema.Null == schema.Object }

func (c *Checker) validate(s *schema.Schema, json []byte) schema.Result {
	if s == nil {
		return schema.Result{}
	}
	return c.validator.Validate(s, json, c.direction)
}
