package mask

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// scanner finds secrets in text of any syntax. It goes by words and the punctuation around them,
// not by a parser, because the bodies that matter most in a report are the broken ones.
type scanner struct {
	splice
	schemes []Scheme
	// form marks a query or a form, whose values end only at "&". command marks a command line.
	form, command bool
	found         []hidden
	// retyped is set when a JSON number has become a string.
	retyped bool
}

func (s *scanner) scan() {
	text := s.text
	for i := 0; i < len(text); {
		switch c := text[i]; {
		case c == '\\' && i+5 < len(text) && text[i+1] == 'u':
			i += 6
		case c == '\\':
			i += 2
		case c == '%' && i+2 < len(text) && isHex(text[i+1]) && isHex(text[i+2]):
			i += 3
		case c == '"':
			i = max(i+1, s.escapedName(i))
		case c == ':':
			start, end := userInfo(text, i)
			i = max(i+1, s.hide(start, end))
		case isWord(c):
			end := s.skip(i, isWord)
			i = max(end, s.word(i, end))
		default:
			i++
		}
	}
}

// escapedName masks the value of a JSON member that spells a secret's name with escapes, as in
// "pass\u0077ord". It returns 0 if no such name starts at the quote.
func (s *scanner) escapedName(quote int) int {
	end := s.skip(quote+1, func(c byte) bool { return isWord(c) || c == '\\' })
	if !s.at(end, `"`) || !bytes.Contains(s.text[quote:end], []byte(`\u00`)) {
		return 0
	}
	if name, err := strconv.Unquote(string(s.text[quote : end+1])); err == nil && roleOf([]byte(name)) != ordinary {
		return s.namedValue(quote+1, end, roleOf([]byte(name)))
	}
	return 0
}

// word masks what the word at [start, end) is or names, and returns how far it has read.
func (s *scanner) word(start, end int) int {
	word := s.text[start:end]
	if bytes.HasPrefix(word, []byte(run.Mask)) {
		_, length := Find(s.text[start:])
		return start + length
	}
	r := roleOf(word)
	if isDeclared(s.schemes, "header", word) || isDeclared(s.schemes, "query", word) || isDeclared(s.schemes, "cookie", word) {
		r = declared
	}
	if r == ordinary && beginsAsSecret(word) {
		r = doubtful
	}
	if s.command && s.at(start, "--") && namesAuth(word) {
		r = secret
	}
	if s.command && len(word) > 2 && (s.at(start, "-a") || s.at(start, "-H") || s.at(start, "-u") && s.at(end, ":")) {
		// A short option may run into its value.
		return s.optionValue(string(word[:2]), ordinary, start+2)
	}
	if s.command && word[0] == '-' && s.skip(end, isBlank) > end {
		return s.optionValue(string(word), r, s.skip(end, isBlank))
	}
	if r != ordinary {
		if next := s.namedValue(start, end, r); next > 0 {
			return next
		}
	}
	if (run.SameName(word, "Bearer") || run.SameName(word, "Basic")) && s.at(end, " ") {
		stop := s.skip(end+1, isToken)
		if value := s.text[end+1 : stop]; len(value) >= minEcho || len(value) >= minQuoted && bytes.ContainsAny(value, "0123456789=") {
			return s.hide(end+1, stop)
		}
	}
	return s.shaped(start, end)
}

// namesAuth is true of options such as --basicauth and --oauth2-bearer.
func namesAuth(option []byte) bool {
	option = bytes.ToLower(option)
	return bytes.HasSuffix(option, []byte("auth")) && !bytes.HasPrefix(option, []byte("--no-")) || bytes.HasSuffix(option, []byte("bearer"))
}

// optionValue masks the argument at i if its option takes a secret. Any header may be a credential.
func (s *scanner) optionValue(option string, r role, i int) int {
	switch argument := s.text[i : i+indexOrEnd(s.text[i:], " \t")]; {
	case option == "-H" || option == "--header":
		if colon := bytes.IndexByte(argument, ':'); colon >= 0 {
			return s.headerValue(i, s.skip(i+colon+1, isBlank), secret)
		}
	case option == "-u" && bytes.Contains(argument, []byte("://")):
		// To curl this is the user, and to Schemathesis the URL.
	case option[len(option)-1] == 'u' && !strings.HasPrefix(option, "--") && bytes.Contains(argument, []byte(":")) && !bytes.Contains(argument, []byte("://")):
		// As in curl -su.
		return s.hideArgument(i)
	case r != ordinary || option == "-a" || option == "-b" || option == "-u" || option == "--user":
		return s.hideArgument(i)
	}
	return i
}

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
		return s.headerValue(start, s.skip(end+1, isBlank), r)
	case s.at(end, ">") && s.opensElement(start):
		if stop := end + 1 + indexOrEnd(s.text[end+1:], "<"); s.at(stop, "</") && len(bytes.TrimSpace(s.text[end+1:stop])) > 0 {
			return s.hide(end+1, stop)
		}
	case len(quote) > 0 && bytes.HasSuffix(s.text[:start], []byte(`name="`)) && s.at(afterName, "\r\n"):
		return s.partValue(afterName)
	case len(quote) > 0:
		// The name is itself a value: {"name": "password", "value": ...}, or an HTML field.
		for _, joint := range []string{"value=", "content=", `"value":`} {
			if at := s.skip(i, func(c byte) bool { return c == ',' || isSpace(c) }); s.at(at, joint) {
				return s.hideQuoted(s.skip(at+len(joint), isSpace))
			}
		}
	}
	return 0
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

// headerValue masks what follows "name:", as in a header or in YAML. Inside a sentence the same
// shape is mostly prose ("bad token: expired"), so there the value must hold a digit.
func (s *scanner) headerValue(nameStart, i int, r role) int {
	before := bytes.TrimRight(s.text[:nameStart], " \t")
	startsLine := bytes.HasSuffix(before, []byte("\n")) || bytes.HasSuffix(before, []byte(`\n`)) || len(before) == 0 && r != doubtful
	if quote := s.quoteAt(i); len(quote) > 0 && i+len(quote) < len(s.text) && isWord(s.text[i+len(quote)]) {
		return s.hideQuoted(i)
	}
	if end := s.skip(i, isWord); isAuthScheme(s.text[i:end]) && s.at(end, " ") {
		i, startsLine = end+1, true
	}
	if s.command {
		return s.hide(i, i+indexOrEnd(untilOption(s.text[i:]), `'"`))
	}
	end := s.skip(i, func(c byte) bool {
		return c > ' ' && strings.IndexByte(`"'\<>,{}[]`, c) < 0 && (c != ':' || startsLine)
	})
	if startsLine || r != doubtful && end-i >= minQuoted && bytes.ContainsAny(s.text[i:end], "0123456789") {
		return s.hide(i, end)
	}
	return 0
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
