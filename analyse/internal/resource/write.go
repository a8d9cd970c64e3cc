package resource

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/schema"
)

// Write is what is known of one action on the items of a collection.
type Write struct {
	// Request is where the item lies in a request.
	Request Envelope
	// Writable is a JSON object of the members that the document lets a client both send and read, each with its default.
	Writable string

	collection *Collection
	reply      Envelope
	// foreign holds the members of a reply that are not the item's.
	foreign map[string]bool
	// sendable goes by the paths of a request, and readable by those of a read.
	sendable, readable declarations
}

// Sent is the item in a request. It is appended to into.
func (w *Write) Sent(into Item, b Body) Item { return place(into, b, w.Request, nil) }

// Echoed is the item in the write's own reply. It is appended to into.
func (w *Write) Echoed(into Item, b Body) Item { return place(into, b, w.reply, w.foreign) }

// Role says what a read should show of a member that was sent.
type Role string

const (
	// NoRole is for a member that need not be read as it was sent: a secret, say, or a date.
	NoRole Role = ""
	// Expected is for a plain value of a member that is the client's to set.
	Expected Role = "expected"
	// Possible is for a member that may be the server's own, and for a list, which a server may add to.
	Possible Role = "possible"
	// ReadOnly is for a member that the document does not let a client set.
	ReadOnly Role = "readOnly"
)

// Role uses the validator as scratch space.
func (w *Write) Role(m Placed, validator *schema.Validator) Role {
	request, reply := w.sendable[m.Path], w.readable[m.At]
	switch {
	case m.Kind != Scalar && m.Kind != List, len(m.Text) == 0:
		return NoRole
	case request.ReadOnly || reply.ReadOnly:
		return ReadOnly
	case m.managed, request.WriteOnly, reply.WriteOnly, request.Deprecated, reply.Deprecated:
		return NoRole
	case !keepsItsValue(m.Member, request.Schema, validator):
		return NoRole
	case m.Kind == List, w.collection.madeUp[m.At], w.collection.isNaming(m.At), w.sendable.omits(m.Name):
		return Possible
	}
	return Expected
}

// keepsItsValue reports whether any server should store the value as it came. declared may be nil.
func keepsItsValue(m Member, declared *schema.Schema, validator *schema.Validator) bool {
	if m.Kind == Scalar && !isPlain(m.Text) {
		return false
	}
	if m.JSON != nil {
		// What becomes of a value that is off its schema is another kind of fault.
		return declared == nil || validator.Validate(declared, m.JSON, schema.Request).Verdict == schema.Valid
	}
	// A form has many ways to write a boolean.
	text := strings.ToLower(string(m.Text))
	if declared == nil {
		return !slices.Contains([]string{"on", "off", "yes", "no", "0", "1"}, text)
	}
	return declared.Types()&^schema.Null != schema.Boolean || text == "true" || text == "false"
}

func (w *Write) listWritable() string {
	defaults := map[string]string{}
	for path, request := range w.sendable {
		at, inside := w.Request.Move(path)
		reply, readable := w.readable[at]
		if !inside || !readable || request.name.managed || request.name.volatile || w.collection.isNaming(at) {
			continue
		}
		if !request.hasMembers && !request.isOneWay() && !reply.isOneWay() {
			defaults[at] = request.Schema.Default().Text()
		}
	}
	if len(defaults) == 0 {
		return ""
	}
	text, _ := json.Marshal(defaults)
	return string(text)
}

func (d declaration) isOneWay() bool { return d.ReadOnly || d.WriteOnly || d.Deprecated }
