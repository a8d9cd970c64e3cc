// Package facts works out, in one parallel pass over a run, everything about an exchange that takes
// the document or a parser. It judges nothing: rules read the facts in SQL.
package facts

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/message"
	"github.com/rejudge/rejudge/analyse/internal/resource"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/queries"
)

// Tier is how much is worked out. Each tier holds those below it, so a cached one serves them too.
type Tier int

// The tiers.
const (
	// Core is enough for RESTest's eight checks and the report's tables.
	Core Tier = iota
	// Usual is enough for the default checks.
	Usual
	// Deep is everything.
	Deep
)

var tierNames = []string{Core: "core", Usual: "usual", Deep: "deep"}

func (t Tier) String() string { return tierNames[t] }

// ParseTier reads a tier's name.
func ParseTier(name string) (Tier, error) {
	at := slices.Index(tierNames, name)
	if at < 0 {
		return Deep, fmt.Errorf("the facts are %q; use core, usual or deep", name)
	}
	return Tier(at), nil
}

// A probe establishes a few facts. Each worker starts its own, so it may keep state without locks.
// start is also called with an empty setting, for the columns alone.
type probe struct {
	tier  Tier
	start func(*setting) (columns []column, observe func(*subject))
}

func probes() []probe {
	return []probe{
		{Core, exchangeProbe},
		{Core, endpointProbe},
		{Core, replyProbe},
		{Core, messageProbe},
		{Usual, protocolProbe},
		{Usual, promiseProbe},
		{Usual, callerProbe},
		{Usual, servedProbe},
		{Usual, traceProbe},
		{Usual, stepProbe},
		{Usual, memberProbe},
		{Usual, linkProbe},
		{Usual, itemProbe},
		{Deep, requestProbe},
		{Deep, injectionProbe},
		{Deep, hardeningProbe},
	}
}

// setting is what holds for a whole run. The document and the router may be nil.
type setting struct {
	document   *contract.Document
	router     *contract.Router
	source     run.Source
	vocabulary *message.Vocabulary
	// sites describe the paths of the document, and collections are learnt from the run, by the template of a site.
	sites       map[*contract.Path]*site
	collections map[string]*resource.Collection
	// maskedUnder means that the run was masked under this very document, so its callers stand.
	maskedUnder bool
}

// subject is the exchange being looked at. It lasts until the next.
type subject struct {
	*run.Exchange
	// quoter is about this exchange. It is nil if the run holds no secret.
	quoter *mask.Quoter
	// path is the target up to its query.
	path  string
	route contract.Route
	// operation is nil unless the document declares it. It is the one that the recording names, if
	// it names one, and so may differ from the route's.
	operation *contract.Operation
	// name is the operation's, or the recorded name of one that the document lacks.
	name string
	// Each of these is left by a probe for those after it.
	shape                     shapeVerdict
	caller                    string
	step                      step
	validity, flaw, flawCause string
	audience                  int64
	// site is that of the path. itemSite is that of the item which the action is on, and differs for a creation.
	site, itemSite *site
	action         resource.Action
	collection     *resource.Collection
	sent, shown    resource.Item
	// location is the target that the reply's Location leads to, if that is on the same host.
	location string
}

type truth uint8

const (
	unknown truth = iota
	no
	yes
)

func known(b bool) truth {
	if b {
		return yes
	}
	return no
}

// whole gives a method or an origin as the view gives it from the segments.
func whole(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return "?"
}

// readable percent-encodes each byte of a path that is not UTF-8, which keeps different paths apart.
func readable(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	var clean []byte
	for len(path) > 0 {
		r, size := utf8.DecodeRuneInString(path)
		if r == utf8.RuneError && size == 1 {
			clean = fmt.Appendf(clean, "%%%02X", path[0])
		} else {
			clean = append(clean, path[:size]...)
		}
		path = path[size:]
	}
	return string(clean)
}

// Columns describes the facts of every tier.
func Columns() (columns []queries.Column) {
	for _, p := range probes() {
		own, _ := p.start(&setting{})
		for _, c := range own {
			columns = append(columns, queries.Column{Name: c.Name, Type: c.SQLType, Doc: c.doc})
		}
	}
	return columns
}

// Lacking names the facts above a tier.
func (t Tier) Lacking() (names []string) {
	for _, p := range probes() {
		if p.tier > t {
			own, _ := p.start(&setting{})
			for _, c := range own {
				names = append(names, c.Name)
			}
		}
	}
	return names
}

// TierFor returns the lowest tier that has every fact that may be read.
func TierFor(reads func(column string) bool) Tier {
	for tier := Deep; tier > Core; tier-- {
		for _, name := range (tier - 1).Lacking() {
			if reads(name) {
				return tier
			}
		}
	}
	return Core
}
