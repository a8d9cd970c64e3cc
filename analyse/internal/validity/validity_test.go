package validity_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/validity"
	"github.com/rejudge/rejudge/capture/httptext"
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

// request makes a POST from its target, header lines and, after a blank line, its body.
func request(text string) *run.Exchange {
	head, body, _ := strings.Cut(text, "\n\n")
	target, headers, _ := strings.Cut(head+"\n", "\n")
	return &run.Exchange{Method: "POST", Target: target, Request: run.Message{
		Headers: run.Headers(headers), HeadersState: run.Whole, Body: []byte(body), BodyState: run.Whole,
	}}
}

// judge returns an invalid request's flaw, and any other's verdict.
func judge(d *contract.Document, x *run.Exchange) string {
	j := new(validity.Checker).Check(d.Operations[0], d.Router(nil).Route(x.Method, x.Target), x)
	if j.Verdict == validity.Invalid {
		return j.Flaw
	}
	return j.Verdict.String()
}

func expect(t *testing.T, document string, cases map[string]string) {
	t.Helper()
	d := parse(t, document)
	for text, want := range cases {
		if got := judge(d, request(text)); got != want {
			t.Errorf("%s\n%q: got %q, want %q", document, text, got, want)
		}
	}
}

func withParameter(path, parameter string) string {
	return fmt.Sprintf("{openapi: 3.0.3, paths: {%q: {post: {parameters: [{name: c, %s}]}}}}", path, parameter)
}

const (
	digit  = "{type: integer, minimum: 0, maximum: 9}"
	digits = "{type: array, minItems: 2, items: " + digit + "}"
	colour = "{type: object, required: [R, G], properties: {R: " + digit + ", G: " + digit + "}}"
)

// Each style's text is valid with a 2 in it, and invalid with 22.
func TestEveryStyle(t *testing.T) {
	for _, c := range []struct {
		in, style             string
		explode               bool
		scalar, array, object string
	}{
		{"path", "simple", false, "/p/2", "/p/1,2", "/p/R,1,G,2"},
		{"path", "simple", true, "/p/2", "/p/1,2", "/p/R=1,G=2"},
		{"path", "label", false, "/p/.2", "/p/.1,2", "/p/.R,1,G,2"},
		{"path", "label", false, "", "/p/.1.2", "/p/.R.1.G.2"},
		{"path", "label", true, "/p/.2", "/p/.1.2", "/p/.R=1.G=2"},
		{"path", "matrix", false, "/p/;c=2", "/p/;c=1,2", "/p/;c=R,1,G,2"},
		{"path", "matrix", true, "/p/;c=2", "/p/;c=1;c=2", "/p/;R=1;G=2"},
		{"query", "form", false, "/p?c=2", "/p?c=1,2", "/p?c=R,1,G,2"},
		{"query", "form", true, "/p?c=2", "/p?c=1&c=2", "/p?R=1&G=2"},
		{"query", "spaceDelimited", false, "", "/p?c=1+2", "/p?c=R+1+G+2"},
		{"query", "spaceDelimited", true, "", "/p?c=1&c=2", ""},
		{"query", "pipeDelimited", false, "", "/p?c=1%7C2", "/p?c=R|1|G|2"},
		{"query", "deepObject", true, "", "", "/p?c[R]=1&c%5BG%5D=2"},
		{"header", "simple", false, "/p\nC: 2", "/p\nc: 1, 2", "/p\nC: R,1,G,2"},
		{"header", "simple", true, "/p\nC: 2", "/p\nC: 1\nC: 2", "/p\nC: R=1,G=2"},
		{"cookie", "form", false, "/p\nCookie: a=b; c=2", "/p\nCookie: c=1,2", "/p\nCookie: c=R,1,G,2"},
		{"cookie", "form", true, "/p\nCookie: c=2", "/p\nCookie: c=1; c=2", "/p\nCookie: R=1; G=2"},
	} {
		path := map[bool]string{true: "/p/{c}", false: "/p"}[c.in == "path"]
		for _, value := range [][3]string{{digit, c.scalar, ""}, {digits, c.array, "[1]"}, {colour, c.object, ".G"}} {
			if text := value[1]; text != "" {
				declared := fmt.Sprintf("in: %s, required: true, style: %s, explode: %t, schema: %s", c.in, c.style, c.explode, value[0])
				expect(t, withParameter(path, declared), map[string]string{
					text: "valid", text + "2": "sent an invalid " + c.in + ".c" + value[2] + " (expected at most 9)",
				})
			}
		}
	}
}

func TestScalars(t *testing.T) {
	const notInteger = "sent an invalid query.c (expected an integer)"
	expect(t, withParameter("/p", "in: query, required: true, schema: "+digit), map[string]string{
		"/p": "left out the required query.c", "/p?c=x": notInteger, "/p?c=": notInteger, "/p?c=1.5": notInteger,
		"/p?c=null": notInteger, "/p?c=x&c=y": notInteger, "/p?c=%37": "valid", "/p?c=--1": notInteger,
		"/p?c=007": "doubtful", "/p?c=%2B7": "doubtful", "/p?c=7.0": "doubtful", "/p?c=x&c=1": "doubtful",
		"/p?c=1&other=1": "doubtful", "/p?c=REDACTED-AUTH.1": "hidden", "/p?c=%5BFiltered%5D": "hidden",
		"/p?" + strings.Repeat("f=1&", 10_000) + "c=1": "unusable",
	})
	expect(t, withParameter("/p", "in: query, schema: {type: boolean}"), map[string]string{
		"/p": "valid", "/p?c=true": "valid", "/p?c=True": "doubtful", "/p?c=0": "doubtful", "/p?c=": "doubtful",
		"/p?c=maybe": "sent an invalid query.c (expected a boolean)",
	})
	expect(t, withParameter("/p", "in: query, schema: {type: string, format: date}"), map[string]string{
		"/p?c=2024-02-29": "valid", "/p?c=2023-02-29": "sent an invalid query.c (expected the format date)",
	})
	expect(t, withParameter("/p", "in: query, schema: {type: string, format: isbn}"), map[string]string{"/p?c=1": "doubtful"})
	expect(t, withParameter("/p", "in: query, schema: {enum: [1, '2', true]}"), map[string]string{
		"/p?c=1": "valid", "/p?c=2": "valid", "/p?c=true": "valid", "/p?c=3": `sent an invalid query.c (expected one of 1, "2", true)`,
	})
	expect(t, withParameter("/p", "in: query, allowEmptyValue: true, schema: "+digit), map[string]string{"/p?c=": "valid"})
	expect(t, withParameter("/p", "in: query, schema: {$ref: '#/nowhere'}"), map[string]string{"/p": "valid", "/p?c=1": "unusable"})
	expect(t, withParameter("/p", "in: query, content: {application/json: {schema: "+colour+"}}"), map[string]string{
		`/p?c={"R":1,"G":2}`: "valid", `/p?c=%7B"R":1%7D`: "left out the required query.c.G", "/p?c=R": "sent a query.c that is not JSON",
		"/p?c=(R:1,G:2)": "doubtful",
	})
}

func TestPathIsSplitAndThenDecoded(t *testing.T) {
	expect(t, withParameter("/f/{c}", "in: path, schema: {type: string, maxLength: 3}"), map[string]string{
		"/f/a%20b": "valid", "/f/a+b": "valid", "/f/%C3%A9%C3%A9%C3%A9": "valid", "/f/a%2Fb": "doubtful",
		"/f/a%2Fbc": "sent an invalid path.c (expected at most 3 characters)",
	})
	expect(t, withParameter("/f/{c}", "in: path, style: label, schema: "+digit), map[string]string{
		"/f/1": "sent a path.c that is not in the label style",
	})
}

func TestGenerousReadingsOfArraysAndObjects(t *testing.T) {
	expect(t, withParameter("/p", "in: query, required: true, schema: {type: array, items: "+digit+"}"), map[string]string{
		"/p?c=1,2": "doubtful", "/p?c=": "doubtful", "/p": "doubtful", "/p?c[]=1": "doubtful",
		"/p?c=1,x": "sent an invalid query.c[0] (expected an integer)",
	})
	expect(t, withParameter("/p", "in: query, explode: false, schema: "+digits), map[string]string{
		"/p?c=1%2C2": "doubtful", "/p?c=1&c=2": "doubtful", "/p?c=1": "sent an invalid query.c (expected at least 2 items)",
	})
	expect(t, withParameter("/p", "in: query, required: true, schema: "+colour), map[string]string{
		"/p": "left out the required query.c", "/p?R=1": "left out the required query.c.G", "/p?c=anything": "doubtful",
	})
	expect(t, withParameter("/p", "in: header, schema: "+colour), map[string]string{
		"/p\nC: red": "sent an invalid header.c (expected an object)", "/p\nC: {\"R\":1,\"G\":2}": "doubtful",
	})
}

func TestSwaggerCollectionsAndForms(t *testing.T) {
	for format, text := range map[string]string{"csv": "1,2", "ssv": "1%202", "tsv": "1%092", "pipes": "1|2", "multi": "1&c=2"} {
		for in, prefix := range map[string]string{"query": "/p?c=", "formData": "/p\nContent-Type: " + httptext.FormType + "\n\nc="} {
			where := map[string]string{"query": "query", "formData": "body"}[in]
			expect(t, "{swagger: '2.0', paths: {/p: {post: {parameters: [{name: c, in: "+in+", required: true, collectionFormat: "+format+
				", type: array, items: "+digit+"}]}}}}", map[string]string{
				prefix + text: "valid", prefix + text + "2": "sent an invalid " + where + ".c[1] (expected at most 9)",
			})
		}
	}
}

const pets = `
openapi: 3.0.3
paths:
  /pets:
    post:
      requestBody:
        required: true
        content:
          application/json: &pet
            schema:
              type: object
              required: [id, name, photoUrls]
              additionalProperties: false
              properties:
                id: {type: integer, readOnly: true}
                name: {type: string, maxLength: 5}
                age: {type: integer}
                photoUrls: {type: array, minItems: 1, items: {type: string}}
                owner: {type: object, required: [name], properties: {name: {type: string}}}
                photo: {type: string, format: binary}
          application/x-www-form-urlencoded: *pet
          multipart/form-data: *pet
          application/xml: *pet
`

func TestJSONBodies(t *testing.T) {
	const head = "/pets\nContent-Type: application/json; charset=utf-8\n\n"
	expect(t, pets, map[string]string{
		head + `{"name":"a","photoUrls":["u"]}`:               "valid",
		head + `{"name":"a"}`:                                 "left out the required body.photoUrls",
		head + `{"name":"a","photoUrls":["u",{}]}`:            "sent an invalid body.photoUrls[1] (expected a string)",
		head + `{"name":"a","photoUrls":["u"],"x/y":1}`:       "sent body.x/y, which the schema does not allow",
		head + `{"name":"a","photoUrls":["u"],"id":1}`:        "doubtful",
		head + `{"name":"REDACTED-AUTH.1","photoUrls":["u"]}`: "hidden",
		head + `{"name":"[Filtered]","photoUrls":["u"]}`:      "hidden",
		head + `{"name":`:                                     "sent a body that is not JSON",
		head + `eyJuYW1lIjoiYSJ9`:                             "hidden",
		head:                                                  "left out the required body",

		"/pets\nContent-Type: text/csv\n\na,b":                                "doubtful",
		"/pets\nContent-Type: application/xml\n\n<a/>":                        "unusable",
		"/pets\nContent-Type: application/json\nContent-Length: 9\n\n{}":      "hidden",
		"/pets\nContent-Type: application/json\nContent-Length: 9\n\n":        "hidden",
		"/pets\nContent-Type: application/json\nContent-Encoding: gzip\n\nxx": "hidden",
	})
}

func TestFormBodies(t *testing.T) {
	const head = "/pets\nContent-Type: application/x-www-form-urlencoded\n\n"
	expect(t, pets, map[string]string{
		head + "name=a+b&photoUrls=u&photoUrls=v&age=3": "valid",
		head + "name=12&photoUrls=3":                    "valid",
		head + "name=a":                                 "left out the required body.photoUrls",
		head + "name=a&photoUrls=u&age=old":             "sent an invalid body.age (expected an integer)",
		head + "name=a&photoUrls=u&age=":                "doubtful",
		head + "name=a&photoUrls=u&x=1":                 "sent body.x, which the schema does not allow",
		head + `name=a&photoUrls=u&owner={"name":"b"}`:  "valid",
		head + `name=a&photoUrls=u&owner={}`:            "left out the required body.owner.name",
		head + "name=REDACTED-AUTH.1&photoUrls=u":       "hidden",
		head + "name=REDACTED-AUTH.1":                   "left out the required body.photoUrls",
	})
}

func multipart(parts ...string) string {
	text := "/pets\nContent-Type: multipart/form-data; boundary=B\n\n"
	for _, part := range parts {
		disposition, value, _ := strings.Cut(part, ": ")
		text += "--B\r\nContent-Disposition: form-data; name=" + disposition + "\r\n\r\n" + value + "\r\n"
	}
	return text + "--B--\r\n"
}

func TestMultipartBodies(t *testing.T) {
	expect(t, pets, map[string]string{
		multipart("name: a%2", "photoUrls: u", "photo; filename=a.png: \x89PNG\xff"): "valid",
		multipart("name: a", "photoUrls: u", `owner: {"name":3}`):                    "sent an invalid body.owner.name (expected a string)",
		multipart("name: a", "photo; filename=a.png: x"):                             "left out the required body.photoUrls",
		multipart("name: a", "photoUrls: u", "age: x"):                               "sent an invalid body.age (expected an integer)",
		strings.TrimSuffix(multipart("name: a"), "--B--\r\n"):                        "hidden",
	})
}

func TestWhatWasNotRecordedIsNotJudged(t *testing.T) {
	for _, state := range []run.State{run.Cut, run.Lossy, run.NotRecorded} {
		x := request("/pets\nContent-Type: application/json\n\n{}")
		if x.Request.BodyState = state; judge(parse(t, pets), x) != "hidden" {
			t.Errorf("a body that is %q was judged", state)
		}
		x = request("/p")
		if x.Request.HeadersState = state; judge(parse(t, withParameter("/p", "in: header, required: true")), x) != "hidden" {
			t.Errorf("headers that are %q were judged", state)
		}
	}
}

func TestWholeQueryString(t *testing.T) {
	expect(t, "{openapi: 3.2.0, paths: {/p: {post: {parameters: [{name: c, in: querystring, content: {"+
		httptext.FormType+": {schema: "+colour+"}}}]}}}}", map[string]string{
		"/p?R=1&G=2": "valid", "/p?R=1": "left out the required query.G",
	})
}

func TestAcceptsDeclared(t *testing.T) {
	o := parse(t, "{openapi: 3.0.3, paths: {/p: {post: {responses: {200: {content: {application/json: {}}}, 404: {content: {text/html: {}}}}}}}}").Operations[0]
	for accept, want := range map[string]bool{
		"": true, "Accept: */*": true, "Accept: text/html, application/*;q=0.1": true, "Accept: Application/JSON": true,
		"Accept: text/html": false, "Accept: */*, application/json; q=0.0": false, "Accept: application/json;version=9": false,
	} {
		if got := validity.AcceptsDeclared(o, run.Headers(accept)); got != want {
			t.Errorf("%q: got %t", accept, got)
		}
	}
}

// FuzzCheck also holds that text which is not JSON never reaches the validator from a style or a form.
func FuzzCheck(f *testing.F) {
	var documents []*contract.Document
	for _, style := range []string{"simple", "label", "matrix", "form", "deepObject", "pipeDelimited"} {
		for _, s := range []string{digit, digits, colour, "{}"} {
			for _, explode := range []string{"true", "false"} {
				rest := ", style: " + style + ", explode: " + explode + ", schema: " + s
				documents = append(documents, parse(f, withParameter("/p/{c}", "in: path"+rest)), parse(f, withParameter("/p/{c}", "in: query"+rest)))
			}
		}
	}
	documents = append(documents, parse(f, pets))
	f.Add("/p/;c=1;c=%2?c[R]=1&c=-.5&G=%ff")
	f.Add("/pets\nContent-Type: application/x-www-form-urlencoded\n\nname=%22&owner=%7B&photoUrls=[1]")
	f.Add(multipart("name: a", `owner: {"name":3}`))
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range documents {
			if got := judge(d, request(text)); got == "" || strings.HasSuffix(got, "not JSON") && !strings.ContainsAny(strings.ToLower(text), "{bj") {
				t.Errorf("got %q", got)
			}
		}
	})
}

func ExampleChecker() {
	d, _ := contract.Parse(&run.Document{Root: "pets.yaml", Files: map[string][]byte{"pets.yaml": []byte(pets)}})
	x := request("/pets\nContent-Type: application/json\n\n" + `{"name": "Rex"}`)
	route := d.Router(nil).Route(x.Method, x.Target)

	var checker validity.Checker
	judgement := checker.Check(route.Operation, route, x)
	fmt.Println(judgement.Verdict, "-", judgement.Flaw)
	// Output: invalid - left out the required body.photoUrls
}

func TestSpellingsThatFrameworksAccept(t *testing.T) {
	expect(t, withParameter("/p", "in: query, schema: {type: boolean}"), map[string]string{"/p?c=on": "doubtful", "/p?c=No": "doubtful"})
	expect(t, withParameter("/p", "in: query, schema: {type: string, format: date-time}"), map[string]string{
		"/p?c=2024-01-01T10:00:00+02:00": "doubtful", "/p?c=2024-01-01T10:00:00%2B02:00": "valid",
	})
	expect(t, withParameter("/p", "in: query, required: true, style: deepObject, schema: "+colour), map[string]string{"/p?c.R=1&c.G=2": "doubtful"})
	expect(t, withParameter("/p", "in: query, schema: "+digits+"}, {name: c.mode, in: query, schema: {type: string}"), map[string]string{"/p?c.mode=all": "valid"})
}
