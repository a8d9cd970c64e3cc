package mask

import "bytes"

// prose reads text of no syntax in particular: a message, a page, a stack trace, YAML or GraphQL.
func (r *reader) prose(text []byte) {
	hasEscapes := r.marks(text)
	if r.guesses {
		r.shapes(text)
	}
	// What is quoted in a page or a log may be escaped as a whole.
	const mostLayers = 3
	if !hasEscapes || r.depth >= mostLayers {
		return
	}
	for _, e := range escapings {
		if len(e.decode(text)) < len(text) {
			r.within(text, span{0, len(text)}, e, (*reader).prose)
		}
	}
}

// isMark has the bytes at which something may begin in prose.
var isMark = [256]bool{':': true, '=': true, '?': true, ' ': true, '<': true, '%': true, '&': true, '\\': true}

// marks reads what follows each mark of punctuation, and reports whether one may be an escape.
func (r *reader) marks(text []byte) (hasEscapes bool) {
	// A value is read once, however many signs or tags it has.
	done, tagsDone := 0, 0
	for i, c := range text {
		if !isMark[c] {
			continue
		}
		switch {
		case c == '%' || c == '&' || c == '\\':
			hasEscapes = true
		case c == '<':
			if i >= tagsDone {
				tagsDone = r.tag(text, i)
			}
		case i < done:
		case c == ' ':
			if standsAt(text, i-len("earer"), "earer") || standsAt(text, i-len("Basic"), "Basic") {
				done = r.bearer(text, i)
			}
		case c == '?':
			done = r.mentionedURL(text, i)
		case standsAt(text, i, "://"):
			r.userInfo(text, i, false)
		default:
			done = r.assignment(text, i)
		}
	}
	return hasEscapes
}

// mentionedURL reads the query that begins at a question mark, and returns how far it has read.
func (r *reader) mentionedURL(text []byte, mark int) int {
	if mark+1 == len(text) || !isWord(text[mark+1]) {
		return mark
	}
	start := skipBack(text, mark, func(c byte) bool { return isWord(c) || c == '/' })
	end := until(text, mark, " \t\r\n\"'<>\\")
	r.within(text, span{start, end}, nil, (*reader).url)
	return end
}

// assignment reads the value after a colon or an equals sign, and returns how far it has read.
func (r *reader) assignment(text []byte, sign int) int {
	end := skipBack(text, sign, isBlank)
	nameIsQuoted := end > 0 && isQuote(text[end-1])
	end = skipBack(text, end, func(c byte) bool { return isQuote(c) || c == ']' || c == '[' })
	name := span{skipBack(text, end, isWord), end}
	m := r.member(name.of(text))
	if m.inBody == ordinary {
		return sign
	}
	r.meet(name.of(text))
	start := sign + 1
	if standsAt(text, sign, "=>") {
		start++
	}
	if text[sign] == ':' || end < sign || start > sign+1 {
		start = skip(text, start, isBlank)
	}
	indent := skipBack(text, name.start, isBlank)
	startsLine := indent == 0 || text[indent-1] == '\n'
	// In a sentence, "bad token: abc" more often quotes a mistake than a secret.
	isSentence := text[sign] == ':' && !nameIsQuoted && !startsLine
	var at span
	switch {
	case start < len(text) && isQuote(text[start]):
		at = quoted(text, start)
	case text[sign] == '=':
		at = span{start, until(text, start, "&;,)\"'\\<> \t\r\n")}
	case startsLine && !standsAt(text, start, "{") && !standsAt(text, start, "["):
		at = span{start, until(text, start, "\r\n<")}.trimmed(text)
	default:
		at = wordAfterColon(text, start, name.of(text))
	}
	value := percents.decode(at.of(text))
	isBare := at.start == start
	if !r.inRequest && (isSentence || isBare && (isPlain(value) || bytes.IndexByte(value, ' ') >= 0)) {
		m.inBody = guess
	}
	// A short value that stays may hold more, but a long one is not read again for each sign in it.
	const longestReadAgain = 256
	if r.named(m, at, value, false) || len(value) > longestReadAgain {
		return at.end
	}
	return sign
}

// wordAfterColon finds the value in a sentence. It is empty if what follows is only more prose.
func wordAfterColon(text []byte, start int, name []byte) span {
	const stops = "\"'\\<>,{}[]()& \t\r\n"
	at := span{start, until(text, start, stops)}
	if isOneOf(name, "Cookie", "Set-Cookie") && bytes.IndexByte(at.of(text), '=') > 0 {
		return span{start, until(text, start, "'\r\n<")}
	}
	if standsAt(text, at.end, " ") {
		withNext := span{start, until(text, at.end+1, stops)}
		if scheme := afterAuthScheme(withNext.of(text)); scheme > 0 && isOneOf(name, "Authorization") {
			return span{start + scheme, withNext.end}
		}
	}
	if isShort(at.of(text)) || isPlain(at.of(text)) {
		return span{}
	}
	return at
}

// quoted finds the inside of the string that opens at a quotation mark. It ends with the line at
// the latest.
func quoted(text []byte, quote int) span {
	end := quote + 1
	for end < len(text) && text[end] != text[quote] && text[end] != '\n' {
		if text[end] == '\\' {
			end++
		}
		end++
	}
	return span{quote + 1, min(end, len(text))}
}

// bearer reads the word after Bearer or Basic, under whatever name. It returns how far it has read.
func (r *reader) bearer(text []byte, space int) int {
	at := span{space + 1, skip(text, space+1, isToken)}
	at.end = skipBack(text, at.end, func(c byte) bool { return c == '.' })
	value := at.of(text)
	// A challenge goes on with a parameter, such as realm="api".
	isParameter := standsAt(text, at.end-1, `="`) && isPlain(value)
	if isShort(value) || isWordy(value) || isParameter {
		return space
	}
	r.add(place{span: at, value: value, role: secret, guessable: true})
	return at.end
}

func isToken(c byte) bool {
	return isWord(c) || c == '.' || c == '+' || c == '/' || c == '=' || c == '~'
}
