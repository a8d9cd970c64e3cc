package mask

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"net/url"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// place is where a secret lies in a header list or a URL.
type place struct {
	start, end int
	role       role
	// escaped marks a value that is percent-encoded, and basic one that is a Basic credential.
	escaped, basic bool
}

// value is the secret itself, so that it has one label however it was written.
func (p place) value(text []byte) []byte {
	if p.escaped {
		return unescape(text[p.start:p.end])
	}
	return text[p.start:p.end]
}

func unescape(b []byte) []byte {
	if bytes.IndexByte(b, '%') >= 0 {
		if plain, err := url.PathUnescape(string(b)); err == nil {
			return []byte(plain)
		}
	}
	return b
}

// headerPlaces appends the secrets of a header list, in order.
func headerPlaces(found []place, h []byte, schemes []Scheme) []place {
	mayHoldURL := bytes.IndexByte(h, '?') >= 0 || bytes.IndexByte(h, '@') >= 0 || bytes.IndexByte(h, '#') >= 0
	lastWasSecret := false
	for next := 0; next < len(h); {
		if !mayHoldURL && !lastWasSecret {
			if next += ordinaryLines(h[next:], schemes); next == len(h) {
				break
			}
		}
		start, end := next, len(h)
		if i := bytes.IndexByte(h[start:], '\n'); i >= 0 {
			end = start + i
		}
		next = end + 1
		before := len(found)
		if lastWasSecret && (h[start] == ' ' || h[start] == '\t') {
			// A folded line goes on with the value above it.
			found = appendTrimmed(found, h, place{start: start, end: end, role: secret})
			continue
		}
		colon := bytes.IndexByte(h[start:end], ':')
		if colon < 0 {
			// RESTler writes its mask in place of the whole line.
			if from, to := trim(h, start, end); isForeignMask(h[from:to]) || isMask(h[from:to]) {
				found = append(found, place{start: from, end: to, role: credential})
			}
			continue
		}
		name := h[start : start+colon]
		start, end = trim(h, start+colon+1, end)
		switch r := roleIn(schemes, "header", name, h[start:end]); {
		case r == ordinary && isForeignMask(h[start:end]):
			found = append(found, place{start: start, end: end, role: secret})
		case r == ordinary:
			if mayHoldURL {
				found = urlPlaces(found, h[:end], start, schemes)
				// A URL in a header, such as Referer, is not this request's own.
				for i := before; i < len(found); i++ {
					found[i].role = secret
				}
			}
		case run.SameName(name, "Cookie"):
			found = cookiePlaces(found, h[:end], start, schemes, r)
		case run.SameName(name, "Set-Cookie"):
			for start < end {
				pairEnd := start + indexOrEnd(h[start:end], ";")
				found = cookiePlaces(found, h[:pairEnd], start, nil, secret)
				start = nextCookie(h[:end], pairEnd)
			}
		default:
			skip := afterAuthScheme(h[start:end])
			found = appendTrimmed(found, h, place{start: start + skip, end: end, role: r, basic: skip > 5 && run.SameName(h[start:start+5], "Basic")})
		}
		lastWasSecret = len(found) > before
	}
	return found
}

// ordinaryLines measures the lines at the start of h that show at a glance that neither their name nor
// another tool's mask marks a secret. Most lines do.
func ordinaryLines(h []byte, schemes []Scheme) (length int) {
	for rest := h; ; {
		end, colon := bytes.IndexByte(rest, '\n'), bytes.IndexByte(rest, ':')
		if colon < 0 || end <= colon || !plainlyOrdinary(rest[:colon]) || isDeclared(schemes, "header", rest[:colon]) {
			return len(h) - len(rest)
		}
		last := rest[end-1]
		if last == '\r' {
			last = rest[end-2]
		}
		if last <= ' ' || last == filtered[len(filtered)-1] || last == filteredInURL[len(filteredInURL)-1] || last == omitted[len(omitted)-1] {
			return len(h) - len(rest)
		}
		rest = rest[end+1:]
	}
}

// nextCookie finds a further cookie among the attributes in h[from:], since some clients join
// repeated headers with commas. The comma of a date has no name after it.
func nextCookie(h []byte, from int) int {
	for {
		if from += indexOrEnd(h[from:], ","); from == len(h) {
			return from
		}
		from, _ = trim(h, from+1, len(h))
		if end := from + indexOrEnd(h[from:], "=;, "); end < len(h) && h[end] == '=' {
			return from
		}
	}
}

// cookiePlaces appends every cookie's value from h[start:]. Only a declared one is a credential.
func cookiePlaces(found []place, h []byte, start int, schemes []Scheme, otherwise role) []place {
	for start < len(h) {
		p := place{start: start, end: len(h), role: otherwise, escaped: true}
		if i := bytes.IndexByte(h[start:], ';'); i >= 0 {
			p.end = start + i
		}
		if i := bytes.IndexByte(h[start:p.end], '='); i >= 0 {
			if p.start += i + 1; isDeclared(schemes, "cookie", bytes.TrimSpace(h[start:start+i])) {
				p.role = declared
			}
		} else if value := bytes.TrimSpace(h[start:p.end]); isForeignMask(value) || isMask(value) {
			// With the names gone, a declared cookie may have been among them.
			for _, s := range schemes {
				if s.In == "cookie" {
					p.role = declared
				}
			}
		}
		start = p.end + 1
		if p.end-p.start >= 2 && h[p.start] == '"' && h[p.end-1] == '"' {
			p.start, p.end = p.start+1, p.end-1
		}
		found = appendTrimmed(found, h, p)
	}
	return found
}

// nextMark passes over bytes that urlPlaces has no case for, eight at a time, and stops short of the
// end. A fuzzer's queries are mostly escapes, so it stops only at those that stand for ? and &.
func nextMark(text []byte, i int) int {
	const each = 0x0101010101010101
	// A byte of the result has its top bit set where that of w is 0, and is right up to the first such.
	zeros := func(w uint64) uint64 { return (w - each) &^ w }
	for rest := text[i:]; len(rest) >= 10; rest, i = rest[8:], i+8 {
		w, second, third := binary.LittleEndian.Uint64(rest), binary.LittleEndian.Uint64(rest[1:]), binary.LittleEndian.Uint64(rest[2:])|' '*each
		// Without two of their bits, : ; > ? look alike, and so do " # & '.
		family, escape := w|5*each, w^'%'*each
		marks := zeros(family^'?'*each) | zeros(family^'\''*each) |
			zeros(escape|(second^'3'*each)|(third^'f'*each)) | zeros(escape|(second^'2'*each)|(third^'6'*each))
		if marks &= 0x80 * each; marks != 0 {
			return i + bits.TrailingZeros64(marks)/8
		}
	}
	for i+1 < len(text) && unescaped[text[i]] {
		i++
	}
	return i
}

// urlPlaces appends the user info and the secret parameters of the URLs in text[start:].
func urlPlaces(found []place, text []byte, start int, schemes []Scheme) []place {
	inQuery := false
	for i := start; i < len(text); i++ {
		i = nextMark(text, i)
		switch c := text[i]; {
		case c == ':' && !inQuery:
			if from, to := userInfo(text, i); from < to {
				found, i = append(found, place{start: from, end: to, role: credential, escaped: true}), to
			}
		case c == '%' && inQuery && (isEscape(text[i:], "%3F") || isEscape(text[i:], "%26")):
			// A parameter's value may be a URL with a query of its own.
			if p, ok := nestedParameter(text, i+len("%3F"), schemes); ok {
				found, i = append(found, p), p.end-1
			}
		case c == '?' || c == '#' || c == ';' || c == '&' && inQuery:
			inQuery = inQuery || c != ';'
			equals := i + 1 + indexOrEnd(text[i+1:], "=&;?#/")
			if equals == len(text) || text[equals] != '=' {
				i = equals - 1
				continue
			}
			r := parameterRole(schemes, unescape(text[i+1:equals]), text[equals+1:])
			if i = equals; r == ordinary {
				continue
			}
			stops := "&#"
			if !inQuery {
				stops = ";/?#"
			} else if start > 0 {
				stops = "&#>"
			}
			i += indexOrEnd(text[equals+1:], stops)
			if i > equals {
				found = append(found, place{start: equals + 1, end: i + 1, role: r, escaped: true})
			}
		}
	}
	return found
}

// parameterRole is the role of the query parameter whose value begins rest.
func parameterRole(schemes []Scheme, name, rest []byte) role {
	if roleOf(name) == ordinary && !isDeclared(schemes, "query", name) && !beginsWithForeignMask(rest) {
		return ordinary
	}
	// Only so much is needed to tell a role, and a long target may hold very many names.
	head := rest[:min(len(rest), 2*minEcho)]
	head = head[:indexOrEnd(head, "&#>")]
	r := roleIn(schemes, "query", name, head)
	if r == ordinary && isForeignMask(head) {
		return secret
	}
	return r
}

// nestedParameter returns the value of the percent-encoded parameter at text[start:], if it is secret.
func nestedParameter(text []byte, start int, schemes []Scheme) (p place, ok bool) {
	equals := start
	for equals < len(text) && unescaped[text[equals]] {
		equals++
	}
	if !isEscape(text[equals:], "%3D") || roleIn(schemes, "query", text[start:equals], nil) == ordinary {
		return p, false
	}
	p = place{start: equals + len("%3D"), role: secret, escaped: true}
	for p.end = p.start; p.end < len(text) && strings.IndexByte("&#> ", text[p.end]) < 0 && !isEscape(text[p.end:], "%26"); {
		p.end++
	}
	return p, p.start < p.end
}

func isEscape(text []byte, escape string) bool {
	return len(text) >= len(escape) && run.SameName(text[:len(escape)], escape)
}

// userInfo returns the user info of a URL whose "://" is at text[colon:].
func userInfo(text []byte, colon int) (start, end int) {
	for _, opening := range [...]string{"://", `:\/\/`} {
		if bytes.HasPrefix(text[colon:], []byte(opening)) {
			start = colon + len(opening)
			authority := text[start:]
			authority = authority[:indexOrEnd(authority, "/?#\\\"<> \t\r\n")]
			return start, start + max(0, bytes.LastIndexByte(authority, '@'))
		}
	}
	return 0, 0
}

var neverStops = func() [256]bool {
	table := unescaped
	table['%'], table['+'] = true, true
	return table
}()

// indexOrEnd finds the first of stops, which are all punctuation that neither a word nor an encoded value holds.
func indexOrEnd(b []byte, stops string) int {
	for i, c := range b {
		if !neverStops[c] && strings.IndexByte(stops, c) >= 0 {
			return i
		}
	}
	return len(b)
}

func trim(b []byte, start, end int) (int, int) {
	for start < end && (b[start] == ' ' || b[start] == '\t') {
		start++
	}
	for start < end && (b[end-1] == ' ' || b[end-1] == '\t' || b[end-1] == '\r') {
		end--
	}
	return start, end
}

// appendTrimmed leaves out an empty value: it hides nothing, and a mask would pass for a credential.
func appendTrimmed(found []place, text []byte, p place) []place {
	if p.start, p.end = trim(text, p.start, p.end); p.start < p.end {
		return append(found, p)
	}
	return found
}

func mayHoldSecret(address []byte) bool {
	return len(address) > 0 && (bytes.IndexByte(address, '=') >= 0 || bytes.IndexByte(address, '@') >= 0)
}
