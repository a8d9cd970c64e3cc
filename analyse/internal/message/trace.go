package message

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// frameLine fits a line of a stack trace: of the JVM, .NET and JavaScript, then of Python, Django, PHP, Ruby and Go.
	frameLine = regexp.MustCompile(`^\s*(at \S.*(\)|:\d+|:line \d+|\) ~?\[\S+\])|File "[^"]+", line \d+.*` +
		`|\S+\.py\s*, line \d+, in \S+|#\d+ \S+\(\d+\).*|(from |\S+ \(\S+\) )?\S+\.rb:\d+:in .*` +
		`|\S+\.go:\d+( \+0x\w+)?)\s*$`)
	sourceLine = regexp.MustCompile(`([\w$-]+\.[a-z]+)(?::|:line |"?\s*, line |\()(\d+)`)
	// libraryFrame fits the frames of the usual runtimes and frameworks, in which unlike bugs come to the same end.
	libraryFrame = regexp.MustCompile(`at (java|javax|jakarta|jdk|sun|com\.sun|kotlin|scala|System|Microsoft)\.` +
		`|at (org\.(springframework|apache|hibernate|eclipse|postgresql|h2)|com\.(fasterxml|mysql|zaxxer))\.` +
		`|node:|node_modules|site-packages|/lib/python|/vendor/|/gems/|^\S+ \(\d\S*\) |/pkg/mod/|/local/go/src/`)
)

// withOneFrame leaves of a stack trace its messages and the innermost frame of the application's own. The other frames
// show the way to the bug, which differs from one operation to the next. The frame loses its folder, which differs
// from one machine to the next.
func withOneFrame(text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	// outer has the frames of the exceptions that wrap the present one.
	var kept, frames, outer []string
	var standardLibrary string
	heading, inDump := dumpHeading(text), false
	for line := range strings.Lines(text) {
		switch {
		case frameLine.MatchString(line):
			if strings.Contains(line, ".go:") && len(kept) > 0 {
				// Go names the function on the line before.
				kept = kept[:len(kept)-1]
			}
			if folder, _, isPanic := strings.Cut(line, "runtime/panic.go:"); isPanic {
				// The frames so far are those of the code that caught the panic.
				frames, standardLibrary = nil, strings.TrimSpace(folder)
			} else if standardLibrary == "" || !strings.Contains(line, standardLibrary) {
				frames = append(frames, line)
			}
		case inDump, heading != "" && strings.HasPrefix(strings.TrimSpace(line), heading):
			inDump = true
		case strings.HasPrefix(line, "Caused by"):
			kept = append(kept, line)
			frames, outer = nil, append(frames, outer...)
		case len(frames) == 0 || !isAside(line):
			kept = append(kept, line)
		}
	}
	if strings.Contains(text, "most recent call last") {
		slices.Reverse(frames)
	}
	return strings.Join(kept, "") + "\n" + innermost(append(frames, outer...))
}

// dumpHeading returns the words with which the debug page of Django or ASP.NET turns to the request and the server.
// It is empty for any other text, in which the message may come after the same words.
func dumpHeading(text string) string {
	switch {
	case strings.Contains(text, "Django Version:"):
		return "Request Method:"
	case strings.Contains(text, "HEADERS\n===="), strings.Contains(text, "HEADERS\r\n===="):
		return "HEADERS"
	}
	return ""
}

// isAside finds what a trace adds to its frames, such as a line of source, "... 12 more" or "--- End of stack trace".
func isAside(line string) bool {
	return line[0] == ' ' || line[0] == '\t' || strings.HasPrefix(line, "--- End of")
}

func innermost(frames []string) string {
	if len(frames) == 0 {
		return ""
	}
	own := slices.IndexFunc(frames, isOwnSource)
	if own < 0 {
		own = slices.IndexFunc(frames, isOwn)
	}
	frame := frames[max(own, 0)]
	if place := sourceLine.FindStringSubmatch(frame); place != nil {
		return "at " + place[1] + ":" + place[2]
	}
	return frame
}

func isOwn(frame string) bool { return !libraryFrame.MatchString(frame) }

// isOwnSource passes over built-in and generated code, which has no line of source.
func isOwnSource(frame string) bool { return isOwn(frame) && sourceLine.MatchString(frame) }
