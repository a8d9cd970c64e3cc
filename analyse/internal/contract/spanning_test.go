package contract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/run"
)

func expectRoutes(t *testing.T, r *contract.Router, cases map[string]string) {
	t.Helper()
	for request, want := range cases {
		if got := routed(r, request); got != want {
			t.Errorf("%s: got %q, want %q", request, got, want)
		}
	}
}

func TestParametersThatSpanSegments(t *testing.T) {
	d := parse(t, `
openapi: 3.0.3
paths:
  /static/**: {get: {}}
  /keys/{key+}: {get: {parameters: [{name: key, in: path}]}}
  /keys/{key+}/acl: {get: {parameters: [{name: key+, in: path}]}}
  /refs/{ref}: {get: {parameters: [{name: ref, in: path, x-multi-segment: true}]}}
  /v1/{name=shelves/*}:stop: {get: {parameters: [{name: name, in: path}]}}
  /v2/{name}: {get: {parameters: [{name: name, in: path, schema: {pattern: "racks/[^/]+/crates/[^/]+"}}]}}
  /v2/{name_1}: {get: {parameters: [{name: name_1, in: path, schema: {pattern: "^racks/[^/]+$"}}]}}
  /one/{name}: {get: {parameters: [{name: name, in: path, schema: {pattern: "[^/]+"}}]}}
`)
	if len(d.Issues) > 0 {
		t.Errorf("issues: %v", d.Issues)
	}
	r := d.Router(nil)
	expectRoutes(t, r, map[string]string{
		"GET /static/a/b.js": "GET /static/**", "GET /keys/a": "GET /keys/{key+}", "GET /keys/a/b": "GET /keys/{key+}",
		"GET /keys/a/b/acl": "GET /keys/{key+}/acl", "GET /keys/": "", "GET /refs/heads/main": "GET /refs/{ref}",
		"GET /v1/shelves/7:stop": "GET /v1/{name=shelves/*}:stop", "GET /v1/books/7:stop": "",
		"GET /v2/racks/1/crates/2": "GET /v2/{name}", "GET /v2/racks/1": "GET /v2/{name_1}", "GET /v2/racks/1/x": "",
		"GET /v2/odd": "GET /v2/{name}", "GET /one/a/b": "",
		"GET /keys" + strings.Repeat("/a", 100_000): "",
	})
	if value, certain := r.Route("GET", "/keys/a%20b/c/acl").Parameter("key"); value != "a%20b/c" || !certain {
		t.Errorf("the key is %q, certain: %t", value, certain)
	}
}

func TestAQueryInTheKeyChoosesTheOperation(t *testing.T) {
	d := parse(t, `
swagger: "2.0"
x-ms-paths: {"/boxes?view=stats": {get: {}}, "/boxes?view=stats&full": {get: {}}}
paths: {/boxes: {get: {}}, "/beta?beta=true": {get: {}}, "/#Action=List": {get: {}}, "/#Action=Get": {get: {}}}
`)
	expectRoutes(t, d.Router(nil), map[string]string{
		"GET /boxes": "GET /boxes", "GET /boxes?view=other": "GET /boxes", "GET /boxes?a=1&view=stats": "GET /boxes?view=stats",
		"GET /boxes?full=1&view=stats": "GET /boxes?view=stats&full", "GET /beta": "GET /beta?beta=true",
		"GET /?Action=Get": "GET /#Action=Get",
	})
}

func TestAnOperationForAnyMethod(t *testing.T) {
	d := parse(t, "{openapi: 3.0.3, paths: {/a: {x-amazon-apigateway-any-method: {}, options: {}}}}")
	expectRoutes(t, d.Router(nil), map[string]string{"GET /a": "ANY /a", "PURGE /a": "ANY /a", "OPTIONS /a": "OPTIONS /a"})
}

func TestAMethodOnAnotherServerIsNotUndeclared(t *testing.T) {
	d := parse(t, "{openapi: 3.0.3, paths: {/a: {post: {}, get: {servers: [{url: /v4}]}}}}")
	expectRoutes(t, d.Router(nil), map[string]string{"GET /v4/a": "GET /a", "GET /a": "", "PUT /a": "only /a"})
}

func TestHabitsAreLearntFromWhatWasServed(t *testing.T) {
	d := parse(t, `
openapi: 3.0.3
paths:
  /Orders: {get: {}}
  /files/{name}: {get: {}}
  /notes/{path}: {get: {}}
  /pets/{id}: {get: {parameters: [{name: id, in: path, schema: {type: integer}}]}}
`)
	for traffic, want := range map[string]string{
		`/orders 200 []`:   "{true []}",
		`/orders 404 {}`:   "{false []}",
		`/pets/1/2 200 {}`: "{false []}",
		`/files/a 200 {"size":1}, /files/dir/a 200 {"size":2}`:     "{false [/files/{name}]}",
		`/files/dir/b 200 {"name":"dir/b"}`:                        "{false [/files/{name}]}",
		`/files/a 200 {"size":1}, /files/a/archive 200 {"size":1}`: "{false []}",
		`/files/a 200 {"size":1}, /files/a/a 200 {"owner":1}`:      "{false []}",
		`/notes/a/b 200 text`:                                      "{false [/notes/{path}]}",
		`/notes/a 200 {"text":1}, /notes/a/history 200 []`:         "{false []}",
	} {
		survey := d.SurveyHabits(nil)
		for line := range strings.SplitSeq(traffic, ", ") {
			x := &run.Exchange{Method: "GET"}
			if _, err := fmt.Sscan(line, &x.Target, &x.Status, &x.Reply.Body); err != nil {
				t.Fatal(err)
			}
			survey.Add(x)
		}
		if got := fmt.Sprint(survey.Habits()); got != want {
			t.Errorf("%s: got %s, want %s", traffic, got, want)
		}
	}
	r := d.RouterWith(nil, contract.Habits{AnyCase: true})
	for status, want := range map[int]bool{200: true, 500: true, 404: false} {
		route := r.RouteExchange(&run.Exchange{Method: "GET", Target: "/FILES/Ab", Status: status})
		if name, _ := route.Parameter("name"); (name == "Ab") != want {
			t.Errorf("%d: the name is %q", status, name)
		}
	}
}

func TestACatchAllLeavesAPathInAnotherCaseToItsOperation(t *testing.T) {
	d := parse(t, `
openapi: 3.0.3
paths:
  /{id+}: {get: {responses: {200: {content: {"*/*": {schema: {properties: {id: {}}}}}}}}}
  /stockrooms/{room}: {get: {responses: {200: {content: {"*/*": {schema: {properties: {room: {}}}}}}}}}
`)
	for body, want := range map[string]string{`{"room":1}`: "/stockrooms/{room}", `{"id":1}`: "/{id+}", `{}`: "/{id+}"} {
		x := &run.Exchange{Method: "GET", Target: "/stockRooms/7", Status: 200}
		x.Reply = run.Message{Headers: run.Headers("Content-Type: application/json\r\n"), Body: []byte(body)}
		survey := d.SurveyHabits(nil)
		survey.Add(x)
		if got := d.RouterWith(nil, survey.Habits()).RouteExchange(x).Path.Template; got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}

func TestHostsOfTheDocument(t *testing.T) {
	d := declaring(t, "[{url: 'https://API.test:443/v1'}, {url: 'http://localhost:8080'}, {url: 'https://{t}.shop.test'}, {url: 'http://{any}'}]")
	for origin, want := range map[string]bool{
		"https://api.test": true, "http://localhost:8080": true, "https://a.shop.test": true,
		"http://localhost:3000": false, "https://www.test": false,
	} {
		if d.NamesHost(origin) != want {
			t.Errorf("%s: want %t; the hosts are %q", origin, want, d.Hosts)
		}
	}
}
