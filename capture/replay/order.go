package replay

import (
	"cmp"
	"iter"
	"slices"

	"github.com/rejudge/rejudge/capture/run"
)

// Exchanges that are read before their turn are held, up to these limits. The rest wait for another pass.
const (
	heldRows  = 32 << 10
	heldBytes = 128 << 20
)

// Sequence is some of a run's exchanges, in the order in which they were sent.
type Sequence struct {
	run *run.Run
	// turns gives each Seq its place from 1, or 0 if it is left out.
	turns  []int32
	length int32
	// writes counts the requests whose method may change something.
	writes int
}

// InOrder orders the exchanges with the given Seq, which ascend. One with no time follows the exchange stored before it.
func InOrder(r *run.Run, seqs []int64) (*Sequence, error) {
	type sending struct{ at, seq int64 }
	s := &Sequence{run: r, turns: make([]int32, r.Len()+1)}
	order := make([]sending, 0, len(seqs))
	var at int64
	for x, err := range r.All("seq", "sent_at", "method") {
		if err != nil {
			return nil, err
		}
		if !x.SentAt.IsZero() {
			at = x.SentAt.UnixMicro()
		}
		if len(order) < len(seqs) && x.Seq == seqs[len(order)] {
			if order = append(order, sending{at, x.Seq}); writes(x.Method) {
				s.writes++
			}
		}
	}
	slices.SortFunc(order, func(a, b sending) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.seq, b.seq)) })
	for _, next := range order {
		s.length++
		s.turns[next.seq] = s.length
	}
	return s, nil
}

// Len is the number of exchanges.
func (s *Sequence) Len() int64 { return int64(s.length) }

func writes(method string) bool {
	switch method {
	case "GET", "HEAD", "OPTIONS", "TRACE", "QUERY":
		return false
	}
	return true
}

// All yields the exchanges. Each lasts until the next.
func (s *Sequence) All() iter.Seq2[*run.Exchange, error] {
	return func(yield func(*run.Exchange, error) bool) {
		for c := (cursor{Sequence: s, next: 1, held: map[int32]*run.Exchange{}, yield: yield}); c.next <= s.length; {
			if !c.pass() {
				return
			}
		}
	}
}

type cursor struct {
	*Sequence
	next  int32
	held  map[int32]*run.Exchange
	bytes int
	yield func(*run.Exchange, error) bool
}

func (c *cursor) soon(turn int32) bool {
	return turn == c.next || turn > c.next && turn-c.next < heldRows && c.bytes < heldBytes && c.held[turn] == nil
}

// pass reads the run once, but for the parts that hold nothing due soon.
func (c *cursor) pass() bool {
	for parts, err := range c.run.Parts() {
		if err != nil {
			c.yield(nil, err)
			return false
		}
		for _, part := range parts {
			if slices.ContainsFunc(c.turns[part.FirstSeq:][:part.Rows], c.soon) && !c.read(part) {
				return false
			}
		}
	}
	return true
}

func (c *cursor) read(part run.Part) bool {
	turns := c.turns[part.FirstSeq:]
	for x, err := range part.All() {
		if err != nil {
			c.yield(nil, err)
			return false
		}
		turn := turns[0]
		if turns = turns[1:]; turn != c.next && c.soon(turn) {
			c.held[turn], c.bytes = x.Clone(), c.bytes+size(x)
		}
		for due := turn == c.next; due; {
			if !c.yield(x, nil) {
				return false
			}
			c.next++
			if x, due = c.held[c.next]; due {
				delete(c.held, c.next)
				c.bytes -= size(x)
			}
		}
	}
	return true
}

func size(x *run.Exchange) int {
	return len(x.Target) + len(x.Request.Headers) + len(x.Request.Body) + len(x.Reply.Headers) + len(x.Reply.Body)
}

// Ordered returns some of the sequence's Seq in the order in which they were sent.
func (s *Sequence) Ordered(seqs []int64) []int64 {
	return slices.SortedFunc(slices.Values(seqs), func(a, b int64) int { return cmp.Compare(s.turns[a], s.turns[b]) })
}

// WritesBefore returns the last writes, up to a limit, that succeeded before an exchange was sent.
func (s *Sequence) WritesBefore(seq int64, limit int) (seqs []int64, err error) {
	for x, err := range s.run.All("seq", "method", "status") {
		if err != nil {
			return nil, err
		}
		if turn := s.turns[x.Seq]; turn > 0 && turn < s.turns[seq] && Wrote(x) {
			seqs = append(seqs[max(0, len(seqs)-limit+1):], x.Seq)
		}
	}
	return seqs, nil
}
