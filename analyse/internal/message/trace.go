package message

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/lazy"
)

var (
	// frameLine fits a line of a stack trace: of the JVM, .NET and JavaScript, then of Python, Django, PHP, Ruby and Go.
	frameLine = lazy.Regexp(`^\s*(at \S.*(\)|:\d+|:line \d+|\) ~?\[\S+\])|File "[^"]+", line \d+.*` +
		`|\S+\.py\s*, line \d+, in \S+|#\d+ \S+\(\d+\).*|(from |\S+ \(\S+\) )?\S+\.rb:\d+:in .*` +
		`|\S+\.go:\d+( \+0x\w+)?)\s*$`)
	sourceLine = lazy.Regexp(`([\pL\pN_$%+.\[\]-]+\.[a-z]+)(?::|:line |"?\s*, line |\()(\d+)`)
	// buildStamp fits the hash or number that a bundler puts in a file's name, and not the digit of S3Price.
	buildStamp = lazy.Regexp(`\w*(\d{4}|\d[A-Za-z_]+\d)\w*`)
	// phpPlace is how PHP names the innermost frame within the message.
	phpPlace = lazy.Regexp(`\sin\s+(\S+\.php)(?::|\s+on line\s+)(\d+)`)
	// libraryFrame fits the frames of the usual runtimes and frameworks, in which unlike bugs come to the same end.
	libraryFrame = lazy.Regexp(`at (java|javax|jakarta|jdk|sun|com\.sun|kotlin|scala|System|Microsoft)\.` +
		`|at (org\.(springframework|apache|hibernate|eclipse|postgresql|h2)|com\.(fasterxml|mysql|zaxxer))\.` +
		`|node:|node_modules|site-packages|/lib/python|/vendor/|/gems/|^\S+ \(\d\S*\) |/pkg/mod/|/local/go/src/` +
		// With -trimpath, Go leaves only the version to mark a module, and only the package to mark its own library.
		`|@v\d\S*\.go:|^\s*(bufio|bytes|compress|container|context|crypto|database/sql|encoding|errors|fmt|html|image` +
		`|internal/runtime|io|log|maps|math|mime|net|os|path|reflect|regexp|runtime|slices|sort|strconv|strings|sync|text|time` +
		`|unicode)/\S+\.go:`)
)

// account is what a body says of an error.
type account struct {
	text string
	// frame is a place in the source, such as Price.java:10, or empty. It stands apart from the text, since no part of
	// it is an id or an echo.
	frame string
}

func (a account) String() string {
	if a.frame == "" {
		return a.text
	}
	return a.text + "\nat " + a.frame
}

func (a account) frameWords() []word {
	if a.frame == "" {
		return nil
	}
	return []word{{text: "at"}, {text: withoutMasks(a.frame)}}
}

// withOneFrame leaves of a stack trace its messages and the innermost frame of the application's own. The other frames
// show the way to the bug, which differs from one operation to the next. The frame loses its folder, which differs
// from one machine to the next.
func withOneFrame(text string) account {
	if strings.Contains(text, ".php") {
		text = phpPlace().ReplaceAllString(text, "\nat $1:$2\n")
	}
	if !strings.Contains(text, "\n") {
		return account{text: text}
	}
	// inner has the frames of the exceptions that led to the present one, and outer of those that wrap it.
	var kept, inner, frames, outer []string
	var standardLibrary string
	heading, inDump := dumpHeading(text), false
	for line := range strings.Lines(text) {
		switch {
		case frameLine().MatchString(line):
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
		case len(frames) > 0 && strings.Contains(line, "above exception"):
			// Python begins with the exception that came first.
			slices.Reverse(frames)
			inner, frames = append(inner, frames...), nil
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
	frame := innermost(slices.Concat(inner, frames, outer))
	place := sourceLine().FindStringSubmatch(frame)
	if place == nil {
		return account{text: strings.Join(kept, "") + "\n" + frame}
	}
	file := buildStamp().ReplaceAllString(place[1], "*")
	return account{text: strings.Join(kept, ""), frame: file + ":" + place[2]}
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
	return frames[max(own, 0)]
}

func isOwn(frame string) bool { return !libraryFrame().MatchString(frame) }

// isOwnSource passes over built-in and generated code, which has no line of source.
func isOwnSource(frame string) bool { return isOwn(frame) && sourceLine().MatchString(frame) }
