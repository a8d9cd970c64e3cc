package facts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/rejudge/rejudge/capture/run"
)

func traceProbe(*setting) ([]column, func(*subject)) {
	var has truth
	remembered := map[xxh3.Uint128]bool{}
	return []column{
			flag("has_stack_trace", "For a 500, whether its body looks like a stack trace; NULL if the recording does not show.", &has),
		}, func(s *subject) {
			if has = unknown; s.Status != 500 {
				return
			}
			body, found := s.Reply.Body, false
			if mayHoldTrace(body) {
				hash, seen := xxh3.Hash128(body), false
				if found, seen = remembered[hash]; !seen {
					if len(remembered) == rememberedShapes {
						clear(remembered)
					}
					found = holdsTrace(body)
					remembered[hash] = found
				}
			}
			// A body that was only re-encoded shows a trace as well as the original would.
			if found || s.Reply.BodyState.Complete() || s.Reply.BodyState == run.Lossy || replyHasBody(s.Exchange) == no {
				has = known(found)
			}
		}
}

// traceHints has a piece of every line that can count. They are far cheaper to look for than the lines.
var traceHints = [...]string{"at ", "Exception", "Error:", "error:", "File ", `"line`, `"function`, "Traceback", "Caused by", "Suppressed", " more", "goroutine", "panicked", "backtrace", "#"}

// hasTraceHints reports whether the text has at least so many.
func hasTraceHints(text []byte, wanted int) bool {
	for _, hint := range traceHints {
		if wanted -= bytes.Count(text, []byte(hint)); wanted <= 0 {
			return true
		}
	}
	// A source file and a line: a letter, a colon and a digit.
	for i := 1; i < len(text)-1 && wanted > 0; i++ {
		if text[i] == ':' && text[i+1]-'0' < 10 && text[i-1]-'a' < 26 {
			wanted--
		}
	}
	return wanted <= 0
}

// mayHoldTrace wants a hint for each of two lines, unless an escape may hide one.
func mayHoldTrace(body []byte) bool {
	if bytes.Contains(body, []byte(`\u`)) {
		return hasTraceHints(body, 1)
	}
	return hasTraceHints(body, 2)
}

var (
	traceLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\w\.(java|kt|py|cs|js|mjs|cjs|ts|rb|go|php|c|cpp|m|mm|rs|swift|dart|ex|exs|scala):(line )?\d` +
			`|^\s*at (async |new )?[\w$<>/]+[.:][^\s(]*( ?\(|:\d)` + // the JVM, .NET and JavaScript
			`|File "[^"]+", line \d|^\s*#\d+ +\S.*[({]|:\d+:in ` + // Python, PHP and Dart, Ruby
			`|\wException\b|\wError:` +
			`|Traceback \(most recent call last\)|Caused by:|Suppressed:|\.\.\. \d+ more|goroutine \d+ \[|panicked at|stack backtrace:|Fatal error:`)
	})
	traceWord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)exception|error|throwable|traceback|caused by|panic`)
	})
	traceEscapes = [][2][]byte{{[]byte(`\n`), []byte("\n")}, {[]byte(`\r`), []byte("\n")}, {[]byte(`\t`), []byte("\t")}, {[]byte("<br"), []byte("\n")}}
)

func holdsTrace(body []byte) bool {
	text := body
	var parsed any
	if json.Unmarshal(body, &parsed) == nil {
		text = appendTexts(nil, parsed)
	}
	for _, escape := range traceEscapes {
		text = bytes.ReplaceAll(text, escape[0], escape[1])
	}
	var hinted [][]byte
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); hasTraceHints(line, 1) {
			hinted = append(hinted, line)
		}
	}
	if len(hinted) < 2 {
		return false
	}
	// An error that gives its message twice, as many do, is still one line.
	lines := map[string]bool{}
	for _, line := range hinted {
		if traceLine().Match(line) {
			if lines[string(line)] = true; len(lines) == 3 {
				return true
			}
		}
	}
	return len(lines) == 2 && traceWord().Match(text)
}

// appendTexts puts each name and string of a JSON value on a line, and a frame given as members on another.
func appendTexts(text []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		text = append(append(text, value...), '\n')
	case []any:
		for _, item := range value {
			text = appendTexts(text, item)
		}
	case map[string]any:
		for name, member := range value {
			text = appendTexts(appendTexts(text, name), member)
		}
		if file, ok := value["file"].(string); ok && value["line"] != nil {
			text = fmt.Appendf(text, "%s:%v\n", file, value["line"])
		} else if class, ok := value["class"].(string); ok && value["function"] != nil {
			text = fmt.Appendf(text, "at %s.%v()\n", class, value["function"])
		} else if class, ok := value["className"].(string); ok && value["methodName"] != nil {
			text = fmt.Appendf(text, "at %s.%v(%v)\n", class, value["methodName"], value["lineNumber"])
		}
	}
	return text
}
