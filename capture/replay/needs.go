package replay

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/mask"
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

// Needs returns, for each wanted Seq, the earlier exchanges that it builds on and itself, in rising order:
// the writes that made each thing that its request or reply names, the last changes to what it addresses,
// and the sign-ups and logins behind all of those. s is the whole run. A credential that o gives needs no login.
func (s *Sequence) Needs(wanted []int64, o Options) (map[int64][]int64, error) {
	return s.needs(wanted, o, false)
}

// Logins is Needs for the sign-ups and logins alone.
func (s *Sequence) Logins(wanted []int64, o Options) (map[int64][]int64, error) {
	return s.needs(wanted, o, true)
}

func (s *Sequence) needs(wanted []int64, o Options, onlyLogins bool) (map[int64][]int64, error) {
	given, err := parseCredentials(o.Auth, o.Headers, o.Schemes)
	if err != nil {
		return nil, err
	}
	n := needs{given: given, onlyLogins: onlyLogins}
	all, left := map[int64][]int64{}, map[int64]bool{}
	for _, seq := range wanted {
		left[seq] = true
	}
	for x, err := range s.All() {
		if err != nil {
			return nil, err
		}
		if len(left) == 0 {
			break
		}
		handsOut := x.Reply.Headers.Get("ETag") != nil || x.Reply.Headers.Get("Set-Cookie") != nil
		switch {
		case left[x.Seq]:
			n.chosen = map[int64]bool{}
			n.see(x, true)
			all[x.Seq] = slices.Sorted(maps.Keys(n.chosen))
			delete(left, x.Seq)
		case wentThrough(x) && (writes(x.Method) || handsOut) || replyHoldsMask(x):
			n.see(x, false)
		}
	}
	return all, nil
}

type needs struct {
	given      *credentials
	onlyLogins bool
	makers     recent[key, *step]
	history    recent[string, []*step]
	// secrets gives the step that gave out a label, or that first sent a password beside a user's name.
	secrets recent[secretOf, *step]
	chosen  map[int64]bool
}

// secretOf is a label and, for a password, the name of its user.
type secretOf struct{ label, user string }

// seeSecrets makes a request depend on the login that gave out its token, and a login on its sign-up.
func (n *needs) seeSecrets(x *run.Exchange, this *step) {
	users := []string{""}
	if mask.Holds(x.Request.Body) || mask.Holds(x.Target) {
		users = append(userNames(carriersIn(x.Target, &x.Request)), "")
	}
	for _, label := range labelsOfRequest(x) {
		var maker *step
		for _, user := range users {
			earlier, _ := n.secrets.get(secretOf{label, user})
			maker = cmp.Or(maker, earlier)
		}
		if maker != nil {
			this.makers = append(this.makers, maker)
		} else if wentThrough(x) && bytes.Contains(x.Request.Body, []byte(label)) {
			// Users may share a password, so it stands without a name only where the request has none.
			for _, user := range users[:max(1, len(users)-1)] {
				n.secrets.put(secretOf{label, user}, this)
			}
		}
	}
	for _, g := range grantsOf(x, func(label string) bool { return n.given.values[label] == "" }) {
		_, known := n.secrets.get(secretOf{label: g.label})
		replaced := n.given.anyInHeaders() && g.in != inCookies && !strings.Contains(g.text, "?")
		if !known && !replaced {
			n.secrets.put(secretOf{label: g.label}, this)
		}
	}
}

func (n *needs) see(x *run.Exchange, wanted bool) {
	this := &step{seq: x.Seq, path: pathOf(x.Target), isPost: x.Method == "POST"}
	n.seeSecrets(x, this)
	if n.onlyLogins {
		if wanted {
			n.choose(this)
		}
		return
	}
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
	if Wrote(x) {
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
