package resource

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
)

// Envelope relates two places of one item. If a request has title where a read has data.title, then From is "" and
// To is "data.".
type Envelope struct{ From, To string }

// Move gives a member the path that it has in a read. It returns false for a member that lies outside the item.
func (e Envelope) Move(path string) (string, bool) {
	if e.From == e.To {
		return path, true
	}
	rest, inside := strings.CutPrefix(path, e.From)
	return e.To + rest, inside
}

// sightings holds the paths that some bodies had, each with its telling values.
type sightings map[string]map[string]bool

// maxSighted bounds the paths of one sort of body, since fuzzers make names up.
const maxSighted = 2 * maxMembers

func (s sightings) add(path string) {
	if s[path] == nil && len(s) < maxSighted {
		s[path] = map[string]bool{}
	}
}

func (s sightings) addAll(members []Member) {
	for _, m := range members {
		s.add(m.Path)
		if values := s[m.Path]; values != nil && m.Kind != Length && !isEmpty(string(m.Text)) {
			values[tidy(string(m.Text))] = true
		}
	}
}

func share(a, b map[string]bool) bool {
	for value := range a {
		if b[value] {
			return true
		}
	}
	return false
}

// cuts yields each way to see a path as an envelope and a member within it.
func cuts(path string) iter.Seq2[string, string] {
	return func(yield func(envelope, member string) bool) {
		for at := 0; at < len(path); at++ {
			if (at == 0 || path[at-1] == '.') && !yield(path[:at], path[at:]) {
				return
			}
		}
	}
}

// fit counts the members that an envelope lines up, and those of them that also had a value in common.
type fit struct{ names, values int }

func fits(from, to sightings) map[Envelope]fit {
	envelopesOf := map[string][]string{}
	for path := range to {
		for envelope, member := range cuts(path) {
			envelopesOf[member] = append(envelopesOf[member], envelope)
		}
	}
	all := map[Envelope]fit{}
	for path := range from {
		for own, member := range cuts(path) {
			for _, other := range envelopesOf[member] {
				f := all[Envelope{own, other}]
				f.names++
				if share(from[path], to[other+member]) {
					f.values++
				}
				all[Envelope{own, other}] = f
			}
		}
	}
	return all
}

// align finds the envelope under which the most members of some bodies are those of the collection's reads.
func (c *Collection) align(from, shown sightings) Envelope {
	all := fits(from, shown)
	// One name in common proves nothing: a member called name need not be the read's owner.name.
	maps.DeleteFunc(all, func(e Envelope, f fit) bool {
		return e.From != e.To && f.values == 0 && f.names < 3 && !c.mayHoldItem(e.To)
	})
	if len(all) == 0 {
		return Envelope{}
	}
	score := func(e Envelope) int { return all[e].names + 2*all[e].values }
	return slices.MinFunc(slices.Collect(maps.Keys(all)), func(a, b Envelope) int {
		return cmp.Or(
			cmp.Compare(score(b), score(a)),
			cmp.Compare(len(a.From+a.To), len(b.From+b.To)),
			cmp.Compare(a.From, b.From),
			cmp.Compare(a.To, b.To),
		)
	})
}

// mayHoldItem goes by where the member that names the item lies or, if none does, takes any object at the top.
func (c *Collection) mayHoldItem(envelope string) bool {
	if len(c.naming) == 0 {
		return strings.Count(envelope, ".") <= 1
	}
	holder := c.naming[0].Parent
	return envelope == holder || holder != "" && strings.HasPrefix(envelope, holder)
}
