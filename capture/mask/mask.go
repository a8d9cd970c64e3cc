// Package mask keeps credentials off the disk and secrets out of everything made for sharing.
//
// A Masker replaces the credentials in an exchange's headers and URL with numbered labels before
// the exchange is stored. Share and ShareText go further, into bodies, for outputs. None of them
// writes to the bytes it is given: a field that changes gets new ones.
package mask

import (
	"bytes"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/capture/run"
)

// MaxLabels is how many distinct secrets get a number. A fuzzer can invent one for each request,
// so later ones become run.Mask alone and memory stays flat.
const MaxLabels = 250_000

// Scheme is one of a document's security schemes. In is "header", "query" or "cookie", and Key is
// the name there. HTTP, OAuth and OpenID schemes are the header Authorization.
type Scheme struct{ Name, In, Key string }

// Options configure a Masker.
type Options struct {
	Schemes []Scheme
	// Keep leaves every credential as it was sent. Callers are still labelled.
	Keep bool
}

// Masker masks the exchanges of one run. It is safe for concurrent use, and numbers secrets in the
// order in which it is shown them.
type Masker struct {
	options Options
	// seen is nil in a Masker that numbers nothing.
	seen *seen
	// A Masker that is early leaves seen as it is, and sets missed where it would have changed it.
	early, missed bool
	// harmless has, by their length, recent values of headers in which Share found nothing.
	harmless []string
}

// seen is what depends on the order of the exchanges.
type seen struct {
	mutex   sync.Mutex
	numbers map[xxh3.Uint128]int32
	last    int32
	// alike is set by a credential that the source had already replaced with fixed text.
	alike atomic.Bool
	lists [listSlots]listSlot
}

// New returns a Masker that has seen nothing.
func New(o Options) *Masker {
	return &Masker{options: o, seen: &seen{numbers: map[xxh3.Uint128]int32{}}}
}

// Exchange masks x and sets its Caller. Decode the reply first, or an echo in it cannot be found.
func (m *Masker) Exchange(x *run.Exchange) {
	if m.options.Keep {
		masked := *x
		m.mask(&masked, nil)
		x.Caller = masked.Caller
		return
	}
	m.mask(x, nil)
}

// Early is Exchange for an exchange whose turn has not come. Most hold only secrets that have their
// numbers already. For any other it returns false, and changes nothing.
func (m *Masker) Early(x *run.Exchange) bool {
	early := Masker{options: m.options, seen: m.seen, early: true}
	early.Exchange(x)
	return !early.missed
}

// Credentials says what has become of the credentials seen so far.
func (m *Masker) Credentials() run.Credentials {
	switch {
	case m.seen.alike.Load():
		return run.CredentialsAlike
	case m.options.Keep:
		return run.CredentialsKept
	}
	return run.CredentialsMasked
}

// mayNote reports whether something new may go into seen.
func (m *Masker) mayNote() bool {
	if m.early {
		m.missed = true
	}
	return !m.early
}

// label returns the mask for a secret.
func (m *Masker) label(secret []byte) label {
	s := m.seen
	if s == nil {
		return 0
	}
	key := xxh3.Hash128(secret)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	number, known := s.numbers[key]
	if !known && len(s.numbers) < MaxLabels && m.mayNote() {
		s.last++
		number, s.numbers[key] = s.last, s.last
	}
	return label(number)
}

// reserve keeps a number that an earlier masking gave out from going to another secret.
func (m *Masker) reserve(existing []byte) {
	digits, numbered := bytes.CutPrefix(existing, []byte(run.Mask+"."))
	if !numbered || m.seen == nil {
		return
	}
	if number, err := strconv.ParseInt(string(digits), 10, 24); err == nil {
		m.seen.mutex.Lock()
		defer m.seen.mutex.Unlock()
		if int32(number) > m.seen.last && m.mayNote() {
			m.seen.last = int32(number)
		}
	}
}

func (m *Masker) noteAlike() {
	if m.seen != nil && !m.seen.alike.Load() && m.mayNote() {
		m.seen.alike.Store(true)
	}
}

// label is a secret's number, or 0 if it has none.
type label int32

func (l label) append(b []byte) []byte {
	if b = append(b, run.Mask...); l == 0 {
		return b
	}
	return strconv.AppendInt(append(b, '.'), int64(l), 10)
}

// What Schemathesis and RESTler write in place of a secret.
const (
	filtered      = "[Filtered]"
	filteredInURL = "%5BFiltered%5D"
	omitted       = "_OMITTED_AUTH_TOKEN_"
)

func isForeignMask(value []byte) bool {
	return string(value) == filtered || string(value) == filteredInURL || string(value) == omitted
}

func beginsWithForeignMask(b []byte) bool {
	return bytes.HasPrefix(b, []byte(filtered)) || bytes.HasPrefix(b, []byte(filteredInURL)) || bytes.HasPrefix(b, []byte(omitted))
}

// Holds reports whether some of a value is a mask, ours or another tool's. What was on the wire is
// then unknown, so the value must not be judged or sent.
func Holds[T ~string | ~[]byte](value T) bool {
	b := []byte(value)
	return len(b) >= len(filtered) && (bytes.Contains(b, []byte(run.Mask)) || bytes.Contains(b, []byte(filtered)) ||
		bytes.Contains(b, []byte(filteredInURL)) || bytes.Contains(b, []byte(omitted)))
}

// Find returns where the first of our masks, or of RESTest's, lies in b, with its number or scheme
// name. Both ends are -1 if there is none.
func Find(b []byte) (start, end int) {
	if start = bytes.Index(b, []byte(run.Mask)); start < 0 {
		return -1, -1
	}
	end = start + len(run.Mask)
	if end+1 >= len(b) || b[end] != '.' || !isAlphanumeric(b[end+1]) {
		return start, end
	}
	numbered := isDigit(b[end+1])
	for end++; end < len(b) && (isDigit(b[end]) || !numbered && isWord(b[end])); {
		end++
	}
	return start, end
}

func isMask(value []byte) bool {
	if !bytes.HasPrefix(value, []byte(run.Mask)) {
		return false
	}
	_, end := Find(value)
	return end == len(value)
}

// splice builds a changed copy of text, and copies nothing until the first change.
type splice struct {
	text, out []byte
	done      int
}

func (s *splice) skipTo(start, end int) {
	if s.out == nil {
		s.out = make([]byte, 0, len(s.text)+2*len(run.Mask))
	}
	s.out, s.done = append(s.out, s.text[s.done:start]...), end
}

// mask returns the text that it has put in.
func (s *splice) mask(start, end int, l label) []byte {
	s.skipTo(start, end)
	before := len(s.out)
	s.out = l.append(s.out)
	return s.out[before:]
}

func (s *splice) changed() bool { return s.out != nil }

func (s *splice) result() []byte {
	if s.out == nil {
		return s.text
	}
	return append(s.out, s.text[s.done:]...)
}

func isDigit(c byte) bool        { return c-'0' <= 9 }
func isLetter(c byte) bool       { return (c|0x20)-'a' <= 'z'-'a' }
func isAlphanumeric(c byte) bool { return isDigit(c) || isLetter(c) }
func isWord(c byte) bool         { return isAlphanumeric(c) || c == '_' || c == '-' }
