package contract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
)

// expectVerdicts validates replies against the schema called Top, where @Name refers to another.
func expectVerdicts(t *testing.T, version, schemas string, cases map[string]schema.Verdict) *contract.Document {
	t.Helper()
	text := "{openapi: " + version + ", paths: {/a: {get: {responses: {200: {content: {a/b: {schema: {$ref: '@Top'}}}}}}}}, " +
		"components: {schemas: {" + schemas + "}}}"
	folder := "#/components/schemas/"
	if version == "2.0" {
		text = "{swagger: '2.0', paths: {/a: {get: {responses: {200: {schema: {$ref: '@Top'}}}}}}, definitions: {" + schemas + "}}"
		folder = "#/definitions/"
	}
	d := parse(t, strings.ReplaceAll(text, "@", folder))
	s := d.Operations[0].Response(200).Content[0].Schema
	for body, want := range cases {
		if got := new(schema.Validator).Validate(s, []byte(body), schema.Reply); got.Verdict != want {
			t.Errorf("%s\n%s: got %+v, want %v", schemas, body, got, want)
		}
	}
	return d
}

const heirs = `Cat: {allOf: [{$ref: '@Pet'}, {properties: {lives: {type: integer}}}]},
  Kitten: {allOf: [{$ref: '@Cat'}, {required: [weeks]}]},
  Dog: {x-discriminator-value: hound, allOf: [{$ref: '@Pet'}, {properties: {bark: {type: string}}}]}, `

func TestADiscriminatorPicksTheSubtype(t *testing.T) {
	cases := map[string]schema.Verdict{
		`{"kind":"Cat","lives":9}`: schema.Valid, `{"lives":"nine","kind":"Cat"}`: schema.Invalid,
		`{"kind":"hound","bark":1}`: schema.Invalid, `{"kind":"hound","lives":"nine"}`: schema.Valid,
		`{}`: schema.Invalid, `{"kind":"Cat"`: schema.NotJSON,
	}
	const pet = "Pet: {required: [kind], discriminator: {propertyName: kind}}, "
	const choice = "oneOf: [{$ref: '@Cat'}, {$ref: '@Dog'}]"
	for _, version := range []string{"3.0.3", "3.1.0"} {
		expectVerdicts(t, version, heirs+pet+"Top: {$ref: '@Pet'}", cases)
		expectVerdicts(t, version, heirs+pet+"Top: {"+choice+"}", cases)
		expectVerdicts(t, version, heirs+"Pet: {required: [kind], discriminator: {propertyName: kind}, "+choice+"}, Top: {$ref: '@Pet'}", cases)
	}
	expectVerdicts(t, "2.0", heirs+"Pet: {required: [kind], discriminator: kind}, Top: {$ref: '@Pet'}", cases)
	expectVerdicts(t, "3.0.3", heirs+pet+"Top: {$ref: '@Cat'}", map[string]schema.Verdict{
		`{"kind":"Kitten"}`: schema.Invalid, `{"kind":"hound","bark":1}`: schema.Valid,
	})
	expectVerdicts(t, "3.0.3", heirs+pet+"Top: {"+choice+"}", map[string]schema.Verdict{`{"kind":"unmapped"}`: schema.Unusable})
	expectVerdicts(t, "3.2.0", "A: {required: [a]}, B: {required: [b]}, Top: {discriminator: {propertyName: k, mapping: {1: A}, defaultMapping: B}}",
		map[string]schema.Verdict{`{"k":1,"a":0}`: schema.Valid, `{"k":1}`: schema.Invalid, `{"a":0}`: schema.Invalid, `{"b":0}`: schema.Valid})
}

func TestAlternativesThatOnlyFormatTellsApart(t *testing.T) {
	expectVerdicts(t, "3.0.3", `Top: {properties: {
  size: {oneOf: [{type: integer, format: int32}, {type: integer, format: int64, description: large}]},
  host: {oneOf: [{type: string, format: ipv4, maxLength: 15}, {type: string, format: ipv6}]},
  overlap: {oneOf: [{type: integer, format: int32}, {type: number}]}}}`, map[string]schema.Verdict{
		`{"size":1}`: schema.Valid, `{"size":"1"}`: schema.Invalid, `{"host":"10.0.0.1"}`: schema.Valid, `{"overlap":1}`: schema.Invalid,
	})
}

func TestASchemaThatNoValueFitsIsAFlawOfTheDocument(t *testing.T) {
	for _, impossible := range []string{
		"{allOf: [{type: string}, {type: integer}]}", "{type: object, oneOf: [{type: string}]}", "{enum: []}",
		"{type: integer, minimum: 5, maximum: 4}", "{type: string, minLength: 3, maxLength: 2}", "{type: array, minItems: 2, maxItems: 1}",
		"{allOf: [{enum: [a]}, {enum: [b]}]}",
	} {
		d := expectVerdicts(t, "3.0.3", "Top: {required: [id], properties: {x: "+impossible+"}}", map[string]schema.Verdict{
			`{"id":1,"x":1}`: schema.Unusable, `{"id":1}`: schema.Valid, `{"x":1}`: schema.Invalid,
		})
		if !strings.Contains(fmt.Sprint(d.Issues), "no value can fit") {
			t.Errorf("%s: the issues are %v", impossible, d.Issues)
		}
	}
	const person = "Person: {properties: {id: {type: integer}}, additionalProperties: false}, "
	expectVerdicts(t, "3.0.3", person+`Top: {properties: {
  boss: {allOf: [{$ref: '@Person'}], properties: {team: {type: string}}, additionalProperties: false},
  guest: {$ref: '@Person'},
  named: {allOf: [{$ref: '@Person'}, {properties: {id: {type: string}}}]},
  lost: {required: [a], additionalProperties: false}}}`, map[string]schema.Verdict{
		`{"boss":{"id":1,"team":"a"}}`: schema.Unusable, `{"boss":{"team":1}}`: schema.Invalid, `{"boss":{"other":1}}`: schema.Invalid,
		`{"guest":{"id":1}}`: schema.Valid, `{"guest":{"team":"a"}}`: schema.Invalid,
		`{"named":{"id":"a"}}`: schema.Unusable, `{"lost":{"a":1}}`: schema.Unusable,
	})
}

func TestReferencesByAddress(t *testing.T) {
	d := parse(t, `
openapi: 3.2.0
$self: https://example.com/api/openapi
paths:
  /a:
    get:
      security: [{"https://example.com/api/openapi#/components/securitySchemes/key": []}]
      responses: {200: {content: {a/b: {schema: {$ref: "https://example.com/api/openapi#/components/schemas/Id"}}}}}
components:
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
  schemas: {Id: {type: integer}}
`)
	o := d.Operations[0]
	if len(d.Issues) > 0 || o.Security[0][0] != d.Schemes[0] || o.Response(200).Content[0].Schema.Types() != schema.Integer {
		t.Errorf("issues %v, scheme %+v", d.Issues, o.Security[0][0])
	}
}

func ExampleStreamItems() {
	items, _ := contract.StreamItems("text/event-stream", []byte(": ping\r\n\r\nevent: add\ndata: a\ndata:b\nretry: 5\n\ndata: unfinished\n"))
	fmt.Printf("%s\n", items)
	// Output: [{"event":"add","data":"a\nb","retry":5}]
}

func FuzzStreamItems(f *testing.F) {
	f.Add("\x1e{}\n\x1e[1]\n")
	f.Add("data: a\r\rid\n\n")
	f.Fuzz(func(t *testing.T, body string) {
		for _, contentType := range []string{"text/event-stream", "application/jsonl"} {
			items, _ := contract.StreamItems(contentType, []byte(body))
			for _, item := range items {
				if new(schema.Validator).Validate(schema.Anything, item, schema.Reply).Verdict == schema.NotJSON {
					t.Errorf("the item %q is not JSON", item)
				}
			}
		}
	})
}
