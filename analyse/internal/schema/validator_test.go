package schema_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// outcome is the verdict or, for an invalid body, its violations.
func outcome(s *schema.Schema, body string, d schema.Direction) string {
	r := new(schema.Validator).Validate(s, []byte(body), d)
	if r.Verdict != schema.Invalid {
		return r.Verdict.String() + map[bool]string{true: ", doubtful"}[r.Doubtful]
	}
	var lines []string
	for _, v := range r.Violations {
		lines = append(lines, v.String())
	}
	return strings.Join(lines, "; ")
}

func expect(t *testing.T, dialect schema.Dialect, d schema.Direction, text string, cases map[string]string) {
	t.Helper()
	s := compile(t, dialect, text)
	for body, want := range cases {
		if got := outcome(s, body, d); got != want {
			t.Errorf("%.200s\n%.200s: got %q, want %q", text, body, got, want)
		}
	}
}

func replies(t *testing.T, text string, cases map[string]string) {
	t.Helper()
	expect(t, schema.OpenAPI30, schema.Reply, text, cases)
}

func TestOneWayMembers(t *testing.T) {
	const members = "properties: {pin: {writeOnly: true}, id: {$ref: '#/x-id'}}"
	for _, text := range []string{
		"{x-id: {readOnly: true}, required: [pin, id], " + members + "}",
		"{x-id: {readOnly: true}, allOf: [{" + members + "}, {required: [pin, id]}]}",
		"{x-id: {readOnly: true}, allOf: [{" + members + "}], required: [pin, id]}",
	} {
		replies(t, text, map[string]string{`{"id":1}`: "valid", `{"id":1,"pin":2}`: "valid", `{}`: "/id: expected a required member, found none"})
		expect(t, schema.OpenAPI30, schema.Request, text, map[string]string{
			`{"pin":1}`: "valid", `{"id":1,"pin":2}`: "valid, doubtful", `{}`: "/pin: expected a required member, found none",
		})
	}
	body := []byte(`[{}, {"pin": 7}]`)
	r := new(schema.Validator).Validate(compile(t, schema.OpenAPI30, "items: {properties: {pin: {writeOnly: true}}}"), body, schema.Reply)
	if got := schema.PointerAt(body, r.Misplaced); got != "/1/pin" {
		t.Errorf("the writeOnly member is at %q", got)
	}
}

func TestNullableFollowsTheDialect(t *testing.T) {
	const refused = "/0/nick: expected a string, found null"
	for _, c := range []struct {
		dialect       schema.Dialect
		keyword, want string
	}{
		{schema.OpenAPI30, "nullable", "valid"}, {schema.OpenAPI30, "deprecated", refused}, {schema.Swagger2, "x-nullable", "valid"},
		{schema.Swagger2, "nullable", refused}, {schema.Draft2020, "nullable", refused},
	} {
		for _, nick := range []string{"type: string", "$ref: '#/x-text'", "allOf: [{type: string}]"} {
			text := "{x-text: {type: string}, items: {properties: {nick: {" + nick + ", " + c.keyword + ": true}}}}"
			expect(t, c.dialect, schema.Reply, text, map[string]string{`[{"nick":null}]`: c.want})
		}
	}
}

func TestRecursiveSchema(t *testing.T) {
	replies(t, "properties: {kids: {type: array, items: {$ref: '#'}}}", map[string]string{
		`{"kids":[{"kids":[]}]}`: "valid", `{"kids":[{"kids":3}]}`: "/kids/0/kids: expected an array, found 3",
	})
}

func TestPatterns(t *testing.T) {
	for _, c := range [][3]string{
		{`^(?!tmp)\w+$`, `abc`, `tmp1`}, {`^a{1,2000}$`, `aa`, `ab`}, {`^(.)\1$`, `éé`, `ab`}, {`^a$`, `a`, `a\n`},
		{`^.$`, `\ud83d\ude00`, `\r`}, {`^[\w-\.]+\_(?=x)x$`, `a-._x`, `a+_x`}, {`^\p{L}+$`, `é`, `1`}, {`\Aab\z`, `ab`, `Aabz`},
		{`(?i)^abc$`, `ABC`, `ABD`}, {`^[^]$`, `\n`, `ab`}, {`^\u00e9\s$`, `é\u00a0`, `e `}, {`\bcat\b`, `a cat.`, `cats`}, {`^[[\]]+$`, `][`, `a`},
		{`^(a+)+$`, `aaa`, strings.Repeat("a", 200) + "!"},
	} {
		s := compile(t, schema.OpenAPI30, "pattern: '"+c[0]+"'")
		if good, bad := outcome(s, `"`+c[1]+`"`, schema.Reply), outcome(s, `"`+c[2]+`"`, schema.Reply); good != "valid" || !strings.Contains(bad, "a match for") {
			t.Errorf("%s: got %q and %q", c[0], good, bad)
		}
	}
	for _, foreign := range []string{`^[a-z&&[^b]]+$`, `^[a-c[x-z]]+$`, `^[[:alpha:]]+$`} {
		replies(t, "pattern: '"+foreign+"'", map[string]string{`"ac"`: "unusable"})
	}
	replies(t, `pattern: '^(?=a)(a+)+\1$'`, map[string]string{`"` + strings.Repeat("a", 200) + `!"`: "unusable"})
}

func TestNumbersAreExact(t *testing.T) {
	replies(t, "multipleOf: 0.01", map[string]string{
		"0.07": "valid", "1e999999999": "valid", "0.071": "the body: expected a multiple of 0.01, found 0.071",
	})
	replies(t, "maximum: 9007199254740992", map[string]string{
		"9007199254740992.000": "valid", "9007199254740993": "the body: expected at most 9007199254740992, found 9007199254740993",
	})
	replies(t, "multipleOf: 12345678901234567890123", map[string]string{
		"24691357802469135780246": "valid", "7": "the body: expected a multiple of 12345678901234567890123, found 7",
	})
	replies(t, "type: integer", map[string]string{"1.0": "the body: expected an integer, found 1.0"})
	expect(t, schema.Draft2020, schema.Reply, "type: integer", map[string]string{"1.0": "valid", "12e-1": "the body: expected an integer, found 12e-1"})
}

func TestOnlyRequestsHaveTheirFormatsChecked(t *testing.T) {
	const text = "properties: {n: {format: int32}, at: {format: date-time}}"
	replies(t, text, map[string]string{`{"n":2147483648,"at":"noon"}`: "valid"})
	expect(t, schema.OpenAPI30, schema.Request, text, map[string]string{
		`{"n":2147483647,"at":"2020-01-01T00:00:00Z"}`: "valid",
		`{"n":2147483648,"at":"noon"}`:                 `/n: expected the format int32, found 2147483648; /at: expected the format date-time, found "noon"`,
	})
}

func TestNotJSON(t *testing.T) {
	replies(t, "type: object", map[string]string{
		"{} trailing": "notJson", "{}{}": "notJson", "": "notJson", `{"a":1,}`: "notJson", "[1": "notJson", "NaN": "notJson",
		"\ufeff {}\r\n": "valid", `{"a":REDACTED-AUTH.1}`: "keyHidden",
	})
}

func TestMaskingNeverMakesAFault(t *testing.T) {
	replies(t, `
required: [key]
additionalProperties: false
properties:
  key: {type: string, maxLength: 3, pattern: '^k', enum: [k]}
  n: {type: integer}
  choice: {oneOf: [{enum: [a]}, {enum: [b]}]}
  list: {uniqueItems: true, maxItems: 2}`, map[string]string{
		`{"key":"REDACTED-AUTH.1"}`:                            "keyHidden",
		`{"REDACTED-AUTH.1":1}`:                                "keyHidden",
		`{"key":"REDACTED-AUTH.1","choice":"c"}`:               `/choice: expected one of 2 alternatives, found "c", which fits none`,
		`{"key":"k","list":["REDACTED-AUTH","REDACTED-AUTH"]}`: "keyHidden",
		`{"key":"k","n":"REDACTED-AUTH.1"}`:                    `/n: expected an integer, found "REDACTED-AUTH.1"`,
		`{"list":["REDACTED-AUTH",1,2]}`:                       "/list: expected at most 2 items, found 3; /key: expected a required member, found none",
		`{"key":"k","x":"REDACTED-AUTH"}`:                      `/x: expected no such member, found "REDACTED-AUTH"`,
	})
}

func TestAFlawCostsOnlyTheVerdictsThatDependOnIt(t *testing.T) {
	for _, flaw := range []string{
		"{$ref: '#/nowhere'}", "{$ref: other.yaml}", "{pattern: '('}", "{type: text}", "{minLength: many}", "7",
		"{not: {$ref: '#/nowhere'}}", "{oneOf: [{}, {$ref: '#/nowhere'}]}", "{$ref: '#/properties/a'}", "{allOf: [{$ref: '#/properties/a'}]}",
	} {
		replies(t, "properties: {a: "+flaw+", b: {type: integer}}", map[string]string{
			`{"b":1}`: "valid", `{"a":"x","b":1}`: "unusable", `{"a":"x","b":true}`: "/b: expected an integer, found true",
		})
	}
	replies(t, "anyOf: [{$ref: '#/nowhere'}, {type: string}]", map[string]string{`"x"`: "valid", "1": "unusable"})
	replies(t, "{type: any, required: true, maximum: '3', exclusiveMinimum: 1}", map[string]string{
		"{}": "valid", "4": "the body: expected at most 3, found 4", "1": "the body: expected more than 1, found 1",
	})
}

func TestAChoiceIsExplainedByTheAlternativeThatWasMeant(t *testing.T) {
	replies(t, `
x-pets: {Cat: {type: object, required: [lives]}, Dog: {type: object, required: [bark]}}
oneOf: [{$ref: '#/x-pets/Cat'}, {$ref: '#/x-pets/Dog'}, {type: string, minLength: 2}]
discriminator: {propertyName: kind, mapping: {hound: '#/x-pets/Dog'}}`, map[string]string{
		`{"kind":"Cat"}`:          "/lives: expected a required member, found none",
		`{"kind":"hound"}`:        "/bark: expected a required member, found none",
		`{"kind":"Cat","bark":1}`: "/lives: expected a required member, found none",
		`{}`:                      "the body: expected one of 3 alternatives, found an object, which fits none",
		`{"lives":1,"bark":1}`:    "the body: expected exactly one of 3 alternatives, found an object, which fits 2",
		`"x"`:                     "the body: expected at least 2 characters, found 1",
		`3`:                       "the body: expected an object or a string, found 3",
	})
}

func nest(open, middle, closer string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(closer, depth)
}

// Each of these takes 2^40 steps or more if nothing is remembered.
func TestNothingBlowsUp(t *testing.T) {
	const branch = "{type: object, properties: {a: {$ref: '#'}}, required: [%s]}"
	for _, dialect := range []schema.Dialect{schema.OpenAPI30, schema.Draft2020} {
		text := fmt.Sprintf("{unevaluatedProperties: false, properties: {x: {}}, oneOf: ["+branch+", "+branch+", {type: integer}]}", "x", "y")
		expect(t, dialect, schema.Reply, text, map[string]string{nest(`{"a":`, "1", `,"x":1}`, 300): "valid"})
		if got := outcome(compile(t, dialect, text), nest(`{"a":`, "true", `,"x":1}`, 300), schema.Reply); !strings.Contains(got, "fits none") {
			t.Errorf("got %q", got)
		}
	}
	text := "$ref: '#/s0'\ns40: {type: integer}\n"
	for i := range 40 {
		text += fmt.Sprintf("s%d: {allOf: [{$ref: '#/s%d'}, {$ref: '#/s%[2]d'}]}\n", i, i+1)
	}
	replies(t, text, map[string]string{"1": "valid", "[]": "the body: expected an integer, found an array"})
	dynamic := `{$dynamicAnchor: n, oneOf: [{items: {$dynamicRef: '#n'}, minItems: 2}, {items: {$dynamicRef: '#n'}, maxItems: 1}]}`
	expect(t, schema.Draft2020, schema.Reply, dynamic, map[string]string{"[[]]": "valid", nest("[", "", "]", 50): "unusable"})
}

func TestLimits(t *testing.T) {
	for _, text := range []string{"{}", "items: {$ref: '#'}", "anyOf: [{items: {$ref: '#'}}]", "not: {not: {items: {$ref: '#'}}}"} {
		replies(t, text, map[string]string{
			nest("[", "", "]", schema.MaxDepth): "valid", nest("[", "", "]", schema.MaxDepth+1): "unusable", strings.Repeat("[", 1<<20): "unusable",
		})
	}
	r := new(schema.Validator).Validate(compile(t, schema.OpenAPI30, "items: {type: string}"), []byte("["+strings.Repeat("1,", 99)+"1]"), schema.Reply)
	if len(r.Violations) != schema.MaxViolations {
		t.Errorf("got %d violations", len(r.Violations))
	}
}

func TestAValidBodyAllocatesNothing(t *testing.T) {
	s := compile(t, schema.Draft2020, `
items:
  required: [id]
  allOf: [{properties: {id: {type: number, minimum: 0.5, multipleOf: 0.25}}}]
  properties:
    tags: {uniqueItems: true, items: {oneOf: [{enum: [a, 1, {b: 2}]}, {type: string, pattern: '^é', maxLength: 2}]}}`)
	body := []byte(`[{"tags": ["a", "\u00e9", 1.0, {"b": 2}], "other": [null], "id": 1.75}]`)
	var v schema.Validator
	if n := testing.AllocsPerRun(100, func() { v.Validate(s, body, schema.Reply) }); n != 0 || outcome(s, string(body), schema.Reply) != "valid" {
		t.Errorf("%v allocations", n)
	}
}

func ExampleValidator() {
	file, _ := tree.Parse("pet.yaml", []byte("{required: [name], properties: {age: {type: integer}}}"))
	pet := schema.NewCompiler(tree.NewFiles(file, os.ReadFile), schema.OpenAPI30).Compile(file.Root)

	var v schema.Validator
	for _, violation := range v.Validate(pet, []byte(`{"age": "three"}`), schema.Reply).Violations {
		fmt.Println(violation)
	}
	// Output:
	// /age: expected an integer, found "three"
	// /name: expected a required member, found none
}

func TestAChoiceGoesByTheObjectsOwnTag(t *testing.T) {
	const branch = "{type: object, required: [sort, %s], properties: {part: {$ref: '#'}, sort: {enum: [%s]}}}"
	replies(t, fmt.Sprintf("oneOf: ["+branch+", "+branch+"]", "a", "a", "b", "b"), map[string]string{
		`{"part":{"sort":"a","a":1},"sort":"b","b":1}`: "valid",
		`{"x":"{","sort":"b","b":1}`:                   "valid",
		`{"part":{"sort":"a","a":1},"sort":"b","a":1}`: "the body: expected one of 2 alternatives, found an object, which fits none",
		`{"part":{"sort":"a","a":1},"a":1}`:            "the body: expected one of 2 alternatives, found an object, which fits none",
		`{"part":{"sort":"a","a":1},"sort":`:           "notJson",
	})
}

func TestAnEnumThatNoValueCouldFitJudgesNothing(t *testing.T) {
	replies(t, "{type: integer, enum: ['1', '2']}", map[string]string{"1": "unusable", "true": "the body: expected an integer, found true"})
	replies(t, "{type: array, enum: [a], items: {enum: [a]}}", map[string]string{`["a"]`: "unusable", `["b"]`: `/0: expected "a", found "b"`})
}

func TestWhatAnAPIMayReadOtherwiseIsOnlyDoubtful(t *testing.T) {
	expect(t, schema.OpenAPI30, schema.Request, "properties: {id: {type: integer, readOnly: true}}", map[string]string{`{"id":null}`: "valid, doubtful"})
	const inherited = "{x-pet: {discriminator: {propertyName: kind}}, oneOf: [{allOf: [{$ref: '#/x-pet'}, {properties: {lives: {type: integer}}}]}, {allOf: [{$ref: '#/x-pet'}]}]}"
	expect(t, schema.OpenAPI30, schema.Request, inherited, map[string]string{`{"kind":"Cat","lives":9}`: "valid, doubtful"})
}

func TestALargePatternReadsOnlySoFar(t *testing.T) {
	long := `"` + strings.Repeat("a", 100_000) + `"`
	replies(t, "pattern: '[b-z]{1,1000}@'", map[string]string{long: "unusable"})
	replies(t, "pattern: 'a{1,1000}'", map[string]string{long: "valid"})
	if got := outcome(compile(t, schema.OpenAPI30, "pattern: '^a{1,1000}$'"), long, schema.Reply); !strings.Contains(got, "a match for") {
		t.Errorf("%.100s", got)
	}
}
