package trigger

import (
	"math/big"
	"math/bits"
)

// rows is a set of the requests in a sample, by position.
type rows = *big.Int

func both(a, b rows) rows { return new(big.Int).And(a, b) }

func count(r rows) (n int) {
	for _, word := range r.Bits() {
		n += bits.OnesCount(uint(word))
	}
	return n
}

// request is what is kept of an exchange.
type request struct {
	seq int64
	// met lacks the conditions that take the whole run to decide, which go by the references.
	met        []condition
	references []reference
	// echoed are the inputs that the reply names or repeats.
	echoed []string
}

// sample is some requests to one operation that all came to the same end.
type sample struct {
	// total is how many the run has.
	total    int
	requests []request
	meeting  map[condition]rows
	echoing  map[string]rows
}

func newSample(total int) *sample {
	return &sample{total: total, meeting: map[condition]rows{}, echoing: map[string]rows{}}
}

func (s *sample) add(r request) {
	for _, c := range r.met {
		include(s.meeting, c, len(s.requests))
	}
	for _, input := range r.echoed {
		include(s.echoing, input, len(s.requests))
	}
	s.requests = append(s.requests, request{seq: r.seq, references: r.references})
}

// resolve decides the references, once the whole run has been read.
func (s *sample) resolve(e *existing) {
	for row, r := range s.requests {
		for _, c := range e.unknown(r.references, r.seq) {
			include(s.meeting, c, row)
		}
	}
}

func include[K comparable](sets map[K]rows, key K, row int) {
	set := sets[key]
	if set == nil {
		set = new(big.Int)
		sets[key] = set
	}
	set.SetBit(set, row, 1)
}

func (s *sample) all() rows {
	one := big.NewInt(1)
	return new(big.Int).Sub(new(big.Int).Lsh(one, uint(len(s.requests))), one)
}

// weight is how many requests of the run each one in the sample stands for.
func (s *sample) weight() float64 { return float64(s.total) / float64(len(s.requests)) }
