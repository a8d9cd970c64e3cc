package mask

import (
	"bytes"
	"net/url"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

func (h hidden) maskEchoes(x *run.Exchange) {
	anchor := h.anchor
	if anchor == nil {
		anchor = anchorOf(h.value)
	}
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

func (h hidden) replaceInText(text *string, anchor *anchor) {
	if len(*text) >= len(h.value) && holds(*text, anchor) {
		*text = string(h.replace([]byte(*text), anchor))
	}
}

// replaceAll masks each of the secrets in turn.
func replaceAll(text string, secrets []hidden) string {
	b := []byte(text)
	for _, s := range secrets {
		b = s.replace(b, anchorOf(s.value))
	}
	return string(b)
}

// replace masks the secret however it is escaped.
func (h hidden) replace(text []byte, anchor *anchor) []byte {
	if len(text) < len(h.value) || !holds(text, anchor) {
		return text
	}
	mask := h.label.append(nil)
	if text = bytes.ReplaceAll(text, h.value, mask); len(anchor.word) == len(h.value) {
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

func (h hidden) replaceInHeaders(headers run.Headers, anchor *anchor) run.Headers {
	if len(headers) < len(h.value) || !holds(headers, anchor) {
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

// unescaped marks the bytes that every syntax writes as they are.
var unescaped = func() (table [256]bool) {
	for c := range table {
		table[c] = isWord(byte(c)) || c == '.'
	}
	return table
}()

// anchor is the longest part of a secret that no escaping changes.
type anchor struct {
	word []byte
	// triples has a bit for each three bytes that stand together in the word.
	triples [64]uint64
}

func triple(a, b, c byte) (index, bit uint) { return uint(a^c<<1) % 64, uint(b+c) % 64 }

// anchorOf is small enough to be inlined, which keeps the anchor off the heap.
func anchorOf(secret []byte) *anchor {
	a := new(anchor)
	a.find(secret)
	return a
}

func (a *anchor) find(secret []byte) {
	for start, i := 0, 0; i <= len(secret); i++ {
		if i == len(secret) || !unescaped[secret[i]] {
			if i-start > len(a.word) {
				a.word = secret[start:i]
			}
			start = i + 1
		}
	}
	for w := a.word; len(w) >= 3; w = w[1:] {
		index, bit := triple(w[0], w[1], w[2])
		a.triples[index] |= 1 << bit
	}
}

// holds is Contains for an anchor. Every reply is searched and few hold it, so it looks only at three
// bytes in each stretch of the anchor's length.
func holds[T ~string | ~[]byte](text T, a *anchor) bool {
	stride := len(a.word) - 2
	if stride < 1 {
		return bytes.Contains([]byte(text), a.word)
	}
	for i := stride - 1; i+2 < len(text); i += stride {
		if index, bit := triple(text[i], text[i+1], text[i+2]); a.triples[index]>>bit&1 != 0 &&
			bytes.Contains([]byte(text[i+1-stride:min(len(text), i+len(a.word))]), a.word) {
			return true
		}
	}
	return false
}
