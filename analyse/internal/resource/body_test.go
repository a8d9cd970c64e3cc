package resource

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func spelt(b Body) string {
	var members []string
	for _, m := range b.Members {
		text := string(m.Text)
		if m.Kind != Scalar && m.Kind != Length && text != "" {
			text = "#"
		}
		members = append(members, m.Path+"="+text)
	}
	return strings.Join(members, " ") + b.Doubt
}

func TestRead(t *testing.T) {
	const json, form = "application/json", "application/x-www-form-urlencoded"
	var r Reader
	for _, c := range []struct{ contentType, body, want string }{
		{json, `{"a":"2","b":{"c":2,"d":null},"e":{},"updatedAt":"now"}`, "a=2 b.c=2 b.d= e="},
		{json, `{"tags":["x","y"],"none":[]}`, "tags=# tags[]=2 none= none[]=0"},
		{json, `[1,2,3]`, "[]=3"},
		{json, `{"a":{"b":{"c":{"d":{"e":1}}}}}`, "a.b.c.d=#"},
		{json, `{"a.b":1,"a":{"b":2}}`, "repeatedMember"},
		{json, `{"a":`, "itemNotFound"},
		{"application/json-patch+json", `[{"op":"add","path":"/a/b","value":1},{"op":"test","path":"/c","value":2}]`, "a.b=1"},
		{form, "pet%5Bname%5D=Rex+II&age=3", "pet.name=Rex II age=3"},
		{"text/xml", "<pet><age> 3 </age><toys><toy>a</toy></toys></pet>", "age=3"},
		{"text/plain", "words", "itemNotFound"},
	} {
		if got := spelt(r.Read(c.contentType, []byte(c.body))); got != c.want {
			t.Errorf("%s gave %q, want %q", c.body, got, c.want)
		}
	}
}

func TestALargeNestedObjectLeavesTheRestComparable(t *testing.T) {
	var inner []string
	for i := range maxMembers {
		inner = append(inner, fmt.Sprintf(`"m%d":1`, i))
	}
	body := `{"name":"Rex","extra":{` + strings.Join(inner, ",") + `}}`
	if got := spelt(new(Reader).Read("application/json", []byte(body))); got != "name=Rex extra=#" {
		t.Errorf("got %q", got)
	}
}

// FuzzRead holds the reader to what DuckDB needs of a map: keys that differ, and valid UTF-8.
func FuzzRead(f *testing.F) {
	f.Add(`{"a":{"b":[1,"\ud800"]},"a[]":1,"c":"\u0000"}`)
	f.Add(`[{"op":"add","path":"/a","value":{"b":1}}]`)
	f.Add("a[b]=1&a.b=%ff")
	f.Add("<a><b>1</b></a>")
	f.Fuzz(func(t *testing.T, body string) {
		var r Reader
		types := []string{"application/json", "application/json-patch+json", "application/x-www-form-urlencoded", "text/xml"}
		for _, contentType := range types {
			seen := map[string]bool{}
			for _, m := range r.Read(contentType, []byte(body)).Members {
				if seen[m.Path] || !utf8.ValidString(m.Path) || !utf8.Valid(m.Text) {
					t.Fatalf("as %s, the member %q has the value %q", contentType, m.Path, m.Text)
				}
				seen[m.Path] = true
				isPlain(m.Text)
			}
		}
	})
}
