package schema

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// PatternTimeout is how long a pattern that needs backtracking may take on one value.
const PatternTimeout = 250 * time.Millisecond

// maxPatternSteps bounds any other pattern, whose time grows as its size times the text's length.
const maxPatternSteps = 1 << 25

// MaxTimeouts is how often a pattern may run out of time. After that it decides no value, so that a
// run does not wait for it once in every exchange.
const MaxTimeouts = 8

// pattern is an ECMA-262 regular expression. Most can be said in RE2's syntax, and then match in
// linear time with no clock involved; lookaround and backreferences cannot.
type pattern struct {
	words  string
	linear *regexp.Regexp
	// reach is how many characters linear may read.
	reach int
	// quick is built on first use, and may be nil.
	quick        func() *automaton
	backtracking *regexp2.Regexp
	flaw         string
	// timeouts counts for the patterns that Abandoned can list, and is nil for the library's.
	timeouts *atomic.Int32
	place    *tree.Node
}

func (p *pattern) abandoned() bool { return p.timeouts != nil && p.timeouts.Load() >= MaxTimeouts }

// Abandoned lists the patterns that have run out of time too often. It is safe for concurrent use
// once compiling is done.
func (c *Compiler) Abandoned() (flaws []Flaw) {
	for _, p := range c.patterns {
		if p.abandoned() {
			flaws = append(flaws, Flaw{At: p.place, Message: "looking for " + p.words + " takes too long, so the pattern is not used"})
		}
	}
	slices.SortFunc(flaws, func(a, b Flaw) int { return strings.Compare(a.Message, b.Message) })
	return flaws
}

func compilePattern(text string) *pattern {
	p := &pattern{words: "a match for " + excerpt([]byte(text))}
	if nestsClasses(text) {
		p.flaw = fmt.Sprintf("the pattern %s has a class within a class, which each language reads in its own way", excerpt([]byte(text)))
		return p
	}
	if re2, ok := toRE2(text); ok {
		if p.linear, _ = regexp.Compile(re2); p.linear != nil {
			program := programOf(re2)
			p.reach, p.quick = maxPatternSteps/len(program.Inst), sync.OnceValue(func() *automaton { return newAutomaton(program) })
			return p
		}
	}
	// Unicode mode refuses sloppy escapes such as \_ or \-. The older mode takes those, but would
	// read the escapes of Java and .NET as plain letters.
	lenient := regexp2.ECMAScript
	for _, foreign := range []string{`\p`, `\P`, `\A`, `\Z`, `\z`, `\Q`, `\h`, `\R`} {
		if strings.Contains(text, foreign) {
			lenient = regexp2.None
		}
	}
	for _, mode := range []regexp2.RegexOptions{regexp2.ECMAScript | regexp2.Unicode, lenient} {
		if re, err := regexp2.Compile(text, mode); err == nil {
			re.MatchTimeout, p.backtracking = PatternTimeout, re
			return p
		}
	}
	p.flaw = fmt.Sprintf("the pattern %s cannot be read", excerpt([]byte(text)))
	return p
}

// nestsClasses finds Java's [a-z&&[^b]] and POSIX's [[:alpha:]]. To ECMA-262 the last bracket is a
// letter of its own, which the author did not mean.
func nestsClasses(text string) bool {
	inClass, opened := false, false
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '[':
			inClass, opened = true, opened || inClass
		case ']':
			if opened && !inClass {
				return true
			}
			inClass = false
		}
	}
	return false
}

// ecmaSpace is what \s matches, for use inside a class.
const ecmaSpace = `\t-\r\x{2028}\x{2029}\x{feff}\p{Zs}`

// toRE2 rewrites what the two syntaxes read differently, and declines whatever it is not sure of.
func toRE2(text string) (string, bool) {
	var out strings.Builder
	inClass := false
	for i := 0; i < len(text); i++ {
		c, rest := text[i], text[i+1:]
		switch {
		case c == '\\':
			escape, n := escapeToRE2(rest, inClass)
			if n == 0 {
				return "", false
			}
			out.WriteString(escape)
			i += n
			continue
		case c == '[' && (inClass || strings.HasPrefix(rest, "]") || strings.HasPrefix(rest, "^]")):
			return "", false
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '.' && !inClass:
			out.WriteString(`[^\n\r\x{2028}\x{2029}]`)
			continue
		}
		out.WriteByte(c)
	}
	return out.String(), true
}

// escapeToRE2 rewrites the escape whose text follows a backslash, and says how long that text is.
func escapeToRE2(rest string, inClass bool) (string, int) {
	switch c := at([]byte(rest), 0); {
	case c == 's' && !inClass:
		return "[" + ecmaSpace + "]", 1
	case c == 's' && (!strings.HasPrefix(rest, "s-") || strings.HasPrefix(rest, "s-]")):
		return ecmaSpace, 1
	case c == 'S' && !inClass:
		return "[^" + ecmaSpace + "]", 1
	case c == 'u':
		if r := hex4([]byte(rest), 1); utf8.ValidRune(r) {
			return fmt.Sprintf(`\x{%x}`, r), 5
		}
	case strings.IndexByte("dDwWbBtnrfvxpP", c) >= 0, ' ' <= c && c < 0x7f && c-'0' > 9 && c|0x20-'a' > 25:
		return `\` + rest[:1], 1
	}
	return "", 0
}

// matches gives the answer assumed if the pattern has none, and marks the value as undecided.
func (v *Validator) matches(p *pattern, text []byte, assumed bool) bool {
	if p.linear != nil {
		if a := p.quick(); a != nil {
			if matched, answered := a.match(text); answered {
				return matched
			}
		}
		if len(text) <= p.reach {
			return p.linear.Match(text)
		}
		// Most patterns decide long before the end of such a text.
		in := &shortReader{Reader: *bytes.NewReader(text), left: p.reach}
		if matched := v.gaveUp == "" && p.linear.MatchReader(in); v.gaveUp == "" && in.left >= 0 {
			return matched
		}
		v.giveUp(0, "looking for "+p.words+" takes too many steps")
		return assumed
	}
	if p.backtracking == nil {
		v.unsure(p.flaw)
		return assumed
	}
	if v.gaveUp != "" {
		return assumed
	}
	if p.abandoned() {
		v.unsure("looking for " + p.words + " takes too long")
		return assumed
	}
	v.runes = v.runes[:0]
	for _, r := range string(text) {
		v.runes = append(v.runes, r)
	}
	matched, err := p.backtracking.MatchRunes(v.runes)
	if err != nil {
		if p.timeouts != nil {
			p.timeouts.Add(1)
		}
		// One such wait is all that a body gets.
		v.giveUp(0, "looking for "+p.words+" took too long")
		return assumed
	}
	return matched
}

// shortReader ends early, and left is then below zero.
type shortReader struct {
	bytes.Reader
	left int
}

func (r *shortReader) ReadRune() (rune, int, error) {
	if r.left--; r.left < 0 {
		return 0, 0, io.EOF
	}
	return r.Reader.ReadRune()
}
