package mask

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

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
	lists := [...]*run.Headers{&x.Request.Headers, &x.Request.Trailers, &x.Reply.Headers, &x.Reply.Trailers}
	var masked [len(lists)]run.Headers
	for i, h := range lists {
		if masked[i] = *h; len(*h) > 0 {
			masked[i], secrets = m.maskHeaders(*h, secrets, [len(lists)]*caller{&who}[i])
		}
	}
	// A client's error often quotes the URL.
	reason, secrets := m.maskURL(x.Reason, secrets, nil)
	if m.missed {
		return
	}
	x.Origin, x.Target, x.Reason, x.Caller = origin, target, reason, who.name(x)
	for i, h := range lists {
		*h = masked[i]
	}
	if keep != nil {
		*keep = append(*keep, secrets...)
	}
	secrets = slices.DeleteFunc(secrets, func(s hidden) bool { return len(s.value) < minEcho })
	if len(secrets) > maxEchoes {
		slices.SortStableFunc(secrets, func(a, b hidden) int { return int(b.role) - int(a.role) })
		secrets = secrets[:maxEchoes]
	}
	// The longest goes first, so that none is left half masked by another that it contains.
	if len(secrets) > 1 {
		slices.SortStableFunc(secrets, func(a, b hidden) int { return len(b.value) - len(a.value) })
	}
	for _, s := range secrets {
		s.maskEchoes(x)
	}
}

func (m *Masker) maskURL(address string, secrets []hidden, who *caller) (string, []hidden) {
	if !mayHoldSecret(address) {
		return address, secrets
	}
	var room [4]place
	s := splice{text: []byte(address)}
	if secrets = m.maskPlaces(&s, urlPlaces(room[:0], s.text, 0, m.options.Schemes), secrets, who); s.changed() {
		address = string(s.result())
	}
	return address, secrets
}

func (m *Masker) maskHeaders(h run.Headers, secrets []hidden, who *caller) (run.Headers, []hidden) {
	var room [8]place
	s := splice{text: h}
	secrets = m.maskPlaces(&s, headerPlaces(room[:0], h, m.options.Schemes), secrets, who)
	return s.result(), secrets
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
			secrets = append(secrets, hidden{value, l, p.role})
			if raw := s.text[p.start:p.end]; len(raw) != len(value) {
				secrets = append(secrets, hidden{raw, l, p.role})
			}
			if p.role >= credential && !p.escaped && (bytes.IndexByte(value, ' ') >= 0 || bytes.IndexByte(value, '=') >= 0) {
				secrets = appendParts(secrets, value, l)
			}
			if p.basic {
				if pair, err := base64.StdEncoding.AppendDecode(nil, value); err == nil {
					_, password, _ := bytes.Cut(pair, []byte(":"))
					secrets = append(secrets, hidden{pair, l, secret}, hidden{password, l, secret})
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
			secrets = append(secrets, hidden{part, l, secret})
		}
	}
	return secrets
}

func (h hidden) maskEchoes(x *run.Exchange) {
	anchor := longestWord(h.value)
	x.Reply.Body = h.replace(x.Reply.Body, anchor)
	x.Reply.Headers = h.replaceInHeaders(x.Reply.Headers, anchor)
	x.Reply.Trailers = h.replaceInHeaders(x.Reply.Trailers, anchor)
	// A word that also serves as a key, such as a cookie naming the last page, may be part of the route.
	if h.role >= credential && slices.ContainsFunc(h.value, isDigit) && bytes.IndexByte(h.value, '/') < 0 {
		x.Request.Headers = h.replaceInHeaders(x.Request.Headers, anchor)
		h.replaceInText(&x.Target, anchor)
	}
	for _, text := range [...]*string{&x.StatusText, &x.Reason, &x.Labels, &x.Mutation, &x.Series} {
		h.replaceInText(text, anchor)
	}
}

func (h hidden) replaceInText(text *string, anchor []byte) {
	if len(*text) >= len(h.value) && hasWord(*text, anchor) {
		*text = string(h.replace([]byte(*text), anchor))
	}
}

// replace masks the secret however it is escaped. No escaping changes its anchor.
func (h hidden) replace(text, anchor []byte) []byte {
	if len(text) < len(h.value) || !hasWord(text, anchor) {
		return text
	}
	mask := h.label.append(nil)
	if text = bytes.ReplaceAll(text, h.value, mask); len(anchor) == len(h.value) {
		return text
	}
	plain := string(h.value)
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(plain)
	for _, form := range []string{
		url.QueryEscape(plain), url.PathEscape(plain), quoted, strings.ReplaceAll(quoted, "/", `\/`),
		strings.ReplaceAll(quoted, "=", `\u003d`), strings.ReplaceAll(quoted, "+", `\u002B`),
	} {
		if form != plain {
			text = bytes.ReplaceAll(text, []byte(form), mask)
		}
	}
	return text
}

// judgedHeaders hold no secret, and a mask in one would read as a fault.
var judgedHeaders = []string{"Content-Type", "Content-Length", "Content-Encoding", "Transfer-Encoding", "Accept", "Allow"}

func (h hidden) replaceInHeaders(headers run.Headers, anchor []byte) run.Headers {
	if len(headers) < len(h.value) || !hasWord(headers, anchor) {
		return headers
	}
	out := make(run.Headers, 0, len(headers))
	for line := range bytes.Lines(headers) {
		name := line[:bytes.IndexByte(line, ':')+1]
		value := line[len(name):]
		if len(name) == 0 || !slices.ContainsFunc(judgedHeaders, func(s string) bool { return run.SameName(name[:len(name)-1], s) }) {
			value = h.replace(value, anchor)
		}
		out = append(append(out, name...), value...)
	}
	return out
}

// wordBit is 1 for the bytes that every syntax writes as they are.
var wordBit = func() (table [256]uint8) {
	for c := range table {
		if isWord(byte(c)) || c == '.' {
			table[c] = 1
		}
	}
	return table
}()

func unescaped(c byte) bool { return wordBit[c] != 0 }

// hasWord is Contains for an anchor. Every reply is searched, and few hold a word that long, so it
// looks only at a few bytes in each stretch of the anchor's length, and at the word that they are in.
func hasWord[T ~string | ~[]byte](text T, anchor []byte) bool {
	const span = 8
	if len(anchor) < 2*span {
		return bytes.Contains([]byte(text), anchor)
	}
	stride := len(anchor) - span + 1
	for i := stride - 1; i+span <= len(text); i += stride {
		w := text[i : i+span]
		if wordBit[w[0]]&wordBit[w[1]]&wordBit[w[2]]&wordBit[w[3]]&wordBit[w[4]]&wordBit[w[5]]&wordBit[w[6]]&wordBit[w[7]] == 0 {
			continue
		}
		start := i
		for start > 0 && unescaped(text[start-1]) {
			start--
		}
		for i < len(text) && unescaped(text[i]) {
			i++
		}
		if i-start >= len(anchor) && bytes.Contains([]byte(text[start:i]), anchor) {
			return true
		}
	}
	return false
}

func longestWord(b []byte) (longest []byte) {
	for start, i := 0, 0; i <= len(b); i++ {
		if i == len(b) || !unescaped(b[i]) {
			if i-start > len(longest) {
				longest = b[start:i]
			}
			start = i + 1
		}
	}
	return longest
}
