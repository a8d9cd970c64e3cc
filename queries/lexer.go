package queries

import (
	"maps"
	"regexp"
	"strings"
	"sync"
)

// token finds line comments, strings, quoted names, words and semicolons, and the starts of block
// comments and of $tag$ strings, whose ends no regular expression can find.
var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`--[^\r\n]*|/\*|[eE]'(?:[^'\\]|\\(?s:.)|'')*'|'[^']*'|\$(?:[\pL_][\pL\w]*)?\$|"[^"]*"|\w[\w$]*|;`)
})

// Trusted makes a statement of our own SQL, which names every column that it reads.
func Trusted(sql string) Statement {
	words := map[string]bool{}
	s, text := Statement{tables: words, columns: words}, []byte(sql)
	for at := 0; ; {
		found := token().FindStringIndex(sql[at:])
		if found == nil {
			s.SQL = string(text)
			return s
		}
		t := sql[at+found[0] : at+found[1]]
		switch at += found[1]; {
		case t == ";":
			text[at-1] = ' '
		case t == "/*":
			at = commentEnd(sql, at)
		case t[0] == '$':
			_, after, _ := strings.Cut(sql[at:], t)
			at = len(sql) - len(after)
		default:
			words[strings.ToLower(strings.Trim(t, `"`))] = true
		}
	}
}

// commentEnd finds the end of a block comment that is open at the given place. Such comments nest.
func commentEnd(sql string, at int) int {
	for depth := 1; depth > 0 && at < len(sql); at++ {
		switch sql[at:min(at+2, len(sql))] {
		case "/*":
			depth, at = depth+1, at+1
		case "*/":
			depth, at = depth-1, at+1
		}
	}
	return at
}

// Without is the statement as if it did not read this view.
func (s Statement) Without(name string) Statement {
	s.tables = maps.Clone(s.tables)
	delete(s.tables, name)
	return s
}

// Names reports whether the statement has this name in it.
func (s Statement) Names(name string) bool { return s.tables[name] || s.columns[name] }
