package escape_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/report/escape"
)

func Example() {
	fmt.Println(escape.Terminal("red\x1b[31m\n"))
	fmt.Println(escape.Shell("it's"))
	fmt.Println(escape.CSV("=1+1"))
	// Output:
	// red\x1b[31m\n
	// 'it'\''s'
	// '=1+1
}

func TestEscapes(t *testing.T) {
	for _, c := range [][2]string{
		{escape.Terminal("é\xff\u202e\u0085\t"), `é\xff\u202e\u0085\t`},
		{escape.Lines("a\r\n\tb\r\x00"), "a\n\tb\\r\\x00"},
		{escape.Markdown("<b>|[x](http://a) @me www.a"), `&lt;b&gt;\|\[x\](http:<!---->//a) @<!---->me www.<!---->a`},
		{escape.MarkdownBlock("sh", "a````b"), "`````sh\na````b\n`````"},
		{escape.CSV(" \t@x") + escape.CSV("a=b"), "' \t@xa=b"},
		{escape.Cut("ééé", 3) + escape.Cut("éééé", 3), "ééééé…"},
		{escape.Shell("") + escape.Shell("a-b/c") + escape.Shell("a\nb"), `''a-b/c"$(printf 'a\nb')"`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func FuzzEscapes(f *testing.F) {
	f.Add("a\x1b\xff\u202e\x7f<'\n")
	f.Fuzz(func(t *testing.T, s string) {
		for _, escaped := range []string{escape.Terminal(s), escape.Markdown(s), escape.Shell(s), escape.Printf(s)} {
			if !escape.Printable(escaped) {
				t.Errorf("%q is not printable", escaped)
			}
		}
		var plain, safe string
		encoded, _ := json.Marshal(s)
		printable := escape.JSON(encoded)
		if json.Unmarshal(encoded, &plain) != nil || json.Unmarshal(printable, &safe) != nil || plain != safe || !escape.Printable(string(printable)) {
			t.Errorf("JSON %s became %s", encoded, printable)
		}
		if strings.Contains(strings.ReplaceAll(escape.Markdown(s), "<!---->", ""), "<") {
			t.Errorf("%q leaves a tag open", s)
		}
	})
}
