package mask

import (
	"bytes"
	"strings"
)

// headerValue masks what follows "name:", as in a header or in YAML. Inside a sentence the same
// shape is mostly prose ("bad token: expired"), so there the value must look like a secret.
func (s *scanner) headerValue(nameStart, nameEnd int, r role) int {
	i, before := s.skip(nameEnd+1, isBlank), bytes.TrimRight(s.text[:nameStart], " \t")
	plainLine := bytes.HasSuffix(before, []byte("\n")) || len(before) == 0 && r != doubtful
	startsLine := plainLine || bytes.HasSuffix(before, []byte(`\n`))
	if quote := s.quoteAt(i); len(quote) > 0 && i+len(quote) < len(s.text) && isWord(s.text[i+len(quote)]) {
		return s.hideQuoted(i)
	}
	end := s.skip(i, isWord)
	hasScheme := isAuthScheme(s.text[i:end]) && s.at(end, " ")
	if hasScheme {
		i = end + 1
	}
	if s.command {
		return s.hide(i, i+indexOrEnd(untilOption(s.text[i:]), `'"`))
	}
	end = s.wordEnd(i, startsLine || hasScheme)
	_, isCookie := cutEnding(s.text[nameStart:nameEnd], "cookie")
	_, isAuthorization := cutEnding(s.text[nameStart:nameEnd], "authorization")
	switch {
	case startsLine && s.oneOf(i, "{", "[") == "", isCookie && bytes.Contains(s.text[i:end], []byte("=")):
		rest := s.lineEnd(end, !plainLine)
		// The first word may be all of the secret, and the rest a remark.
		if i < end && end < rest && !isMask(s.text[i:end]) {
			s.found = append(s.found, hidden{value: s.text[i:end], role: secret})
		}
		return s.hide(i, rest)
	case hasScheme, r != doubtful && looksSecret(s.text[i:end]):
		return s.hide(i, end)
	case isAuthorization && s.at(end, " ") && looksSecret(s.text[end+1:s.wordEnd(end+1, true)]):
		return s.hide(end+1, s.wordEnd(end+1, true))
	}
	return 0
}

func looksSecret(word []byte) bool {
	return len(word) >= minQuoted && bytes.ContainsAny(word, "0123456789")
}

func (s *scanner) wordEnd(i int, withColons bool) int {
	return s.skip(i, func(c byte) bool {
		return c > ' ' && strings.IndexByte(`"'\<>,{}[]`, c) < 0 && (c != ':' || withColons) && (c != '&' || !s.form)
	})
}

// lineEnd is where the line ends that i is in. In a string, line breaks are escaped and a quote closes it.
func (s *scanner) lineEnd(i int, inString bool) int {
	from := i
	for i < len(s.text) && s.oneOf(i, "\r", "\n", "</", "<br") == "" && (!s.form || s.text[i] != '&') {
		next := s.skip(i, func(c byte) bool { return c == '\\' })
		if inString && (s.at(i, `"`) || next > i && s.oneOf(next, "n", "r") != "") {
			break
		}
		if next > i && (!inString || (next-i)%2 == 0) {
			i = next
		} else {
			i = min(next+1, len(s.text))
		}
	}
	return from + len(bytes.TrimRight(s.text[from:i], " \t"))
}
