package mask

import (
	"bytes"
	"encoding/json"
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
	// inLine marks the scan of a line that is masked whole.
	inLine bool
	// retyped is set when a JSON number has become a string.
	retyped bool
	// stringEnd is where the JSON string that was last looked into ends: 0 before the first, and -1 if the text is not JSON.
	stringEnd int
}

func (s *scanner) scan() { s.scanTo(len(s.text)) }

// scanTo masks the secrets that begin before stop.
func (s *scanner) scanTo(stop int) {
	text := s.text
	for i := 0; i < stop; {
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
			if s.form && start < end {
				start, end = userInfo(text[:start+indexOrEnd(text[start:], "&")], i)
			}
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
	if r == ordinary && holdsSecretWord(word) {
		r = doubtful
	}
	if string(word) == "value" && s.at(end, `"`) && s.isNamedAsSecret(start) {
		r = secret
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
		whole := s.text
		s.text = whole[:s.reach(end)]
		next := s.namedValue(start, end, r)
		if s.text = whole; next > 0 {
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

// reach is how far the value of the name that ends at i can go. One that a JSON string only mentions
// ends with that string.
func (s *scanner) reach(i int) int {
	if s.stringEnd == 0 && !json.Valid(s.text) {
		s.stringEnd = -1
	}
	if s.stringEnd >= 0 && s.stringEnd < i {
		s.stringEnd = s.closingQuote(i, []byte(`"`))
	}
	if s.stringEnd <= s.skip(i, func(c byte) bool { return c == '[' || c == ']' }) || s.at(s.skip(s.stringEnd+1, isSpace), ":") {
		return len(s.text)
	}
	return s.stringEnd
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
			return s.headerValue(i, i+colon, secret)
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
