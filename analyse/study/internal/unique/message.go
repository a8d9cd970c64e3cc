package unique

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/analyse/study/internal/curve"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// Messages counts distinct messages once timestamps, ids and echoed input are removed.
type Messages struct {
	// Names are those that the document uses: any other name that a request has is input too.
	// Headers are the document's header parameters, in lower case. Either may be nil.
	Names, Headers map[string]bool

	// whole holds the messages with their echoes, and bare the fullest that each has been left without them.
	whole firsts
	bare  []bare

	words, inputWords []string
	inputs            [][]string
	echoed            []bool
	joined            []byte
}

type bare struct {
	hash  xxh3.Uint128
	words int
}

// Add takes the next exchange that was answered with 500 to 599. template is its operation's, or empty.
func (m *Messages) Add(x *run.Exchange, template string, at curve.Moment) {
	m.words = m.words[:0]
	eachMessage(x.Reply.Body, func(text string) { m.words = appendWords(m.words, text) })
	m.echoed = append(m.echoed[:0], make([]bool, len(m.words))...)
	i := m.whole.see(m.hash().hash, at)
	if i == len(m.bare) {
		m.bare = append(m.bare, bare{words: -1})
	}
	// A request may hold one of the message's own words by chance. If another request drew the same
	// message without it, it was no echo.
	if m.bare[i].words < len(m.words) {
		m.markEchoes(x, template)
		if left := m.hash(); left.words > m.bare[i].words {
			m.bare[i] = left
		}
	}
}

// Finish returns when each message was first met.
func (m *Messages) Finish() []curve.Moment {
	var distinct firsts
	for i, b := range m.bare {
		distinct.see(b.hash, m.whole.first[i])
	}
	return distinct.first
}

func (m *Messages) hash() (b bare) {
	m.joined = m.joined[:0]
	for i, word := range m.words {
		if !m.echoed[i] {
			m.joined = append(append(m.joined, word...), ' ')
			b.words++
		}
	}
	b.hash = xxh3.Hash128(m.joined)
	return b
}

// markEchoes marks each stretch of the message that has the words of one input, in their order.
func (m *Messages) markEchoes(x *run.Exchange, template string) {
	m.inputs, m.inputWords = m.inputs[:0], m.inputWords[:0]
	m.eachInput(x, template, func(text string) {
		from := len(m.inputWords)
		if m.inputWords = appendWords(m.inputWords, text); len(m.inputWords) > from {
			m.inputs = append(m.inputs, m.inputWords[from:])
		}
	})
	slices.SortFunc(m.inputs, func(a, b []string) int {
		return cmp.Or(strings.Compare(a[0], b[0]), len(b)-len(a), slices.Compare(a, b))
	})
	m.inputs = slices.CompactFunc(m.inputs, slices.Equal)
	for at := 0; at < len(m.words); {
		echo := m.longestEcho(m.words[at:])
		for i := range echo {
			m.echoed[at+i] = true
		}
		at += max(1, echo)
	}
}

// mostTried is how many inputs that begin with the same word are tried at one place.
const mostTried = 64

func (m *Messages) longestEcho(words []string) int {
	from, _ := slices.BinarySearchFunc(m.inputs, words[0], func(input []string, word string) int { return strings.Compare(input[0], word) })
	for _, input := range m.inputs[from:min(len(m.inputs), from+mostTried)] {
		if input[0] != words[0] {
			break
		}
		if len(input) <= len(words) && slices.Equal(input, words[:len(input)]) {
			return len(input)
		}
	}
	return 0
}

func (m *Messages) eachInput(x *run.Exchange, template string, use func(text string)) {
	name := func(text string) {
		if !m.Names[text] {
			use(text)
		}
	}
	path, query, _ := strings.Cut(x.Target, "?")
	for _, whole := range []string{x.URL(), x.Target, path, x.Method + " " + path, x.Method + " " + x.Target, string(x.Request.Body)} {
		use(whole)
	}
	literal := strings.Split(template, "/")
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		// Counted from the end, since the template lacks the base path.
		if at := len(literal) - len(segments) + i; template == "" {
			name(segment)
		} else if at >= 0 && strings.Contains(literal[at], "{") {
			use(segment)
		}
	}
	for key, value := range httptext.DecodedFields(query) {
		name(key)
		use(value)
	}
	for key, value := range x.Request.Headers.All() {
		// Clients add headers of their own, whose words are nobody's input.
		if len(m.Headers) > 0 && m.Headers[strings.ToLower(string(key))] {
			use(string(value))
		}
	}
	contentType := string(x.Request.Headers.Get("Content-Type"))
	for key, value := range httptext.Form(contentType, x.Request.Body) {
		name(key)
		use(value)
	}
	if !httptext.IsForm(httptext.Essence(contentType)) {
		walkJSON(x.Request.Body, name, func(_, text string) { use(text) })
	}
	use(contentType)
	use(httptext.Essence(contentType))
}
