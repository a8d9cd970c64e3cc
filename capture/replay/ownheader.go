package replay

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// shortestKey keeps everyday words, which a reply has for reasons of its own, from being masked.
const shortestKey = 12

// TakeOwnHeaders takes out of the sent requests the headers of Options.Headers that masking would leave as they are.
// They are for the user to give, and one may be a secret under a name that says nothing. It returns the values that
// must be masked where a reply quotes them.
func (p *Player) TakeOwnHeaders(sent []*run.Exchange) (keys []string) {
	for _, h := range p.credentials.headers {
		if h.isCredential {
			continue
		}
		for _, x := range sent {
			x.Request.Headers = withoutHeader(x.Request.Headers, h.name)
		}
		keys = append(keys, p.keysIn(h)...)
	}
	// A request could not be sent again with a mask in the place of such a value, as with a tenant's name in its path.
	return slices.DeleteFunc(keys, func(key string) bool {
		return slices.ContainsFunc(sent, func(x *run.Exchange) bool { return requestHolds(x, key) })
	})
}

func requestHolds(x *run.Exchange, value string) bool {
	request := x.Target + string(x.Request.Headers) + string(x.Request.Body)
	forms := []string{value, url.PathEscape(value), url.QueryEscape(value)}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(request, form) })
}

func withoutHeader(headers run.Headers, unwanted string) (kept run.Headers) {
	for line := range bytes.Lines(headers) {
		if name, _, _ := bytes.Cut(line, []byte{':'}); !run.SameName(name, unwanted) {
			kept = append(kept, line...)
		}
	}
	return kept
}

var mediaType = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(application|text|image|multipart)/`)
})

// keysIn lists what may be secret in a header's value. Media types and public addresses are not, and the rules
// need to see them in a reply's Content-Type, links and CORS headers.
func (p *Player) keysIn(h header) []string {
	if mediaType().MatchString(h.value) {
		return nil
	}
	keys := append(partsOf(h.value), h.value)
	if address := p.publicAddress(h); address != nil {
		// A key may still stand in it, as in a Referer that ends in ?invite=KEY.
		keys = slices.Concat(piecesOf(address.User.String()), piecesOf(address.RequestURI()), piecesOf(address.Fragment))
	}
	return slices.DeleteFunc(keys, func(key string) bool { return len(key) < shortestKey })
}

// publicAddress is nil unless the header holds a URL of the target, or of the page that calls it.
func (p *Player) publicAddress(h header) *url.URL {
	address, err := url.Parse(h.value)
	if err != nil || address.Host == "" {
		return nil
	}
	namesCaller := strings.EqualFold(h.name, "Origin") || strings.EqualFold(h.name, "Referer")
	namesTarget := strings.EqualFold(address.Host, p.target.Authority)
	if !namesCaller && !namesTarget {
		return nil
	}
	return address
}

// partsOf lists what a server may take out of a value and quote alone, such as the KEY of "Token KEY" or "id=KEY".
func partsOf(value string) (parts []string) {
	for _, word := range splitAtAny(value, " \t,;\"'") {
		// A key in base64 may itself hold a slash or an equals sign, so it is listed uncut too.
		_, assigned, _ := strings.Cut(word, "=")
		parts = append(parts, word, assigned)
		parts = append(parts, piecesOf(word)...)
	}
	return parts
}

// piecesOf cuts a text as a URL is cut, and gives each piece both as it is written and decoded.
func piecesOf(text string) (pieces []string) {
	for _, piece := range splitAtAny(text, ":/@?&=#") {
		pieces = append(pieces, piece, httptext.Decoded(piece))
	}
	return pieces
}

func splitAtAny(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}
