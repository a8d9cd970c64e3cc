// Package resource learns, from a sample of a run and from the document, what the items of each collection look like:
// where an item lies in a request and in a reply, which members name it, and which the server fills in by itself.
// With that, a member has one path in every body, and rules can compare it without knowing the API's habits.
package resource

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
)

// Action is what an exchange does to an item: its method, or Create for a POST to the collection.
type Action string

// The actions that are no write to an item's own address.
const (
	Read   Action = "GET"
	Create Action = "create"
)

// Sample is one exchange that shows or sends an item.
type Sample struct {
	Action Action
	// Operation is the exchange's own, and Get the one that reads the item. Either may be nil.
	Operation, Get *contract.Operation
	// Name is the last segment of the path, if that may name an item.
	Name        string
	Sent, Shown Body
}

// Survey gathers the samples of one collection. Its zero value is ready.
type Survey struct {
	get    *contract.Operation
	reads  int
	shown  sightings
	namers map[string]*namer
	writes map[Action]*writeSamples
}

type writeSamples struct {
	operation    *contract.Operation
	sent, echoed sightings
}

// namer is a member whose value was the last segment of the path that it was read from.
type namer struct {
	*Name
	// matches also counts a URL that ends in the segment, or a title of which it is the slug. exact does not.
	matches, exact int
	// segments holds the segments that it matched.
	segments map[string]bool
}

// Add keeps nothing of the sample's bodies but copies.
func (s *Survey) Add(sample Sample) {
	if s.shown == nil {
		*s = Survey{shown: sightings{}, namers: map[string]*namer{}, writes: map[Action]*writeSamples{}}
	}
	s.get = cmp.Or(s.get, sample.Get)
	if sample.Action == Read {
		s.addRead(sample)
		return
	}
	if s.writes[sample.Action] == nil {
		s.writes[sample.Action] = &writeSamples{sent: sightings{}, echoed: sightings{}}
	}
	samples := s.writes[sample.Action]
	samples.operation = cmp.Or(samples.operation, sample.Operation)
	samples.sent.addAll(sample.Sent.Members)
	samples.echoed.addAll(sample.Shown.Members)
}

func (s *Survey) addRead(sample Sample) {
	s.reads++
	s.shown.addAll(sample.Shown.Members)
	for _, m := range sample.Shown.Members {
		if !m.spells(sample.Name) {
			continue
		}
		if s.namers[m.Path] == nil {
			s.namers[m.Path] = &namer{Name: m.Name, segments: map[string]bool{}}
		}
		s.namers[m.Path].matches++
		s.namers[m.Path].segments[sample.Name] = true
		if string(m.Text) == sample.Name {
			s.namers[m.Path].exact++
		}
	}
}

// mayMatchByChance finds a member such as the age of /pets/1, if that is 1 and no other pet was read.
func (n *namer) mayMatchByChance() bool {
	if len(n.segments) > 1 || n.labels || strings.HasSuffix(n.letters, "id") || n.among("number", "index") {
		return false
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(n.segments)), IsNumber)
}

// spells reports whether a value stands for the last segment of a path.
func (m Member) spells(name string) bool {
	if m.Kind != Scalar || name == "" {
		return false
	}
	text := strings.TrimSuffix(string(m.Text), "/")
	return text == name || tidy(name) != "" && tidy(text[strings.LastIndexByte(text, '/')+1:]) == tidy(name)
}

// Learn works out the collection from the samples.
func (s *Survey) Learn() *Collection {
	c := &Collection{naming: s.naming(), writes: map[Action]*Write{}, madeUp: map[string]bool{}}
	if len(s.writes) == 0 {
		return c
	}
	declared := declaredReply(s.get)
	if len(s.shown) == 0 {
		declared.addTo(s.shown)
	}
	// A document often leaves out the envelope that the server adds.
	readable := declarations{}
	envelope := c.align(declared.addTo(sightings{}), s.shown)
	for path, member := range declared {
		if moved, inside := envelope.Move(path); inside {
			readable[moved] = member
		}
	}
	for action, samples := range s.writes {
		c.writes[action] = s.learnWrite(c, samples, readable)
	}
	if creations := s.writes[Create]; creations != nil {
		c.learnCreations(creations)
	}
	return c
}

// naming lists the members that name an item, the surest first. A third of the reads will do, since an API may take
// an id or a name.
func (s *Survey) naming() []*namer {
	all := slices.Collect(maps.Values(s.namers))
	all = slices.DeleteFunc(all, func(n *namer) bool { return 3*n.matches < s.reads || n.mayMatchByChance() })
	rank := func(n *namer) int {
		if n.labels {
			return 0
		}
		return 1
	}
	slices.SortFunc(all, func(a, b *namer) int {
		return cmp.Or(
			cmp.Compare(b.exact, a.exact),
			cmp.Compare(rank(a), rank(b)),
			cmp.Compare(a.depth, b.depth),
			cmp.Compare(a.Path, b.Path),
		)
	})
	return all
}

func (s *Survey) learnWrite(c *Collection, samples *writeSamples, readable declarations) *Write {
	w := &Write{collection: c, sendable: declaredRequest(samples.operation), readable: readable}
	w.Request = c.align(w.sendable.addTo(maps.Clone(samples.sent)), s.shown)
	w.reply = c.align(samples.echoed, s.shown)
	sent := moved(samples.sent, w.Request)
	// A reply such as {"id": 7, "status": "saved"} has a member of the item's name that is not the item's.
	w.foreign = map[string]bool{}
	for path, values := range moved(samples.echoed, w.reply) {
		isKnown := c.isNaming(path) || share(values, s.shown[path]) || share(values, sent[path])
		w.foreign[path] = s.reads > 0 && len(values) > 0 && !isKnown
	}
	w.Writable = w.listWritable()
	return w
}

// learnCreations finds who names an item, and the members that a new item has a value for although no client sent it.
func (c *Collection) learnCreations(creations *writeSamples) {
	w := c.writes[Create]
	sent := moved(creations.sent, w.Request)
	c.clientsName = c.IsNamed() && sent[c.naming[0].Path] != nil
	for path, values := range moved(creations.echoed, w.reply) {
		c.madeUp[path] = len(values) > 0 && !share(values, sent[path])
	}
}

func moved(s sightings, e Envelope) sightings {
	all := sightings{}
	for path, values := range s {
		if to, inside := e.Move(path); inside {
			all[to] = values
		}
	}
	return all
}
