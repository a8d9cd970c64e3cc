package mask

import (
	"bytes"
	"slices"

	"github.com/rejudge/rejudge/capture/httptext"
)

// target reads a request's own path and query. Only the document can say which segments are secret.
func (r *reader) target(text []byte, secretSegments []string) {
	path := pathOf(text)
	r.ownPath = path
	r.url(text)
	for segment := range bytes.SplitSeq(path, []byte("/")) {
		if len(segment) >= minInExchange {
			r.segments = append(r.segments, percents.decode(segment))
		}
	}
	for _, segment := range secretSegments {
		start := bytes.LastIndex(path, []byte(segment))
		if start < 0 {
			continue
		}
		at := span{start, start + len(segment)}
		p := place{span: at, value: percents.decode(at.of(text)), role: secret, guessable: true}
		if isShort(p.value) {
			p.role = guess
		}
		r.add(p)
		r.names = slices.DeleteFunc(r.names, func(name []byte) bool { return string(name) == segment })
	}
}

// pathOf leaves out the query and the fragment.
func pathOf(url []byte) []byte {
	return url[:skip(url, 0, func(c byte) bool { return c != '?' && c != '#' })]
}

// url reads an address, or a path with its query.
func (r *reader) url(text []byte) {
	path := pathOf(text)
	if colon := bytes.Index(path, []byte("://")); colon >= 0 {
		r.userInfo(path, colon, r.depth == 0)
	}
	r.path(path)
	for start := len(path) + 1; start < len(text); {
		end := until(text, start, "#")
		r.fields(text, span{start, end}, true, path)
		start = end + 1
	}
}

// userInfo reads the user and the password of the URL whose "://" is at colon.
func (r *reader) userInfo(text []byte, colon int, isOwn bool) {
	start := colon + len("://")
	authority := text[start:until(text, start, "/?#\\\"<> \t\r\n")]
	length := bytes.LastIndexByte(authority, '@')
	if length <= 0 {
		return
	}
	at := span{start, start + length}
	p := place{span: at, value: percents.decode(at.of(text)), role: credential, identifies: isOwn, guessable: true}
	if !p.identifies && !bytes.Contains(p.value, []byte(":")) && !looksGenerated(p.value) {
		// As in ssh://git@host.
		p.role = guess
	}
	r.add(p)
	if bytes.Contains(p.value, []byte(":")) {
		r.userAndPassword(p.value)
	}
}

// path reads the segments of a path, and parameters among them such as ";jsessionid=".
func (r *reader) path(text []byte) {
	for start := 0; start < len(text); {
		at := span{start, skip(text, start, func(c byte) bool { return c != '/' && c != ';' })}
		start = at.end + 1
		if standsAt(text, at.start-1, ";") {
			r.fields(text, at, true, nil)
			continue
		}
		r.meet(at.of(text))
		if r.guesses {
			r.within(text, at, percents, (*reader).prose)
		}
	}
}

// form reads a body of the type application/x-www-form-urlencoded.
func (r *reader) form(text []byte) { r.fields(text, span{0, len(text)}, false, r.ownPath) }

// fields reads a query or a form that is sent to a path.
func (r *reader) fields(text []byte, at span, inURL bool, path []byte) {
	all := at.of(text)
	hasCode := bytes.Contains(all, []byte("code="))
	atOAuth := hasCode && isOAuth(path, all)
	hasState := hasCode && inURL && bytes.Contains(all, []byte("state="))
	for field := range httptext.Fields(string(all)) {
		start := at.start + field.ValueAt
		where := span{start, start + len(field.Value)}
		if field.Bare {
			where.start -= len(field.Name)
			r.within(text, where, percents, (*reader).any)
			continue
		}
		equals := start - len("=")
		name := formDecoded(text[equals-len(field.Name) : equals])
		r.meet(name)
		value := formDecoded(where.of(text))
		m := r.member(name)
		if field.Name == "code" && (atOAuth || hasState && looksGenerated(value)) {
			m = oauthCode
		}
		if inURL && r.parameter(name, where, value) || r.named(m, where, value, false) {
			continue
		}
		r.within(text, where, percents, (*reader).any)
	}
}

// formDecoded copies a name or a value only if it has an escape or a plus sign.
func formDecoded(text []byte) []byte { return percents.decode(respelt(text, '+', ' ')) }

// parameter notes a query parameter that is a secret, and reports whether it is one. A credential
// is masked however short it is, because its label tells who called.
func (r *reader) parameter(name []byte, at span, value []byte) bool {
	role := r.headRole("query", name, value)
	if role == ordinary || role == secret && isShort(value) {
		return false
	}
	r.add(place{span: at, value: value, role: role, identifies: r.depth == 0, guessable: role == secret})
	return true
}

// oauthCode is the meaning of "code" in an OAuth message. Anywhere else that is an everyday name.
var oauthCode = meaning{inHead: secret, inBody: secret}

// isOAuth goes by where a message is sent, and by the other names in it.
func isOAuth(path, message []byte) bool {
	return containsAny(path, "oauth", "oidc", "callback") || containsAny(message, "grant_type", "grantType",
		"code_verifier", "codeVerifier", "redirect_uri", "redirectUri", "client_secret", "clientSecret")
}
