package jsonscan

import (
	"bytes"
	"encoding/json"
	"testing"
	"unicode/utf8"
)

// FuzzAgainstEncodingJSON checks that valid JSON is read as the standard library reads it, and that
// each of its beginnings is short rather than wrong, which is what streaming rests on.
func FuzzAgainstEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`"plain"`, `"a\"b\\c\/\n\u00e9\ud83d\ude00 and more than eight"`, `"\ud83d"`, `-1.5e+3`,
		`{"a" : [true, null, {}, [], "\\"],` + "\n            " + `"b\u0041": {"c": false}}`,
		`[{"name": "A", "value": "1"}, {"key":"B","value":""} , {"name": "C", "value": "\n"}, {"name": "D", "value": "2"}]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var c Cursor
		c.Reset(text)
		if c.Array() {
			c.AppendPairs(nil)
		}
		text = bytes.TrimSpace(text)
		c.Reset(append(text[:len(text):len(text)], ' '))
		if c.Skip(); !json.Valid(text) || len(text) > 300 {
			return
		}
		var compact bytes.Buffer
		_ = json.Compact(&compact, text)
		if !c.OK() || !c.AtEnd() || !bytes.Equal(AppendCompact(nil, text), compact.Bytes()) {
			t.Fatalf("%s was refused or changed", text)
		}
		for cut := range text {
			c.Reset(text[:cut])
			if c.Scalar(); !c.Short() {
				t.Fatalf("%s is not short", text[:cut])
			}
		}
		var want string
		if c.Reset(text); text[0] == '"' && json.Unmarshal(text, &want) == nil && utf8.Valid(text) && !bytes.Contains(bytes.ToLower(text), []byte(`\udc`)) {
			if got := c.String(); string(got) != want {
				t.Fatalf("%s was read as %q", text, got)
			}
		}
	})
}
