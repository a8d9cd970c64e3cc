package usage

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// Tally follows the traffic to one document. Any status counts, so a 404 covers its operation. It is for one goroutine.
type Tally struct {
	// Document is an empty one if there is none.
	Document *contract.Document
	declarer *declarer
	reader   reader
	paths    []Item
	// operations has nil for one that is not called yet.
	operations []*operation

	// BasePaths are the prefixes below which a request that fits no operation is the API's.
	BasePaths       []string
	inside, outside segment
	left            room
	// identifiers holds values that the parameters of served paths had.
	identifiers map[string]bool

	// These belong to the exchange in hand.
	exchange *run.Exchange
	current  *operation
	position int64
	at       Moment
}

// NewTally starts with nothing seen. The document may be nil.
func NewTally(d *contract.Document, depth Depth) *Tally {
	if d == nil {
		d = &contract.Document{Source: &run.Document{}, BasePaths: []string{""}}
	}
	t := &Tally{
		Document: d, declarer: newDeclarer(d, depth), BasePaths: d.BasePaths, left: mostKept,
		paths: make([]Item, len(d.Paths)), operations: make([]*operation, len(d.Operations)),
	}
	t.reader.see = t.see
	for i := range t.paths {
		t.paths[i].Kind = Path
	}
	if depth > OnlyCriteria {
		t.prepareForGaps()
	}
	return t
}

func (t *Tally) prepareForGaps() {
	t.reader.miss = t.miss
	t.identifiers = map[string]bool{}
	t.reader.credentials = credentialsOf(t.Document)
	t.reader.headers = map[string]bool{}
	t.reader.ownHeaders = map[string]bool{}
	for _, o := range t.Document.Operations {
		for _, p := range o.Parameters {
			if p.In == "header" {
				t.reader.headers[strings.ToLower(p.Name)] = true
			}
		}
	}
	for _, p := range t.Document.Paths {
		t.inside.addTemplate(p.Template)
	}
}

func credentialsOf(d *contract.Document) map[string]bool {
	names := map[string]bool{"authorization": true, "content-type": true, "accept": true}
	for _, scheme := range d.Schemes {
		if scheme.Key != "" {
			names[strings.ToLower(scheme.Key)] = true
		}
	}
	return names
}

// Add takes an exchange with its path and its operation, either of which may be nil.
func (t *Tally) Add(x *run.Exchange, path *contract.Path, declared *contract.Operation, at Moment) {
	t.exchange = x
	t.at = at
	t.position++
	if declared != nil {
		path = declared.Path
	}
	if path != nil {
		t.see(&t.paths[path.Index], nil)
	}
	if declared != nil {
		t.operations[declared.Index] = t.operation(declared)
		t.current = t.operations[declared.Index]
		t.reader.read(x, t.current)
		t.noteIdentifiers(x, declared)
	} else if t.declarer.depth > OnlyCriteria && isAPICall(x, path) {
		t.addUndocumented(x)
	}
}

// mostIdentifiers bounds those that are kept. The ones that a run uses as keys of a map come early and often.
const mostIdentifiers = 10_000

func (t *Tally) noteIdentifiers(x *run.Exchange, o *contract.Operation) {
	if t.identifiers == nil || len(t.identifiers) >= mostIdentifiers || !x.Succeeded() || !strings.Contains(o.Template, "{") {
		return
	}
	// From the end, since the path has a base path in front.
	sent, template := segmentsOf(httptext.Path(x.Target)), segmentsOf(httptext.Path(o.Template))
	for i := 1; i <= min(len(sent), len(template)); i++ {
		if text := sent[len(sent)-i]; strings.HasPrefix(template[len(template)-i], "{") && len(text) <= longestName {
			t.identifiers[strings.Clone(httptext.Decoded(text))] = true
		}
	}
}

// operation does not keep the items of an operation that was never called: a large document has very many.
func (t *Tally) operation(declared *contract.Operation) *operation {
	if called := t.operations[declared.Index]; called != nil {
		return called
	}
	return t.declarer.declare(declared)
}

func (t *Tally) addUndocumented(x *run.Exchange) {
	top, path := &t.outside, httptext.Path(x.Target)
	if rest, found := belowBase(path, t.BasePaths); found {
		top, path = &t.inside, rest
	}
	node := t.find(top, path, x)
	if node == nil || node.byMethod[x.Method] == nil && !t.left.take() {
		return
	}
	traffic := node.served(x.Method)
	traffic.noteReply(x)
	traffic.add(t.position, true)
}

// belowBase cuts off the longest base path that fits. One of its segments may be a variable in braces.
func belowBase(path string, bases []string) (rest string, found bool) {
	fits := func(declared, sent string) bool { return declared == sent || strings.Contains(declared, "{") }
	sent := strings.Split(path, "/")
	longest := 0
	for _, base := range bases {
		declared := strings.Split(base, "/")
		if len(declared) < len(sent) && slices.EqualFunc(declared, sent[:len(declared)], fits) {
			longest = max(longest, len(declared))
		}
	}
	return "/" + strings.Join(sent[longest:], "/"), longest > 0
}

func (t *Tally) see(item *Item, _ []byte) {
	if !item.add(t.position, t.exchange.Succeeded()) {
		return
	}
	if item.Sent == 1 {
		item.First = t.at
	}
	item.First.Micros = min(item.First.Micros, t.at.Micros)
}

func (t *Tally) miss(key gapKey, value sample) {
	group := t.current.gaps.group(key)
	group.exchanges.add(t.position, t.exchange.Succeeded())
	gap := group.gap(key, &t.left)
	if !gap.add(t.position, t.exchange.Succeeded()) {
		gap.Repeated = true
	}
	if showsIntendedInput(t.exchange) {
		gap.intended++
	}
	if t.declarer.depth == WithShapes {
		gap.Shape.add(value, &t.left)
	}
}

// Gaps lists what the traffic to one of the document's operations has and the document lacks.
func (t *Tally) Gaps(declared *contract.Operation) []*Gap {
	if called := t.operations[declared.Index]; called != nil {
		return called.gaps.list(t.identifiers)
	}
	return nil
}

// Routes lists the operations that the API served and the document lacks.
func (t *Tally) Routes() []Route {
	t.inside.foldAlike(false)
	t.outside.foldAlike(false)
	return t.outside.routes(t.inside.routes(nil, "", false), "", true)
}

// Criterion is how much of one kind a run covered.
type Criterion struct {
	Declared int
	// First says when each item that was seen first was.
	First []Moment
	// needed means that some call had to be recorded in full to show an item, and recorded that one was.
	needed, recorded bool
}

// Known is false if the recording lacks the headers that would show the items.
func (c Criterion) Known() bool { return c.recorded || !c.needed }

// Criteria sums up the rows of each kind.
func (t *Tally) Criteria() map[Kind]Criterion {
	byKind := map[Kind]Criterion{}
	for o, item := range t.items {
		c := byKind[item.Kind]
		c.Declared++
		if item.Sent > 0 {
			c.First = append(c.First, item.First)
		}
		c.needed = c.needed || o.needed&item.shownBy != 0
		c.recorded = c.recorded || o.recorded&item.shownBy != 0
		byKind[item.Kind] = c
	}
	return byKind
}

// items yields all that the document declares. A path comes with an operation that has only its template.
func (t *Tally) items(yield func(*operation, *Item) bool) {
	for i, p := range t.Document.Paths {
		if !yield(&operation{Operation: &contract.Operation{Template: p.Template}}, &t.paths[i]) {
			return
		}
	}
	for _, declared := range t.Document.Operations {
		o := t.operation(declared)
		for _, item := range o.items {
			if !yield(o, item) {
				return
			}
		}
	}
}
