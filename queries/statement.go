package queries

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Statement is one SELECT, and what it can be seen to read.
type Statement struct {
	// SQL has no closing semicolon, so that it can stand in brackets.
	SQL string
	// Variables are the names, in lower case, that it passes to getvariable. Only Check finds them.
	Variables []string
	// words are the names in it, in lower case; wide means that it may read columns that it does not name.
	words map[string]bool
	wide  bool
	// tables are those that a FROM names and no WITH defines.
	tables map[string]bool
	// filtered holds the columns that a WHERE names.
	filtered map[string]bool
	// parameters are the names written as $name.
	parameters []string
}

// token finds line comments, strings, quoted names, words and semicolons, and the starts of block
// comments and of $tag$ strings, whose ends no regular expression can find.
var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`--[^\r\n]*|/\*|[eE]'(?:[^'\\]|\\(?s:.)|'')*'|'[^']*'|\$(?:[\pL_][\pL\w]*)?\$|"[^"]*"|\w[\w$]*|;`)
})

// Trusted makes a statement of our own SQL, which names every column that it reads.
func Trusted(sql string) Statement {
	s, text := Statement{words: map[string]bool{}}, []byte(sql)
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
			s.words[strings.ToLower(strings.Trim(t, `"`))] = true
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

// Without is the statement as if it did not have this name in it.
func (s Statement) Without(name string) Statement {
	s.words = maps.Clone(s.words)
	delete(s.words, name)
	return s
}

// Names reports whether the statement has this name in it.
func (s Statement) Names(name string) bool { return s.words[name] }

// ReadsTable reports whether a checked statement has this view in a FROM.
func (s Statement) ReadsTable(name string) bool { return s.tables[name] }

func (s Statement) namesOnly(view string) bool {
	return s.Names(view) && !slices.ContainsFunc(viewNames(), s.Without(view).Names)
}

// Reads reports whether the statement may read a column of this name.
func (s Statement) Reads(column string) bool { return s.wide || s.words[column] }

// Describe binds a statement to the views, and returns the columns of its result.
func (d *DB) Describe(ctx context.Context, s Statement, arguments map[string]string) ([]Column, error) {
	bound, err := d.bind(ctx, s, arguments)
	if err != nil {
		return nil, err
	}
	return d.describe(ctx, s, bound)
}

func (d *DB) describe(ctx context.Context, s Statement, bound []any) ([]Column, error) {
	rows, err := d.conn.QueryContext(ctx, "DESCRIBE FROM ("+s.SQL+"\n)", bound...)
	if err != nil {
		return nil, placed(err)
	}
	defer func() { _ = rows.Close() }()
	var columns []Column
	for rows.Next() {
		var c Column
		var unused any
		if err := rows.Scan(&c.Name, &c.Type, &unused, &unused, &unused, &unused); err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	return columns, rows.Err()
}
