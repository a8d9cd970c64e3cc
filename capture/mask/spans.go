package mask

import "bytes"

func (s *scanner) hideArgument(i int) int {
	if len(s.quoteAt(i)) > 0 {
		return s.hideQuoted(i)
	}
	argument := untilOption(s.text[i:])
	// A URL that follows is the document's.
	if space := bytes.LastIndexByte(argument, ' '); space > 0 && bytes.Contains(argument[space:], []byte("://")) {
		argument = argument[:space]
	}
	return s.hide(i, i+len(argument))
}

// untilOption is all that may be one argument, since Schemathesis joins them without their quotes.
func untilOption(text []byte) []byte {
	text, _, _ = bytes.Cut(text[:indexOrEnd(text, "\r\n")], []byte(" -"))
	return text
}

func (s *scanner) hideQuoted(i int) int {
	quote := s.quoteAt(i)
	if len(quote) == 0 {
		return 0
	}
	end := s.closingQuote(i+len(quote), quote)
	s.hide(i+len(quote), end)
	return min(len(s.text), end+len(quote))
}

// quoteAt returns the quotation mark at i, with the backslashes that it has in JSON inside JSON.
func (s *scanner) quoteAt(i int) []byte {
	end := i
	for end < len(s.text) && end < i+7 && s.text[end] == '\\' {
		end++
	}
	if s.at(end, `"`) || s.at(end, "'") {
		return s.text[i : end+1]
	}
	return nil
}

// closingQuote returns where the string that quote opened ends, or the end of a text that was cut.
func (s *scanner) closingQuote(i int, quote []byte) int {
	mark, depth := quote[len(quote)-1], len(quote)
	for slashes := 0; i < len(s.text); i++ {
		switch c := s.text[i]; {
		case c == '\\':
			slashes++
			continue
		case c == mark && slashes%(2*depth) == depth-1:
			return i - (depth - 1)
		case c == '"' && slashes%2 == 0 && depth > 1:
			return i
		}
		slashes = 0
	}
	return len(s.text)
}

// hide masks [start, end), unless it is empty or a mask already, and returns end.
func (s *scanner) hide(start, end int) int {
	if start >= end || start < s.done {
		return end
	}
	value := s.text[start:end]
	if !isMask(bytes.TrimRight(value[afterAuthScheme(value):], ";,")) {
		s.mask(start, end, 0)
		s.found = append(s.found, hidden{value: unescape(value), role: secret})
	}
	return end
}

func (s *scanner) at(i int, text string) bool {
	return i+len(text) <= len(s.text) && string(s.text[i:i+len(text)]) == text
}

// oneOf returns the first of some texts that stands at i, if one does.
func (s *scanner) oneOf(i int, texts ...string) string {
	for _, text := range texts {
		if s.at(i, text) {
			return text
		}
	}
	return ""
}

func (s *scanner) skip(i int, over func(byte) bool) int {
	for i < len(s.text) && over(s.text[i]) {
		i++
	}
	return i
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
func isSpace(c byte) bool { return isBlank(c) || c == '\r' || c == '\n' }
func isHex(c byte) bool   { return isDigit(c) || (c|0x20)-'a' <= 'f'-'a' }
func isToken(c byte) bool {
	return isWord(c) || c == '.' || c == '+' || c == '/' || c == '=' || c == '~'
}
