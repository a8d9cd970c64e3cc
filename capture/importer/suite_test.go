package importer

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
)

var (
	packedBody = base64.StdEncoding.EncodeToString([]byte(gzipped(`{"a":1}`)))

	vcrPySample = `interactions:
- request: {method: GET, uri: "http://h/packed", body: null, headers: {Accept: ['*/*']}}
  response:
    body:
      string: !!binary |
        ` + packedBody + `
    headers: {Content-Encoding: [gzip]}
    status: {code: 200, message: OK}
- request: {method: POST, uri: "http://h/httpx", body: !!python/object/new:_io.BytesIO {state: [1]}}
  response: {content: '{"a":2}', headers: {content-encoding: br}, status_code: 201}
- request: {method: PUT, uri: "http://h/edited", body: 'a=1', headers: {Content-Length: ['9']}}
  response: {body: {string: ''}, headers: {Content-Length: ['4']}, status: {code: 200}}
- request: {method: GET, uri: "http://h/lost"}
  response: {status: {}}
version: 1
`
	rubySample = `---
http_interactions:
- request:
    method: post
    uri: http://h/v<ID>/a?key=DUMMY&sort=filtered
    body: {encoding: UTF-8, string: '{"owner":"<email>"}'}
    headers: &sent {Authorization: [Bearer <<TOKEN>>], X-<ID>: [a]}
  response:
    status: {code: 200}
    headers: {Content-Type: [application/js<ID>n], Link: ['<http://h/b>']}
    body: {encoding: ASCII-8BIT, string: !binary 'PHA+'}
  recorded_at: Mon, 04 Jan 2027 10:00:00 GMT
- request: {method: get, uri: "http://h/b", body: {base64_string: ''}, headers: *sent}
  response:
    status: {code: 200}
    body:
      base64_string: |
        eyJp
        ZCI6IDxJRD59
  recorded_at: Mon, 04 Jan 2027 10:00:01 GMT
recorded_with: VCR 6.3.1
`
)

const keploySample = `version: api.keploy.io/v1beta1
kind: Http
name: test-1
spec:
  req: {method: POST, url: "http://h/a", header: {A: b}, body: '', form: [{key: f}], timestamp: 2027-01-04T10:00:00.1Z}
  resp: {status_code: 200, body: '{"id": {{int .id}}}', timestamp: 2027-01-04T10:00:00.3Z}
---
version: api.keploy.io/v1beta1
kind: gRPC
`

const wireMockSample = `{"mappings": [
 {"request": {"method": "POST", "url": "/a", "bodyPatterns": [{"equalToJson": {"n": 1}}]}, "response": {"jsonBody": [1]}},
 {"request": {"method": "GET", "urlPath": "/b", "queryParameters": {"q": {"hasExactly": [{"equalTo": "a b"}, {"equalTo": "c"}]}}},
  "response": {"status": 404, "base64Body": "bm8="}},
 {"request": {"method": "PUT", "url": "/c"}, "response": {"body": "{{now}}", "transformers": ["response-template"]}},
 {"request": {"method": "GET", "urlPattern": "/a.*"}, "response": {}},
 {"request": {"method": "ANY", "url": "/a"}, "response": {}},
 {"request": {"method": "PUT", "url": "/a", "bodyPatterns": [{"contains": "x"}]}, "response": {}},
 {"request": {"method": "GET", "url": "/a"}, "response": {"fault": "EMPTY_RESPONSE"}}]}`

func TestVCRPy(t *testing.T) {
	got := mustImport(t, file(t, vcrPySample))
	got.want(t, `GET /packed whole: > 200 answered decoded:{"a":1}`, `POST /httpx - > 201 answered decoded:{"a":2}`,
		"PUT /edited lossy:a=1 > 200 answered -", "Skipped 1, no HTTP status: entry 4")
	if got.Source.Credentials != run.CredentialsRemoved || got.Source.ClockStep != 0 {
		t.Errorf("%+v", got.Source)
	}
}

func TestPlaceholdersAreNeverTakenForWhatWasSent(t *testing.T) {
	got := mustImport(t, file(t, rubySample))
	got.want(t, `POST /`+run.Mask+`/a?key=`+run.Mask+`&sort=filtered lossy:{"owner":"<email>"} > 200 answered whole:<p>`,
		`GET /b whole: > 200 answered lossy:{"id": <ID>}`)
	x := got.exchanges[0]
	if string(x.Request.Headers) != "Authorization: Bearer "+run.Mask+"\r\n" || x.SentAt.IsZero() {
		t.Errorf("%q at %v", x.Request.Headers, x.SentAt)
	}
	if string(x.Reply.Headers) != "Link: <http://h/b>\r\n" || x.Reply.HeadersState != run.Cut {
		t.Errorf("%q, %s", x.Reply.Headers, x.Reply.HeadersState)
	}
}

func TestKeploy(t *testing.T) {
	got := mustImport(t, file(t, keploySample))
	got.want(t, `POST /a - > 200 answered lossy:{"id": {{int .id}}}`, "Skipped 1, a case that is not HTTP: entry 2")
	if got.exchanges[0].Elapsed.Milliseconds() != 200 || IsRecording(file(t, strings.Replace(keploySample, "test-1", "mock-1", 1))) {
		t.Errorf("%+v", got.exchanges[0])
	}
}

func TestWireMock(t *testing.T) {
	mustImport(t, file(t, wireMockSample)).want(t,
		`POST /a whole:{"n": 1} > 200 answered whole:[1]`, "GET /b?q=a%20b&q=c whole: > 404 answered whole:no",
		"PUT /c - > 200 answered lossy:{{now}}",
		"Skipped 3, "+patternStub+": entry 4, entry 5, entry 6", "Skipped 1, a stub that has no reply of its own: entry 7")
}

func TestSuitesAsPeopleSaveThem(t *testing.T) {
	for _, sample := range []string{vcrPySample, rubySample, keploySample, wireMockSample} {
		clean := mustImport(t, file(t, sample))
		for _, saved := range []string{gzipped(sample), "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n")} {
			for i, x := range mustImport(t, file(t, saved)).exchanges {
				if sketch(x) != sketch(clean.exchanges[i]) {
					t.Errorf("got %s, want %s", sketch(x), sketch(clean.exchanges[i]))
				}
			}
		}
	}
}

func TestCassettesThatAreRefused(t *testing.T) {
	bomb := "interactions:\n- request: &a0 [aaaaaaaa]\n"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("- &a%d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for content, want := range map[string]string{
		rubySample[:strings.Index(rubySample, "        ZCI6")]: cutShort,
		vcrPySample[:strings.Index(vcrPySample, "br}")]:        "cut short or is not YAML (line",
		`{"http_interactions": [{"request": `:                  cutShort,
		bomb:                                                   "its aliases make it",
		"interactions:\n- request: &a [*a]\n":                  "nested too deeply",
		`{"http_interactions": ` + strings.Repeat("[", 20_000): "nested too deeply",
		`{"consumer": {}, "interactions": [{"url": "/"}]}`:     "is not a recording",
	} {
		if _, err := tryImport(t, Options{}, file(t, content)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.50q gave %v, want %q", content, err, want)
		}
	}
}

func TestABodyIsNeverReadFromOutsideItsFolder(t *testing.T) {
	top := t.TempDir()
	outside := write(t, filepath.Join(top, "outside"), "private")
	for _, dir := range []string{filepath.Join(top, "har"), filepath.Join(top, "stubs", WireMockBodies)} {
		write(t, filepath.Join(dir, "inside"), "kept")
		write(t, filepath.Join(dir, ".hidden"), "private")
		if err := os.Symlink(outside, filepath.Join(dir, "link")); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"inside", "../outside", "../../outside", "a/../../outside", outside, "link", ".hidden", "gone"} {
		want := "GET /a whole: > 200 answered -"
		if name == "inside" {
			want = "GET /a whole: > 200 answered whole:kept"
		}
		har := fmt.Sprintf(`{"log": {"entries": [{"request": {"method": "GET", "url": "/a"},
			"response": {"status": 200, "content": {"_file": %q}}}]}}`, name)
		stub := fmt.Sprintf(`{"request": {"method": "GET", "url": "/a"}, "response": {"bodyFileName": %q}}`, name)
		mustImport(t, write(t, filepath.Join(top, "har", "t.har"), har)).want(t, want)
		mustImport(t, write(t, filepath.Join(top, "stubs", "mappings", "a.json"), stub)).want(t, want)
		mustImport(t, write(t, filepath.Join(top, "har", "t.zip"), zipped("har.har", har, "inside", "kept"))).want(t, want)
	}
}

// zipped takes names and contents in turn.
func zipped(members ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(members); i += 2 {
		member, _ := archive.Create(members[i])
		_, _ = member.Write([]byte(members[i+1]))
	}
	_ = archive.Close()
	return out.String()
}

const networkSample = `{"type":"resource-snapshot","snapshot":{"request":{"method":"POST","url":"http://h/a",` +
	`"postData":{"text":"","_sha1":"a"}},"response":{"status":200,"content":{"_file":"resources/b"}}}}` + "\n"

func TestPlaywrightTrace(t *testing.T) {
	trace := zipped("0-trace.network", networkSample, "1-trace.network", networkSample, "resources/a", "1", "resources/b", "2")
	want := []string{"POST /a whole:1 > 200 answered whole:2", "Skipped 1, listed in an earlier trace: 1-trace.network"}
	mustImport(t, file(t, trace)).want(t, want...)
	mustImport(t, file(t, gzipped(trace))).want(t, want...)
	if !IsRecording(file(t, trace)) || IsRecording(file(t, zipped("a.txt", ""))) {
		t.Error("a trace is not told from another archive")
	}
	_, err := tryImport(t, Options{}, file(t, zipped("trace.network", networkSample[:50])))
	if !strings.Contains(fmt.Sprint(err), "trace.network in ") {
		t.Error(err)
	}
}

func TestOneLargeBodyNamedOverAndOver(t *testing.T) {
	usual := ratioFrom
	ratioFrom = 1 << 20
	t.Cleanup(func() { ratioFrom = usual })
	trace := zipped("trace.network", strings.Repeat(networkSample, 5000), "resources/b", strings.Repeat("a", 1<<18))
	o := Options{}
	o.Mask.Keep = true
	if _, err := tryImport(t, o, file(t, trace)); !strings.Contains(fmt.Sprint(err), errRatio.Error()) {
		t.Error(err)
	}
}

func fuzzFile(f *testing.F, parse func(*batch) error, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		b := &batch{data: []byte(text)}
		b.reset()
		if parse(b) == nil && b.records != int64(len(b.entries)+len(b.skips)) {
			t.Fatalf("%d entries and %d skips of %d", len(b.entries), len(b.skips), b.records)
		}
	})
}

func FuzzCassette(f *testing.F) { fuzzFile(f, parseCassette, vcrPySample, rubySample) }
func FuzzKeploy(f *testing.F)   { fuzzFile(f, parseKeploy, keploySample) }
func FuzzWireMock(f *testing.F) { fuzzFile(f, parseWireMock, wireMockSample) }
func FuzzNetwork(f *testing.F)  { fuzzParser(f, networkSample, new(harDialect).parseNetwork) }
