package facts

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/capture/httptext"
)

// injectionProbe finds the probes that a tool happened to send, and markup that came back.
func injectionProbe(*setting) ([]column, func(*subject)) {
	var (
		sleep          int64
		sent, returned string
		request        []byte
	)
	return []column{
			integer("sleep_seconds", "How long an SQL call in the request asks the database to sleep.", &sleep),
			text("request_markup", "Markup in the request that would run a script, a piece on each line.", &sent),
			text("response_markup", "The same in a 2xx body, where it is not escaped.", &returned),
		}, func(s *subject) {
			request = appendForm(request[:0], s.Target)
			if httptext.Essence(string(s.Request.Headers.Get("Content-Type"))) == httptext.FormType {
				request = appendForm(append(request, '\n'), string(s.Request.Body))
			} else {
				request = append(append(request, '\n'), s.Request.Body...)
			}
			if sleep, sent, returned = sleepSeconds(request), "", ""; bytes.IndexByte(request, '<') >= 0 || bytes.Contains(request, []byte(`\u003`)) {
				sent = markup(requestEscapes.Replace(string(request)))
			}
			if s.Succeeded() && mayHoldMarkup(s.Reply.Body) {
				returned = markup(quoteEscapes.Replace(string(s.Reply.Body)))
			}
		}
}

func appendForm(text []byte, encoded string) []byte {
	return append(text, httptext.FormDecoded(encoded)...)
}

var (
	// A JSON string must escape a quote and may escape a slash. Neither disarms the markup, as escaping a bracket does.
	quoteEscapes   = strings.NewReplacer(`\"`, `"`, `\/`, `/`)
	requestEscapes = strings.NewReplacer(`\"`, `"`, `\/`, `/`, `\u003c`, "<", `\u003C`, "<", `\u003e`, ">", `\u003E`, ">", `\u0027`, "'")

	sleepCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:\b(?:pg_)?sleep\s*\(\s*|waitfor\s+delay\s+'0+:0+:)(\d{1,4})`)
	})
	scriptMarkup = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)<script\b[^<>\n]*>[^<\n]*</script|<[a-z][^<>\n]*(?:[\s/"']on[a-z]+\s*=|javascript:)[^<>\n]*>`)
	})
)

func sleepSeconds(request []byte) int64 {
	// Looking for the words first is far quicker than the pattern.
	if !holdsWord(request, "sleep", "waitfor") {
		return 0
	}
	match := sleepCall().FindSubmatch(request)
	if match == nil {
		return 0
	}
	seconds, _ := strconv.ParseInt(string(match[1]), 10, 64)
	return seconds
}

func mayHoldMarkup(body []byte) bool {
	if bytes.IndexByte(body, '<') < 0 {
		return false
	}
	lower := bytes.ToLower(body)
	return bytes.Contains(lower, []byte("script")) || bytes.Contains(lower, []byte("on")) && bytes.IndexByte(body, '=') >= 0
}

// The most pieces of markup, and bytes of each, that are kept from one message.
const (
	markupPieces = 64
	markupBytes  = 200
)

func markup(text string) string {
	pieces := scriptMarkup().FindAllString(text, markupPieces)
	for i, piece := range pieces {
		pieces[i] = piece[:min(len(piece), markupBytes)]
	}
	slices.Sort(pieces)
	return strings.Join(slices.Compact(pieces), "\n")
}
