package contract_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/mask"
)

const flawed = `
openapi: 3.2.0
paths:
  /gone: {$ref: '#/nowhere'}
  /a/{id}:
    get:
      operationId: same
      responses: {200: {$ref: '#/nowhere'}, 404: {}}
    query:
      operationId: same
      parameters: [{name: id, in: path}, {name: other, in: path}]
      responses: {200: {content: {application/json: {schema: {$ref: '#/nowhere'}}}}}
    additionalOperations:
      COPY: 7
`

func TestFlawsBecomeIssues(t *testing.T) {
	d := parse(t, flawed)
	var got []string
	for _, issue := range d.Issues {
		got = append(got, fmt.Sprint(issue.Effect, " ", issue.Location, " ", issue.Operation))
	}
	want := []string{
		"operationSkipped #/paths/~1gone ",
		"degraded #/paths/~1a~1{id}/get same",
		"degraded #/paths/~1a~1{id}/get/responses/200 same",
		"renamed #/paths/~1a~1{id}/query/operationId QUERY /a/{id}",
		"leftOut #/paths/~1a~1{id}/query/parameters/1 QUERY /a/{id}",
		"operationSkipped #/paths/~1a~1{id}/additionalOperations/COPY COPY /a/{id}",
		"degraded #/paths/~1a~1{id}/query/responses/200/content/application~1json/schema ",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	get, query := d.Operations[0], d.Operations[1]
	if !get.ResponsesInPart || get.Response(200) != nil || get.Response(404) == nil || get.Line != 6 {
		t.Errorf("got %+v", get)
	}
	if query.ResponsesInPart || query.RequestInPart || query.Response(200).Content[0].Schema.Unusable() == "" {
		t.Errorf("got %+v", query)
	}
}

func TestResponseAndMediaChoice(t *testing.T) {
	o := parse(t, `{openapi: 3.0.3, paths: {/a: {get: {responses: {
		default: {content: {'*/*': {}, text/*: {}, 'application/json;stream=watch': {}, Application/JSON: {}}}, 2xx: {}, 202: {}}}}}}`).Operations[0]
	for status, want := range map[int]string{202: "202", 200: "2xx", 500: "default"} {
		if r := o.Response(status); r.Status != want || (len(r.Content) > 0) != (want == "default") {
			t.Errorf("%d: got %+v", status, r)
		}
	}
	for contentType, want := range map[string]string{
		"application/json; charset=utf-8": "Application/JSON", "TEXT/csv": "text/*", "application/problem+json": "*/*",
	} {
		if got := o.Response(500).Media(contentType).Name; got != want {
			t.Errorf("%s: got %s", contentType, got)
		}
	}
}

func TestSwaggerMediaTypes(t *testing.T) {
	d := parse(t, `
swagger: 2.0
produces: [application/json]
paths:
  /a:
    get: {responses: {200: {schema: {}, headers: {X-Count: {type: integer}}}, 404: {}}}
    put: {produces: [], parameters: [{in: body, name: b, required: true, schema: {}}], responses: {200: {schema: {}}}}
`)
	get, put := d.Operations[0], d.Operations[1]
	if get.Response(200).Content[0].Type != "application/json" || get.Response(404).Content != nil || get.Response(200).Headers[0].Name != "X-Count" {
		t.Errorf("got %+v", get.Responses)
	}
	if !put.Response(200).ListsAny() || !put.Body.ListsAny() || !put.Body.Required {
		t.Errorf("got %+v", put)
	}
}

func TestSecurity(t *testing.T) {
	d := parse(t, `
openapi: 3.0.3
security: [{key: []}, {oauth: [read]}]
components:
  securitySchemes:
    key: {type: apiKey, in: query, name: k}
    oauth: {type: oauth2, flows: {password: {tokenUrl: /token, scopes: {}}}}
    tls: {type: mutualTLS}
paths:
  /a: {get: {}, put: {security: []}, post: {security: [{}, {key: []}]}}
`)
	for i, secured := range []bool{true, false, false} {
		if o := d.Operations[i]; o.Secured() != secured || o.Public() == secured {
			t.Errorf("%s: secured %t, public %t", o.Name, o.Secured(), o.Public())
		}
	}
	if o := declaring(t, "[]", "GET /a").Operations[0]; o.Secured() || o.Public() {
		t.Error("silence was taken for a statement")
	}
	want := []mask.Scheme{{Name: "key", In: "query", Key: "k"}, {Name: "oauth", In: "header", Key: "Authorization"}}
	if !slices.Equal(d.MaskSchemes(), want) || d.Schemes[1].TokenURLs[0] != "/token" || (*contract.Document)(nil).MaskSchemes() != nil {
		t.Errorf("got %v", d.MaskSchemes())
	}
}

func TestReferencesStayShared(t *testing.T) {
	text := strings.TrimSuffix(referringTo("#/s0"), "}")
	for i := range 40 {
		text += fmt.Sprintf(", s%d: {properties: {a: {$ref: '#/s%d'}, b: {$ref: '#/s%[2]d'}}}", i, i+1)
	}
	members := parse(t, text+", s40: {}}").Operations[0].Response(200).Content[0].Schema.Members()
	if members[0].Schema != members[1].Schema {
		t.Error("one schema was compiled twice")
	}
}

func TestSlipsOfTheKeyboardAreIssues(t *testing.T) {
	d := parse(t, `%YAML 1.2
---
# A licence, say.
---
openapi: 3.0.3
x-usual: &usual {description: a}
paths:
  /a: {get: {responses: {}}}
  /a:
    GET: {}
    /b: {}
    put:
      responses:
        200:
          <<: *usual
          description: b
          content: {application/json: {schema: {properties: {
            kind: {oneOf: [{const: a}, {const: b}]}, month: {type: string, enum: [01, 02]}, name: {type: string, x-nullable: true}}}}}
`)
	var got []string
	for _, issue := range d.Issues {
		got = append(got, fmt.Sprint(issue.Effect, " ", path.Base(issue.Location)))
	}
	if want := "operationSkipped GET, operationSkipped ~1b, leftOut ~1a, degraded enum, leftOut x-nullable, degraded const"; strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
	for _, body := range []string{`{"kind":"a"}`, `{"month":"01"}`} {
		if r := new(schema.Validator).Validate(d.Operations[0].Response(200).Content[0].Schema, []byte(body), schema.Reply); r.Verdict != schema.Unusable {
			t.Errorf("%s is %s", body, r.Verdict)
		}
	}
}
