package usage

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
)

func FuzzIsJSON(f *testing.F) {
	deep := strings.Repeat("[", 2000) + strings.Repeat("]", 2000)
	for _, body := range []string{`{"a":[1e3,"\u00e9",null]}`, "\ufeff[]", "[01]", `{"a":"` + run.Mask, "\"\xff\"", deep, deep[1:]} {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if want := json.Valid(bytes.TrimPrefix(body, []byte("\ufeff"))); isJSON(body) != want {
			t.Errorf("isJSON(%q) is not %t", body, want)
		}
	})
}
