// Package usage sets what a document declares beside what a run showed. It is the one model behind the view
// coverage, the criteria of a study, a mended document and the changes that would break a recorded client.
//
// An Item is something declared, and a Gap is something that the traffic has and the document lacks. Both count
// exchanges, so a member that one reply has a hundred times was sent once.
package usage

import "github.com/rejudge/rejudge/analyse/internal/schema"

// Kind is a kind of thing that a document declares and a run may show.
type Kind string

// The kinds. The first eight are the criteria of Martin-Lopez et al.
const (
	Path               Kind = "path"
	Operation          Kind = "operation"
	Parameter          Kind = "parameter"
	ParameterValue     Kind = "parameterValue"
	RequestType        Kind = "requestType"
	ReplyType          Kind = "replyType"
	Status             Kind = "status"
	StatusClass        Kind = "statusClass"
	RequestMember      Kind = "requestMember"
	RequestAlternative Kind = "requestAlternative"
	ReplyMember        Kind = "replyMember"
	ReplyAlternative   Kind = "replyAlternative"
	ReplyHeader        Kind = "replyHeader"
)

// Criteria lists the eight kinds that studies compare.
func Criteria() []Kind {
	return []Kind{Path, Operation, Parameter, ParameterValue, RequestType, ReplyType, Status, StatusClass}
}

// Moment is when something was first seen: a position in the run, from 1, and microseconds since 1970.
// Exchanges need not be recorded in the order they were sent, so the two may come from different ones.
type Moment struct{ Request, Micros int64 }

// Count is how many exchanges showed something, and how many of those were answered with 2xx.
type Count struct {
	Sent, Succeeded int64
	// last is the position of the latest exchange that was counted.
	last int64
}

// add reports whether the exchange is new to the count.
func (c *Count) add(position int64, succeeded bool) bool {
	if c.last == position {
		return false
	}
	c.last = position
	c.Sent++
	if succeeded {
		c.Succeeded++
	}
	return true
}

func (c *Count) merge(other Count) {
	c.Sent += other.Sent
	c.Succeeded += other.Succeeded
}

// Thing names an item or a gap within its operation.
type Thing struct {
	Kind Kind
	// Location is where a parameter goes, or the response that something belongs to.
	Location string
	// Name is as the document writes it. A member's is its way down from the top of the body, as in lines[].price.
	Name string
	// Value is one of a parameter's values.
	Value string
}

// Item is something that the document declares.
type Item struct {
	Thing
	Required bool
	// Within is the member, alternative or parameter that must be there for this to be. It may be nil.
	Within *Item
	Count
	First Moment

	// types are those that a member may have, and schema is its nearest declaration.
	types   schema.Type
	schema  *schema.Schema
	shownBy part
	// masked means that a mask stands where some call may have sent this value.
	masked bool
}

// part is a set of the parts of an exchange that a recording may leave out.
type part uint8

const (
	requestHeaders part = 1 << iota
	requestBody
	replyHeaders
	replyBody
)
