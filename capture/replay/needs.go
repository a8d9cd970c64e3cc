package replay

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// mostHistory is how many of the earlier changes to a thing are sent again before a request about it.
const mostHistory = 10

// step is an exchange that succeeded, with the steps that made the things it mentions.
type step struct {
	seq    int64
	path   string
	isPost bool
	makers []*step
}

// Needs returns the wanted Seq with those of the earlier exchanges that they build on, in rising
// order: the writes that made each thing a request or its reply names, and the last changes to what
// it addresses. s is the whole run.
func (s *Sequence) Needs(wanted []int64) ([]int64, error) {
	n := needs{chosen: map[int64]bool{}}
	left := map[int64]bool{}
	for _, seq := range wanted {
		left[seq] = true
	}
	for x, err := range s.All() {
		if err != nil {
			return nil, err
		}
		if left[x.Seq] || succeeded(x) && (writes(x.Method) || x.Reply.Headers.Get("ETag") != nil) {
			n.see(x, left[x.Seq])
		}
		if delete(left, x.Seq); len(left) == 0 {
			break
		}
	}
	seqs := slices.Clone(wanted)
	for seq := range n.chosen {
		seqs = append(seqs, seq)
	}
	slices.Sort(seqs)
	return slices.Compact(seqs), nil
}

type needs struct {
	makers  recent[key, *step]
	history recent[string, []*step]
	chosen  map[int64]bool
}

func (n *needs) see(x *run.Exchange, wanted bool) {
	this := &step{seq: x.Seq, path: pathOf(x.Target), isPost: x.Method == "POST"}
	// things are the beginnings of the path that end in an identifier.
	var things []string
	var onAThing bool
	for _, m := range mentions(nil, []byte(x.Target), x.Request.Body, x.Request.Headers) {
		if maker, known := n.makers.get(m.key); known {
			if this.makers = append(this.makers, maker); m.in == inTarget && m.end < len(this.path) {
				things = append(things, this.path[:m.end])
			}
			onAThing = onAThing || m.in == inTarget && m.end <= len(this.path)
		}
	}
	if wanted {
		n.choose(this)
		n.chooseHistory(this, onAThing)
		for _, h := range named(nil, x, true) {
			if maker, known := n.makers.get(h.key); known && !writes(x.Method) {
				n.choose(maker)
			}
		}
	}
	if succeeded(x) && writes(x.Method) {
		for _, path := range append(things, this.path) {
			earlier, _ := n.history.get(path)
			n.history.put(path, append(earlier[max(0, len(earlier)-mostHistory+1):], this))
		}
	}
	for _, h := range handouts(nil, x) {
		// A thing that is made again under the same name has a new maker. One that is only named has not.
		if _, known := n.makers.get(h.key); !known || h.own && this.isPost && !onAThing {
			n.makers.put(h.key, this)
		}
	}
}

func (n *needs) chooseHistory(this *step, onAThing bool) {
	for path := this.path; path != ""; path = path[:max(0, strings.LastIndexByte(path, '/'))] {
		earlier, _ := n.history.get(path)
		for _, e := range earlier {
			// One POST to a collection does not build on another, but a read such as /orders/stats does.
			if path == this.path && (!this.isPost || !e.isPost || onAThing) || e.path == path && (!e.isPost || !this.isPost && !onAThing) {
				n.choose(e)
			}
		}
	}
}

func (n *needs) choose(s *step) {
	if !n.chosen[s.seq] {
		n.chosen[s.seq] = true
		for _, maker := range s.makers {
			n.choose(maker)
		}
	}
}
