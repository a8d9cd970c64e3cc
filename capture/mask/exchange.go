package mask

import (
	"bytes"
	"encoding/base64"
	"slices"
	"unsafe"

	"github.com/rejudge/rejudge/capture/run"
)

// minEcho is the length from which a secret is looked for in the reply. A shorter one, such as
// "admin", turns up there by chance.
const minEcho = 16

// hidden is a secret that has been masked where it stood.
type hidden struct {
	value []byte
	label label
	role  role
	// anchor is nil unless it was worth keeping.
	anchor *anchor
}

// maxEchoes bounds the searches of one reply. Credentials are looked for before other secrets.
const maxEchoes = 64

// mask masks the credentials of x and their echoes. It returns them if keep is not nil.
func (m *Masker) mask(x *run.Exchange, keep *[]hidden) {
	var room [4]hidden
	var who caller
	secrets := room[:0]
	origin, secrets := m.maskURL(x.Origin, secrets, &who)
	target, secrets := m.maskURL(x.Target, secrets, &who)
	requestHeaders, secrets := m.maskHeaders(x.Request.Headers, secrets, &who)
	requestTrailers, secrets := m.maskHeaders(x.Request.Trailers, secrets, nil)
	replyHeaders, secrets := m.maskHeaders(x.Reply.Headers, secrets, nil)
	replyTrailers, secrets := m.maskHeaders(x.Reply.Trailers, secrets, nil)
	// A client's error often quotes the URL.
	reason, secrets := m.maskURL(x.Reason, secrets, nil)
	if m.missed {
		return
	}
	x.Origin, x.Target, x.Reason, x.Caller = origin, target, reason, who.name(x)
	x.Request.Headers, x.Request.Trailers = requestHeaders, requestTrailers
	x.Reply.Headers, x.Reply.Trailers = replyHeaders, replyTrailers
	if keep != nil {
		*keep = append(*keep, secrets...)
	}
	if len(secrets) > 0 {
		x.Mutation, x.Series = maskDescription(x.Mutation, secrets), maskDescription(x.Series, secrets)
	}
	secrets = slices.DeleteFunc(secrets, func(s hidden) bool { return len(s.value) < minEcho })
	if len(secrets) > maxEchoes {
		slices.SortStableFunc(secrets, func(a, b hidden) int { return int(b.role) - int(a.role) })
		secrets = secrets[:maxEchoes]
	}
	for _, s := range longestFirst(secrets) {
		s.maskEchoes(x)
	}
}

// longestFirst sorts secrets so that none is left half masked by another that it contains.
func longestFirst(secrets []hidden) []hidden {
	if len(secrets) > 1 {
		slices.SortStableFunc(secrets, func(a, b hidden) int { return len(b.value) - len(a.value) })
	}
	return secrets
}

// Passes reports whether a URL holds nothing to mask.
func (m *Masker) Passes(address []byte) bool {
	return !mayHoldSecret(address) || len(urlPlaces(nil, address, 0, m.options.Schemes)) == 0
}

// readOnly spares a copy of bytes that nothing will write to.
func readOnly(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func (m *Masker) maskURL(address string, secrets []hidden, who *caller) (string, []hidden) {
	if !mayHoldSecret(readOnly(address)) {
		return address, secrets
	}
	var room [4]place
	s := splice{text: readOnly(address)}
	if secrets = m.maskPlaces(&s, urlPlaces(room[:0], s.text, 0, m.options.Schemes), secrets, who); s.changed() {
		address = string(s.result())
	}
	return address, secrets
}

func (m *Masker) maskPlaces(s *splice, places []place, secrets []hidden, who *caller) []hidden {
	for _, p := range places {
		value := p.value(s.text)
		switch {
		case isMask(value):
			m.reserve(value)
		case isForeignMask(value):
			value = s.mask(p.start, p.end, 0)
		default:
			l := m.label(value)
			secrets = append(secrets, hidden{value: value, label: l, role: p.role})
			if raw := s.text[p.start:p.end]; len(raw) != len(value) {
				secrets = append(secrets, hidden{value: raw, label: l, role: p.role})
			}
			if p.role >= credential && !p.escaped && (bytes.IndexByte(value, ' ') >= 0 || bytes.IndexByte(value, '=') >= 0) {
				secrets = appendParts(secrets, value, l)
			}
			if p.basic {
				if pair, err := base64.StdEncoding.AppendDecode(nil, value); err == nil {
					_, password, _ := bytes.Cut(pair, []byte(":"))
					secrets = append(secrets, hidden{value: pair, label: l, role: secret}, hidden{value: password, label: l, role: secret})
				}
			}
			who.add(p.role, s.mask(p.start, p.end, l))
			continue
		}
		if who != nil && p.role >= credential && len(value) == len(run.Mask) {
			m.noteAlike()
		}
		who.add(p.role, value)
	}
	return secrets
}

// appendParts adds the tokens within a value such as `Custom abc` or `token="abc", id=1`, since a
// server echoes the token alone. A path or a realm among them is no secret.
func appendParts(secrets []hidden, value []byte, l label) []hidden {
	for part := range bytes.FieldsFuncSeq(value, func(r rune) bool { return r == ' ' || r == '"' || r == ',' }) {
		if _, after, named := bytes.Cut(part, []byte("=")); named && len(bytes.Trim(after, "=")) > 0 {
			part = after
		}
		if len(part) >= minEcho && len(part) < len(value) && part[0] != '/' && slices.ContainsFunc(part, isDigit) && !bytes.Contains(part, []byte("://")) && !Holds(part) {
			secrets = append(secrets, hidden{value: part, label: l, role: secret})
		}
	}
	return secrets
}
