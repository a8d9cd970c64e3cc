package schema_test

import (
	"testing"

	"github.com/rejudge/rejudge/analyse/internal/schema"
)

func TestCauseIsThePlaceInTheSchemaAndTheKeyword(t *testing.T) {
	s := compile(t, schema.Draft2020, `{"items": {"$ref": "#/$defs/Pet"}, "$defs": {"Pet": {
		"required": ["name"],
		"additionalProperties": false,
		"properties": {"name": {"type": "string", "nullable": true, "maxLength": 3}}}}}`)
	for body, want := range map[string]string{
		`[{"name": 1}]`:                "#/$defs/Pet/properties/name: type",
		`[{"name": "a"}, {"name": 2}]`: "#/$defs/Pet/properties/name: type",
		`[{"name": null}]`:             "#/$defs/Pet/properties/name: type (nullable has no effect from OpenAPI 3.1 on)",
		`[{"name": "long"}]`:           "#/$defs/Pet/properties/name: maxLength",
		`[{}]`:                         "#/$defs/Pet: required name",
		`[{"name": "a", "x7": 1}]`:     "#/$defs/Pet: additionalProperties",
	} {
		result := new(schema.Validator).Validate(s, []byte(body), schema.Reply)
		if got := result.Violations[0].Cause(); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}
