package tree_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

func parse(t *testing.T, text string) *tree.Node {
	t.Helper()
	f, err := tree.Parse("f", []byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return f.Root
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, clean := range []string{"{\n\t\"a\": \"é\",\n\t\"b\":\n\t[1]\n}\n", "# x\na: é\nb:\n  - 1\n"} {
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
		for _, text := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), little, big} {
			if n := parse(t, text); string(n.JSON()) != `{"a":"é","b":[1]}` || n.Get("b").Line != 3 {
				t.Errorf("%q: got %s, with b on line %d", text, n.JSON(), n.Get("b").Line)
			}
		}
	}
}

func TestYAMLKeepsToTheTypesOfJSON(t *testing.T) {
	for text, want := range map[string]string{
		"{200: a, true: b}":                         `{"200":"a","true":"b"}`,
		"[2020-01-01, 2020-01-01T00:00:00Z, no, ~]": `["2020-01-01","2020-01-01T00:00:00Z","no",null]`,
		"[1.10, 1e400, 123456789012345678901234]":   `[1.10,1e400,123456789012345678901234]`,
		"[0x1F, 010, +1, .5, 1_000, .inf, '1']":     `[31,10,1,0.5,"1_000",".inf","1"]`,
		"{a: &x {b: 1, c: 1}, d: {c: 2, <<: *x}}":   `{"a":{"b":1,"c":1},"d":{"b":1,"c":2}}`,
		"{a: 1, a: 2}": `{"a":2}`,
	} {
		if got := string(parse(t, text).JSON()); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := range 40 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		"":                 "the file is empty",
		"{\n\"a\": [1,\n2": "line 3: not valid JSON",
		"a: b\n c: d":      "neither JSON nor YAML: line 2",
		"a\x00:\x00":       "save it as UTF-8",
		"a: &x [*x]":       "inside its own anchor",
		laughs:             "aliases stand for more than",
		"[" + strings.Repeat("1,", tree.MaxValues+1) + "1]":         "more than 10 million values",
		strings.Repeat("[", 600) + strings.Repeat("]", 600):         "nest more than 500",
		"a: " + strings.Repeat("[", 600) + strings.Repeat("]", 600): "nest more than 500",
	} {
		if _, err := tree.Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

// FuzzParse holds that JSON means what it does to encoding/json, and that any YAML becomes JSON.
func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"a": [1.50, true, null, "\u00e9\""], "a/b": {}}`))
	f.Add([]byte("a: &x {b: 0x1}\nc: {<<: *x}\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := tree.Parse("f", data)
		if err != nil {
			return
		}
		if !json.Valid(file.Root.JSON()) {
			t.Fatalf("%q is not JSON", file.Root.JSON())
		}
		var want any
		d := json.NewDecoder(bytes.NewReader(data))
		if d.UseNumber(); json.Valid(data) && utf8.Valid(data) && d.Decode(&want) == nil && !reflect.DeepEqual(file.Root.Value(), want) {
			t.Errorf("got %v, want %v", file.Root.Value(), want)
		}
	})
}

func ExampleParse() {
	file, _ := tree.Parse("api.yaml", []byte("paths:\n  /pets:\n    get: {summary: List}\n"))
	get := file.Root.Get("paths").Get("/pets").Get("get")
	fmt.Println(get.Pointer(), get.Line, get.Get("summary").Text())
	// Output: /paths/~1pets/get 3 List
}
