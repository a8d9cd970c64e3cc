package unique

import (
	"encoding/json"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/httptext"
)

// walkJSON visits the names and strings of a JSON text, each string with the name that it stands
// under. It visits nothing, and returns false, if the text is not JSON.
func walkJSON(data []byte, name func(string), value func(under, text string)) bool {
	if !json.Valid(data) {
		return false
	}
	for s := range httptext.JSONScalars(data) {
		if s.IsName {
			name(string(s.Text(data)))
		} else if s.Quoted {
			value(string(s.Name), string(s.Text(data)))
		}
	}
	return true
}

// eachMessage visits the parts of a body that say what went wrong: in JSON, the strings under the
// usual names for that, or else all but those that differ for every request; otherwise the whole body.
func eachMessage(body []byte, use func(text string)) {
	var others []string
	told := false
	isJSON := walkJSON(body, func(string) {}, func(under, text string) {
		switch strings.ReplaceAll(strings.ToLower(under), "_", "") {
		case "message", "messages", "msg", "error", "errors", "errormessage", "errormsg", "errordescription", "detail", "details",
			"description", "title", "reason", "cause", "exception", "type", "code", "errorcode":
			told = true
			use(text)
		case "timestamp", "time", "date", "id", "traceid", "requestid", "correlationid", "path", "instance", "url":
		default:
			others = append(others, text)
		}
	})
	if !isJSON {
		use(string(body))
	} else if !told {
		for _, text := range others {
			use(text)
		}
	}
}

// appendWords splits a text into words, leaving out those that vary from one occurrence of an error
// to the next: any with a digit, long hexadecimal ones, and the names in a date. A line of source, as
// in Foo.java:10, stays.
func appendWords(words []string, text string) []string {
	text = unescape(text)
	// named is where the latest names of days and months begin.
	named, afterNumber := len(words), false
	for at := 0; at < len(text); {
		end := at + wordLength(text[at:])
		if end == at {
			_, size := utf8.DecodeRuneInString(text[at:])
			at += size
			continue
		}
		word := strings.Trim(text[at:end], "-_")
		isLine := at > 0 && text[at-1] == ':' && len(words) > 0 && isSourceFile(text[:at-1], words[len(words)-1])
		hasDigit := strings.ContainsAny(word, "0123456789")
		switch at = end; {
		case word == "":
		case hasDigit && !isLine:
			words, afterNumber = words[:named], true
		case len(word) >= 8 && strings.Trim(word, "abcdefABCDEF-") == "":
		case !isDateName(word):
			words, afterNumber = append(words, word), false
			named = len(words)
		case !afterNumber:
			words = append(words, word)
		}
	}
	return words
}

func wordLength(text string) int {
	for i, c := range text {
		if c != '-' && c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			return i
		}
	}
	return len(text)
}

func isSourceFile(before, extension string) bool {
	return slices.Contains([]string{"java", "kt", "scala", "go", "py", "js", "ts", "rb", "rs", "cs", "php", "ex"}, extension) &&
		strings.HasSuffix(before, "."+extension)
}

func isDateName(word string) bool {
	switch word {
	case "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "AM", "PM",
		"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday",
		"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
		"January", "February", "March", "April", "June", "July", "August", "September", "October", "November", "December":
		return true
	}
	return false
}

// unescape undoes the ways in which a server quotes its input, so that an echo has the words that were sent.
func unescape(text string) string {
	text = html.UnescapeString(httptext.Decoded(text))
	var plain []byte
	for {
		at := strings.IndexByte(text, '\\')
		if at < 0 && plain == nil {
			return text
		} else if at < 0 {
			return string(plain) + text
		}
		c, _, rest, err := strconv.UnquoteChar(text[at:], '"')
		if err != nil {
			c, rest = '\\', text[at+1:]
		}
		plain, text = utf8.AppendRune(append(plain, text[:at]...), c), rest
	}
}
