package usage

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
)

const orchard = `
openapi: 3.0.3
servers: [{url: /v1}]
paths:
  /trees/{id}:
    put:
      parameters: [{name: id, in: path}, {name: mode, in: query, schema: {enum: [fast, slow]}}, {name: idle, in: query}]
      requestBody: {content: {application/json: {schema: {properties: {age: {type: integer}, kind: {}}}}}}
      responses:
        200: {content: {application/json: {schema: {$ref: "#/s/Tree"}}}}
  /hedges: {get: {responses: {200: {content: {"*/*": {schema: {type: array, items: {type: boolean}}}}}}}}
  /ponds: {get: {responses: {200: {description: all}}}}
s:
  Tree: {required: [height], properties: {height: {type: integer}, roots: {properties: {depth: {}}}, unseen: {}, rings: {$ref: "#/s/Rings"}}}
  Rings: {additionalProperties: {items: {type: number}}}
`

func TestChangesThatBreakRecordedCalls(t *testing.T) {
	calls := []*run.Exchange{
		call("PUT /v1/trees/1?mode=fast", `{"age":3}`, 200, `{"height":1,"roots":{"depth":2}}`),
		call("PUT /v1/trees/2", `{"age":9}`, 200, `{"height":1,"rings":{"oak":[1.5,2.5]}}`),
		call("GET /v1/hedges", "", 200, "[true]"),
		call("GET /v1/ponds", "", 403, ""),
	}
	for _, test := range []struct{ from, to, want string }{
		{"url: /v1", "url: /v2", "3 The base path /v1 is dropped."},
		{"/hedges", "/fences", "1 The operation is dropped."},
		{"name: mode", "name: speed", "1 The query parameter mode is dropped."},
		{"[fast, slow]", "[slow]", `1 A request that sent an invalid query.mode (expected "slow") is now forbidden.`},
		{"name: idle", "required: true, name: idle", "2 A request that left out the required query.idle is now forbidden."},
		{"age: {type: integer}", "age: {maximum: 5}", "1 A request that sent an invalid body.age (expected at most 5) is now forbidden."},
		{"age:", "years:", "2 The request member age is dropped."},
		{"Body: {content: {application/json", "Body: {content: {text/xml", "2 A request body of application/json is no longer taken."},
		{"200: {content: {application/json", "200: {content: {text/xml", "2 A reply of application/json is no longer promised for the 200."},
		{"  200: {content", "  201: {content", "2 The status 200 is no longer declared."},
		{"required: [height], ", "", "2 The member height of the 200 is no longer required, so it may be missing."},
		{"height: {type: integer}", "height: {type: string}", "2 The member height of the 200 changes its type."},
		{"{type: number}", "{type: string}", "1 What is in the member rings of the 200 changes its type."},
		{"type: array", "type: object", "1 The body of the 200 changes its type."},
		{"type: boolean", "type: string", "1 What is in the body of the 200 changes its type."},
		{"roots:", "feet:", "1 The member roots of the 200 is no longer promised."},

		{"/ponds", "/lakes", ""},
		{"[fast, slow]", "[fast]", ""},
		{"name: idle", "name: lazy", ""},
		{"unseen", "hidden", ""},
		{"depth: {}", "depth: {type: string}", ""},
		{"kind", "sort", ""},
		{"Tree", "Plant", ""},
		{"200: {content", "2XX: {content", ""},
		{"[{url: /v1}]", "[{url: /v2}, {url: /v1}]", ""},
	} {
		if got := changesOf(orchard, strings.ReplaceAll(orchard, test.from, test.to), calls...); got != test.want {
			t.Errorf("%s to %s: %q, want %q", test.from, test.to, got, test.want)
		}
	}
}

func TestChangesToAForm(t *testing.T) {
	for _, test := range []struct{ from, to, want string }{
		{"x: {}", "y: {}", "1 The request member (1).at.x is dropped."},
		{"done", "made", ""},
		{"oneOf:", "oneOf:\n                - required: [knife]", ""},
	} {
		changed := strings.ReplaceAll(grafts, test.from, test.to)
		if got := changesOf(grafts, changed, formCall("POST /grafts", `way=bud&at={"x":1}`)); got != test.want {
			t.Errorf("%s to %s: %q, want %q", test.from, test.to, got, test.want)
		}
	}
}

func changesOf(oldText, newText string, calls ...*run.Exchange) string {
	before, after := parse(oldText), parse(newText)
	changes := NewChanges(before, after, before.Router(nil), after.Router(nil), run.Source{})
	for _, x := range calls {
		changes.Add(x)
	}
	var got []string
	for _, b := range changes.List() {
		got = append(got, fmt.Sprint(b.Calls, " ", b.Change))
	}
	return strings.Join(got, "; ")
}
