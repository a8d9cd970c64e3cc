package schema_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/rejudge/rejudge/analyse/internal/schema"
)

// generator draws from few names and values, so that schemas and bodies often meet.
type generator struct {
	*rand.Rand
	modern bool
}

func (g generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g generator) several(least int, item func() string) string {
	items := make([]string, least+g.IntN(3))
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, g.pick(",", " , ", ",\n"))
}

func (g generator) members(value func() string) string {
	var members []string
	for _, i := range g.Perm(4)[:g.IntN(4)] {
		members = append(members, []string{`"a"`, `"b"`, `"ab"`, g.pick(`"é"`, `"\u00e9"`)}[i]+g.pick(":", " : ")+value())
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (g generator) number() string {
	if g.modern && g.IntN(4) == 0 {
		// The library takes these for integers under draft 4 too, which that draft does not.
		return g.pick("1.0", "2e0", "30e-1", "-0.0", "1E+2")
	}
	return g.pick("0", "1", "2", "3", "-1", "0.5", "-1.5", "0.07", "25e-1", "9007199254740992", "9007199254740993", "100000000000000000000")
}

func (g generator) value(depth int) string {
	switch kind := g.IntN(8); {
	case kind < 2 && depth > 0:
		return g.members(func() string { return g.value(depth - 1) })
	case kind < 4 && depth > 0:
		return "[" + g.several(0, func() string { return g.value(depth - 1) }) + "]"
	case kind%2 == 0:
		return g.number()
	}
	return g.pick("null", "true", "false", `""`, `"a"`, `"\u0061"`, `"ab"`, `"bbb"`, `"\ud83d\ude00"`, `"a longer \"text\" than eight"`)
}

// schema refers to the root only below a member or an item, where that cannot loop.
func (g generator) schema(depth int, below bool) string {
	if below && g.IntN(8) == 0 {
		return `{"$ref":"#"}`
	}
	same := func() string { return g.schema(depth-1, below) }
	inner := func() string { return g.schema(depth-1, true) }
	innerOrNone := func() string { return g.pick(inner(), "false") }
	list := func() string { return "[" + g.several(1, same) + "]" }
	count := func() string { return g.pick("0", "1", "2") }
	value := func() string { return g.value(1) }
	oneOf := func(options ...string) func() string { return func() string { return g.pick(options...) } }
	type keyword struct {
		name  string
		value func() string
	}
	types := oneOf(`"object"`, `"array"`, `"string"`, `"integer"`, `"number"`, `["null","boolean"]`, `["object","array"]`)
	keywords := []keyword{
		{"type", types}, {"enum", func() string { return "[" + value() + `,"z"]` }}, {"minimum", g.number}, {"maximum", g.number},
		{"multipleOf", oneOf("2", "0.5", "0.01", "3")}, {"minLength", count}, {"maxLength", count},
		{"pattern", oneOf(`"^a"`, `"b$"`, `"^.$"`, `"^(a|b)*$"`)}, {"minItems", count}, {"maxItems", count}, {"uniqueItems", oneOf("true")},
		{"minProperties", count}, {"maxProperties", count}, {"required", oneOf(`["a"]`, `["b","é"]`)},
	}
	if g.modern {
		keywords = append(keywords, keyword{"const", value}, keyword{"exclusiveMinimum", g.number}, keyword{"maxContains", count},
			keyword{"dependentRequired", oneOf(`{"a":["b"]}`)})
	}
	if depth > 0 {
		keywords = append(keywords[g.IntN(2)*len(keywords):], []keyword{
			{"properties", func() string { return g.members(inner) }}, {"additionalProperties", innerOrNone}, {"items", inner},
			{"patternProperties", func() string { return `{"^a":` + inner() + "}" }}, {"allOf", list}, {"anyOf", list}, {"oneOf", list}, {"not", same},
		}...)
	}
	if depth > 0 && g.IntN(6) == 0 {
		// Inheritance has a path of its own through the validator.
		parent := func() string { return `{"properties":` + g.members(inner) + g.pick("", `,"required":["a"]`) + "}" }
		return `{"allOf":[` + g.several(2, parent) + "]}"
	}
	if depth > 0 && g.IntN(10) == 0 {
		// So has a choice between tagged objects.
		tagged := func() string {
			return `{"required":["a"],"properties":{"a":{"enum":[` + g.pick(`""`, `"a"`, `"ab"`, `"bbb"`) + `]},"b":` + inner() + "}}"
		}
		return `{"oneOf":[` + g.several(1, tagged) + "]}"
	}
	if depth > 0 && g.modern {
		keywords = append(keywords, []keyword{
			{"prefixItems", func() string { return "[" + g.several(1, inner) + "]" }}, {"contains", inner}, {"propertyNames", inner},
			{"if", func() string { return same() + `,"then":` + same() + `,"else":` + same() }},
			{"dependentSchemas", func() string { return g.members(same) }}, {"unevaluatedProperties", innerOrNone}, {"unevaluatedItems", innerOrNone},
		}...)
	}
	var chosen []string
	for _, i := range g.Perm(len(keywords))[:1+g.IntN(3)] {
		chosen = append(chosen, fmt.Sprintf("%q:%s", keywords[i].name, keywords[i].value()))
	}
	return "{" + strings.Join(chosen, ",") + "}"
}

func decode(tb testing.TB, text string) any {
	tb.Helper()
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		tb.Fatal(text, err)
	}
	return value
}

func TestAgreesWithAnIndependentValidator(t *testing.T) {
	var v schema.Validator
	verdicts := map[schema.Verdict]int{}
	for seed := range uint64(3000) {
		g := generator{rand.New(rand.NewPCG(seed, 1)), seed%2 == 0}
		text, dialect, library := g.schema(1+int(seed%3), false), schema.Draft2020, jsonschema.NewCompiler()
		if !g.modern {
			dialect = schema.Draft4
			library.DefaultDraft(jsonschema.Draft4)
		}
		if err := library.AddResource("urn:test", decode(t, text)); err != nil {
			t.Fatal(err)
		}
		ours, theirs := compile(t, dialect, text), library.MustCompile("urn:test")
		for range 40 {
			body := g.value(3)
			want := map[bool]schema.Verdict{true: schema.Valid, false: schema.Invalid}[theirs.Validate(decode(t, body)) == nil]
			if got := v.Validate(ours, []byte(body), schema.Reply); strings.HasPrefix(got.Reason, "the enum ") {
				// An enum at odds with its type judges nothing, on purpose.
				continue
			} else if got.Verdict != want {
				t.Fatalf("seed %d: %s\n%s: got %+v, want %v", seed, text, body, got, want)
			}
			verdicts[want]++
		}
	}
	if min(verdicts[schema.Valid], verdicts[schema.Invalid]) < 20_000 {
		t.Errorf("the bodies are lopsided: %v", verdicts)
	}
}

// FuzzValidate holds that no schema and no body cause a panic, and that a body is JSON exactly when
// encoding/json says so.
func FuzzValidate(f *testing.F) {
	for seed := range uint64(20) {
		g := generator{rand.New(rand.NewPCG(seed, 2)), true}
		f.Add(g.schema(2, false), []byte(g.value(3)))
	}
	f.Fuzz(func(t *testing.T, text string, body []byte) {
		if !json.Valid([]byte(text)) || strings.Count(text, "[")+strings.Count(text, "{") > 400 {
			text = "{}"
		}
		for _, d := range []schema.Direction{schema.Reply, schema.Request} {
			r := new(schema.Validator).Validate(compile(t, schema.Draft2020, text), body, d)
			isJSON := json.Valid(bytes.TrimPrefix(body, []byte("\ufeff")))
			if isJSON == (r.Verdict == schema.NotJSON) && r.Verdict != schema.Unusable && r.Verdict != schema.KeyHidden {
				t.Errorf("got %v", r.Verdict)
			}
			for _, violation := range r.Violations {
				if !utf8.ValidString(violation.String()) {
					t.Errorf("%q is not UTF-8", violation)
				}
			}
		}
	})
}
