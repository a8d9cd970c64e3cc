package replay

import (
	"fmt"
	"html"
	"iter"
	"strings"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// carrier is a text in a message that may hold a secret: a header, a cookie, a member, a field or a whole body.
type carrier struct {
	place
	text string
}

// place is the same for a carrier and for its counterpart in another reply.
type place struct {
	in part
	// name is that of the header, in lower case, or of the cookie, member or field.
	name string
	// nth counts the earlier carriers that have the same name.
	nth int
}

func (p place) String() string {
	switch {
	case p.in == inHeaders:
		return "header " + p.name
	case p.in == inCookies:
		return "cookie " + p.name
	case p.name != "":
		return p.name
	case p.in == inTarget:
		return "the path"
	}
	return "the body"
}

// carriersIn lists those of a message. A reply has no target.
func carriersIn(target string, m *run.Message) (all []carrier) {
	seen := map[place]int{}
	add := func(in part, name, text string) {
		first := place{in: in, name: name}
		all = append(all, carrier{place{in, name, seen[first]}, text})
		seen[first]++
	}
	path, query, _ := strings.Cut(target, "?")
	add(inTarget, "", path)
	for name, value := range httptext.DecodedFields(query) {
		add(inTarget, name, value)
	}
	for name, value := range m.Headers.All() {
		if cookies, found := cookiesOf(name, value); found {
			for cookie := range httptext.Cookies(cookies) {
				add(inCookies, cookie.Name, cookie.Value)
			}
		} else {
			add(inHeaders, strings.ToLower(string(name)), string(value))
		}
	}
	for name, value := range bodyFields(m) {
		add(inBody, name, value)
	}
	return all
}

// cookiesOf returns the cookies of a Cookie or Set-Cookie header, without their attributes.
func cookiesOf(name, value []byte) (cookies string, found bool) {
	if run.SameName(name, "Set-Cookie") {
		cookies, _, _ = strings.Cut(string(value), ";")
		return cookies, true
	}
	return string(value), run.SameName(name, "Cookie")
}

// bodyFields yields the decoded values of JSON or of a form, and any other body whole.
func bodyFields(m *run.Message) iter.Seq2[string, string] {
	contentType, body := string(m.Headers.Get("Content-Type")), m.Body[:min(len(m.Body), mostScanBytes)]
	isJSON := httptext.MayBeJSON(body)
	if !isJSON && httptext.IsForm(httptext.Essence(contentType)) {
		return httptext.Form(contentType, body)
	}
	return func(yield func(string, string) bool) {
		if !isJSON {
			yield("", strings.TrimSpace(string(body)))
			return
		}
		for s := range httptext.JSONScalars(body) {
			name := strings.TrimPrefix(string(s.Parent)+"."+string(s.Name), ".")
			if !s.IsName && !yield(name, string(s.Text(body))) {
				return
			}
		}
	}
}

// labelsIn yields where each label begins in a text, and the label.
func labelsIn[T ~string | ~[]byte](text T) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		all := []byte(text)
		for from := 0; ; {
			start, end := mask.Find(all[from:])
			if start < 0 || !yield(from+start, string(all[from+start:from+end])) {
				return
			}
			from += end
		}
	}
}

// longestAnchor is how much of the text before a label is used to find its place in another text.
const longestAnchor = 64

// valueBetween finds in a new text the value that stands where a label stood between before and after. It
// follows the longest ending of before that the text has, and runs up to the character that followed the label.
// It is empty if there is no such place.
func valueBetween(text, before, after string) string {
	anchor := before[max(0, len(before)-longestAnchor):]
	for !strings.Contains(text, anchor) {
		anchor = anchor[1:]
	}
	if len(anchor) < min(len(before), len("id=")) {
		return ""
	}
	_, value, _ := strings.Cut(text, anchor)
	if after != "" {
		value, _, _ = strings.Cut(value, after[:1])
	}
	word := before[strings.LastIndexAny(before, " \n\"'<>")+1:]
	switch {
	case isLink(word):
		value, _, _ = strings.Cut(value, "&")
		value = httptext.Decoded(value)
	case strings.Contains(before, "<"):
		value = html.UnescapeString(value)
	}
	if !sendable(value) {
		return ""
	}
	return value
}

func isLink(text string) bool {
	return strings.HasPrefix(text, "/") || strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

// TargetOf is the path and query of a link. Its host is dropped, since requests go to the target alone.
func TargetOf(link string) string {
	link, _, _ = strings.Cut(link, "#")
	if strings.HasPrefix(link, "/") {
		return link
	}
	_, rest, _ := strings.Cut(link, "://")
	_, path, _ := strings.Cut(rest, "/")
	return "/" + path
}

// LabelsByPlace lists the labels of a request, under keys that are the same for a request like it.
func LabelsByPlace(x *run.Exchange) map[string]string {
	labels := map[string]string{}
	for _, c := range carriersIn(x.Target, &x.Request) {
		var nth int
		for _, label := range labelsIn(c.text) {
			labels[fmt.Sprint(c.in, c.name, c.nth, nth)] = label
			nth++
		}
	}
	return labels
}
