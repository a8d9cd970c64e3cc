package usage

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
)

// call is an exchange whose bodies, where there are any, are JSON.
func call(route, sent string, status int, received string) *run.Exchange {
	message := func(body string) run.Message {
		m := run.Message{HeadersState: run.Whole, BodyState: run.Whole, Body: []byte(body)}
		if body != "" {
			m.Headers = run.Headers("Content-Type: application/json\n")
		}
		return m
	}
	method, target, _ := strings.Cut(route, " ")
	return &run.Exchange{
		Method: method, Target: target, Request: message(sent), Outcome: run.Answered, Status: status, Reply: message(received),
	}
}

func expectRows(t *testing.T, tally *Tally, keep func(Row) bool, want ...string) {
	t.Helper()
	var got []string
	for row := range tally.Rows {
		if name := row.Name; keep(row) {
			if row.Kind == Operation {
				name = row.Method + " " + row.Template
			}
			got = append(got, fmt.Sprintf("%s %d/%d", name, row.Succeeded, row.Sent))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func undeclared(row Row) bool { return !row.Declared }

const trees = `
openapi: 3.0.3
paths:
  /trees:
    post:
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Tree"}}}}
      responses: {"201": {content: {application/json: {schema: {properties: {id: {}, extra: {type: object}}}}}}}
  /trees/{name}:
    get: {parameters: [{name: name, in: path}], responses: {"200": {description: one}}}
components:
  schemas:
    Tree:
      properties:
        id: {readOnly: true}
        top: {$ref: "#/components/schemas/Spot"}
        foot: {$ref: "#/components/schemas/Spot"}
        shoots: {type: array, items: {nullable: true, allOf: [{$ref: "#/components/schemas/Tree"}]}}
        crop: {oneOf: [{$ref: "#/components/schemas/Nut"}, {type: string}]}
    Spot: {properties: {x: {}}}
    Nut: {type: object, properties: {shell: {}}}
`

func TestMembersAreCountedAtAnyDepthAndARecursiveSchemaOnce(t *testing.T) {
	tally := tallyOf(trees, Everything,
		call("POST /trees", `{"id":1,"top":{"x":1},"shoots":[{"top":{"x":2},"shoots":[{"crop":{"shell":1}}]}]}`, 201, `{}`),
		call("POST /trees", `{"top":{},"crop":"plum"}`, 400, ""))
	expectRows(t, tally, func(row Row) bool { return row.Kind == RequestMember || row.Kind == RequestAlternative },
		"top 1/2", "foot 0/0", "shoots 1/1", "crop 1/2", "top.x 1/1", "foot.x 0/0",
		"crop(Nut) 1/1", "crop(2) 0/1", "crop(Nut).shell 1/1")
}

func TestSchemasThatAllReferToOneAnotherStayFew(t *testing.T) {
	const schemas = 30
	text := "openapi: 3.0.3\npaths: {/a: {get: {responses: {200: {content: {application/json: {schema: {$ref: '#/s/0'}}}}}}}}\ns:\n"
	for i := range schemas {
		text += fmt.Sprintf("  %d:\n    properties:\n", i)
		for k := range schemas {
			text += fmt.Sprintf("      m%d: {$ref: '#/s/%[1]d'}\n", k)
		}
	}
	if n := tallyOf(text, Everything).Criteria()[ReplyMember].Declared; n < schemas*schemas || n > mostExpanded*schemas {
		t.Errorf("%d members", n)
	}
}

func TestOnlyWhatWasServedIsAGap(t *testing.T) {
	broken := call("POST /trees?probe=1", "", 201, "")
	broken.Intent = run.RefusalExpected
	tally := tallyOf(trees, Everything, broken,
		call("POST /trees?dry=1", `{"top":{"z":1}}`, 201, `{"id":1,"age":2,"extra":{"any":1}}`),
		call("POST /trees?junk=1", `{"junk":1}`, 422, `{}`),
		call("POST /trees", `{"\u0000":1,"qZ":1}`, 201, ""),
		call("POST /trees", "", 500, ""),
		call("POST /trees/oak/prune", "", 204, ""),
		call("POST /trees/elm/prune", "", 204, ""),
		call("POST /trees/elm/junk", "", 404, ""),
		call("OPTIONS /trees", "", 200, ""),
		call("HEAD /trees/oak", "", 200, ""))
	expectRows(t, tally, undeclared, "POST /trees/{name}/prune 2/2", "dry 1/1", "age 1/1", "top.z 1/1", "422 0/1")
}

func TestPathsAreFoldedByWhatTheRunShows(t *testing.T) {
	var calls []*run.Exchange
	for _, line := range []string{
		"POST /projects/7/archive", "POST /projects/p8/archive", "GET /s3", "POST /trees/import",
		"GET /teams/red/members", "GET /teams/blue/members", "GET /teams/green/members",
		"POST /jobs/start", "POST /jobs/stop", "POST /jobs/pause",
	} {
		calls = append(calls, call(line, "", 200, `{"ok":true}`))
	}
	calls = append(calls, call("GET /users/ann/posts", "", 200, `[]`), call("GET /users/ann", "", 200, `{"login":"ann"}`))
	expectRows(t, tallyOf(trees, Everything, calls...), undeclared,
		"POST /jobs/pause 1/1", "POST /jobs/start 1/1", "POST /jobs/stop 1/1", "POST /projects/{id}/archive 2/2",
		"GET /s3 1/1", "GET /teams/{id}/members 3/3", "POST /trees/import 1/1",
		"GET /users/{id} 1/1", "GET /users/{id}/posts 1/1")
}

func TestEverNewNamesAreNeitherKeptNorGaps(t *testing.T) {
	var calls []*run.Exchange
	for i := range 3 * mostNames {
		word := strings.Map(func(c rune) rune { return c - '0' + 'a' }, fmt.Sprint(i))
		body := fmt.Sprintf(`{"steady":1,"m%s":1}`, word)
		calls = append(calls, call("POST /trees?q"+word+"=1", body, 201, body), call("GET /x"+word+"/y"+word, "", 200, ""))
	}
	tally := tallyOf(trees, WithShapes, calls...)
	if kept := mostKept - tally.left; kept > 5*mostNames {
		t.Errorf("%d things are kept", kept)
	}
	expectRows(t, tally, undeclared, "GET /{id}/{id} 1500/1500", "steady 1500/1500", "steady 1500/1500")
}

func TestWhatWasNotRecordedIsUnknown(t *testing.T) {
	tally := tallyOf(trees, Everything, &run.Exchange{Method: "POST", Target: "/trees", Status: 201})
	for row := range tally.Rows {
		if row.Kind == RequestMember && !row.Unknown || row.Kind == Status && row.Unknown {
			t.Errorf("%+v", row)
		}
	}
}

func TestAFieldCountsForTheParameterThatItBelongsTo(t *testing.T) {
	const document = `
openapi: 3.0.3
paths:
  /trees:
    get:
      parameters:
        - {name: page, in: query}
        - {name: "page[size]", in: query}
        - {name: age, in: query, schema: {type: integer}}
        - {name: near, in: query, style: deepObject, schema: {type: object}}
        - {name: crop, in: query, content: {application/json: {schema: {items: {enum: [nut, plum]}}}}}
      responses: {200: {description: all}}
`
	tally := tallyOf(document, Everything, call(`GET /trees?page[size]=1&age[over]=2&near[x]=3&crop=["nut"]`, "", 200, ""))
	expectRows(t, tally, func(row Row) bool { return row.Kind == Parameter || row.Kind == ParameterValue },
		"page 0/0", "page[size] 1/1", "age 0/0", "near 1/1", "crop 1/1", "crop 1/1", "crop 0/0", "age[over] 1/1")
}

func TestAMaskedValueAndTheFieldsOfALostFormAreUnknown(t *testing.T) {
	const document = `
swagger: "2.0"
paths:
  /trees:
    post: {parameters: [{name: mode, in: query, enum: [fast]}, {name: age, in: formData}]}
`
	x := call("POST /trees?mode="+run.Mask, "", 200, "")
	x.Request.BodyState = run.NotRecorded
	expectRows(t, tallyOf(document, Everything, x), func(row Row) bool { return row.Unknown }, "mode 0/0", "age 0/0")
}

const grafts = `
openapi: 3.0.3
paths:
  /grafts:
    post:
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              allOf: [{properties: {id: {type: integer}}}, {properties: {id: {readOnly: true}}}]
              oneOf:
                - properties: {way: {enum: [bud]}, buds: {type: integer}, at: {type: object, properties: {x: {}}}}
                - properties: {way: {enum: [whip]}, tape: {type: string}}
      responses: {200: {description: done}}
`

func formCall(route, sent string) *run.Exchange {
	x := call(route, sent, 200, "")
	x.Request.Headers = run.Headers("Content-Type: application/x-www-form-urlencoded\n")
	return x
}

func TestAFormCountsForItsAlternative(t *testing.T) {
	tally := tallyOf(grafts, Everything, formCall("POST /grafts", `way=bud&buds=2&at={"x":1}&wax=1`))
	expectRows(t, tally, func(row Row) bool { return row.Kind == RequestMember || row.Kind == RequestAlternative },
		"(1) 1/1", "(2) 0/0", "(1).way 1/1", "(1).buds 1/1", "(1).at 1/1", "(2).way 0/0", "(2).tape 0/0",
		"(1).at.x 1/1", "(1).wax 1/1")
}
