package unique

import (
	"slices"
	"strings"
)

// buckets sorts messages as RESTgym does, without comparing each message with every bucket.
//
// Words are numbered as they are first met, and a set is kept with its newest words first: those are
// the rare ones, such as timestamps. Two sets that are similar enough must share a word near the
// front of both, so only those words are indexed. Where the first shared word stands, and the sizes,
// limit how similar the two can be, which rules out whole shelves of buckets unread.
type buckets struct {
	threshold float64
	numbers   map[string]uint32
	// words is by number. Only the words of a bucket's first member stay in it.
	words []word
	// sets holds the words of each bucket's first member.
	sets [][]uint32
	// compared holds, for each bucket, the last turn in which it was compared.
	compared []uint64
	turn     uint64

	// set is the message in hand, of which the first ordered words are in their places.
	set     []uint32
	ordered int
	fresh   []string
}

type word struct {
	// turn is the last in which the message had this word.
	turn    uint64
	shelves []shelf
}

// shelf lists, oldest first, the buckets of one size that have a word at one place.
type shelf struct {
	size, place int32
	buckets     []int32
}

func newBuckets(threshold float64) *buckets {
	return &buckets{threshold: threshold, numbers: map[string]uint32{}}
}

// add returns the number of the bucket that the message joins or opens.
func (b *buckets) add(message string) int {
	b.turn++
	b.set, b.fresh = b.set[:0], b.fresh[:0]
	known := len(b.words)
	// Python's white space is Go's and these four.
	for _, separator := range []string{"\x1c", "\x1d", "\x1e", "\x1f"} {
		message = strings.ReplaceAll(message, separator, " ")
	}
	for text := range strings.FieldsSeq(message) {
		b.note(text)
	}
	if len(b.set) == 0 {
		b.note("500")
	}
	b.ordered = 0
	best := b.closest()
	if best < 0 {
		return b.open()
	}
	for _, text := range b.fresh {
		delete(b.numbers, text)
	}
	b.words = b.words[:known]
	return best
}

func (b *buckets) note(text string) {
	number, known := b.numbers[text]
	if !known {
		// The copy lets go of the rest of the message.
		number, text = uint32(len(b.words)), strings.Clone(text)
		b.numbers[text], b.words, b.fresh = number, append(b.words, word{}), append(b.fresh, text)
	}
	if b.words[number].turn != b.turn {
		b.words[number].turn, b.set = b.turn, append(b.set, number)
	}
}

// similarity is the same division as RESTgym's, so that a value exactly at the threshold falls alike.
func similarity(shared, a, b int) float64 { return float64(shared) / float64(a+b-shared) }

// reaches reports whether the set could be so similar to one that shares nothing before the given place.
func (b *buckets) reaches(place int, least float64) bool {
	left := len(b.set) - place
	return left > 0 && similarity(left, len(b.set), left) >= least
}

// picked is how many words are put in place one by one. Most messages find their bucket by then, and are spared the sort.
const picked = 6

// wordAt puts the set in order as far as the given place, which is at most one past the last.
func (b *buckets) wordAt(place int) *word {
	if rest := b.set[b.ordered:]; place == b.ordered && place < picked {
		newest := slices.Index(rest, slices.Max(rest))
		rest[0], rest[newest] = rest[newest], rest[0]
		b.ordered++
	} else if place == b.ordered {
		slices.Sort(rest)
		slices.Reverse(rest)
		b.ordered = len(b.set)
	}
	return &b.words[b.set[place]]
}

// closest returns the most similar bucket that is similar enough, the oldest of equals, or -1.
func (b *buckets) closest() int {
	best, least, size := -1, b.threshold, len(b.set)
	for place := 0; b.reaches(place, least); place++ {
		for _, s := range b.wordAt(place).shelves {
			most := similarity(min(size-place, int(s.size-s.place)), size, int(s.size))
			for _, id := range s.buckets {
				if most < least || most == least && best >= 0 && int(id) > best {
					break
				}
				if b.compared[id] == b.turn {
					continue
				}
				b.compared[id] = b.turn
				shared := b.shared(b.sets[id][s.place:], int(least*float64(size+int(s.size))/(1+least))-1)
				if got := similarity(shared, size, int(s.size)); got > least || got == least && (best < 0 || int(id) < best) {
					best, least = int(id), got
				}
			}
		}
	}
	return best
}

// shared counts the words that the message has too. It gives up, with 0, once they must be fewer than needed.
func (b *buckets) shared(words []uint32, needed int) int {
	most := len(words)
	for _, number := range words {
		if b.words[number].turn != b.turn {
			if most--; most < needed {
				return 0
			}
		}
	}
	return most
}

func (b *buckets) open() int {
	id, size := len(b.sets), int32(len(b.set))
	for place := range b.set {
		w := b.wordAt(place)
		if !b.reaches(place, b.threshold) {
			continue
		}
		at := slices.IndexFunc(w.shelves, func(s shelf) bool { return s.size == size && s.place == int32(place) })
		if at < 0 {
			at, w.shelves = len(w.shelves), append(w.shelves, shelf{size: size, place: int32(place)})
		}
		w.shelves[at].buckets = append(w.shelves[at].buckets, int32(id))
	}
	b.sets, b.compared = append(b.sets, slices.Clone(b.set)), append(b.compared, 0)
	return id
}
