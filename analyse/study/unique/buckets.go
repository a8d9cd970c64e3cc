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

	set   []uint32
	fresh []string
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
	for text := range strings.FieldsFuncSeq(message, isSpace) {
		b.note(text)
	}
	if len(b.set) == 0 {
		b.note("500")
	}
	slices.Sort(b.set)
	slices.Reverse(b.set)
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

// front returns the words of the set that could be the first it shares with a similar set.
func (b *buckets) front() []uint32 {
	size, n := len(b.set), 1
	for n < size && similarity(size-n, size, size-n) >= b.threshold {
		n++
	}
	return b.set[:n]
}

// closest returns the most similar bucket that is similar enough, the oldest of equals, or -1.
func (b *buckets) closest() int {
	best, least, size := -1, b.threshold, len(b.set)
	for place, number := range b.front() {
		for _, s := range b.words[number].shelves {
			most := similarity(min(size-place, int(s.size-s.place)), size, int(s.size))
			for _, id := range s.buckets {
				if most < least || most == least && best >= 0 && int(id) > best {
					break
				}
				if b.compared[id] == b.turn {
					continue
				}
				b.compared[id] = b.turn
				shared := 0
				for _, other := range b.sets[id][s.place:] {
					if b.words[other].turn == b.turn {
						shared++
					}
				}
				if got := similarity(shared, size, int(s.size)); got > least || got == least && (best < 0 || int(id) < best) {
					best, least = int(id), got
				}
			}
		}
	}
	return best
}

func (b *buckets) open() int {
	id, size := len(b.sets), int32(len(b.set))
	b.sets, b.compared = append(b.sets, slices.Clone(b.set)), append(b.compared, 0)
	for place, number := range b.front() {
		w := &b.words[number]
		at := slices.IndexFunc(w.shelves, func(s shelf) bool { return s.size == size && s.place == int32(place) })
		if at < 0 {
			at, w.shelves = len(w.shelves), append(w.shelves, shelf{size: size, place: int32(place)})
		}
		w.shelves[at].buckets = append(w.shelves[at].buckets, int32(id))
	}
	return id
}
