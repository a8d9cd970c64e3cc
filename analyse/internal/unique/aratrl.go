package unique

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/analyse/internal/curve"
	"github.com/rejudge/rejudge/capture/run"
)

// firsts keeps, by its hash, when each distinct text was first met.
type firsts struct {
	index map[xxh3.Uint128]int
	first []curve.Moment
}

func (f *firsts) see(hash xxh3.Uint128, at curve.Moment) int {
	i, known := f.index[hash]
	if !known {
		if f.index == nil {
			f.index = map[xxh3.Uint128]int{}
		}
		i = len(f.first)
		f.index[hash], f.first = i, append(f.first, at)
	}
	f.first[i].See(at)
	return i
}

// Keyed counts the keys of ARAT-RL's evaluation script. The zero value is ready.
type Keyed struct{ keys firsts }

// Add takes the next server error, and returns the number of its key, or noGroup if the script would not see it.
func (k *Keyed) Add(x *run.Exchange, at curve.Moment) int {
	text, seen := logged(x)
	if !seen || x.Status >= 600 {
		return noGroup
	}
	return k.keys.see(xxh3.HashString128(key(text)), at)
}

// Finish returns when each key was first met.
func (k *Keyed) Finish() []curve.Moment { return k.keys.first }

// closer finds the first of the two texts at whose line the script closes a record.
func closer(text []byte) int {
	at := bytes.Index(text, []byte("Error"))
	if at >= 0 {
		text = text[:at]
	}
	if earlier := bytes.Index(text, []byte("</html>")); earlier >= 0 {
		return earlier
	}
	return at
}

// logged returns what the script's reader gathers of an exchange. It never sees one whose reply does
// not close the record, or whose request closes it too soon.
func logged(x *run.Exchange) (text string, seen bool) {
	body := x.Reply.Body
	at := closer(body)
	if at < 0 {
		return "", false
	}
	request := x.Method + "\n" + x.URL() + "\n" + string(x.Request.Body) + "\n"
	if closer([]byte(request)) >= 0 {
		return "", false
	}
	if end := bytes.IndexAny(body[at:], "\r\n"); end >= 0 {
		body = body[:at+end]
	}
	// Python reads the log as text, which makes every line end alike.
	return strings.ReplaceAll(strings.ReplaceAll(request+string(body)+"\n", "\r\n", "\n"), "\r", "\n"), true
}

func key(text string) string {
	switch p := compiled(); {
	case strings.Contains(text, "stackTrace"):
		text = text[find(text, `"stackTrace"`):]
		text = text[:find(text, "java.lang.Thread")]
		text = text[:find(text, "Thread.java")]
	case strings.Contains(text, "<title>"):
		from := find(text, "<title>")
		text = text[from:max(from, find(text, "</title>"))]
	case strings.Contains(text, "java:"):
		text = strings.Join(p.javaLine.FindAllString(text, -1), ", ")
	default:
		text = text[find(text, "Error:"):]
		text = p.singleInLine.ReplaceAllString(p.parentheses.ReplaceAllString(p.brackets.ReplaceAllString(text, ""), ""), "")
	}
	return strings.TrimFunc(text, isSpace)
}

// find is Python's, as a bound of a slice: a marker that is missing stands at the last character.
func find(text, marker string) int {
	if at := strings.Index(text, marker); at >= 0 {
		return at
	}
	_, last := utf8.DecodeLastRuneInString(text)
	return len(text) - last
}
