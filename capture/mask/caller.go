package mask

import (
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
	for _, p := range readHead(x, schemes) {
		who.add(p, func() string {
			// Three bytes tell a run's few callers apart, and are too few to give a secret back.
			sum := sha256.Sum256(p.value)
			return run.Mask + ".x" + hex.EncodeToString(sum[:3])
		})
	}
	return who.name(x)
}

// readHead finds the secrets in a request's address and headers.
func readHead(x *run.Exchange, schemes []Scheme) []place {
	r := reader{schemes: schemes, inRequest: true}
	r.url([]byte(x.Origin))
	r.url([]byte(x.Target))
	r.headers(x.Request.Headers)
	return r.places
}

// labelCaller names the caller of an exchange that keeps its secrets.
func (m *Masker) labelCaller(x *run.Exchange) string {
	var who caller
	for _, p := range readHead(x, m.options.Schemes) {
		p.label = m.label(p.value)
		m.noteCaller(&who, p)
	}
	return who.name(x)
}

func (m *Masker) noteCaller(who *caller, p place) {
	who.add(p, p.label.String)
	m.alike = m.alike || slices.Contains(who.labels, Somebody)
}

// caller gathers the labels of the credentials of the highest role seen.
type caller struct {
	role   role
	labels []string
}

// add asks for the label of a credential that is not a mask already.
func (c *caller) add(p place, label func() string) {
	if !p.identifies || p.role < max(credential, c.role) {
		return
	}
	if p.role > c.role {
		*c = caller{role: p.role}
	}
	switch {
	case isForeignMask(p.value):
		c.labels = append(c.labels, Somebody)
	case isMask(p.value):
		c.labels = append(c.labels, string(p.value))
	default:
		c.labels = append(c.labels, label())
	}
}

func (c *caller) name(x *run.Exchange) string {
	switch {
	case len(c.labels) == 0 && x.Request.HeadersState.Complete():
		return run.Anonymous
	case slices.Contains(c.labels, Somebody):
		return Somebody
	}
	slices.Sort(c.labels)
	return strings.Join(slices.Compact(c.labels), "+")
}
