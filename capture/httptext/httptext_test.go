package httptext_test

import (
	"encoding/json"
	"fmt"
	"mime"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/httptext"
)

func ExampleForm() {
	body := "--x\r\nContent-Disposition: form-data; name=\"size\"\r\n\r\nlarge\r\n--x--\r\n"
	for name, value := range httptext.Form(`Multipart/Form-Data; Boundary="x"`, []byte(body)) {
		fmt.Println(name, value)
	}
	for name, value := range httptext.Form("application/X-WWW-Form-URLEncoded", []byte("q=two+words&off=100%")) {
		fmt.Println(name, value)
	}
	// Output:
	// size large
	// q two words
	// off 100%
}

func ExampleJSONScalars() {
	cut := []byte(`{"owner": {"id": 7, "tags": ["caf\u00e9", "unfinis`)
	for s := range httptext.JSONScalars(cut) {
		if !s.IsName {
			fmt.Printf("%s.%s = %s, listed: %t\n", s.Parent, s.Name, s.Text(cut), s.Listed)
		}
	}
	// Output:
	// owner.id = 7, listed: false
	// owner.tags = café, listed: true
	// owner.tags = unfinis, listed: true
}

func FuzzFields(f *testing.F) {
	f.Add("a=1&a=b+c&empty=&bare&%C3%A9=%2B")
	f.Add("bad=%zz&&=%4")
	f.Add(" a=1 ; b = 2;")
	f.Fuzz(func(t *testing.T, text string) {
		for field := range httptext.Cookies(text) {
			if !strings.HasPrefix(text[field.ValueAt:], field.Value) {
				t.Errorf("%q is not at %d", field.Value, field.ValueAt)
			}
		}
		if back := httptext.FormDecoded(httptext.Encoded(text)); back != text {
			t.Errorf("encoded and decoded, it is %q", back)
		}
		got := url.Values{}
		for name, value := range httptext.DecodedFields(text) {
			got.Add(name, value)
		}
		want, err := url.ParseQuery(text)
		if err == nil && !strings.ContainsAny(text, " \t\r\n") && !reflect.DeepEqual(got, want) {
			t.Errorf("%v, want %v", got, want)
		}
	})
}

func FuzzMediaType(f *testing.F) {
	f.Add(`Application/JSON ; Charset="UTF-8"`, "")
	f.Add("multipart/form-data; boundary=x", "--x\r\n\r\nbroken")
	f.Fuzz(func(t *testing.T, contentType, body string) {
		for _, value := range httptext.Form(contentType, []byte(body)) {
			if len(value) > len(body) {
				t.Errorf("the value %q is longer than the body", value)
			}
		}
		want, _, err := mime.ParseMediaType(contentType)
		if got := httptext.Essence(contentType); err == nil && got != want {
			t.Errorf("%q, want %q", got, want)
		}
	})
}

func FuzzJSON(f *testing.F) {
	f.Add(` {"a": [1, {"b": null}], "\u0063": "\n", "": -1.5e3} `)
	f.Add(`[1, 2`)
	f.Add(`{"a": "\`)
	f.Fuzz(func(t *testing.T, input string) {
		text := []byte(input)
		for s := range httptext.JSONScalars(text) {
			if len(s.Text(text)) > s.End-s.Start {
				t.Errorf("%+v grew when it was decoded", s)
			}
		}
		got := map[string]json.RawMessage{}
		kind := httptext.JSONChildren(text, func(name, value []byte) { got[string(name)] = value })
		var want map[string]json.RawMessage
		// The standard library replaces bytes that are not UTF-8, and halves of a surrogate pair.
		if !utf8.Valid(text) || strings.Contains(strings.ToLower(input), `\ud`) {
			return
		}
		if json.Unmarshal(text, &want) == nil && want != nil && (kind != httptext.JSONObject || !reflect.DeepEqual(got, want)) {
			t.Errorf("kind %d with %s, want an object with %s", kind, got, want)
		}
	})
}
