package usage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// AnyName stands for the names of an object's members where those are data, or too many to keep.
const AnyName = "*"

// The limits that keep memory flat when every exchange has new names.
const (
	// mostNames is how many undeclared names are kept for one object or one query.
	mostNames = 500
	// mostKept is how many gaps, parts of shapes and segments of paths are kept for a run.
	mostKept    = 200_000
	longestName = 200
)

// Gap is something that the traffic has and the document lacks. For a member, Name is its own name alone.
type Gap struct {
	Thing
	Count
	// Shape is what its values were like. It is empty below the depth WithShapes.
	Shape Shape
	// Repeated means that one exchange had it several times.
	Repeated bool
	// Object is the name of the object that a member was in, and Owner that object's schema. Closed means that the
	// schema forbids members that it does not list.
	Object string
	Owner  *tree.Node
	Closed bool
	// Doubted means that it is likely a fuzzer's invention or a value, and so is no gap. Its Shape still counts, since
	// what is declared for the name elsewhere will apply to it.
	Doubted bool

	// intended counts the exchanges that were not broken on purpose.
	intended int64
}

type gapKey struct {
	Thing
	// place is the object that a member is in.
	place *place
}

// group holds the gaps whose names stand side by side: one object's members, or one query's parameters.
type group struct {
	// exchanges counts those that had any of them.
	exchanges Count
	byName    map[string]*Gap
}

// gaps holds an operation's groups, under keys that have no Name.
type gaps map[gapKey]*group

// room is how many more things may be kept.
type room int

func (r *room) take() bool {
	*r--
	return *r >= 0
}

func (all *gaps) group(key gapKey) *group {
	key.Name = ""
	if *all == nil {
		*all = gaps{}
	}
	if (*all)[key] == nil {
		(*all)[key] = &group{byName: map[string]*Gap{}}
	}
	return (*all)[key]
}

func (g *group) gap(key gapKey, left *room) *Gap {
	if known := g.byName[key.Name]; known != nil {
		return known
	}
	if len(key.Name) > longestName || len(g.byName) >= mostNames || !left.take() {
		key.Name = AnyName
	}
	if g.byName[key.Name] == nil {
		key.Name = strings.Clone(key.Name)
		gap := &Gap{Thing: key.Thing}
		if key.place != nil {
			gap.Object = key.place.name
			gap.Owner = key.place.owner
			gap.Closed = key.place.closed
		}
		g.byName[key.Name] = gap
	}
	return g.byName[key.Name]
}

// list returns the gaps in order, each with its verdict.
func (all gaps) list(identifiers map[string]bool) (list []*Gap) {
	for key, g := range all {
		g.doubt(key.Kind, identifiers)
		list = slices.AppendSeq(list, maps.Values(g.byName))
	}
	slices.SortFunc(list, func(a, b *Gap) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Location, b.Location), cmp.Compare(a.Object, b.Object),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Owner.Pointer(), b.Owner.Pointer()))
	})
	return list
}

func (g *group) doubt(kind Kind, identifiers map[string]bool) {
	names := census{holders: g.exchanges.Sent, counts: map[string]int64{}, identifiers: identifiers}
	for name, gap := range g.byName {
		names.counts[name] = gap.Sent
	}
	switch kind {
	case Parameter, RequestMember:
		isInvented := names.invented()
		for name, gap := range g.byName {
			gap.Doubted = gap.intended == 0 || isInvented(name)
		}
	case RequestType:
		for name, gap := range g.byName {
			gap.Doubted = gap.intended == 0 || isGarbled(name)
		}
	case ReplyMember:
		isData := names.data()
		for name, gap := range g.byName {
			gap.Doubted = isData(name)
		}
	case ReplyType:
		for name, gap := range g.byName {
			gap.Doubted = isGarbled(name)
		}
	}
}
