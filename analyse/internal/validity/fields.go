package validity

import (
	"iter"
	"strings"

	"github.com/rejudge/rejudge/capture/httptext"
)

// field is one name and value of a query, a form or a list of cookies.
type field struct {
	// name is decoded; value is as it was written.
	name, value string
	// claimed means that a declared parameter or member accounts for it.
	claimed bool
	// file marks an upload in a multipart body.
	file bool
}

// coding is how the text of a value is escaped.
type coding uint8

const (
	verbatim coding = iota
	percent
	// form also writes a space as a plus sign.
	form
)

func (k coding) decode(text string) string {
	switch k {
	case form:
		return httptext.FormDecoded(text)
	case percent:
		return httptext.Decoded(text)
	}
	return text
}

// maxFields is how many fields of one query or form are read. One with more is Unusable.
const maxFields = 10_000

func (c *Checker) appendFields(fields []field, sent iter.Seq[httptext.Field], k coding) []field {
	for f := range sent {
		if len(fields) == maxFields {
			c.fieldsCut = true
			break
		}
		fields = append(fields, field{name: k.decode(f.Name), value: f.Value})
	}
	return fields
}

// claim returns the values of the named fields. They last until the next call.
func (c *Checker) claim(fields []field, name string) []string {
	c.values = c.values[:0]
	for i := range fields {
		if f := &fields[i]; f.name == name {
			f.claimed, c.values = true, append(c.values, f.value)
		}
	}
	return c.values
}

// claimBracketed takes the fields called name[key] or, if asked, name.key, and returns them under their keys. It
// is not flat if a key follows a dot or has brackets of its own, which no version of OpenAPI gives a meaning.
func claimBracketed(fields []field, name string, dotted bool) (members []field, flat bool) {
	flat = true
	for i := range fields {
		f := &fields[i]
		if len(f.name) > len(name) && (f.name[len(name)] == '[' || f.name[len(name)] == '.' && dotted && !f.claimed) && strings.HasPrefix(f.name, name) {
			key, closed := strings.CutSuffix(f.name[len(name)+1:], "]")
			flat = flat && closed && f.name[len(name)] == '[' && key != "" && !strings.ContainsAny(key, "[]")
			f.claimed, members = true, append(members, field{name: key, value: f.value})
		}
	}
	return members, flat
}

// claimMembers takes the fields that an exploded object has spread among the rest.
func claimMembers(fields []field, sh *shape) (members []field) {
	open := len(sh.members) == 0 || sh.additional != nil && sh.additional.Types() != 0
	for i := range fields {
		if f := &fields[i]; sh.byName[f.name] != nil || open && !f.claimed {
			f.claimed, members = true, append(members, field{name: f.name, value: f.value})
		}
	}
	return members
}
