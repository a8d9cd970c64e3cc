package mask

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// Somebody is the Caller of a request whose credentials have no number: it was not anonymous, but
// two such requests need not come from one caller.
const Somebody = run.Mask

// Caller names who sent a stored exchange, under schemes that may not have been known when it was
// masked. It is the labels of the declared credentials, joined by "+"; or else of the usual ones,
// such as Authorization; or else run.Anonymous, or empty if the request's headers are not all there.
func Caller(x *run.Exchange, schemes []Scheme) string {
	var who caller
	var room [8]place
	for _, address := range [...]string{x.Origin, x.Target} {
		if text := readOnly(address); mayHoldSecret(text) {
			who.addStored(text, urlPlaces(room[:0], text, 0, schemes))
		}
	}
	who.addStored(x.Request.Headers, headerPlaces(room[:0], x.Request.Headers, schemes))
	return who.name(x)
}

// caller gathers the labels of the credentials of the highest role seen.
type caller struct {
	role  role
	first []byte
	more  []string
}

func (c *caller) add(r role, label []byte) {
	switch {
	case c == nil || r < credential || r < c.role:
	case r > c.role:
		*c = caller{role: r, first: label}
	case !bytes.Equal(label, c.first):
		c.more = append(c.more, string(label))
	}
}

func (c *caller) join(other *caller) {
	c.add(other.role, other.first)
	for _, label := range other.more {
		c.add(other.role, []byte(label))
	}
}

func (c *caller) addStored(text []byte, places []place) {
	for _, p := range places {
		if p.role < credential {
			continue
		}
		value := p.value(text)
		if isForeignMask(value) {
			value = []byte(Somebody)
		} else if !isMask(value) {
			// Three bytes tell a run's few callers apart, and are too few to give a secret back.
			sum := sha256.Sum256(value)
			value = hex.AppendEncode([]byte(run.Mask+".x"), sum[:3])
		}
		c.add(p.role, value)
	}
}

func (c *caller) name(x *run.Exchange) string {
	switch {
	case c.first == nil && x.Request.HeadersState.Complete():
		return run.Anonymous
	case string(c.first) == Somebody || slices.Contains(c.more, Somebody):
		return Somebody
	case len(c.more) == 0:
		return string(c.first)
	}
	labels := append(slices.Clip(c.more), string(c.first))
	slices.Sort(labels)
	return strings.Join(slices.Compact(labels), "+")
}
