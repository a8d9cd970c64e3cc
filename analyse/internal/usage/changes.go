package usage

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/validity"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

// Changes finds what a new document takes away from the calls that succeeded under an old one. It reads each call
// under both, and compares the items that the call used. It is for one goroutine.
type Changes struct {
	before, after *version
	checker       validity.Checker
	containers    containers
	// unbased routes to the new document's paths whatever their base path.
	unbased  *contract.Router
	indexes  *regexp.Regexp
	touched  map[change]*Count
	position int64
}

// version is one of the two documents.
type version struct {
	*Tally
	router *contract.Router
	// used holds the items that the call in hand used, in order. members finds a member of its JSON by where the value
	// starts, since the two documents may name the way to it differently.
	used    []use
	members map[*byte]*Item
	others  map[Thing]*Item
}

type use struct {
	*Item
	value []byte
}

type change struct {
	// operation is the old document's. It is nil for a change to the base path.
	operation *contract.Operation
	what      string
}

// NewChanges compares two documents, each with the router for it. source is that of the run.
func NewChanges(
	before, after *contract.Document, routeBefore, routeAfter *contract.Router, source run.Source,
) *Changes {
	return &Changes{
		before: newVersion(before, routeBefore), after: newVersion(after, routeAfter), unbased: after.Router(new("")),
		checker: validity.Checker{Source: source}, touched: map[change]*Count{},
		indexes: regexp.MustCompile(`\[\d+\]`), containers: containers{},
	}
}

func newVersion(d *contract.Document, router *contract.Router) *version {
	v := &version{Tally: NewTally(d, Everything), router: router, members: map[*byte]*Item{}, others: map[Thing]*Item{}}
	v.reader.miss = nil
	v.reader.see = v.use
	return v
}

func (v *version) use(item *Item, value []byte) {
	switch {
	case item.Kind == RequestAlternative || item.Kind == ReplyAlternative:
		return
	case len(value) > 0:
		if earlier := v.members[&value[0]]; earlier == nil || item.Required {
			v.members[&value[0]] = item
		}
	default:
		v.others[keyOf(item)] = item
	}
	v.used = append(v.used, use{item, value})
}

// keyOf is the same for an item in both documents. A form's field is a parameter in Swagger and a member in OpenAPI 3.
func keyOf(item *Item) Thing {
	switch {
	case item.Kind == ReplyHeader, item.Location == "header":
		return Thing{Kind: item.Kind, Name: strings.ToLower(item.Name), Value: item.Value}
	case item.Kind == Parameter && item.Location == InForm:
		return Thing{Kind: RequestMember, Name: item.Name}
	case item.Kind == RequestMember && strings.Contains(item.Name, "("):
		plain := alternativeName().ReplaceAllString(item.Name, "")
		return Thing{Kind: RequestMember, Name: strings.TrimPrefix(plain, ".")}
	}
	return item.Thing
}

// alternativeName matches the (Cat) of pet(Cat).claws. A document may rename or reorder its alternatives freely.
var alternativeName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\([^()]*\)`) })

func (v *version) read(x *run.Exchange, o *contract.Operation) {
	v.used = v.used[:0]
	clear(v.members)
	clear(v.others)
	v.operations[o.Index] = v.operation(o)
	v.reader.read(x, v.operations[o.Index])
}

// Add takes one exchange.
func (c *Changes) Add(x *run.Exchange) {
	if !x.Succeeded() {
		return
	}
	was, now := c.before.router.RouteExchange(x), c.after.router.RouteExchange(x)
	if was.Operation == nil {
		return
	}
	c.position++
	if now.Operation == nil {
		c.addUnrouted(x, was)
		return
	}
	c.before.read(x, was.Operation)
	c.after.read(x, now.Operation)
	if c.compareRequest(x, was, now) {
		c.compareUses(was.Operation, Parameter, RequestMember)
	}
	if c.compareReply(x, was.Operation, now.Operation) {
		c.compareUses(was.Operation, ReplyHeader, ReplyMember)
	}
}

func (c *Changes) note(o *contract.Operation, format string, arguments ...any) {
	key := change{o, fmt.Sprintf(format, arguments...)}
	if c.touched[key] == nil && len(c.touched) >= mostKept/10 {
		key.what = "There are more changes than can be listed."
	}
	if c.touched[key] == nil {
		c.touched[key] = &Count{}
	}
	c.touched[key].add(c.position, true)
}

func (c *Changes) addUnrouted(x *run.Exchange, was contract.Route) {
	if c.unbased.Route(x.Method, cmp.Or(was.Rest, "/")).Operation == nil {
		c.note(was.Operation, "The operation is dropped.")
		return
	}
	path := httptext.Path(x.Target)
	c.note(nil, "The base path %s is dropped.", cmp.Or(path[:max(0, len(path)-len(was.Rest))], "/"))
}

// compareRequest reports whether the request can be read under both documents.
func (c *Changes) compareRequest(x *run.Exchange, was, now contract.Route) bool {
	contentType := string(x.Request.Headers.Get("Content-Type"))
	takes := func(o *contract.Operation) bool { return o.Body != nil && o.Body.Media(contentType) != nil }
	hasBody := len(x.Request.Body) > 0 || x.Request.FullLength > 0
	if hasBody && takes(was.Operation) && !takes(now.Operation) {
		c.note(was.Operation, "A request body of %s is no longer taken.", httptext.Essence(contentType))
		return false
	}
	after := c.checker.Check(now.Operation, now, x)
	if after.Verdict == validity.Invalid && c.checker.Check(was.Operation, was, x).Verdict != validity.Invalid {
		c.note(was.Operation, "A request that %s is now forbidden.", c.indexes.ReplaceAllString(after.Flaw, "[]"))
	}
	return true
}

// compareReply reports whether the reply can be read under both documents.
func (c *Changes) compareReply(x *run.Exchange, was, now *contract.Operation) bool {
	before, after := was.Response(x.Status), now.Response(x.Status)
	if before == nil {
		return false
	}
	// The default response is where documents describe errors, so it does not keep a promise of success.
	if after == nil || after.Status == "default" && before.Status != "default" {
		c.note(was, "The status %d is no longer declared.", x.Status)
		return false
	}
	contentType := string(x.Reply.Headers.Get("Content-Type"))
	promised, promisedNow := before.Media(contentType), after.Media(contentType)
	if len(x.Reply.Body) > 0 && promised != nil && promisedNow == nil {
		c.note(was, "A reply of %s is no longer promised for the %d.", httptext.Essence(contentType), x.Status)
		return false
	}
	if !IsHeldToSchema(&x.Reply, promised) || !IsHeldToSchema(&x.Reply, promisedNow) {
		return true
	}
	if changesType(x.Reply.Body, promised.Schema.Types(), promisedNow.Schema.Types()) {
		c.note(was, "The body of the %d changes its type.", x.Status)
		return false
	}
	if c.containers.changesWithin(x.Reply.Body, promised.Schema, promisedNow.Schema, 0) {
		c.note(was, "What is in the body of the %d changes its type.", x.Status)
	}
	return true
}

// compareUses goes through the items of some kinds that the call used under the old document.
func (c *Changes) compareUses(o *contract.Operation, kinds ...Kind) {
	dropped := map[*Item]bool{}
	for _, u := range c.before.used {
		if !slices.Contains(kinds, u.Kind) {
			continue
		}
		now := c.after.others[keyOf(u.Item)]
		if len(u.value) > 0 {
			now = c.after.members[&u.value[0]]
		}
		isReply := u.Kind == ReplyMember || u.Kind == ReplyHeader
		switch {
		case u.isWithin(dropped):
		case now == nil && u.Kind == Parameter && c.after.reader.credentials[strings.ToLower(u.Name)]:
			// It has become a security scheme, or a header that OpenAPI 3 does not list.
		case now == nil && isReply:
			dropped[u.Item] = true
			c.note(o, "The %s is no longer promised.", u.words())
		case now == nil:
			dropped[u.Item] = true
			c.note(o, "The %s is dropped.", u.words())
		case isReply && u.Required && !now.Required:
			c.note(o, "The %s is no longer required, so it may be missing.", u.words())
		case u.Kind == ReplyMember && changesType(u.value, u.types, now.types):
			dropped[u.Item] = true
			c.note(o, "The %s changes its type.", u.words())
		case u.Kind == ReplyMember && c.containers.changesWithin(u.value, u.schema, now.schema, 0):
			c.note(o, "What is in the %s changes its type.", u.words())
		}
	}
}

func (item *Item) isWithin(others map[*Item]bool) bool {
	for above := item.Within; above != nil; above = above.Within {
		if others[above] {
			return true
		}
	}
	return false
}

func (item *Item) words() string {
	return report.CoverageEntry{Kind: string(item.Kind), Location: item.Location, Name: item.Name}.Words()
}

// List gives the changes that some call is touched by, in the old document's order.
func (c *Changes) List() []report.Breaking {
	index := func(o *contract.Operation) int {
		if o == nil {
			return -1
		}
		return o.Index
	}
	inOrder := func(a, b change) int {
		return cmp.Or(index(a.operation)-index(b.operation), cmp.Compare(a.what, b.what))
	}
	list := []report.Breaking{}
	for _, key := range slices.SortedFunc(maps.Keys(c.touched), inOrder) {
		b := report.Breaking{Change: mask.ShareText(key.what), Calls: c.touched[key].Sent}
		if o := key.operation; o != nil {
			b.Operation = report.OperationName(o.Name)
			b.Method = o.Method
			b.Path = o.Template
		}
		list = append(list, b)
	}
	return list
}
