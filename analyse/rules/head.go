package rules

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// headLine is one thing that the comments before a query declare, as in "-- threshold slow_ms = 500: How slow."
type headLine struct {
	// at is the line's number, from 1.
	at                       int
	key, name, number, value string
}

var headForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^--\s*([A-Za-z]+)(?: (\w+)(?: *= *([^:\s]+))?)? *:\s*(.*)$`)
})

// readHead passes over comments that have no key.
func readHead(text string) (head []headLine) {
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines) && !isQuery(lines[i]); i++ {
		match := headForm().FindStringSubmatch(strings.TrimSpace(lines[i]))
		if match == nil {
			continue
		}
		line := headLine{at: i + 1, key: strings.ToLower(match[1]), name: match[2], number: match[3], value: match[4]}
		// An indented comment carries the value on.
		for i+1 < len(lines) && strings.HasPrefix(lines[i+1], "--   ") && !isKey(lines[i+1]) {
			i++
			line.value += " " + strings.TrimSpace(lines[i][2:])
		}
		head = append(head, line)
	}
	return head
}

func isQuery(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && !strings.HasPrefix(line, "--")
}

// isKey keeps an indented head from being read as one long value.
func isKey(line string) bool {
	match := headForm().FindStringSubmatch(strings.TrimSpace(line))
	if match == nil || match[2] != "" {
		return false
	}
	return slices.Contains([]string{"id", "code", "title", "severity", "advice", "views"}, strings.ToLower(match[1]))
}

// queryLine is the line on which the query begins.
func (r *Rule) queryLine() int {
	return 1 + max(0, slices.IndexFunc(strings.Split(r.SQL, "\n"), isQuery))
}
