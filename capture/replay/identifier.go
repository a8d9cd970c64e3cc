package replay

import (
	"bytes"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

const (
	// distinctive is the length from which a value is taken to mean one thing wherever it stands. A
	// shorter one counts only beside its noun, so that pet 1 is neither order 1 nor ?limit=1.
	distinctive   = 16
	longestID     = 4096
	mostPerReply  = 64
	mostScanBytes = 1 << 20
)

// key stands for one identifier: a value, and for a short one the kind of thing that it names.
type key uint64

// noun stands for a kind of thing, however it is spelt: pets, Pet and the start of pet_id are one.
type noun uint64

func nounOf(word []byte) noun {
	var room [48]byte
	letters := room[:0]
	for _, c := range word[:min(len(word), len(room))] {
		if c |= 0x20; c >= 'a' && c <= 'z' {
			letters = append(letters, c)
		}
	}
	// Without its last s, e, i and y, a word is the same in both numbers: category, status, box.
	for len(letters) > 1 && strings.IndexByte("seiy", letters[len(letters)-1]) >= 0 {
		letters = letters[:len(letters)-1]
	}
	return noun(xxh3.Hash(letters))
}

func keyOf(of noun, value []byte) key {
	if len(value) >= distinctive {
		return key(xxh3.Hash(value))
	}
	return key(xxh3.Hash(value) ^ uint64(of))
}

// cutIDWord reports whether a name ends in a word for an identifier, and returns what comes before it.
func cutIDWord(name []byte) (before []byte, found bool) {
	for _, word := range [...]string{"id", "ids", "uuid", "guid", "uid", "number", "slug", "key", "code", "name"} {
		at := len(name) - len(word)
		if at < 0 || name[at]|0x20 != word[0] || !run.SameName(name[at:], word) {
			continue
		}
		if at == 0 || name[at] < 'a' || name[at-1] == '_' || name[at-1] == '-' {
			return bytes.Trim(name[:at], "_-"), true
		}
	}
	return name, false
}

// nounAt says what the value of a member or parameter names, in a message about subject.
func nounAt(parent, name []byte, subject noun) (of noun, isID bool) {
	before, isID := cutIDWord(name)
	if len(before) > 0 {
		return nounOf(before), isID
	}
	switch string(parent) {
	case "", "data", "result", "item", "items", "content", "metadata":
		return subject, isID || len(name) == 0
	}
	return nounOf(parent), isID
}

// isNoIdentifier keeps a name that is a number apart from the identifier that happens to equal it.
func isNoIdentifier(name, value []byte) bool {
	return isNumber(value) && len(name) >= 4 && run.SameName(name[len(name)-4:], "name")
}

func pathOf(target string) string {
	return strings.TrimSuffix(httptext.Path(target), "/")
}

// subjectOf says what a request is about: the last word of its path that is no identifier or verb.
func subjectOf(target string) noun {
	for path := pathOf(target); path != ""; {
		at := strings.LastIndexByte(path, '/')
		word := path[at+1:]
		if path = path[:max(at, 0)]; !strings.ContainsAny(word, "0123456789") && word != "create" && word != "new" && word != "add" {
			return nounOf([]byte(word))
		}
	}
	return 0
}

// handout is an identifier in a reply. place is the same for its counterpart in another reply.
type handout struct {
	// loose is the key under anyThing.
	key, loose key
	place      uint64
	value      []byte
	// own marks an identifier of the thing that the request is about.
	own bool
	// passing marks an ETag or a cookie, which stands for no thing that the target could have failed to make.
	passing bool
}

// wentThrough takes a redirect for a success, since a login or a form often ends in one.
func wentThrough(x *run.Exchange) bool { return x.Status >= 200 && x.Status < 400 }

// entityTag is the noun of an ETag. The places of headers are far from any other.
const (
	entityTag noun = 1
	// anyThing is the noun under which a short identifier is noted when the target has given another.
	anyThing noun = 2

	entityTagPlace, locationPlace = 1 << 62, 1 << 63
)

// handouts appends the identifiers that a reply hands out. From a read it takes the ETag alone: the
// items of a list need not come in the same order twice, and a wrong match could send a DELETE astray.
func handouts(found []handout, x *run.Exchange) []handout {
	if !wentThrough(x) {
		return found
	}
	if tag := x.Reply.Headers.Get("ETag"); len(tag) > 0 && len(tag) <= longestID {
		found = append(found, handout{key: keyOf(entityTag, tag), place: entityTagPlace, value: tag, passing: true})
	}
	// A run that keeps its secrets has no labels to follow, so its cookies and tokens are carried as identifiers are.
	for name, value := range x.Reply.Headers.All() {
		if !run.SameName(name, "Set-Cookie") {
			continue
		}
		pair, _, _ := bytes.Cut(value, []byte{';'})
		cookie, secret, _ := bytes.Cut(pair, []byte{'='})
		if len(secret) >= distinctive && !mask.Holds(secret) {
			h := handout{key: keyOf(anyThing, secret), place: xxh3.Hash(cookie), value: secret, passing: true}
			found = append(found, h)
		}
	}
	if !writes(x.Method) {
		return found
	}
	return named(found, x, false)
}

// named appends the identifiers in a reply's body and Location. With listed, those inside arrays count too.
func named(found []handout, x *run.Exchange, listed bool) []handout {
	subject, body := subjectOf(x.Target), x.Reply.Body
	add := func(of noun, place uint64, value []byte) {
		if len(value) > 0 && len(value) <= longestID && len(found) < mostPerReply && !mask.Holds(value) {
			for slices.ContainsFunc(found, func(h handout) bool { return h.place == place }) {
				place++
			}
			found = append(found, handout{
				key: keyOf(of, value), loose: keyOf(anyThing, value), place: place, value: value, own: of == subject,
			})
		}
	}
	if httptext.MayBeJSON(body) {
		for s := range httptext.JSONScalars(body[:min(len(body), mostScanBytes)]) {
			if !mayIdentify(s) || s.Listed && !listed {
				continue
			}
			value := body[s.Start:s.End]
			of, isID := nounAt(s.Parent, s.Name, subject)
			// A code that is a number is a status.
			isStatus := string(s.Name) == "code" && isNumber(value)
			isToken := len(value) >= distinctive && mask.NamesSecret(string(s.Name))
			if isID && !isNoIdentifier(s.Name, value) && !isStatus || isUUID(value) || isToken {
				add(of, xxh3.Hash(s.Parent)*3+xxh3.Hash(s.Name), value)
			}
		}
	} else if word := bytes.TrimSpace(body); isUUID(word) || isNumber(word) {
		add(subject, 0, word)
	}
	if location := x.Reply.Headers.Get("Location"); location != nil {
		path := pathOf(string(location))
		at := strings.LastIndexByte(path, '/')
		if at > 0 {
			subject = nounOf([]byte(path[strings.LastIndexByte(path[:at], '/')+1 : at]))
		}
		add(subject, locationPlace, unescaped([]byte(path[at+1:])))
	}
	return found
}

func isUUID(b []byte) bool {
	return len(b) == 36 && b[8] == '-' && b[13] == '-' && b[18] == '-' && b[23] == '-'
}

func unescaped(b []byte) []byte { return httptext.AppendDecoded(nil, string(b)) }

func isNumber(b []byte) bool {
	return len(b) > 0 && len(bytes.TrimLeft(b, "0123456789")) == 0
}

// mostRemembered bounds each table of identifiers or paths. Past twice as many, the least recently
// used are forgotten.
const mostRemembered = 250_000

// recent is a map that forgets.
type recent[K comparable, V any] struct{ young, old map[K]V }

func (r *recent[K, V]) get(k K) (V, bool) {
	v, found := r.young[k]
	if !found {
		if v, found = r.old[k]; found {
			r.put(k, v)
		}
	}
	return v, found
}

func (r *recent[K, V]) put(k K, v V) {
	if r.young == nil || len(r.young) == mostRemembered {
		r.young, r.old = map[K]V{}, r.young
	}
	r.young[k] = v
}
