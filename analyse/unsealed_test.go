package analyse_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/queries"
)

const usersDocument = `
openapi: 3.0.3
info: {title: Users, version: '1'}
paths:
  /users:
    post: {requestBody: &user {description: a user, content: {application/json: {schema: {properties: {
      name: {type: string}, note: {type: string}, password: {type: string}, token: {type: string, maxLength: 9}
    }, additionalProperties: {type: string}}}}}, responses: {default: *user}}
  /users/{name}:
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    get: {responses: {default: *user}}
    put: {requestBody: *user, responses: {default: *user}}
    delete: {responses: {default: *user}}
  /login:
    post:
      parameters: [{name: password, in: query, schema: {type: string, format: password}}]
      requestBody: {content: {application/x-www-form-urlencoded: {schema: {type: object, properties: {
        pwd: {type: string}, secret: {type: string, minLength: 9}, age: {type: integer}
      }}}}}
      responses: {default: *user}
`

// calls reads lines of the form "METHOD TARGET | request body | status | reply body".
func calls(lines ...string) (traffic []*run.Exchange) {
	for i, line := range lines {
		parts := strings.Split(line, "|")
		whole := run.Message{HeadersState: run.Whole, BodyState: run.Whole}
		x := &run.Exchange{
			Origin: "http://api.test", Request: whole, Reply: whole, Outcome: run.Answered,
			SentAt: time.Unix(1e9+int64(10*i), 0), Elapsed: time.Millisecond, Timed: true,
		}
		_, _ = fmt.Sscan(parts[0]+parts[2], &x.Method, &x.Target, &x.Status)
		for message, body := range map[*run.Message]string{&x.Request: parts[1], &x.Reply: parts[3]} {
			if body = strings.TrimSpace(body); strings.HasPrefix(body, "{") {
				withBody(message, "application/json", body)
			} else if body != "" {
				withBody(message, "application/x-www-form-urlencoded", body)
			}
		}
		traffic = append(traffic, x)
	}
	return traffic
}

// storedUnder stores traffic with no document, and returns the options that judge it under usersDocument.
func storedUnder(t *testing.T, masker *mask.Masker, traffic []*run.Exchange) (string, analyse.Options) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "run")
	w := must(run.Create(dir, run.Options{Scratch: true, Reviser: masker}))
	for _, x := range traffic {
		masker.Exchange(x)
		check(t, w.Add(x))
	}
	check(t, w.Close(run.Source{ClockStep: time.Microsecond, Credentials: run.CredentialsMasked}))
	spec := filepath.Join(t.TempDir(), "openapi.yaml")
	check(t, os.WriteFile(spec, []byte(usersDocument), 0o600))
	return dir, analyse.Options{Spec: spec, Checks: []string{"all"}}
}

func column(t *testing.T, r *analyse.Judged, sql string) []string {
	t.Helper()
	return must(analyse.Select(t.Context(), must(r.SQL(t.Context())), sql, func(v *string) []any { return []any{v} }))
}

func TestDerivedFilesQuoteNoSecretThatTheRunHolds(t *testing.T) {
	long := canary + strings.Repeat("Ab3dE6gH9jK", 3) + "/" + canary + "Xy" + strings.Repeat("7", 30)
	short := canary + "/" + canary + "Q1"
	traffic := append(planted(3, slices.Concat(tokenUses[:1], tokenUses[2:], passwordUses[3:])), calls(
		`POST /users | {"name":"ann","password":"`+canary+`Pw1"} | 201 | {"name":"ann","token":"`+long+`",`+
			`"`+canary+`Pw1":1}`,
		`GET /users/ann | | 200 | {"name":"ann","note":"`+short+`"}`,
		`PUT /users/ann | {"name":"ann","note":"`+short+`","token":"`+short+`"} | 200 | {"name":"ann"}`,
		`GET /users/ann | | 200 | {"name":"ann","note":"`+long+`"}`,
	)...)
	dir, options := storedUnder(t, mask.New(mask.Options{Keep: true}), traffic)
	// A command that keeps secrets must not leave them for the next.
	options.KeepSecrets = true
	r := opened(t, dir, options)
	must(r.Report(t.Context()))
	noCanary(t, "an explanation", []byte(must(r.Explain(t.Context(), r.Run.Len()-3)).String()))
	if got := column(t, r, "SELECT violation FROM exchanges WHERE violation NOT NULL"); len(got) != 1 {
		t.Errorf("the token is judged as it is stored, and yet the violations are %q", got)
	}

	files := must(filepath.Glob(filepath.Join(dir, "derived", "*.*")))
	db := must(queries.Open(t.Context(), queries.Access{Files: files}))
	defer func() { _ = db.Close() }()
	tables := 0
	for _, file := range files {
		noCanary(t, file, must(os.ReadFile(file)))
		if filepath.Ext(file) == ".parquet" {
			tables++
			rows := must(queries.Values[string](t.Context(), db, "SELECT t::VARCHAR FROM read_parquet('"+file+"') t"))
			noCanary(t, file, []byte(strings.Join(rows, "\n")))
		}
	}
	if tables < 2 {
		t.Errorf("the facts or the verdicts are not among %q", files)
	}
	options.KeepSecrets = false
	for _, view := range []string{"exchanges", "findings", "problems"} {
		var out bytes.Buffer
		query := analyse.Query{SQL: "FROM " + view, Format: "csv"}
		check(t, must(analyse.NewJudge(t.Context(), options)).Query(t.Context(), []analyse.Input{r.Input}, query, &out))
		noCanary(t, view, out.Bytes())
	}
}

func TestAUserWhosePasswordIsItsNameMakesNoFault(t *testing.T) {
	const user, withPassword = `{"name":"tester01"}`, `{"name":"tester01","password":"tester01"}`
	for _, keep := range []bool{false, true} {
		dir, options := storedUnder(t, mask.New(mask.Options{Keep: keep}), calls(
			"POST /users | "+user+" | 201 | "+user,
			"GET /users/tester01 | | 200 | "+user,
			"DELETE /users/tester01 | | 204 |",
			"PUT /users/tester01 | "+withPassword+" | 201 | "+user,
			"GET /users/tester01 | | 200 | "+user,
			"DELETE /users/tester01 | | 204 |",
			"POST /users | "+withPassword+" | 201 | "+user,
			"GET /users/tester01 | | 200 | "+user,
			"DELETE /users/tester01 | | 204 |",
			"GET /users/tester01 | | 200 | "+user,
		))
		r := opened(t, dir, options)
		got := column(t, r, "SELECT seq::VARCHAR FROM findings WHERE id = 'HTTP_NONWORKING_DELETE'")
		if !slices.Equal(got, []string{"9"}) {
			t.Errorf("stored in clear: %v; the DELETEs at fault are %q", keep, got)
		}
		if got := column(t, r, `SELECT sent_members FROM exchanges WHERE sent_members LIKE '%d":"tester%'`); got != nil {
			t.Errorf("stored in clear: %v; the facts have %q", keep, got)
		}
	}
}

func TestAMaskedParameterIsHiddenOnlyIfItsValueMatters(t *testing.T) {
	dir, options := storedUnder(t, mask.New(mask.Options{}), calls(
		"POST /login?password=hunter22 | pwd=hunter22 | 200 | {}",
		"POST /login | secret=hunter22 | 200 | {}",
		"POST /login | pwd=hunter22&age=old | 200 | {}",
		"POST /login?password=hunter%FF | age=1 | 200 | {}",
	))
	got := column(t, opened(t, dir, options), "SELECT request_validity FROM exchanges ORDER BY seq")
	if want := []string{"valid", "hidden", "invalid", "hidden"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATraceIsFoundAtTheEndOfALongPage(t *testing.T) {
	traffic := calls("GET /users/ann | | 500 |")
	const trace = "java.lang.IllegalStateException\n\tat a.B.c(B.java:1)\n\tat a.B.d(B.java:2)\n"
	withBody(&traffic[0].Reply, "text/html", strings.Repeat("<p>style</p>\n", 30_000)+trace)
	dir, options := storedUnder(t, mask.New(mask.Options{}), traffic)
	if got := column(t, opened(t, dir, options), "SELECT has_stack_trace::VARCHAR FROM exchanges"); got[0] != "true" {
		t.Errorf("got %q", got)
	}
}
