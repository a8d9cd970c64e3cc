package overlay

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/run"
)

const jars = `openapi: 3.0.3
info: {title: Jars, x-size: 1}
tags: [{name: a}]
paths:

  /jars:
    get: {responses: {200: {description: all}}}
    put: {responses: {200: {description: kept}}}
`

func document(tb testing.TB) *contract.Document {
	d, err := contract.Parse(&run.Document{Root: "api.yaml", Files: map[string][]byte{"api.yaml": []byte(jars)}})
	if err != nil {
		tb.Fatal(err)
	}
	return d
}

const handWritten = `overlay: 1.0.0
actions:
  - {target: $.info, update: {x-size: large}}
  - {target: $.tags, update: {name: b}}
  - {target: "$.paths./jars.put", remove: true}
  - {target: "$.paths.*.get.responses['200']", update: {description: every}}
  - {target: $.gone, update: {a: 1}}
`

func TestActionsAsPeopleWriteThem(t *testing.T) {
	actions, err := parse("o.yaml", []byte(handWritten))
	if err != nil {
		t.Fatal(err)
	}
	var notes []string
	patched, err := Apply(document(t), actions, func(sentence string) { notes = append(notes, sentence) })
	if err != nil {
		t.Fatal(err)
	}
	want := `{"openapi":"3.0.3","info":{"title":"Jars","x-size":"large"},"tags":[{"name":"a"},{"name":"b"}],` +
		`"paths":{"/jars":{"get":{"responses":{"200":{"description":"every"}}}}}}`
	if got := string(patched.Source.Files["api.yaml"]); got != want {
		t.Errorf("got %s", got)
	}
	if line := patched.Operations[0].Line; line != 7 {
		t.Errorf("the operation is on line %d, not where the user's file has it", line)
	}
	if len(notes) != 1 || !strings.HasPrefix(notes[0], "o.yaml:7: the document has nothing at $.gone") {
		t.Errorf("notes: %q", notes)
	}
}

func TestAFlawedOverlayIsRefusedWithItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		jars:                          "not an OpenAPI Overlay",
		"overlay: 2.0.0\nactions: []": "version",
		"overlay: 1.0.0":              "no list",
		"overlay: 1.0.0\nactions:\n- {target: $, updates: {}}":          "line 3: an action needs",
		"overlay: 1.0.0\nactions:\n- {target: '$[', remove: true}":      "o.yaml:3: the target",
		"overlay: 1.0.0\nactions:\n- {target: $.openapi, remove: true}": "with the overlay applied",
	} {
		actions, err := parse("o.yaml", []byte(text))
		if err == nil {
			_, err = Apply(document(t), actions, nil)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func FuzzPatch(f *testing.F) {
	f.Add([]byte(handWritten))
	d := document(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		actions, err := parse("o.yaml", data)
		if err != nil {
			return
		}
		if patched, err := Patch(d, actions, nil); err == nil && !json.Valid(patched.JSON()) {
			t.Errorf("%s is not JSON", patched.JSON())
		}
	})
}
