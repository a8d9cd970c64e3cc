package mask

import (
	"bytes"
	"maps"
	"math/bits"
	"slices"

	"github.com/coregx/ahocorasick"
	"github.com/zeebo/xxh3"
)

// key stands for a secret. A form writes a space as a plus sign, and clients leave a token's plus
// sign as it is, so the two count as one.
type key = xxh3.Uint128

func keyOf(value []byte) key { return xxh3.Hash128(respelt(value, ' ', '+')) }

func respelt(value []byte, old, new byte) []byte {
	if bytes.IndexByte(value, old) < 0 {
		return value
	}
	return bytes.ReplaceAll(value, []byte{old}, []byte{new})
}

// opening is how a secret begins.
type opening [minInExchange]byte

// sought is what a finder knows of a secret.
type sought struct {
	label label
	// wordy means that it counts only as a whole word.
	wordy bool
}

// finder searches texts for known secrets. It keeps only the opening and a hash of each, and an
// Aho-Corasick automaton looks for the openings. Its zero value is ready.
type finder struct {
	secrets map[key]sought
	// lengths are those of the secrets with each opening.
	lengths map[opening][]int32

	// sieve has a bit for each opening. It fits a core's cache where lengths does not, and most of what
	// a crowded automaton suggests ends there.
	sieve []uint64

	automaton *ahocorasick.Automaton
	// recent are the openings that the automaton lacks. A few are quicker to search for one by one
	// than to build it again.
	recent []opening
}

const (
	mostRecent = 8
	// mostStates bounds an automaton, of which each state takes 2 KB while it is built.
	mostStates = 1 << 14
	// window bounds the list of matches that the automaton returns.
	window = 1 << 14
)

func (f *finder) hasAny() bool { return len(f.secrets) > 0 }

func (f *finder) has(k key) bool {
	_, found := f.secrets[k]
	return found
}

func (f *finder) add(value []byte, l label) {
	if f.secrets == nil {
		f.secrets = map[key]sought{}
		f.lengths = map[opening][]int32{}
	}
	f.secrets[keyOf(value)] = sought{l, isWordy(value)}
	head := value[:minInExchange]
	length := int32(len(value))
	for _, spelling := range [...][]byte{head, respelt(head, ' ', '+'), respelt(head, '+', ' ')} {
		o := opening(spelling)
		lengths := f.lengths[o]
		if lengths == nil {
			f.recent = append(f.recent, o)
			f.admit(o)
		}
		if !slices.Contains(lengths, length) {
			f.lengths[o] = append(lengths, length)
		}
	}
}

// admit lets an opening through the sieve, once there is one.
func (f *finder) admit(o opening) {
	if f.sieve != nil {
		word, bit := f.hole(o)
		*word |= bit
	}
}

func (f *finder) hole(o opening) (word *uint64, bit uint64) {
	hash := xxh3.Hash(o[:])
	return &f.sieve[(hash/64)&uint64(len(f.sieve)-1)], 1 << (hash % 64)
}

// complete reports whether a search finds every secret. If not, it misses some until the next build.
func (f *finder) complete() bool { return len(f.recent) <= mostRecent }

// keepUp builds the automaton again whenever the secrets have grown by half, so that all the
// building takes a few times as long as the last. It stops where a search would become slow, which
// leaves the rest to the one search at sealing.
func (f *finder) keepUp() {
	if len(f.recent) > len(f.lengths)/3 && len(f.lengths)*minInExchange <= mostStates {
		f.catchUp()
	}
}

// catchUp makes the finder complete. The more openings there are, the less of each goes into the
// automaton, which then takes the same memory and only suggests more places.
func (f *finder) catchUp() {
	if f.complete() {
		return
	}
	var patterns []string
	for width := minInExchange; patterns == nil; width-- {
		patterns = f.beginnings(width)
	}
	// Classes of bytes make the automaton small. The library counts them in a byte, which overflows if
	// the patterns use them all.
	allASCII := !slices.ContainsFunc(patterns, func(pattern string) bool { return !isASCII([]byte(pattern)) })
	automaton, err := ahocorasick.NewBuilder().SetByteClasses(allASCII).AddStrings(patterns).Build()
	if err != nil {
		panic(err) // It refuses only an empty pattern, or none.
	}
	f.automaton = automaton
	f.recent = nil
	const openingsInWord = 4
	f.sieve = make([]uint64, 1<<bits.Len(uint(len(f.lengths)/openingsInWord)))
	for o := range f.lengths {
		f.admit(o)
	}
}

// beginnings lists the distinct first bytes of the openings, or is nil if they are too many.
func (f *finder) beginnings(width int) []string {
	distinct := map[string]bool{}
	for o := range f.lengths {
		distinct[string(o[:width])] = true
		if len(distinct)*width > mostStates {
			return nil
		}
	}
	return slices.Collect(maps.Keys(distinct))
}

// find appends the secrets that stand in a text letter for letter.
func (f *finder) find(found []place, text []byte) []place {
	for _, o := range f.recent[max(0, len(f.recent)-mostRecent):] {
		for from := 0; ; from++ {
			i := bytes.Index(text[from:], o[:])
			if i < 0 {
				break
			}
			from += i
			found = f.findAt(found, text, from)
		}
	}
	for from := 0; f.automaton != nil && from < len(text); from += window {
		end := min(len(text), from+window+minInExchange)
		for _, match := range f.automaton.FindAllOverlapping(text[from:end]) {
			if start := from + match.Start; f.sifts(text[start:]) {
				found = f.findAt(found, text, start)
			}
		}
	}
	return found
}

// sifts reports whether a text may begin with an opening.
func (f *finder) sifts(text []byte) bool {
	if len(text) < minInExchange {
		return false
	}
	word, bit := f.hole(opening(text))
	return *word&bit != 0
}

func (f *finder) findAt(found []place, text []byte, start int) []place {
	for _, length := range f.lengths[opening(text[start:])] {
		at := span{start, start + int(length)}
		if at.end > len(text) {
			continue
		}
		s, known := f.secrets[keyOf(at.of(text))]
		if known && (!s.wordy || isWholeWord(text, at)) {
			found = append(found, place{span: at, value: at.of(text), label: s.label})
		}
	}
	return found
}

func isWholeWord(text []byte, at span) bool {
	return (at.start == 0 || !isAlphanumeric(text[at.start-1])) && (at.end == len(text) || !isAlphanumeric(text[at.end]))
}
