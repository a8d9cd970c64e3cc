package replay

import (
	"bytes"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// This file lets a few requests go to one target again and again, without one time leaning on what
// the time before left there.

// NewTag returns a word that makes a name new. Its letters are hexadecimal digits, so it fits in a UUID too.
func NewTag() string {
	tag := make([]byte, 10)
	for i := range tag {
		tag[i] = 'a' + byte(rand.IntN(6))
	}
	return string(tag)
}

// Tagged returns the exchanges with a tag in each name that their client chose for a new thing or user,
// wherever a request has that name. Swapping the tag for another then makes all those things afresh.
func Tagged(exchanges []*run.Exchange, tag string) (tagged []*run.Exchange) {
	chosen := map[string]bool{}
	for i, x := range exchanges {
		for _, name := range chosenNames(x, exchanges[i+1:]) {
			chosen[name] = len(name) > 1 && !isNumber([]byte(name)) && !mask.Holds(name)
		}
	}
	for _, x := range exchanges {
		j := new(job)
		j.load(x)
		for _, m := range slices.Backward(j.mentions) {
			text := j.text(m.in)
			if m.in == inHeaders || m.end > len(*text) {
				continue
			}
			written := string((*text)[m.start:m.end])
			if chosen[m.decoded(written)] && m.end > m.start {
				*text = slices.Replace(*text, m.start, m.end, []byte(withTag(written, tag))...)
			}
		}
		tagged = append(tagged, j.edited())
	}
	return tagged
}

func (m mention) decoded(written string) string {
	if m.inURL {
		return httptext.FormDecoded(written)
	}
	return string(httptext.JSONString([]byte(`"` + written + `"`)))
}

// chosenNames lists the names that a request gives to what it makes.
func chosenNames(x *run.Exchange, later []*run.Exchange) (names []string) {
	if x.Method == http.MethodPut && x.Status == http.StatusCreated {
		return []string{httptext.Decoded(lastSegment(x.Target))}
	}
	if x.Method != http.MethodPost {
		return nil
	}
	sent := carriersIn("", &x.Request)
	if mask.Holds(x.Request.Body) {
		return signedUpNames(x, userNames(sent), later)
	}
	subject := subjectOf(x.Target)
	for _, c := range sent {
		dot := strings.LastIndexByte(c.name, '.')
		of, isID := nounAt([]byte(c.name[:max(dot, 0)]), []byte(c.name[dot+1:]), subject)
		if c.in == inBody && c.name != "" && (isID && of == subject || strings.Contains(c.text, "@")) {
			names = append(names, c.text)
		}
	}
	return names
}

var loginPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(log|sign)[_-]?in$|(session|token)s?$|authenticat\w+$`)
})

// signedUpNames tells a sign-up from the login of a user who was there before. A sign-up is answered 201, or
// gives out no credential, or is followed by a login. Only its path tells it from a login that is answered 201.
func signedUpNames(x *run.Exchange, names []string, later []*run.Exchange) []string {
	if loginPath().MatchString(lastSegment(x.Target)) {
		return nil
	}
	logsIn := func(other *run.Exchange) bool {
		return mask.Holds(other.Request.Body) && pathOf(other.Target) != pathOf(x.Target) &&
			slices.ContainsFunc(userNames(carriersIn("", &other.Request)), func(name string) bool {
				return slices.Contains(names, name)
			})
	}
	if x.Status == http.StatusCreated || wentThrough(x) && (!replyHoldsMask(x) || slices.ContainsFunc(later, logsIn)) {
		return names
	}
	return nil
}

func withTag(name, tag string) string {
	if isUUID([]byte(name)) {
		return name[:len(name)-len(tag)] + tag
	}
	for _, at := range []string{"@", "%40"} {
		if user, domain, found := strings.Cut(name, at); found {
			return user + tag + at + domain
		}
	}
	return name + tag
}

func lastSegment(target string) string {
	return httptext.LastSegment(pathOf(target))
}

// Unknown returns an identifier of the same sort as the given one, which no target is likely to have.
func Unknown(identifier string) string {
	switch {
	case isUUID([]byte(identifier)):
		return "00000000-0000-4000-8000-000000000404"
	case isNumber([]byte(strings.TrimPrefix(identifier, "-"))):
		return "987654321"
	case len(identifier) >= distinctive && strings.Trim(identifier, "0123456789abcdef") == "":
		return strings.Repeat("0", len(identifier)-3) + "404"
	}
	return "no-such-thing"
}

// Without returns the exchanges that are not dropped. Where one names a thing that a dropped one made, it
// gets an Unknown identifier, since the recorded one may by now belong to something on the target.
func Without(exchanges []*run.Exchange, dropped func(*run.Exchange) bool) (kept []*run.Exchange) {
	var orphans carried
	for _, x := range exchanges {
		j := new(job)
		j.load(x)
		if !dropped(x) {
			orphans.apply(j)
			kept = append(kept, j.edited())
		}
		for _, h := range madeBy(x) {
			_, known := orphans.get(h.key)
			if !dropped(x) {
				orphans.put(h.key, string(h.value))
			} else if !known {
				orphans.put(h.key, Unknown(string(h.value)))
			}
		}
	}
	return kept
}

// madeBy lists the identifiers of what an exchange may have made.
func madeBy(x *run.Exchange) []handout {
	if !wentThrough(x) || x.Method != http.MethodPost && x.Status != http.StatusCreated {
		return nil
	}
	// What a reply says of other things, such as an owner whom the request named, was there before.
	request := append([]byte(x.Target), x.Request.Body...)
	made := slices.DeleteFunc(named(nil, x, false), func(h handout) bool {
		return !h.own && (len(h.value) < distinctive || bytes.Contains(request, h.value))
	})
	if x.Method == http.MethodPut {
		segment := lastSegment(x.Target)
		collection := lastSegment(strings.TrimSuffix(pathOf(x.Target), segment))
		name := unescaped([]byte(segment))
		made = append(made, handout{key: keyOf(nounOf([]byte(collection)), name), value: name})
	}
	return made
}

// Identifies reports whether a member or parameter refers to a thing: by its name, or because one of the
// exchanges handed out its value.
func Identifies(name, value string, exchanges []*run.Exchange) bool {
	if _, isID := cutIDWord([]byte(name)); isID && strings.HasSuffix(strings.ToLower(name), "id") {
		return true
	}
	return slices.ContainsFunc(exchanges, func(x *run.Exchange) bool {
		return slices.ContainsFunc(handouts(nil, x), func(h handout) bool {
			return string(h.value) == value && !bytes.Contains(x.Request.Body, h.value)
		})
	})
}

func (j *job) text(in part) *[]byte {
	return [...]*[]byte{inTarget: &j.target, inHeaders: (*[]byte)(&j.headers), inBody: &j.body}[in]
}

// edited is the recorded exchange with the job's request.
func (j *job) edited() *run.Exchange {
	x := j.result.Recorded
	x.Target = string(j.target)
	x.Request.Headers, x.Request.Body = j.headers, j.body
	return x
}
