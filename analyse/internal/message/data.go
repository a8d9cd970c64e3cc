package message

import (
	"regexp"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/lazy"
)

// dataForms are the ways in which libraries quote data that is no whole input: a stored record, or a piece of an input.
// A pattern is tried only on a text that has its sign, since most have none.
var dataForms = []struct {
	sign    string
	pattern func() *regexp.Regexp
	left    string
}{
	// PostgreSQL: Failing row contains (1, Desk, null). Key (email)=(ann@example.com) already exists.
	{"row contains (", lazy.Regexp(`(?s)row contains \(.*?(\)\.|$)`), "row contains "},
	// A value may hold brackets, so the words after it say where it ends. In other languages the first bracket does.
	{")=(", lazy.Regexp(`\)=\((?:.{0,200}?\)( already| is not| is still)|[^)]*\))`), ")$1 "},
	// Ruby: #<User id: 1, name: "Ann"> and #<Cart:0x01 @owner="Ann">.
	{"#<", lazy.Regexp(`#<([A-Z][\w:]*\w) (\w+: |@).*>`), "$1 "},
	// Parsers: Unexpected token 'h', ..."hello ther"... is not valid JSON.
	{"'", lazy.Regexp(`'\pL'`), " "},
	{"...", lazy.Regexp(`(\.\.\.".{1,20}"|".{1,10}"\.\.\.)`), " "},
}

func withoutData(text string) string {
	for _, form := range dataForms {
		if strings.Contains(text, form.sign) {
			text = form.pattern().ReplaceAllString(text, form.left)
		}
	}
	return text
}
