package message

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// frameLine fits a line of a stack trace: of the JVM, .NET and JavaScript, then of Python, PHP, Ruby and Go.
	frameLine = regexp.MustCompile(`^\s*(at \S.*(\)|:\d+|:line \d+)|File "[^"]+", line \d+.*|#\d+ \S+\(\d+\).*` +
		`|(from )?\S+\.rb:\d+:in .*|\S+\.go:\d+( \+0x\w+)?)\s*$`)
	sourceLine = regexp.MustCompile(`([\w$-]+\.[a-z]+)(?::|:line |", line |\()(\d+)`)
	// libraryFrame fits the frames of the usual runtimes and frameworks, in which unlike bugs come to the same end.
	libraryFrame = regexp.MustCompile(`at (java|javax|jakarta|jdk|sun|com\.sun|kotlin|scala|System|Microsoft)\.` +
		`|at (org\.(springframework|apache|hibernate|eclipse|postgresql|h2)|com\.(fasterxml|mysql|zaxxer))\.` +
		`|node:|<anonymous>\)|node_modules|site-packages|/lib/python|/vendor/|/gems/|/pkg/mod/|/go/src/`)
)

// withOneFrame leaves of a stack trace its messages and the innermost frame of the application's own. The other frames
// show the way to the bug, which differs from one operation to the next. The frame loses its folder, which differs
// from one machine to the next.
func withOneFrame(text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	var kept, frames []string
	for line := range strings.Lines(text) {
		switch {
		case frameLine.MatchString(line):
			frames = append(frames, line)
			if strings.Contains(line, ".go:") && len(kept) > 0 {
				// Go names the function on the line before.
				kept = kept[:len(kept)-1]
			}
		case strings.HasPrefix(line, "Caused by"):
			kept, frames = append(kept, line), nil
		case len(frames) == 0 || !isIndented(line):
			kept = append(kept, line)
		}
	}
	if strings.Contains(text, "most recent call last") {
		slices.Reverse(frames)
	}
	return strings.Join(kept, "") + "\n" + innermost(frames)
}

// isIndented finds what a trace adds to its frames, such as a line of source or "... 12 more".
func isIndented(line string) bool { return line[0] == ' ' || line[0] == '\t' }

func innermost(frames []string) string {
	if len(frames) == 0 {
		return ""
	}
	own := slices.IndexFunc(frames, func(frame string) bool { return !libraryFrame.MatchString(frame) })
	frame := frames[max(own, 0)]
	if place := sourceLine.FindStringSubmatch(frame); place != nil {
		return "at " + place[1] + ":" + place[2]
	}
	return frame
}
