package mask

import (
	"bytes"
	"slices"

	"github.com/rejudge/rejudge/capture/run"
)

// handover follows tokens from logins to callers in a run of format 1. Such a run has a label in
// place of each credential that was sent, and the same token in clear in the reply that gave it out.
// Only the order shows that the two are one.
type handover struct {
	*Masker
	seen map[label]bool
	// offered are the tokens given out since the last new caller, and unclaimed counts all that no
	// caller has followed yet.
	offered   [][]byte
	unclaimed int
}

// mostOffered bounds the memory for logins that no caller follows.
const mostOffered = 1 << 10

// follow looks at the exchange that the Masker has just learnt from.
func (h *handover) follow(x *run.Exchange) {
	var sendsPassword bool
	for _, f := range h.fields {
		for _, p := range f.places {
			sendsPassword = sendsPassword || f.inRequest && p.role == secret && !Holds(p.value)
			if !isMask(p.value) || h.seen[p.label] {
				continue
			}
			h.seen[p.label] = true
			if f.inRequest && p.identifies && p.label != 0 {
				h.claim(p.label)
			}
		}
	}
	if x.Succeeded() && len(h.offered) < mostOffered {
		h.offer(sendsPassword)
	}
}

// offer notes the tokens in the reply. After a password, those that are only guessed at count too.
func (h *handover) offer(sendsPassword bool) {
	at := slices.IndexFunc(h.fields, func(f field) bool { return f.syntax == bodySyntax && !f.inRequest })
	if at < 0 {
		return
	}
	body := h.fields[at]
	before := len(h.offered)
	h.offerPlaces(body.places, credential)
	if len(h.offered) == before && sendsPassword {
		r := reader{guesses: true}
		r.any(body.text)
		if alone := bytes.Trim(body.text, "\" \r\n"); skip(alone, 0, isToken) == len(alone) {
			r.add(place{value: alone, role: guess})
		}
		h.offerPlaces(r.places, guess)
	}
	h.unclaimed += len(h.offered) - before
}

func (h *handover) offerPlaces(places []place, of role) {
	for _, p := range places {
		isOffered := func(token []byte) bool { return bytes.Equal(token, p.value) }
		if p.role == of && looksGenerated(p.value) && !Holds(p.value) && !slices.ContainsFunc(h.offered, isOffered) {
			h.offered = append(h.offered, bytes.Clone(p.value))
		}
	}
}

// claim takes the tokens before a new caller for secrets. If only one can be the caller's, it gets that label.
func (h *handover) claim(caller label) {
	for _, token := range h.offered {
		if h.unclaimed == 1 {
			h.labels[keyOf(token)] = caller
		}
		h.known.add(token, h.label(token))
	}
	h.offered = nil
	h.unclaimed = max(0, h.unclaimed-1)
}
