// Package mask keeps secrets out of runs and out of everything made from them.
//
// It works in three steps. A reader for each syntax finds the values that a name, the document or
// a shape gives away. The Masker gives each value a label, and decides how far to look for its
// echoes. A finder does that looking, once more when the run is sealed, since a late exchange can
// show what an early one held. docs/secrets.md has the rules.
//
// Nothing here writes to the bytes that it is given: a field that changes gets new ones.
package mask

import (
	"bytes"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/run"
)

// A shorter value turns up by chance, so its echoes are not looked for.
const (
	// minInExchange is also the length below which a password is taken for a fuzzer's.
	minInExchange = 6
	minInRun      = 12
)

func isShort(value []byte) bool { return utf8.RuneCount(value) < minInExchange }

// Scheme is one of a document's security schemes. In is "header", "query" or "cookie", and Key is
// the name there. HTTP, OAuth and OpenID schemes are the header Authorization.
type Scheme struct{ Name, In, Key string }

// Declared is what a document says is secret in one exchange, apart from its security schemes.
type Declared struct {
	// InRequest and InReply name the members and parameters that have the format "password".
	InRequest, InReply []string
	// InPath has the values of the secret path parameters, as they are written.
	InPath []string
}

// Options configure a Masker.
type Options struct {
	Schemes []Scheme
	// Declared looks a request up in the document. It is nil if the document declares no secret.
	Declared func(method, target string) Declared
	// Keep leaves every secret as it was sent. Callers are still labelled.
	Keep bool
}

// Masker masks the exchanges of one run, and numbers secrets in the order in which it is shown them.
// It is safe for concurrent use. Give it to the run's writer as its run.Reviser.
type Masker struct {
	options Options

	mutex sync.Mutex
	// labels is nil in a Masker that numbers nothing.
	labels map[key]label
	last   label
	// alike is set by a credential that the source had already replaced with fixed text.
	alike bool
	// foundUnmasked is set by a secret that was not a mask already.
	foundUnmasked bool

	// known are the secrets that are looked for in the whole run.
	known finder
	// names and values are what the run has used in everyday ways.
	names, values wordSet
	// segments are those of its paths that stay readable.
	segments wordSet
	// undecided are secrets that look like words. Only the whole run shows whether they are everyday ones.
	undecided map[key]candidate
	// seen counts the exchanges. The first unsearched of them were not searched for all of known.
	seen, unsearched int64
	// learnt, if set, is told of each secret that joins known.
	learnt func(place)

	// reader and fields keep their memory from one exchange to the next.
	reader reader
	fields []field
	// own are the secrets of that exchange that known may not find.
	own finder
}

// candidate is a secret that may be worth looking for in the whole run.
type candidate struct {
	place
	// proven means that the API took it as a credential, or handed it out as one.
	proven bool
}

// New returns a Masker that has seen nothing.
func New(o Options) *Masker {
	m := newUnnumbered(o)
	m.labels = map[key]label{}
	return m
}

func newUnnumbered(o Options) *Masker {
	return &Masker{
		options: o, names: wordSet{}, values: wordSet{}, segments: wordSet{}, undecided: map[key]candidate{},
	}
}

// Exchange masks x and sets its Caller. Show it the exchanges in the order in which they are stored,
// each with its reply decoded.
func (m *Masker) Exchange(x *run.Exchange) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.options.Keep {
		x.Caller = m.labelCaller(x)
		return
	}
	m.mask(x, false)
	m.seen++
	if !m.known.complete() {
		m.unsearched = m.seen
	}
}

// Know tells the Masker of a secret that no name may give away, such as one that a replay has put in the place
// of a label. From then on it is looked for as any credential of the run is.
func (m *Masker) Know(value string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	p := place{value: []byte(value), role: credential, guessable: true}
	if m.options.Keep || len(value) < minInRun || !hasEchoes(p) || m.known.has(keyOf(p.value)) {
		return
	}
	p.label = m.label(p.value)
	m.spread(candidate{p, true})
}

// Credentials says what has become of the credentials seen so far.
func (m *Masker) Credentials() run.Credentials {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	switch {
	case m.alike:
		return run.CredentialsAlike
	case m.options.Keep:
		return run.CredentialsKept
	}
	return run.CredentialsMasked
}

// label returns the label of a value, which is the same wherever it stands.
func (m *Masker) label(value []byte) label {
	switch {
	case m.labels == nil || isForeignMask(value):
		return 0
	case isMask(value):
		// An earlier masking gave this number out, so no other secret may get it.
		m.last = max(m.last, labelOf(value))
		return labelOf(value)
	}
	k := keyOf(value)
	if m.labels[k] == 0 {
		m.last++
		m.labels[k] = m.last
	}
	return m.labels[k]
}

// hasEchoes reports whether a secret is worth looking for at all.
func hasEchoes(p place) bool {
	switch {
	case isShort(p.value) || Holds(p.value) || isFiller(p.value):
		return false
	case p.incidental:
		return len(p.value) >= minInRun && !isWordy(p.value) && !isAddress(p.value)
	case p.role == guess:
		return p.number || !isWordy(p.value)
	}
	return true
}

// learn decides whether a secret is looked for in the whole run. Fuzzers send words and identifiers
// that they have seen elsewhere as passwords and tokens, and those must stay readable elsewhere.
func (m *Masker) learn(p place, inRequest bool, status int) {
	if p.role == guess || utf8.RuneCount(p.value) < minInRun {
		return
	}
	accepted := status/100 != 4
	if p.identifies {
		accepted = status != 401 && status != 403 && status != 407
	}
	letsIn := p.role >= credential && (p.identifies || !inRequest) || inRequest && isWordy(p.value) && m.handsOutToken()
	c := candidate{p, accepted && letsIn}
	if !isWordy(p.value) {
		m.spread(c)
		return
	}
	// A credential that was refused may be one that has run out, unless it says that it is wrong.
	mayBeReal := accepted || p.identifies && !isMessage(p.value, false, false)
	if k := keyOf(p.value); mayBeReal && !m.undecided[k].proven {
		c.value = bytes.Clone(p.value)
		m.undecided[k] = c
	}
}

// handsOutToken reports whether the reply that was read last holds a credential, as that to a login does.
func (m *Masker) handsOutToken() bool {
	isToken := func(p place) bool { return p.role >= credential && looksGenerated(p.value) }
	hasToken := func(f field) bool { return !f.inRequest && slices.ContainsFunc(f.places, isToken) }
	return slices.ContainsFunc(m.fields, hasToken)
}

// spread begins the search for a secret in the whole run, unless the run uses it in everyday ways.
func (m *Masker) spread(c candidate) {
	if m.names.has(c.value) || !c.proven && m.values.has(c.value) {
		return
	}
	m.known.add(c.value, c.label)
	m.unsearched = m.seen
	if m.learnt != nil {
		m.learnt(c.place)
	}
}

// rememberEveryday notes the names and values that the reader has met in one exchange.
func (m *Masker) rememberEveryday() {
	for _, name := range m.reader.names {
		if len(name) >= minInRun && !m.names.has(name) && mayBeName(name) {
			m.names.add(name)
		}
	}
	for _, value := range m.reader.values {
		m.values.add(value)
	}
}

// rememberSegments notes the segments of the request's path, apart from its own secrets.
func (m *Masker) rememberSegments() {
	for _, segment := range m.reader.segments {
		if !m.own.hasAny() || !m.own.has(keyOf(segment)) {
			m.segments.add(segment)
		}
	}
}
