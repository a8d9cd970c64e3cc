package mask

import (
	"slices"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// place is where a secret lies in a text. One that is empty is a secret that the text only implies,
// such as the password within a Basic credential.
type place struct {
	span
	// value is the secret itself, so that it has one label however it was written.
	value []byte
	role  role
	// identifies marks a credential of the request itself, and not of a URL that it mentions.
	identifies bool
	// incidental marks a cookie, which is masked although it may only hold a setting.
	incidental bool
	// guessable marks what a person chose, or what is made from that.
	guessable bool
	// number marks a JSON number, whose label needs quotes.
	number bool
	label  label
}

// reader finds the secrets that a text shows by itself, by their names or their shapes. It has a
// method for each syntax. All are lenient, since the broken messages are those that matter most.
type reader struct {
	schemes []Scheme
	// passwords are the names that the document declares as such in the message at hand.
	passwords []string
	// guesses is set for an output.
	guesses bool
	// inRequest is set for what the client wrote, and inRefusal for a reply with a 4xx.
	inRequest, inRefusal bool
	// ownPath is the path of the request.
	ownPath []byte
	depth   int

	places []place
	// names are the names and path segments met, and values the identifiers and single words.
	names, values [][]byte
	// segments are those of ownPath that are long enough to be taken for a secret.
	segments [][]byte
}

// maxDepth is how many syntaxes are read within each other, such as a URL in JSON in a form.
const maxDepth = 5

// within reads a part of a text, once its escapes are undone.
func (r *reader) within(text []byte, at span, e *escaping, read func(*reader, []byte)) {
	if r.depth == maxDepth || at.start == at.end {
		return
	}
	known := len(r.places)
	r.depth++
	read(r, e.decode(at.of(text)))
	r.depth--
	if len(r.places) > known {
		e.relocate(r.places[known:], text, at)
	}
}

// body goes by the media type only to know a form, since tools send anything under any type.
func (r *reader) body(text []byte, headers run.Headers) {
	mayBeForm := !isJSON(text) && !isMultipart(text)
	if mayBeForm && httptext.Essence(string(headers.Get("Content-Type"))) == httptext.FormType {
		r.form(text)
	} else {
		r.any(text)
	}
}

// any reads a text of unknown syntax.
func (r *reader) any(text []byte) {
	switch {
	case isJSON(text):
		r.json(text)
	case isMultipart(text):
		r.multipart(text)
	default:
		r.prose(text)
	}
}

// add notes a place, unless it is empty: a mask there would pass for a credential.
func (r *reader) add(p place) {
	switch {
	case len(p.value) == 0:
	case p.role == guess && !r.guesses:
	case !p.identifies && isProbe(p.value):
	case Holds(p.value) && !isMask(p.value) && !isForeignMask(p.value):
	default:
		r.places = append(r.places, p)
	}
}

// meet notes a name, so that a password which happens to be the same does not get it masked.
func (r *reader) meet(name []byte) {
	if len(name) >= minInExchange {
		r.names = append(r.names, name)
	}
}

// member returns what the name of a member, a field or an element says.
func (r *reader) member(name []byte) meaning {
	m := meaningOf(name)
	switch {
	case r.isPassword(name):
		return meaning{inHead: secret, inBody: secret}
	case isDeclared(r.schemes, "header", name) || isDeclared(r.schemes, "query", name):
		// A key's name may be an everyday one, such as "user", once it is in a body.
		m.inBody = max(m.inBody, guess)
	case m.inBody == ordinary && r.guesses && holdsSecretWord(name):
		m.inBody = guess
	}
	return m
}

func (r *reader) isPassword(name []byte) bool {
	return slices.ContainsFunc(r.passwords, func(password string) bool { return run.SameName(name, password) })
}

// named notes a value in a body whose name has the given meaning. It reports whether it is done
// with the value, which else may hold secrets of its own.
func (r *reader) named(m meaning, at span, value []byte, amongErrors bool) bool {
	if m.inBody == ordinary || m.inBody > guess && m.ifGenerated && !looksGenerated(value) {
		return false
	}
	if scheme := afterAuthScheme(value); m.inHead >= credential && scheme > 0 && !isPlain(value[scheme:]) {
		at.start += scheme
		value = value[scheme:]
	}
	if isForeignMask(value) || !r.inRequest && isMessage(value, r.inRefusal, amongErrors) {
		return false
	}
	p := place{span: at, value: value, role: m.inBody, guessable: r.inRequest}
	if isShort(value) {
		p.role = guess
	}
	known := len(r.places)
	r.add(p)
	return len(r.places) > known && p.role > guess
}
