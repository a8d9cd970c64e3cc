package usage

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/run"
)

func parse(text string) *contract.Document {
	d, err := contract.Parse(&run.Document{Root: "api.yaml", Files: map[string][]byte{"api.yaml": []byte(text)}})
	if err != nil {
		panic(err)
	}
	return d
}

const shop = `
openapi: 3.0.3
paths:
  /items:
    parameters:
      - $ref: "#/components/parameters/size"
    get:
      parameters:
        - {name: open, in: query, schema: {type: boolean}}
        - {name: tags, in: query, explode: false, schema: {type: array, items: {enum: [a, b, c]}}}
        - {name: X-Trace, in: header}
        - {name: theme, in: cookie}
      responses:
        "200": {content: {application/json: {}, text/*: {}}}
        4XX: {content: {application/json: {}}}
        default: {description: other}
    post:
      requestBody: {content: {application/json: {}, text/csv: {}}}
      responses: {"201": {description: made}}
  /items/{id}:
    get:
      parameters: [{name: id, in: path, schema: {enum: [x]}}]
      responses: {"200": {description: one}}
  /never:
    get: {responses: {"200": {description: none}}}
components:
  parameters:
    size: {name: size, in: query, schema: {enum: [1, 2.5]}}
`

func exchange(method, target, headers string, status int, replyType string) *run.Exchange {
	return &run.Exchange{
		Method: method, Target: target, Status: status,
		Request: run.Message{Headers: run.Headers(headers)}, Reply: run.Message{Headers: run.Headers("content-type: " + replyType + "\n")},
	}
}

func tallyOf(document string, depth Depth, exchanges ...*run.Exchange) *Tally {
	d := parse(document)
	tally, router := NewTally(d, depth), d.Router(nil)
	for i, x := range exchanges {
		route := router.RouteExchange(x)
		tally.Add(x, route.Path, route.Operation, Moment{Request: int64(i + 1)})
	}
	return tally
}

// shares gives the eight criteria, which must be the same at every depth.
func shares(document string, exchanges ...*run.Exchange) string {
	var byDepth []string
	for _, depth := range []Depth{OnlyCriteria, Everything, WithShapes} {
		criteria := tallyOf(document, depth, exchanges...).Criteria()
		var cells []string
		for _, kind := range Criteria() {
			if c := criteria[kind]; c.Known() {
				cells = append(cells, fmt.Sprint(len(c.First), "/", c.Declared))
			} else {
				cells = append(cells, "?")
			}
		}
		byDepth = append(byDepth, strings.Join(cells, " "))
	}
	return strings.Join(slices.Compact(byDepth), " or ")
}

func TestTheEightCriteria(t *testing.T) {
	got := shares(shop,
		exchange("GET", "/items?size=1.0&size=2.50&open=&tags=a,c", "x-trace: 1\nCookie: a=b; theme=dark\n", 200, "text/plain; charset=utf-8"),
		exchange("GET", "/items?open=true", "", 404, "application/json"),
		exchange("GET", "/items", "", 500, "image/png"),
		exchange("POST", "/items", "Content-Type: Application/JSON; charset=utf-8\nsize: 1\n", 0, ""),
		exchange("TRACE", "/items/7", "", 405, ""),
		exchange("GET", "/unknown", "", 200, ""))
	if want := "2/3 2/4 5/6 5/9 1/2 2/2 3/6 2/5"; got != want {
		t.Errorf("%s, want %s", got, want)
	}
}

func TestALogWithoutHeadersLeavesSomeUnknown(t *testing.T) {
	got := shares(shop, &run.Exchange{Method: "GET", Target: "/items?open=true", Status: 200}, &run.Exchange{Method: "POST", Target: "/items", Status: 201})
	if want := "1/3 2/4 ? 1/9 ? ? 2/6 2/5"; got != want {
		t.Errorf("%s, want %s", got, want)
	}
}

func TestSwaggersFormFieldsAreParameters(t *testing.T) {
	x := exchange("POST", "/a", "Content-Type: application/x-www-form-urlencoded\n", 200, "text/plain")
	x.Request.Body = []byte("public=false")
	x.Request.BodyState = run.Whole
	got := shares(`
swagger: "2.0"
paths:
  /a:
    post:
      consumes: [application/x-www-form-urlencoded]
      parameters: [{name: public, in: formData, type: boolean}, {name: note, in: formData, type: string}]
      responses: {"200": {description: x, schema: {type: string}}}
`, x)
	if want := "1/1 1/1 1/2 1/2 1/1 0/0 1/1 1/1"; got != want {
		t.Errorf("%s, want %s", got, want)
	}
}
