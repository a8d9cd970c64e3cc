package contract_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/run"
)

func parse(tb testing.TB, text string) *contract.Document {
	tb.Helper()
	d, err := contract.Parse(&run.Document{Root: "api.yaml", Files: map[string][]byte{"api.yaml": []byte(text)}})
	if err != nil {
		tb.Fatal(err)
	}
	return d
}

// declaring makes a document from its servers and names such as "GET /pets", each on a path of its own.
func declaring(tb testing.TB, servers string, operations ...string) *contract.Document {
	tb.Helper()
	text := "openapi: 3.0.3\nservers: " + servers + "\npaths:\n"
	for _, o := range operations {
		method, path, _ := strings.Cut(o, " ")
		text += fmt.Sprintf("  %q: {%s: {}}\n", path, strings.ToLower(method))
	}
	return parse(tb, text)
}

func routed(r *contract.Router, request string) string {
	method, target, _ := strings.Cut(request, " ")
	switch route := r.Route(method, target); {
	case route.Operation != nil:
		return route.Operation.Name
	case route.Path != nil:
		return "only " + route.Path.Template
	}
	return ""
}

func TestRouting(t *testing.T) {
	operations := []string{
		"GET /t/{a}/jobs/{id}", "GET /t/{a}/jobs/latest", "GET /r/{id}", "GET /r/{id}.csv", "GET /r/{id}:stop", "GET /p/{x},{y}",
		"GET /f/{name}", "GET /u/me", "DELETE /u/{id}", "GET /café", "GET /dir/", "GET /", "GET /a/{x}/c", "GET /{y}/b/c",
	}
	for range 2 {
		r := declaring(t, "[{url: 'https://api.example.com/v1/'}]", operations...).Router(nil)
		for request, want := range map[string]string{
			"GET /v1/t/1/jobs/latest": "GET /t/{a}/jobs/latest", "GET /v1/t/1/jobs/2?x=/y": "GET /t/{a}/jobs/{id}",
			"GET /v1/r/4.csv": "GET /r/{id}.csv", "GET /v1/r/4:stop": "GET /r/{id}:stop", "GET /v1/r/4%3Astop": "GET /r/{id}:stop",
			"GET /v1/r/.csv": "GET /r/{id}", "GET /v1/p/1,2": "GET /p/{x},{y}", "GET /v1/p/1,": "", "GET /v1/p/,2": "",
			"GET /v1/f/a%2Fb": "GET /f/{name}", "GET /v1/f/%zz%": "GET /f/{name}", "GET /v1/f/a/b": "", "GET /v1/f/": "",
			"DELETE /v1/u/me": "DELETE /u/{id}", "HEAD /v1/u/me": "only /u/me", "get /v1/u/me": "only /u/me", "GET /v1/u/m%65": "GET /u/me",
			"GET /v1/caf%C3%A9": "GET /café", "GET /v1/dir/": "GET /dir/", "GET /v1/dir": "", "GET /v1/u/me/": "", "GET /v1/": "GET /",
			"GET /v1/a/b/c": "GET /a/{x}/c", "GET /u/me": "", "GET /v1x/u/me": "", "OPTIONS *": "", "GET ": "",
		} {
			if got := routed(r, request); got != want {
				t.Errorf("%s: got %q, want %q", request, got, want)
			}
		}
		if n := testing.AllocsPerRun(10, func() { r.Route("GET", "/v1/p/%31,2?x") }); n != 0 {
			t.Errorf("%v allocations", n)
		}
		slices.Reverse(operations)
	}
}

func TestPathParameters(t *testing.T) {
	r := declaring(t, "[{url: /v1}]", "GET /f/{dir}/{name}.{type}").Router(nil)
	for target, want := range map[string]string{
		"/v1/f/a%2Fb/c.d": "a%2Fb true c true d true", "/v1/f/a/b%2Ec.d": "a true b%2Ec true d true",
		"/v1/f/a/b%25%2Ec": "a true b%25 true c true", "/v1/f/a/b.c.d": "a true b false c.d false",
	} {
		var got []string
		for _, name := range []string{"dir", "name", "type"} {
			value, certain := r.Route("GET", target).Parameter(name)
			got = append(got, fmt.Sprint(value, " ", certain))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q", target, got)
		}
	}
}

func TestBasePaths(t *testing.T) {
	for servers, want := range map[string][]string{
		"[]": {""}, "[{url: /}]": {""}, "[{url: v1}]": {"/v1"}, "[{url: ./v1.2}]": {"/v1.2"}, "[{url: //h/a/}, {url: 'http://h:1/b'}]": {"/a", "/b"},
		"[{url: api.example.com/a}]": {"/a"}, "[{url: vault.example.com/a}]": {"/a"}, "[{url: v1.2}]": {"/v1.2"},
		"[{url: '{s}://{h}:{p}', variables: {s: {default: http}, h: {default: x}, p: {default: 80}}}]": {""},
		"[{url: 'http://h/{v}', variables: {v: {default: a, enum: [a, b]}}}]":                          {"/a", "/b"},
		"[{url: 'http://h/{tenant}/api', variables: {tenant: {default: demo}}}]":                       {"/demo/api", "/{tenant}/api"},
		"[{url: 'http://h{base}', variables: {base: {default: /a/b}}}]":                                {"/a/b"},
	} {
		if got := declaring(t, servers).BasePaths; !slices.Equal(got, want) {
			t.Errorf("%s: got %q", servers, got)
		}
	}
	d := parse(t, "{openapi: 3.0.3, servers: [{url: /a}], paths: {/x: {servers: [{url: /b}], get: {}, put: {servers: [{url: /c}]}}}}")
	got := []string{routed(d.Router(nil), "GET /b/x"), routed(d.Router(nil), "PUT /c/x"), routed(d.Router(nil), "GET /a/x"), routed(d.Router(new("z/")), "PUT /z/x")}
	if !slices.Equal(got, []string{"GET /x", "PUT /x", "", "PUT /x"}) {
		t.Errorf("got %q", got)
	}
}

func TestServerAddressesPastTheLimitAreAnIssue(t *testing.T) {
	for values, issues := range map[int]int{1024: 0, 1025: 1} {
		enum := "v0"
		for i := 1; i < values; i++ {
			enum += fmt.Sprint(", v", i)
		}
		d := declaring(t, "[{url: '/{v}', variables: {v: {default: v0, enum: ["+enum+"]}}}]", "GET /a")
		if got := slices.DeleteFunc(d.Issues, func(i contract.Issue) bool { return !strings.Contains(i.Message, "addresses") }); len(d.BasePaths) != 1024 || len(got) != issues {
			t.Errorf("%d values gave %d base paths and %v", values, len(d.BasePaths), got)
		}
	}
}

func TestSurvey(t *testing.T) {
	d := declaring(t, "[{url: /v1}]", "GET /pets", "GET /pets/{id}", "GET /owners/{id}/pets", "GET /{anything}")
	for targets, want := range map[string]string{
		"/shop/api/pets /shop/api/pets/1 /shop/api/owners/1/pets /favicon.ico": "/shop/api true",
		"/pets /pets/1":                  " true",
		"/v1/pets /old/pets /old/pets/1": " false",
		"/a /b/c /d/e /x/pets":           " false",
		"":                               " false",
	} {
		s := d.Survey()
		for target := range strings.FieldsSeq(targets) {
			s.Add("GET", target)
		}
		if base, inferred := s.BasePath(); fmt.Sprint(base, " ", inferred) != want {
			t.Errorf("%s: got %q, %t", targets, base, inferred)
		}
	}
}

// FuzzDocument holds that any text is refused or gives a document that can route.
func FuzzDocument(f *testing.F) {
	f.Add(flawed, "/v1/a/1.2")
	f.Add("{swagger: 2, paths: {'/a/{x}.{y}': {get: {parameters: [{in: formData, name: a}], responses: {200: {schema: {}}}}}}}", "/a/1%2E2")
	f.Fuzz(func(t *testing.T, text, target string) {
		d, err := contract.Parse(&run.Document{Root: "f", Files: map[string][]byte{"f": []byte(text)}})
		if err != nil {
			return
		}
		d.Survey().Add("GET", target)
		route := d.Router(nil).Route("GET", target)
		if value, certain := route.Parameter("x"); certain && value == "" {
			t.Error("a parameter is empty")
		}
	})
}

func ExampleRouter() {
	d, _ := contract.Parse(&run.Document{Root: "api.yaml", Files: map[string][]byte{"api.yaml": []byte(`
openapi: 3.1.0
servers: [{url: "https://api.example.com/v1"}]
paths:
  /pets/{id}:
    get: {operationId: getPet, responses: {4XX: {}}}
`)}})
	route := d.Router(nil).Route("GET", "/v1/pets/7?full=true")
	id, _ := route.Parameter("id")
	fmt.Println(route.Operation.Name, id, route.Operation.Response(404).Status)
	// Output: getPet 7 4XX
}

func TestPathsOfOneFormGoByTheirParametersTypes(t *testing.T) {
	paths := []string{
		`"/i/{id}": {get: {parameters: [{name: id, in: path, schema: {type: integer}}]}}`,
		`"/i/{slug}": {get: {parameters: [{name: slug, in: path, schema: {type: string}}]}}`,
	}
	for range 2 {
		d := parse(t, "{openapi: 3.0.3, paths: {"+strings.Join(paths, ", ")+"}}")
		r := d.Router(nil)
		if number, word := routed(r, "GET /i/7"), routed(r, "GET /i/2024-01-31"); number != "GET /i/{id}" || word != "GET /i/{slug}" || len(d.Issues) != 1 {
			t.Errorf("%s, %s, %v", number, word, d.Issues)
		}
		slices.Reverse(paths)
	}
}

func TestTemplatesFromOtherNotations(t *testing.T) {
	if got := routed(declaring(t, "[]", "GET /pets{?limit}").Router(nil), "GET /pets?limit=1"); got != "GET /pets{?limit}" {
		t.Errorf("got %q", got)
	}
	if got := routed(declaring(t, "[{url: '/{base}', variables: {base: {default: api/v1}}}]", "GET /{id}").Router(nil), "GET /static/app.js"); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestParametersChooseAmongEntriesOfOneMediaType(t *testing.T) {
	content := parse(t, `{openapi: 3.0.3, paths: {/a: {get: {responses: {200: {content: {"a/b; v=1": {}, "a/b; v=2": {}, a/b: {}}}}}}}}`).Operations[0].Response(200).Content
	for sent, want := range map[string]string{"a/b;v=2": "a/b; v=2", `A/b; charset=utf-8; V="1"`: "a/b; v=1", "a/b; v=3": "a/b", "a/b": "a/b"} {
		if got := content.Media(sent).Name; got != want {
			t.Errorf("%s: got %s", sent, got)
		}
	}
}
