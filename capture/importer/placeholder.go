package importer

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// placeholders describe the text that a recorder puts in place of what it must not keep.
type placeholders struct {
	// marked may stand anywhere, even within a word. value is all of a value, or nil.
	marked, value *regexp.Regexp
}

var (
	// anyPlaceholder is for test suites: <API_KEY>, and values such as <token>, {{id}}, REDACTED and XXXX.
	anyPlaceholder = placeholders{
		marked: regexp.MustCompile(`<[A-Z][A-Z0-9_-]+>`),
		value: regexp.MustCompile(`^(<+[A-Za-z][\w .-]*>+|\{\{.*\}\}|\$\{.*\}|[xX]{4,}|\*{3,}|` +
			`\[?(REDACTED|[Rr]edacted|FILTERED|SANITIZED|Sanitized|SCRUBBED|MASKED|DUMMY|PLACEHOLDER)[\w-]*\]?)$`),
	}
	// plainPlaceholder is only the kind that no fuzzer would send, for formats that hold both kinds of traffic.
	plainPlaceholder = placeholders{marked: regexp.MustCompile(`<[A-Z0-9]+(_[A-Z0-9]+)+>`)}
)

// longestPlaceholder spares long values the search.
const longestPlaceholder = 100

func (p placeholders) isValue(text []byte) bool {
	return p.value != nil && len(text) <= longestPlaceholder && p.value.Match(text)
}

// marks looks for the bracket first, since starting a regular expression takes longer than that.
func (p placeholders) marks(text []byte) bool {
	return bytes.IndexByte(text, '<') >= 0 && p.marked.Match(text)
}

func (p placeholders) within(text []byte) bool { return p.isValue(text) || p.marks(text) }

// hidePlaceholders keeps rules from taking a placeholder for what was sent. In the target or a request's
// header it becomes our mask. A reply's header that has one is dropped, and a body that has one is lossy.
func (s *session) hidePlaceholders(x *run.Exchange, p placeholders) {
	target := p.hideInTarget(x.Target)
	found := target != x.Target
	x.Target = target
	for _, m := range []*run.Message{&x.Request, &x.Reply} {
		inHeaders := p.hideInHeaders(m, m == &x.Request)
		inBody := len(m.Body) > 0 && m.BodyState.Complete() && p.isInBody(m)
		if inBody {
			m.BodyState = run.Lossy
		}
		found = found || inHeaders || inBody
	}
	if found {
		s.gap("The recorder replaced some values by placeholders, and what holds one is not judged.")
	}
}

func (p placeholders) hideInTarget(target string) string {
	if p.value == nil && !p.marks([]byte(httptext.Decoded(target))) {
		return target
	}
	var hidden strings.Builder
	for target != "" {
		end := strings.IndexAny(target, "/?&=")
		if end < 0 {
			end = len(target)
		}
		value := target[:end]
		if p.within([]byte(httptext.Decoded(value))) {
			value = run.Mask
		}
		next := min(end+1, len(target))
		hidden.WriteString(value + target[end:next])
		target = target[next:]
	}
	return hidden.String()
}

// lastWord is where the credential begins in a value such as "Bearer <token>".
func lastWord(value []byte) int { return bytes.LastIndexByte(value, ' ') + 1 }

func (p placeholders) isInHeaders(headers run.Headers) bool {
	if p.value != nil {
		for _, value := range headers.All() {
			if p.isValue(value[lastWord(value):]) {
				return true
			}
		}
	}
	return p.marks(headers)
}

func (p placeholders) hideInHeaders(m *run.Message, isRequest bool) (found bool) {
	if !p.isInHeaders(m.Headers) {
		return false
	}
	var kept run.Headers
	for name, value := range m.Headers.All() {
		start := lastWord(value)
		if p.marks(value[:start]) {
			start = 0
		}
		switch {
		case p.marks(name):
			m.HeadersState = run.Cut
		case !p.within(value[start:]):
			kept = run.AppendHeader(kept, name, value)
		case isRequest && !strings.HasPrefix(strings.ToLower(string(name)), "content-"):
			kept = run.AppendHeader(kept, name, string(value[:start])+run.Mask)
		default:
			m.HeadersState = run.Cut
		}
	}
	m.Headers = kept
	return true
}

func (p placeholders) isInBody(m *run.Message) bool {
	if p.marks(m.Body) {
		return true
	}
	for _, value := range httptext.Form(string(m.Headers.Get("Content-Type")), m.Body) {
		if p.within([]byte(value)) {
			return true
		}
	}
	if p.value == nil || !httptext.MayBeJSON(m.Body) {
		return false
	}
	for scalar := range httptext.JSONScalars(m.Body) {
		if scalar.Quoted && !scalar.IsName && p.isValue(m.Body[scalar.Start:scalar.End]) {
			return true
		}
	}
	return false
}
