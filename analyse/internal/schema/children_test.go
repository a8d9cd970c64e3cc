package schema

import (
	"bytes"
	"encoding/json"
	"testing"
)

func FuzzChildren(f *testing.F) {
	for _, seed := range []string{``, `{}`, ` [ ] `, `{"a\n":[1,{}], "b":"c"}`, `[1,2,]`, `{"a":1,}`, `{"a":1}x`, `{"a"`, `[1}`, `7`, `{]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if len(body) > MaxDepth || bytes.HasPrefix(body, []byte("\ufeff")) {
			return
		}
		visited := 0
		kind := new(Validator).Children(body, func(_, value []byte) {
			if visited++; !json.Valid(value) {
				t.Errorf("%q: visited %q", body, value)
			}
		})
		if (kind != 0) != json.Valid(body) {
			t.Errorf("%q: got the type %d", body, kind)
		}
		if elements := []json.RawMessage{}; json.Unmarshal(body, &elements) == nil && len(elements) != visited {
			t.Errorf("%q: visited %d elements", body, visited)
		}
	})
}
