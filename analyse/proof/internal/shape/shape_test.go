package shape

import (
	"fmt"
	"testing"
)

func TestCompare(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{`{"id":1,"at":"noon","price":1}`, `{"price":2.5,"id":77,"at":"dusk"}`, `[]`},
		{`{"name":"a"}`, `{"title":"a"}`, `[{$.name string absent} {$.title absent string}]`},
		{`{"days":3}`, `{"days":"3"}`, `[{$.days number string}]`},
		{`{"owner":{"id":1}}`, `{"owner":null}`, `[{$.owner object null}]`},
		{`{"a b":{"c":1,"d":2}}`, `{}`, `[{$["a b"] object absent}]`},
		{`[{"a":1},{"a":2,"b":1}]`, `[{"a":1,"b":1},{"a":null}]`, `[]`},
		{`{"jars":[{"a":1}]}`, `{"jars":[]}`, `[]`},
		{`{"jars":[{"a":1},{"a":2}]}`, `{"jars":[{"a":1},{"a":"2"}]}`, `[{$.jars[*].a number number|string}]`},
		{`{"17":{"a":1},"2026-01-04":{"a":1}}`, `{"9f86d081884c":{"b":1}}`, `[{$.*.a number absent} {$.*.b absent number}]`},
		{`{"sha256":"a"}`, `{"sha512":"a"}`, `[{$.sha256 string absent} {$.sha512 absent string}]`},
		{`{"pin":"REDACTED-AUTH.4"}`, `{"pin":1234}`, `[]`},
		{`{"token":"REDACTED-AUTH.4"}`, `{}`, `[{$.token string absent}]`},
		{`{"a":1}`, ``, `[{$ object empty}]`},
		{`[]`, `{"items":[]}`, `[{$ array object}]`},
		{`<p>one</p>`, `<b>two</b>`, `[]`},
	} {
		if got := fmt.Sprint(Compare([]byte(c.before), []byte(c.after))); got != c.want {
			t.Errorf("%s to %s: %s", c.before, c.after, got)
		}
	}
}

func FuzzCompare(f *testing.F) {
	f.Add(`{"a":[1,{"17":null}],"":"REDACTED-AUTH.1"}`, `{"a":{}}`)
	f.Fuzz(func(t *testing.T, one, other string) {
		Compare([]byte(one), []byte(other))
		if got := Compare([]byte(one), []byte(one+" ")); len(got) > 0 {
			t.Errorf("%q differs from itself: %v", one, got)
		}
	})
}
