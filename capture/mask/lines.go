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
	case startsLine && !s.inLine && s.oneOf(i, "{", "[") == "":
		return s.hideLine(i, end, s.lineEnd(end, !plainLine))
	case isCookie && !s.inLine && bytes.Contains(s.text[i:end], []byte("=")):
		return s.hideLine(i, end, s.cookiesEnd(end))
	case hasScheme, r != doubtful && looksSecret(s.text[i:end]):
		return s.hide(i, end)
	case isAuthorization && s.at(end, " "):
		if next := s.wordEnd(end+1, true); looksSecret(s.text[end+1 : next]) {
			return s.hide(end+1, next)
		}
	}
	return 0
}

// hideLine masks [start, end), and all of any other secret that begins there. The first word is what
// may be echoed, since the rest may be a remark.
func (s *scanner) hideLine(start, firstEnd, end int) int {
	inner := scanner{splice: splice{text: s.text[start:], out: []byte{}}, schemes: s.schemes, form: s.form, inLine: true, stringEnd: -1}
	inner.scanTo(end - start)
	known := len(s.found)
	if end = s.hide(start, max(end, start+inner.done)); len(s.found) > known && start < firstEnd {
		s.found[known].value = s.text[start:firstEnd]
	}
	s.found = append(s.found, inner.found...)
	return end
}

// cookiesEnd is where a list of cookies ends whose first word ends at i.
func (s *scanner) cookiesEnd(i int) int {
	for {
		if quote := s.quoteAt(i); len(quote) > 0 && s.at(i-1, "=") {
			i = s.wordEnd(min(len(s.text), s.closingQuote(i+len(quote), quote)+len(quote)), true)
		}
		if !s.at(i-1, "; ") {
			return i
		}
		next := s.wordEnd(i+1, true)
		if !bytes.Contains(s.text[i:next], []byte("=")) {
			return i
		}
		i = next
	}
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
