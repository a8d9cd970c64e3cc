package mask

import (
	"bytes"
	"strings"
)

// command reads a command line. Some tools join their arguments without the quotes, so a value
// with none lasts until the next option.
func (r *reader) command(text []byte) {
	unread := 0
	for i := 0; i < len(text); i++ {
		if text[i] != '-' || i > 0 && !isSpace(text[i-1]) && !isQuote(text[i-1]) {
			continue
		}
		r.within(text, span{unread, i}, nil, (*reader).prose)
		unread = r.option(text, i)
		i = unread - 1
	}
	r.within(text, span{unread, len(text)}, nil, (*reader).prose)
}

// option reads the option at start, and returns how far it has read.
func (r *reader) option(text []byte, start int) int {
	end := skip(text, start, isWord)
	option := string(text[start:end])
	isLong := strings.HasPrefix(option, "--")
	runsIntoValue := strings.HasPrefix(option, "-a") || strings.HasPrefix(option, "-H") ||
		strings.HasPrefix(option, "-u") && standsAt(text, end, ":")
	if runsIntoValue {
		end = start + 2
		option = option[:2]
	}
	valueStart := skip(text, end, func(c byte) bool { return isBlank(c) || c == '=' })
	at := argument(text, valueStart)
	value := at.of(text)
	switch {
	case option == "-H" || option == "--header":
		// Any header may be a credential.
		at.start = skip(text[:at.end], min(at.end, untilText(text[:at.end], at.start, ":")+1), isBlank)
		at.start += afterAuthScheme(at.of(text))
	case !isLong && strings.HasSuffix(option, "u"):
		// To curl this is the user, also in -su. To Schemathesis it is the URL.
		if bytes.Contains(value, []byte("://")) || option != "-u" && !bytes.Contains(value, []byte(":")) {
			return end
		}
	case !r.takesSecret(option):
		return end
	}
	r.add(place{span: at, value: at.of(text), role: secret})
	return max(end, at.end)
}

func (r *reader) takesSecret(option string) bool {
	option = strings.ToLower(option)
	switch {
	case option == "-a" || option == "-b" || option == "--user":
		return true
	case strings.HasPrefix(option, "--no-"):
		return false
	}
	name := []byte(strings.TrimLeft(option, "-"))
	return strings.HasSuffix(option, "auth") || strings.HasSuffix(option, "bearer") || r.member(name).inBody != ordinary
}

func argument(text []byte, start int) span {
	if start < len(text) && isQuote(text[start]) {
		return quoted(text, start)
	}
	end := min(untilText(text, max(0, start-1), " -"), until(text, start, "\r\n"))
	at := span{start, max(start, end)}
	// A URL that follows is the document's.
	if space := bytes.LastIndexByte(at.of(text), ' '); space > 0 && containsAny(text[start+space:at.end], "://") {
		at.end = start + space
	}
	return at
}
