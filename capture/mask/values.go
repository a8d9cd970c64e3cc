package mask

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/capture/run"
)

// namedValue masks the value that follows a secret's name. It returns 0 if none does.
func (s *scanner) namedValue(start, end int, r role) int {
	i := end
	for _, closing := range []string{"]", "%5D", "[]", "%5B%5D"} {
		if s.at(i, closing) {
			i += len(closing)
		}
	}
	quote := s.quoteAt(i)
	afterName := i + len(quote)
	i = s.skip(afterName, isSpace)
	switch {
	case s.at(i, ":") && len(quote) > 0:
		return s.memberValue(s.skip(i+1, isSpace), quote, r)
	case s.at(i, "=>"):
		return s.hideQuoted(s.skip(i+2, isSpace))
	case s.at(i, "=") && len(quote) == 0:
		if i > end {
			i = s.skip(i+1, isSpace) - 1
		}
		return s.assignedValue(i + 1)
	case s.at(i, `\u003d`):
		return s.assignedValue(i + 6)
	case s.at(i, "%3D") || s.at(i, "%3d"):
		stop := i + 3
		for stop < len(s.text) && (isToken(s.text[stop]) || s.text[stop] == '%' && !s.at(stop, "%26")) {
			stop++
		}
		return s.hide(i+3, stop)
	case s.at(end, ":"):
		return s.headerValue(start, end, r)
	case s.opensElement(start):
		return s.elementValue(end)
	case (s.at(afterName, "\r\n") || s.at(afterName, "; filename")) && s.namesPart(start):
		return s.partValue(afterName)
	case len(quote) > 0:
		// The name is itself a value: {"name": "password", "value": ...}, or an HTML field.
		for _, joint := range []string{"value=", "content=", `"value":`} {
			if at := s.skip(i, func(c byte) bool { return c == ',' || isSpace(c) }); s.at(at, joint) {
				return s.hideQuoted(s.skip(at+len(joint), isSpace))
			}
		}
	default:
		return s.encodedValue(i)
	}
	return 0
}

var nameMember = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:name|key)"\s*:\s*"([\w.\[\]-]+)"`) })

// isNamedAsSecret reports whether the small object around i is like {"name": "DB_PASSWORD", "type": "plain", "value": ...}.
func (s *scanner) isNamedAsSecret(i int) bool {
	const near = 256
	before, after := s.text[max(0, i-near):i], s.text[i:min(len(s.text), i+near)]
	name := nameMember().FindSubmatch(s.text[i-len(before)+bytes.LastIndexAny(before, "{}")+1 : i+indexOrEnd(after, "{}")])
	return name != nil && roleOf(name[1]) >= secret
}

// encodedValue masks a member's string in JSON that is escaped for a URL or a page. The name ends at i.
func (s *scanner) encodedValue(i int) int {
	quote := s.oneOf(i, "%22", "%27", "&quot;", "&#34;", "&#39;", "&#x27;")
	colon := s.oneOf(i+len(quote), ":", "%3A", "%3a")
	i += len(quote) + len(colon)
	if i += len(s.oneOf(i, " ", "+", "%20")); quote == "" || colon == "" || !s.at(i, quote) {
		return 0
	}
	end := i + len(quote)
	for end < len(s.text) && !s.at(end, quote) && s.text[end] != '"' && (!s.form || s.text[end] != '&') {
		end += len(s.oneOf(end, `\`, "%5C", "%5c")) + 1
	}
	return s.hide(i+len(quote), min(end, len(s.text)))
}

// elementValue masks the text of the XML element whose name ends at i.
func (s *scanner) elementValue(i int) int {
	start := i + indexOrEnd(s.text[i:], "<>") + 1
	if !s.at(start-1, ">") || s.at(start-2, "/") {
		return 0
	}
	from, to := start, start+indexOrEnd(s.text[start:], "<")
	if empty := len(bytes.TrimSpace(s.text[from:to])) == 0; empty && s.at(to, "<![CDATA[") {
		from = to + len("<![CDATA[")
		value, _, _ := bytes.Cut(s.text[from:], []byte("]]>"))
		to = from + len(value)
	} else if empty || !s.at(to, "</") {
		return 0
	}
	// An attribute may hold a secret too.
	tag := scanner{splice: splice{text: s.text[i:start]}}
	if tag.scan(); tag.changed() {
		s.hide(i+1, start-1)
	}
	return s.hide(from, to)
}

// namesPart reports whether the word at start ends the name of a multipart field, such as "user[password]".
func (s *scanner) namesPart(start int) bool {
	for from := start; start > max(0, from-256) && (isWord(s.text[start-1]) || slices.Contains([]byte(`[]."`), s.text[start-1])); {
		start--
	}
	return bytes.HasSuffix(s.text[:start], []byte("name="))
}

// opensElement reports whether the word at start follows "<" or "<prefix:".
func (s *scanner) opensElement(start int) bool {
	if start > 0 && s.text[start-1] == ':' {
		for start--; start > 0 && isWord(s.text[start-1]); {
			start--
		}
	}
	return start > 0 && s.text[start-1] == '<'
}

// memberValue masks a JSON member's strings, and leaves the text JSON.
func (s *scanner) memberValue(i int, quote []byte, r role) int {
	switch {
	case s.at(i, "[") || s.at(i, "{") && r != doubtful:
		return s.hideNested(i, r)
	case len(s.quoteAt(i)) > 0:
		next := s.hideQuoted(i)
		// In {"key": "password", "value": ...} the secret is still to come.
		if from, to := i+len(quote), next-len(quote); r == doubtful && from < to && roleOf(s.text[from:to]) != ordinary {
			return max(next, s.namedValue(from, to, secret))
		}
		return next
	}
	// Four digits may be a PIN. Fewer are a count or a fuzzer's wrong type, which a reader needs to see.
	end := s.skip(i, isDigit)
	if end-i < 4 || s.at(end, ".") || end < len(s.text) && isLetter(s.text[end]) {
		return i
	}
	s.skipTo(i, end)
	s.out = append(append(append(s.out, quote...), run.Mask...), quote...)
	s.found, s.retyped = append(s.found, hidden{value: s.text[i:end], role: secret}), true
	return end
}

func (s *scanner) hideNested(i int, r role) int {
	for depth := 0; i < len(s.text); {
		quote := s.quoteAt(i)
		switch c := s.text[i]; {
		case len(quote) > 0:
			end := s.closingQuote(i+len(quote), quote)
			if !s.at(s.skip(end+len(quote), isSpace), ":") {
				s.hide(i+len(quote), end)
			}
			i = end + len(quote)
			continue
		case c == '{' && r == doubtful:
			return i
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			if depth--; depth == 0 {
				return i
			}
		}
		i++
	}
	return i
}

// assignedValue masks what follows "name=".
func (s *scanner) assignedValue(i int) int {
	if s.form {
		return s.hide(i, i+indexOrEnd(s.text[i:], "&#"))
	}
	// A quote that punctuation follows closes the string that the name is in.
	if quote := s.quoteAt(i); len(quote) > 0 && s.skip(i+len(quote), func(c byte) bool { return strings.IndexByte(",:}]>\r\n ", c) < 0 }) > i+len(quote) {
		return s.hideQuoted(i)
	}
	if s.command {
		return s.hideArgument(i)
	}
	end := i + indexOrEnd(s.text[i:], "&\"'\\<> \t\r\n")
	for s.at(end, `\/`) {
		end += 2 + indexOrEnd(s.text[end+2:], "&\"'\\<> \t\r\n")
	}
	return s.hide(i, end)
}

// partValue masks the content of a multipart field.
func (s *scanner) partValue(i int) int {
	blank := bytes.Index(s.text[i:min(len(s.text), i+512)], []byte("\r\n\r\n"))
	if blank < 0 {
		return 0
	}
	value, _, _ := bytes.Cut(s.text[i+blank+4:], []byte("\r\n--"))
	return s.hide(i+blank+4, i+blank+4+len(value))
}
