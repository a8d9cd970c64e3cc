package resource

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/mask"
)

// Collection is what is known of the items at one path template. The zero value knows nothing. It is safe for
// concurrent use.
type Collection struct {
	naming []*namer
	writes map[Action]*Write
	// madeUp holds the members that the server fills in when it creates an item.
	madeUp map[string]bool
	// clientsName means that a creation sends the member that names the item.
	clientsName bool
}

// Write says how to read the bodies of one action.
func (c *Collection) Write(action Action) *Write {
	if w := c.writes[action]; w != nil {
		return w
	}
	return &Write{collection: c}
}

// IsNamed reports whether reads have shown that the last segment of the path is a member of the item.
func (c *Collection) IsNamed() bool { return len(c.naming) > 0 }

// ClientsName reports whether a creation says which item it is about, even if it fails.
func (c *Collection) ClientsName() bool { return c.clientsName }

// GoesByID reports whether that member is always the item's id.
func (c *Collection) GoesByID() bool {
	return c.IsNamed() && c.naming[0].identifies && c.naming[0].exact > 0 &&
		!slices.ContainsFunc(c.naming[1:], func(n *namer) bool { return n.labels && !n.identifies && n.exact > 0 })
}

func (c *Collection) isNaming(path string) bool {
	return slices.ContainsFunc(c.naming, func(n *namer) bool { return n.Path == path })
}

// Lacks finds a reply that is no item, such as an error that comes with the status 200.
func (c *Collection) Lacks(item Item) bool {
	return c.IsNamed() && !slices.ContainsFunc(item, func(m Placed) bool { return c.isNaming(m.At) })
}

// Item is the members of one item, each with the path that it has in a read.
type Item []Placed

// Placed is a member whose Name is as its own body has it.
type Placed struct {
	Member
	At string
}

// Shown is the item that a read shows. It is appended to into.
func Shown(into Item, b Body) Item { return place(into, b, Envelope{}, nil) }

func place(into Item, b Body, e Envelope, foreign map[string]bool) Item {
	for _, m := range b.Members {
		if at, inside := e.Move(m.Path); inside && (m.labels || !foreign[at]) {
			into = append(into, Placed{m, at})
		}
	}
	return into
}

// Has reports whether the item has a member at a path.
func (item Item) Has(path string) bool {
	return slices.ContainsFunc(item, func(m Placed) bool { return m.At == path })
}

// Spells reports whether one of the item's labels is the last segment of a path.
func (item Item) Spells(name string) bool {
	return slices.ContainsFunc(item, func(m Placed) bool { return m.labels && m.spells(name) })
}

func (m Placed) isUsableName() bool {
	return m.Kind == Scalar && len(m.Text) > 0 && !mask.Blurs(m.Text)
}

func (m Placed) parent() string { return strings.TrimSuffix(m.At, m.Leaf) }

// Labels returns the values that the item may go by, and which of them is its id.
func (c *Collection) Labels(item Item) (labels []string, id string) {
	holder := ""
	if c.IsNamed() {
		holder = c.naming[0].Parent
	}
	for _, m := range item {
		if !m.labels || !m.isUsableName() || m.parent() != holder {
			continue
		}
		labels = append(labels, string(m.Text))
		if m.identifies && id == "" {
			id = string(m.Text)
		}
	}
	return labels, id
}

// Renames reports whether a write gave another value to a member that names the item. parameter ends its template.
func (c *Collection) Renames(name, parameter string, sent, echoed Item) bool {
	if !c.IsNamed() {
		// With no read to go by, any label may be the one that the address is made from.
		differs := func(m Placed) bool {
			return m.isUsableName() && !m.spells(name) && (m.identifies || m.Leaf == parameter || m.labels && !IsID(name))
		}
		return slices.ContainsFunc(sent, differs) && !echoed.Spells(name)
	}
	differs := func(m Placed) bool { return m.isUsableName() && c.isNaming(m.At) && !m.spells(name) }
	return slices.ContainsFunc(sent, differs) || slices.ContainsFunc(echoed, differs)
}

// IsID reports whether a name is one that servers hand out: a number, or a long text with digits, such as a UUID.
func IsID(name string) bool {
	return IsNumber(name) || len(name) >= 16 && strings.ContainsAny(name, "0123456789")
}

// IsNumber reports whether a name is all digits.
func IsNumber(name string) bool { return name != "" && strings.Trim(name, "0123456789") == "" }

// NewName returns the last segment of a new item's address, or "" if that is not known. parameter stands there in
// the template.
func (c *Collection) NewName(parameter string, sent, echoed Item) string {
	if !c.IsNamed() || c.naming[0].exact == 0 {
		return guessName(parameter, sent, echoed)
	}
	// An id and a number within the parent can be equal in every sample, and differ here.
	var candidates Item
	for _, n := range c.naming {
		if n.exact == c.naming[0].exact && n.labels == c.naming[0].labels || n.exact == c.naming[0].exact && !n.managed {
			candidates = append(candidates, firstAt(n.Path, echoed, sent)...)
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	first := string(candidates[0].Text)
	if slices.ContainsFunc(candidates, func(m Placed) bool { return string(m.Text) != first }) {
		return guessName(parameter, nil, candidates)
	}
	return first
}

func firstAt(path string, items ...Item) Item {
	for _, item := range items {
		if i := slices.IndexFunc(item, func(m Placed) bool { return m.At == path && m.isUsableName() }); i >= 0 {
			return item[i : i+1]
		}
	}
	return nil
}

// guessName takes the member that the parameter is named after: petId, pet_id and id_or_name all take the id.
func guessName(parameter string, sent, echoed Item) string {
	words := wordsOf(parameter)
	holder := holderOf(sent, echoed)
	name := ""
	for _, m := range echoed {
		if !m.isUsableName() || m.parent() != holder {
			continue
		}
		if m.letters == lettersOf(parameter) {
			return string(m.Text)
		}
		if m.labels && slices.Contains(words, m.letters) && (name == "" || m.identifies) {
			name = string(m.Text)
		}
	}
	return name
}

// holderOf finds the item in the reply to a creation: the outermost object that has a label or a member that was sent.
func holderOf(sent, echoed Item) string {
	var outermost *Placed
	for i, m := range echoed {
		wasSent := slices.ContainsFunc(sent, func(s Placed) bool {
			return s.Leaf == m.Leaf && string(s.Text) == string(m.Text)
		})
		isLabel := m.labels && !m.among("code", "key")
		if (isLabel || wasSent) && (outermost == nil || m.depth < outermost.depth) {
			outermost = &echoed[i]
		}
	}
	if outermost == nil {
		return ""
	}
	return outermost.parent()
}

// wordsOf splits petId, pet_id and petID alike, in lower case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	for i, c := range name {
		if i > 0 && 'A' <= c && c <= 'Z' && name[i-1] >= 'a' {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(c)
	}
	return strings.FieldsFunc(strings.ToLower(spaced.String()), func(c rune) bool { return c < 'a' || c > 'z' })
}
