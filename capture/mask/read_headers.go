package mask

import (
	"bytes"
	"encoding/base64"
	"iter"
	"slices"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// headerLines yields the name and the place of the value of each line. A line with no colon, and a
// folded one, have no name.
func headerLines(text []byte) iter.Seq2[[]byte, span] {
	return func(yield func([]byte, span) bool) {
		next := 0
		for line := range bytes.Lines(text) {
			value := span{next, next + len(line)}
			next = value.end
			var name []byte
			if colon := bytes.IndexByte(line, ':'); colon > 0 && !isBlank(line[0]) {
				name = line[:colon]
				value.start += colon + 1
			}
			if !yield(name, value.trimmed(text)) {
				return
			}
		}
	}
}

func (r *reader) headers(text []byte) {
	afterSecret := false
	var protocols protocolList
	for name, at := range headerLines(text) {
		value := at.of(text)
		known := len(r.places)
		switch {
		case run.SameName(name, "Sec-WebSocket-Protocol"):
			protocols.read(r, text, at)
			r.header(text, name, at)
		case name != nil:
			r.header(text, name, at)
		case afterSecret && at.start > 0 && isBlank(text[at.start-1]):
			// A folded line goes on with the value above it.
			r.add(place{span: at, value: value, role: secret})
		case isForeignMask(value) || isMask(value):
			// RESTler writes its mask in place of the whole line.
			r.add(place{span: at, value: value, role: credential, identifies: true})
		}
		afterSecret = len(r.places) > known
	}
}

// settingHeaders have a fixed grammar with no room for a named secret. They are most of a run's headers.
var settingHeaders = []string{
	"Accept", "Accept-Encoding", "Allow", "Cache-Control", "Connection", "Content-Length", "Date", "Host",
	"Transfer-Encoding", "Vary", "X-Content-Type-Options",
}

func (r *reader) header(text, name []byte, at span) {
	if isOneOf(name, settingHeaders...) {
		return
	}
	switch role := r.headRole("header", name, at.of(text)); {
	case run.SameName(name, "Cookie"):
		r.cookies(text, at, role == declared)
	case run.SameName(name, "Set-Cookie"):
		r.setCookies(text, at)
	case role >= secret:
		r.authorization(text, at, role)
	case run.SameName(name, "Content-Type"):
		// A multipart boundary has the shape of a token.
		r.within(text, at, nil, func(r *reader, value []byte) { r.marks(value) })
	default:
		r.within(text, at, nil, (*reader).any)
	}
}

// headRole is the role of a header or a query parameter.
func (r *reader) headRole(in string, name, value []byte) role {
	const shortestKey = 16
	m := meaningOf(name)
	switch {
	case isDeclared(r.schemes, in, name):
		return declared
	case m.inHead != ordinary && (!m.ifGenerated || len(value) >= shortestKey || isMask(value)):
		return m.inHead
	case isForeignMask(value) || r.isPassword(name):
		return secret
	}
	return ordinary
}

// authorization reads a value such as `abc`, `Bearer abc` or `Token token="abc", id=1`.
func (r *reader) authorization(text []byte, at span, role role) {
	scheme := afterAuthScheme(at.of(text))
	isBasic := run.SameName(bytes.TrimSpace(text[at.start:at.start+scheme]), "Basic")
	at.start += scheme
	value := at.of(text)
	r.add(place{span: at, value: value, role: role, identifies: true, guessable: isBasic || role == secret})
	if isBasic {
		r.basic(value)
	} else if bytes.ContainsAny(bytes.TrimRight(value, "="), " =") {
		r.tokensWithin(value)
	}
}

// basic notes the password of a Basic credential. Where there is none, the user's name is the key.
func (r *reader) basic(encoded []byte) {
	pair, err := base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(encoded, "="))
	if err == nil {
		r.userAndPassword(pair)
	}
}

func (r *reader) userAndPassword(pair []byte) {
	user, password, _ := bytes.Cut(pair, []byte(":"))
	if len(password) >= minInExchange {
		r.add(place{value: password, role: credential, guessable: true})
	} else if looksGenerated(user) && !bytes.ContainsRune(user, '@') {
		r.add(place{value: user, role: credential, guessable: true})
	}
}

// tokensWithin notes the tokens among parameters, since a server echoes a token alone. A path or
// a realm among them is no secret.
func (r *reader) tokensWithin(value []byte) {
	for part := range bytes.FieldsFuncSeq(value, func(c rune) bool { return c == ' ' || c == '"' || c == ',' }) {
		if _, after, _ := bytes.Cut(part, []byte("=")); len(bytes.Trim(after, "=")) > 0 {
			part = after
		}
		if looksGenerated(part) && !isAddress(part) {
			r.add(place{value: part, role: secret})
		}
	}
}

func isAddress(value []byte) bool {
	return bytes.HasPrefix(value, []byte("/")) && !bytes.ContainsAny(value, "+=") || containsAny(value, "://")
}

// cookies notes the value of every cookie. Only a declared one tells who called.
func (r *reader) cookies(text []byte, at span, allDeclared bool) {
	declaresCookie := slices.ContainsFunc(r.schemes, func(s Scheme) bool { return s.In == "cookie" })
	for cookie := range httptext.Cookies(string(at.of(text))) {
		start := at.start + cookie.ValueAt
		where := span{start, start + len(cookie.Value)}
		if cookie.Bare {
			where.start -= len(cookie.Name)
		}
		where = where.trimmed(text)
		if where.end-where.start >= 2 && text[where.start] == '"' && text[where.end-1] == '"' {
			where = span{where.start + 1, where.end - 1}
		}
		p := place{span: where, value: percents.decode(where.of(text)), role: secret}
		name := bytes.TrimSpace([]byte(cookie.Name))
		// Where a tool has masked the names too, a declared cookie may have been among them.
		mayBeDeclared := cookie.Bare && declaresCookie && Holds(p.value)
		if allDeclared || mayBeDeclared || isDeclared(r.schemes, "cookie", name) {
			p.role = declared
			p.identifies = true
		} else if meaningOf(name).inHead == ordinary {
			p.incidental = true
		}
		r.add(p)
	}
}

// setCookies allows for clients that join repeated headers with commas. The comma of a date has
// no name after it.
func (r *reader) setCookies(text []byte, at span) {
	text = text[:at.end]
	for start := at.start; start < at.end; {
		nameEnd := until(text, start, "=;, ")
		if start == at.start || standsAt(text, nameEnd, "=") {
			end := until(text, start, ";")
			r.cookies(text, span{start, end}, false)
			start = end
		}
		start = skip(text, min(at.end, until(text, start, ",")+1), isBlank)
	}
}
