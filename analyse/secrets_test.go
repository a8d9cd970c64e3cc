package analyse_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

const secretsDocument = `
openapi: 3.0.3
info: {title: Secrets, version: '1'}
paths:
  /a:
    post:
      requestBody: {content: {application/json: {schema: {properties: {phrase: {type: string, format: password}}}}}}
      responses: {'200': {description: fine}}
  /reset/{token}:
    post:
      parameters: [{name: token, in: path, required: true, schema: {type: string}}]
      responses: {'200': {description: fine}}
components: {securitySchemes: {door: {type: apiKey, in: header, name: X-Door}}}
`

// canary is in every planted secret, and no escaping changes it.
const canary = "c4nary"

func inJSON(text string) string { return string(must(json.Marshal(text))) }

func withHeader(m *run.Message, name, value string) {
	m.Headers = run.AppendHeader(m.Headers, name, value)
}

func withBody(m *run.Message, contentType, body string) {
	withHeader(m, "Content-Type", contentType)
	m.Body = []byte(body)
}

// The ways to show that a value is a token, and that it is a password.
var tokenUses = []func(x *run.Exchange, secret string){
	func(x *run.Exchange, s string) { withHeader(&x.Request, "Authorization", "Bearer "+s) },
	func(x *run.Exchange, s string) { withHeader(&x.Request, "X-Door", s) },
	func(x *run.Exchange, s string) { withHeader(&x.Request, "Cookie", "a=1; s="+url.QueryEscape(s)) },
	func(x *run.Exchange, s string) {
		withHeader(&x.Reply, "Set-Cookie", "s="+url.QueryEscape(s)+"; Path=/")
	},
	func(x *run.Exchange, s string) { x.Target += "?api_key=" + url.QueryEscape(s) },
	func(x *run.Exchange, s string) {
		withBody(&x.Reply, "application/json", `{"accessToken":`+inJSON(s)+`}`)
	},
}

var passwordUses = []func(x *run.Exchange, secret string){
	func(x *run.Exchange, s string) {
		withHeader(&x.Request, "Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("ann:"+s)))
	},
	func(x *run.Exchange, s string) { x.Target = "/v1/reset/" + url.PathEscape(s) },
	func(x *run.Exchange, s string) { withBody(&x.Request, "application/json", `{"phrase":`+inJSON(s)+`}`) },
	func(x *run.Exchange, s string) {
		withBody(&x.Request, "text/xml", "<pwd>"+html.EscapeString(s)+"</pwd>")
	},
	func(x *run.Exchange, s string) {
		withBody(&x.Request, "Application/X-WWW-Form-URLEncoded", "grant_type=a&code="+url.QueryEscape(s))
	},
	func(x *run.Exchange, s string) {
		part := "Content-Disposition: form-data; name=\"client_secret\"\r\n\r\n" + s
		withBody(&x.Request, "multipart/form-data; boundary=b", "--b\r\n"+part+"\r\n--b--\r\n")
	},
}

// echoes put a value where nothing gives it away.
var echoes = []func(x *run.Exchange, secret string){
	func(x *run.Exchange, s string) { x.Target = "/things/" + url.PathEscape(s) },
	func(x *run.Exchange, s string) { x.Target += "?q=" + url.QueryEscape(s) },
	func(x *run.Exchange, s string) { withHeader(&x.Request, "X-Note", s) },
	func(x *run.Exchange, s string) { withHeader(&x.Reply, "Location", "/next?v="+url.QueryEscape(s)) },
	func(x *run.Exchange, s string) { withBody(&x.Request, "application/json", `{"note":`+inJSON(s)+`}`) },
	func(x *run.Exchange, s string) { withBody(&x.Reply, "application/json", `{`+inJSON(s)+`:1}`) },
	func(x *run.Exchange, s string) {
		withBody(&x.Reply, "application/json", `[`+inJSON(inJSON("no "+s))+`]`)
	},
	func(x *run.Exchange, s string) { withBody(&x.Reply, "text/html", "<p>"+html.EscapeString(s)+"</p>") },
	func(x *run.Exchange, s string) { withBody(&x.Reply, "text/plain", "cache miss for "+s) },
}

// planted makes traffic in which each secret is used once and echoed three times, in any order.
func planted(seed uint64, uses []func(*run.Exchange, string)) (traffic []*run.Exchange) {
	random := rand.New(rand.NewPCG(seed, 0))
	add := func(plant func(*run.Exchange, string), secret string) {
		whole := run.Message{HeadersState: run.Whole, BodyState: run.Whole}
		x := &run.Exchange{
			Method: "POST", Origin: "http://api.test", Target: "/a", Request: whole, Reply: whole,
			Outcome: run.Answered, Status: []int{200, 401, 500, 500}[random.IntN(4)], SentAt: time.Unix(1e9, 0),
		}
		plant(x, secret)
		traffic = append(traffic, x)
	}
	for i := range 2 * len(uses) {
		odd := []string{"", "/", "+", "=", "&", "<", "\"", "\\", "%41", "é"}[random.IntN(10)]
		secret := fmt.Sprintf("%s%s%06d", canary, odd, random.IntN(1e6))
		add(uses[i%len(uses)], secret)
		for range 3 {
			add(echoes[random.IntN(len(echoes))], secret)
		}
	}
	random.Shuffle(len(traffic), func(i, j int) { traffic[i], traffic[j] = traffic[j], traffic[i] })
	return traffic
}

func noCanary(t *testing.T, where string, text []byte) {
	t.Helper()
	if at := bytes.Index(text, []byte(canary)); at >= 0 {
		t.Errorf("%s holds %q", where, text[max(0, at-80):min(len(text), at+40)])
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// noCanaryInRun reads every file as it is, and the segments once more without their compression.
func noCanaryInRun(t *testing.T, dir string) {
	t.Helper()
	stored := must(run.Open(dir))
	segments := 0
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			noCanary(t, path, must(os.ReadFile(path)))
			if filepath.Base(filepath.Dir(path)) == "segments" {
				segments++
			}
		}
		return err
	}))
	if segments != len(stored.Manifest.Segments) {
		t.Errorf("%s has %d segments, and lists %d", dir, segments, len(stored.Manifest.Segments))
	}
	for x, err := range stored.All() {
		check(t, err)
		noCanary(t, dir, fmt.Appendf(nil, "%s %s %s", x.Target, x.Request.Headers, x.Request.Body))
		noCanary(t, dir, fmt.Appendf(nil, "%s %s", x.Reply.Headers, x.Reply.Body))
	}
	check(t, stored.Close())
}

func noCanaryInOutputs(t *testing.T, path string, o analyse.Options, withQuery bool) {
	t.Helper()
	r := opened(t, path, o)
	var out bytes.Buffer
	judged := must(r.Report(t.Context()))
	for _, format := range report.Formats() {
		check(t, report.Write(&out, format, judged, report.Options{}))
	}
	for _, format := range []string{"har", "ndjson", "curl"} {
		check(t, r.Export(t.Context(), &out, format, ""))
	}
	for seq := int64(1); seq <= r.Run.Len(); seq += 1000 {
		out.WriteString(must(r.Explain(t.Context(), seq)).String())
	}
	if withQuery {
		query := analyse.Query{SQL: "FROM exchanges LEFT JOIN findings USING (seq)", Format: "csv"}
		check(t, must(analyse.NewJudge(t.Context(), o)).Query(t.Context(), []analyse.Input{r.Input}, query, &out))
	}
	noCanary(t, "an output of "+path, out.Bytes())
	if !strings.Contains(out.String(), "cache miss for "+run.Mask) {
		t.Errorf("the outputs of %s do not show the replies", path)
	}
	copied := filepath.Join(t.TempDir(), "copy")
	check(t, r.ExportRun(t.Context(), copied, "", false))
	noCanaryInRun(t, copied)
}

func TestNoPlantedSecretIsInAnyFileOrFormat(t *testing.T) {
	dir := t.TempDir()
	spec := filepath.Join(dir, "openapi.yaml")
	check(t, os.WriteFile(spec, []byte(secretsDocument), 0o600))
	everyUse := append(append([]func(*run.Exchange, string){}, tokenUses...), passwordUses...)
	recorded := func(name string, keep bool, traffic []*run.Exchange) (string, *record.Recorder) {
		path := filepath.Join(dir, name)
		store, masking, err := analyse.NewRun{Spec: spec, KeepSecrets: keep}.Options(t.Context())
		check(t, err)
		recorder := must(record.Begin(path, record.Options{Run: store, Mask: masking}))
		for _, x := range traffic {
			recorder.Add(x)
		}
		return path, recorder
	}

	for seed := range uint64(20) {
		path, recorder := recorded(fmt.Sprint("recorded", seed), false, planted(seed, everyUse))
		check(t, recorder.Close())
		noCanaryInRun(t, path)
	}

	kept, recorder := recorded("kept", true, planted(1, everyUse))
	check(t, recorder.Close())
	noCanaryInOutputs(t, kept, analyse.Options{}, false)

	var har bytes.Buffer
	check(t, opened(t, kept, analyse.Options{KeepSecrets: true}).Export(t.Context(), &har, "har", ""))
	if !strings.Contains(har.String(), canary) {
		t.Fatal("the recording has lost its secrets")
	}
	recording := filepath.Join(dir, "traffic.har")
	check(t, os.WriteFile(recording, har.Bytes(), 0o600))
	noCanaryInOutputs(t, recording, analyse.Options{Spec: spec}, true)

	imported := analyse.NewRun{Dir: filepath.Join(dir, "imported"), Spec: spec}
	check(t, analyse.Import(t.Context(), []string{recording}, imported, importer.Options{}, func(importer.Summary) error { return nil }))
	noCanaryInOutputs(t, imported.Dir, analyse.Options{}, true)
	noCanaryInRun(t, imported.Dir)

	// A copy of a run that is still being recorded is what a killed process leaves.
	traffic := planted(2, tokenUses)
	live, recorder := recorded("live", false, traffic)
	for stored := int64(0); stored < int64(len(traffic)); time.Sleep(20 * time.Millisecond) {
		r := must(run.Open(live))
		stored = r.Len()
		check(t, r.Close())
	}
	killed := filepath.Join(dir, "killed")
	check(t, os.CopyFS(killed, os.DirFS(live)))
	check(t, recorder.Close())
	noCanaryInOutputs(t, killed, analyse.Options{}, true)
}

func TestMaskingMakesNoFaultAndCountsWhatItCosts(t *testing.T) {
	const document = `
openapi: 3.0.3
info: {title: Secrets, version: '1'}
paths:
  /a:
    post:
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Body'}}}}
      responses: {'200': {description: fine, content: {application/json: {schema: {$ref: '#/components/schemas/Body'}}}}}
components:
  schemas:
    Body: {properties: {password: {type: string}, token: {type: string, pattern: '^[a-z]+$'}, age: {type: integer}}}
`
	dir := t.TempDir()
	spec := filepath.Join(dir, "openapi.yaml")
	check(t, os.WriteFile(spec, []byte(document), 0o600))
	store, masking, err := analyse.NewRun{Spec: spec}.Options(t.Context())
	check(t, err)
	recorder := must(record.Begin(filepath.Join(dir, "run"), record.Options{Run: store, Mask: masking}))
	for _, body := range []string{
		`{"password":"hunter2"}`, `{"token":"fitting"}`, `{"token":"misfit1"}`, `{"token":"fitting","age":"old"}`,
	} {
		message := run.Message{HeadersState: run.Whole, BodyState: run.Whole}
		withBody(&message, "application/json", body)
		withHeader(&message, "Content-Length", fmt.Sprint(len(body)))
		recorder.Add(&run.Exchange{Method: "POST", Target: "/a", Request: message, Reply: message, Outcome: run.Answered, Status: 200})
	}
	check(t, recorder.Close())
	r := opened(t, filepath.Join(dir, "run"), analyse.Options{Checks: []string{"F200", "F206"}})
	got := must(analyse.Select(t.Context(), must(r.SQL(t.Context())),
		"SELECT seq || ' fault' FROM findings UNION ALL SELECT seq || ' ' || reason FROM not_checked ORDER BY ALL",
		func(verdict *string) []any { return []any{verdict} }))
	if want := "2 hidden, 2 keyHidden, 3 hidden, 3 keyHidden, 4 fault, 4 fault"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
