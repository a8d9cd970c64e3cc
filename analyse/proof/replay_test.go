package proof_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/proof"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/cmd/demo-api/demo"
)

// capturedDemo captures the demo API, and returns the masked run with the --auth pairs for it.
func capturedDemo(t *testing.T, switches []string) (dir string, auth []string) {
	t.Helper()
	kept, dir := filepath.Join(t.TempDir(), "kept"), filepath.Join(t.TempDir(), "masked")
	recording := demo.Recording{
		Switches: switches,
		Traffic:  demo.Traffic{Seed: 1, Clients: 1},
		Options:  record.Options{Mask: mask.Options{Keep: true}},
	}
	if err := recording.Store(t.Context(), kept); err != nil {
		t.Fatal(err)
	}
	text := must(os.ReadFile(fixture.Path(t, "testdata", "demo", "openapi.yaml")))
	document := &run.Document{Root: "openapi.yaml", Files: map[string][]byte{"openapi.yaml": text}}
	masked := must(record.Begin(dir, record.Options{Run: run.Options{Document: document}, Format: "capture"}))
	for x, err := range must(run.Open(kept)).All() {
		if err != nil {
			t.Fatal(err)
		}
		token, found := strings.CutPrefix(string(x.Request.Headers.Get("Authorization")), "Bearer ")
		if masked.AddDecoded(x); found {
			auth = append(auth, x.Caller+"="+token)
		}
	}
	if err := masked.Close(); err != nil {
		t.Fatal(err)
	}
	return dir, auth
}

func replayed(t *testing.T, path string, judging analyse.Options, o proof.Options) *proof.Result {
	t.Helper()
	r := must(must(analyse.NewJudge(t.Context(), judging)).Open(t.Context(), must(discover.One(t.Context(), path))))
	defer func() { _ = r.Close() }()
	o.Dir = filepath.Join(t.TempDir(), "replay")
	return must(proof.Replay(t.Context(), r, o))
}

func verdictsOf(r *proof.Result) (verdicts []string, summary string) {
	for _, g := range r.Groups {
		verdicts = append(verdicts, fmt.Sprint(g.Verdict, " F", g.Code, " ", g.Operation))
	}
	return verdicts, r.String()
}

func TestReplayShowsExactlyTheTwoFixes(t *testing.T) {
	dir, auth := capturedDemo(t, demo.Everyday())
	left := slices.DeleteFunc(
		demo.Everyday(),
		func(name string) bool { return name == "crash" || name == "days-as-text" },
	)
	var sent []int64
	for _, o := range []proof.Options{{}, {Findings: true}} {
		o.Send.Auth, o.Send.Target.URL = auth, must(demo.Serve(t.Context(), 0, left...))
		r := replayed(t, dir, analyse.Options{}, o)
		got, summary := verdictsOf(r)
		fixed := slices.DeleteFunc(slices.Clone(got), func(v string) bool { return strings.HasPrefix(v, "reproduced") })
		if !slices.Equal(fixed, []string{"fixed F100 createTool", "fixed F200 getLoan"}) ||
			!slices.Contains(got, "reproduced F920 getTool") ||
			r.ExitCode() != 1 {
			t.Errorf("with findings %t:\n%s", o.Findings, summary)
		}
		sent = append(sent, r.Sent)
	}
	if sent[1] > sent[0]/2 {
		t.Errorf("the findings took %d requests of %d", sent[1], sent[0])
	}

	// With no credentials most requests are answered 401, which proves nothing.
	var o proof.Options
	o.Send.Target.URL = must(demo.Serve(t.Context(), 0))
	r := replayed(t, dir, analyse.Options{}, o)
	if got, summary := verdictsOf(r); !slices.Contains(got, "inconclusive F100 createTool") ||
		!strings.Contains(summary, "--auth") ||
		r.ExitCode() == 0 {
		t.Errorf("with no credentials:\n%s", summary)
	}
}

func TestAGatewayThatRefusesEverythingFixesNoFinding(t *testing.T) {
	dir, auth := capturedDemo(t, []string{"crash"})
	gateway := httptest.NewServer(
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) }),
	)
	defer gateway.Close()
	o := proof.Options{Findings: true}
	o.Send.Auth, o.Send.Target.URL = auth, gateway.URL
	if got, summary := verdictsOf(replayed(t, dir, analyse.Options{Checks: []string{"F100"}}, o)); !slices.Equal(
		got,
		[]string{"inconclusive F100 createTool"},
	) {
		t.Error(summary)
	}
	o.Findings, o.Where = false, "status = 500"
	if _, summary := verdictsOf(replayed(t, dir, analyse.Options{Checks: []string{"F100"}}, o)); !strings.Contains(
		summary,
		"the target accepts nothing",
	) {
		t.Error(summary)
	}
}

// The switches are those whose faults take several exchanges to show, and do not disturb each other.
func TestReplayTellsFaultsOfManyKindsFromTheirFixes(t *testing.T) {
	switches := []string{
		"delete-ignored", "half-applied", "created-again", "put-merges", "wrong-location", "broken-read",
		"stale-etag", "mass-assignment", "token-forgotten", "foreign-delete", "anonymous-report", "hidden-method",
	}
	dir, auth := capturedDemo(t, switches)
	for want, on := range map[proof.Verdict][]string{proof.Reproduced: switches, proof.Fixed: nil} {
		o := proof.Options{Findings: true}
		o.Send.Auth, o.Send.Target.URL = auth, must(demo.Serve(t.Context(), 0, on...))
		r := replayed(t, dir, analyse.Options{Checks: []string{"all"}, Catalogue: "0.10.0"}, o)
		// A PUT with a stale ETag is now refused, and so proves nothing of what a PUT does.
		otherwise := func(g *proof.Group) bool {
			return g.Verdict != want &&
				!slices.ContainsFunc(g.Findings, func(f proof.Finding) bool { return f.Now == 412 })
		}
		if len(r.Groups) < len(switches) || slices.ContainsFunc(r.Groups, otherwise) {
			t.Errorf("want all %s:\n%s", want, r)
		}
	}
}

func TestARuleThatNeedsMoreThanWasSentShowsNoFix(t *testing.T) {
	dir, auth := capturedDemo(t, nil)
	rule := filepath.Join(t.TempDir(), "long.sql")
	text := "-- id: LONG_RUN\n-- code: 950\n-- title: Long run\n-- severity: error\nSELECT seq FROM exchanges WHERE seq = 1 AND (SELECT count(*) FROM exchanges) > 5"
	if err := os.WriteFile(rule, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	o := proof.Options{Findings: true}
	o.Send.Auth, o.Send.Target.URL = auth, must(demo.Serve(t.Context(), 0))
	r := replayed(t, dir, analyse.Options{Rules: []string{rule}, Checks: []string{"LONG_RUN"}}, o)
	if len(r.Groups) != 1 || r.Groups[0].Verdict != proof.Inconclusive ||
		!strings.Contains(r.String(), "more of the run") {
		t.Error(r)
	}
}

func TestReplayReproducesAlertmanagersServerErrors(t *testing.T) {
	shared := fixture.Shared(t, "runs", "alertmanager-schemathesis")
	var o proof.Options
	o.Send.Target.URL, o.Send.Concurrency = fixture.Alertmanager(t), 2
	r := replayed(
		t,
		filepath.Join(shared, "schemathesis.ndjson.gz"),
		analyse.Options{Spec: filepath.Join(shared, "openapi.yaml")},
		o,
	)
	at := slices.IndexFunc(r.Groups, func(g *proof.Group) bool { return g.Code == 100 })
	if r.Sent != 2296 || at < 0 || r.Groups[at].Reproduced != 105 || r.ExitCode() != 1 {
		t.Error(r)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recorded stores a run of exchanges such as `POST /pets {"a":1} -> 201 {"id":1}`.
func recorded(t *testing.T, lines ...string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "run")
	recorder := must(record.Begin(dir, record.Options{}))
	for _, line := range lines {
		request, reply, _ := strings.Cut(line, " -> ")
		words := append(strings.SplitN(request, " ", 3), "")
		status, body, _ := strings.Cut(reply, " ")
		message := func(body string) run.Message {
			headers := run.AppendHeader(nil, "Content-Type", "application/json")
			return run.Message{Headers: headers, HeadersState: run.Whole, Body: []byte(body), BodyState: run.Whole}
		}
		recorder.Add(&run.Exchange{
			Method: words[0], Origin: "http://shop.test", Target: words[1], Request: message(words[2]),
			Outcome: run.Answered, Status: must(strconv.Atoi(status)), Reply: message(body),
		})
	}
	if err := recorder.Close(); err != nil {
		t.Fatal(err)
	}
	return dir
}

// answering starts a server that gives the reply, such as `201 {"id":1}`, of the longest key that the
// method, path and body begin with.
func answering(t *testing.T, replies map[string]string) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := r.Method + " " + r.RequestURI + " " + string(must(io.ReadAll(r.Body)))
		for request != "" && replies[request] == "" {
			request = request[:len(request)-1]
		}
		status, body, _ := strings.Cut(replies[request], " ")
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(must(strconv.Atoi(status)))
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestExitCodes(t *testing.T) {
	const read, sound, crash = "GET /shelf -> 200", `POST /jars {"size":1} -> 201`, `POST /jars {"size":-1} -> 500`
	mended := map[string]string{"": "200", `POST /jars {"size":-`: "400"}
	findings, where := proof.Options{Findings: true}, proof.Options{Where: "status = 500"}
	for name, c := range map[string]struct {
		run     []string
		replies map[string]string
		options proof.Options
		want    int
	}{
		"all is as it was":             {[]string{read}, mended, proof.Options{}, 0},
		"a new error":                  {[]string{read}, map[string]string{"": "500"}, proof.Options{}, 1},
		"all turned away":              {[]string{read}, map[string]string{"": "401"}, proof.Options{}, 3},
		"nothing served":               {[]string{read}, map[string]string{"": "404"}, proof.Options{}, 3},
		"nothing chosen":               {[]string{read}, mended, where, 3},
		"fixed, with a write as proof": {[]string{sound, crash}, mended, findings, 0},
		"fixed, under where":           {[]string{sound, crash}, mended, where, 0},
		"a gateway refuses the writes": {[]string{sound, crash}, map[string]string{"": "400"}, findings, 3},
		"the same under where":         {[]string{sound, crash}, map[string]string{"": "400"}, where, 3},
		"only reads get through":       {[]string{read, sound, crash}, map[string]string{"": "400", "GET": "200"}, findings, 3},
		"the run has no control":       {[]string{crash}, mended, findings, 3},
	} {
		c.options.Send.Target.URL = answering(t, c.replies)
		if r := replayed(t, recorded(t, c.run...), analyse.Options{}, c.options); r.ExitCode() != c.want {
			t.Errorf("%s: the exit code is %d, want %d\n%s", name, r.ExitCode(), c.want, r)
		}
	}
}

func TestAnotherCauseOnTheSameRequestIsOneFixedAndOneNew(t *testing.T) {
	o := proof.Options{Findings: true}
	o.Send.Target.URL = answering(t, map[string]string{"": "200", "POST": `500 {"message":"the lid is stuck"}`})
	r := replayed(
		t,
		recorded(t, "GET /shelf -> 200", `POST /jars {} -> 500 {"message":"glass is missing"}`),
		analyse.Options{},
		o,
	)
	if len(r.Groups) != 2 || r.Groups[0].Verdict != proof.New || r.Groups[1].Verdict != proof.Fixed ||
		r.ExitCode() != 1 {
		t.Error(r)
	}
}

func TestChangesAreCountedByOperation(t *testing.T) {
	run := recorded(
		t,
		`GET /jars/1 -> 200 {"id":1,"name":"a"}`,
		`GET /jars/2 -> 200 {"id":2,"name":"b"}`,
		`GET /lids -> 200 []`,
		`GET /tins -> 200 []`,
	)
	o := proof.Options{FailOnChange: true}
	o.Send.Target.URL = answering(
		t,
		map[string]string{"": `200 {"id":9,"title":"c"}`, "GET /lids": "204", "GET /tins": "200 [1]"},
	)
	r := replayed(t, run, analyse.Options{}, o)
	var got []string
	for _, c := range r.Changes {
		got = append(got, fmt.Sprintln(c.Operation, c.Where, c.Before, c.After, c.Count, c.Seq))
	}
	const want = "GET /jars/{id} $.name string absent 2 1\nGET /jars/{id} $.title absent string 2 1\nGET /lids status 200 204 1 3\n"
	if strings.Join(got, "") != want || r.Changed != 3 || r.ExitCode() != 1 {
		t.Error(r)
	}
}

func TestOneHeaderForAllCallersFixesNoFaultBetweenThem(t *testing.T) {
	dir, _ := capturedDemo(t, []string{"anonymous-report"})
	o := proof.Options{Findings: true}
	o.Send.Headers = []string{"Authorization: Bearer " + demo.Token(demo.Members[0])}
	o.Send.Target.URL = must(demo.Serve(t.Context(), 0, "anonymous-report"))
	got, summary := verdictsOf(replayed(t, dir, analyse.Options{Checks: []string{"F307"}}, o))
	if !slices.Equal(got, []string{"inconclusive F307 getUsage"}) {
		t.Error(summary)
	}
}

func TestANewBasePathMakesNoNewProblem(t *testing.T) {
	var o proof.Options
	o.Send.Target.URL = answering(t, map[string]string{"": "500"}) + "/new"
	r := replayed(t, recorded(t, "GET /old/jars -> 500"), analyse.Options{BasePath: new("/old")}, o)
	if len(r.Groups) != 1 || r.Groups[0].Verdict != proof.Reproduced {
		t.Error(r)
	}
}

func TestARefusedSetupFixesNothing(t *testing.T) {
	const made, lend, setting = `POST /jars {"size":1}`, "POST /jars/1/lend", `PUT /config {"units":"oz"}`
	run := recorded(t,
		"GET /shelf -> 200", made+` -> 201 {"id":1}`, `POST /lids {"size":1} -> 201 {"id":1}`,
		lend+" -> 200", setting+" -> 200", "DELETE /jars/1 -> 500",
	)
	for _, c := range []struct {
		refused, status string
		want            int
	}{
		{lend, "403", 3},
		{lend, "409", 3},
		{lend, "302", 3},
		{setting, "401", 3},
		{lend, "422", 0},
		{setting, "404", 0},
		{"POST /lids", "403", 0},
	} {
		for _, o := range []proof.Options{{}, {Findings: true}} {
			o.Send.Target.URL = answering(t, map[string]string{"": "200", made: `201 {"id":1}`, c.refused: c.status})
			if r := replayed(t, run, analyse.Options{}, o); r.ExitCode() != c.want {
				t.Errorf("with %s for %s, the exit code is %d\n%s", c.status, c.refused, r.ExitCode(), r)
			}
		}
	}
}

func TestASignUpThatIsNotNeededAgainSpoilsNoFix(t *testing.T) {
	const user, token = `{"username":"maud","password":"plum-jam-1932"}`, "k3Jd8sLq0Zx7Vb2NmP4t"
	const granted = `200 {"token":"` + token + `"}`
	run := recorded(t,
		"POST /users "+user+" -> 201 {}", "POST /login "+user+" -> "+granted, "GET /jars?access_token="+token+" -> 500",
	)
	var o proof.Options
	o.Send.Target.URL = answering(t, map[string]string{"": "200", "POST /users": "409", "POST /login": granted})
	if r := replayed(t, run, analyse.Options{}, o); r.ExitCode() != 0 {
		t.Error(r)
	}
}

func TestFindingsAreSentWithTheSettingsBeforeThem(t *testing.T) {
	run := recorded(t,
		`PUT /config {"units":"oz"} -> 200`, "POST /logout -> 200", "DELETE /tins/4 -> 204",
		`POST /lids {"size":1} -> 200 {"id":1}`, `PUT /lids/1 {"size":2} -> 200`,
		"GET /shelf -> 200", "GET /report -> 500",
	)
	o := proof.Options{Findings: true}
	o.Send.Target.URL = newScales(t, false)
	if r := replayed(t, run, analyse.Options{}, o); r.ExitCode() != 1 || r.Sent != 3 {
		t.Error(r)
	}
}

// newScales starts a server that keeps its units. Until it is mended, it cannot weigh in ounces.
func newScales(t *testing.T, mended bool) string {
	t.Helper()
	var ounces atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/config" && strings.Contains(string(must(io.ReadAll(r.Body))), "oz") {
			ounces.Store(true)
		}
		switch weighs := r.URL.Path == "/report" || r.URL.Path == "/totals" || r.URL.Path == "/jars/1"; {
		case weighs && ounces.Load() && !mended:
			w.WriteHeader(http.StatusInternalServerError)
		case r.URL.Path == "/jars":
			w.WriteHeader(http.StatusCreated)
			_, _ = io.WriteString(w, `{"id":1}`)
		case strings.HasPrefix(r.URL.Path, "/jars/") && r.URL.Path != "/jars/1":
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAReplayThatCannotLogInDoesNotPass(t *testing.T) {
	const token = "k3Jd8sLq0Zx7Vb2NmP4t"
	const granted = `200 {"token":"` + token + `"}`
	run := recorded(t,
		"GET /version -> 200", "GET /help -> 500",
		`POST /login {"username":"maud","password":"plum-jam-1932"} -> `+granted, "GET /jars?access_token="+token+" -> 200",
	)
	for _, c := range []struct {
		login, jars string
		want        int
	}{{"400", "400", 3}, {granted, "403", 3}, {granted, "200", 0}} {
		var o proof.Options
		o.Send.Target.URL = answering(t, map[string]string{"": "200", "POST /login": c.login, "GET /jars": c.jars})
		if r := replayed(t, run, analyse.Options{}, o); r.ExitCode() != c.want {
			t.Errorf("with %+v, the exit code is %d\n%s", c, r.ExitCode(), r)
		}
	}
}

func TestRefusingEveryWriteIsNoValidation(t *testing.T) {
	run := recorded(t,
		`POST /jars {"size":1} -> 201`, "GET /shelf -> 200", `POST /jars {"size":-1} -> 201`, "GET /jars -> 500",
	)
	for refused, want := range map[string]int{"POST": 3, `POST /jars {"size":-`: 0} {
		var o proof.Options
		o.Send.Target.URL = answering(t, map[string]string{"": "200", refused: "400"})
		if r := replayed(t, run, analyse.Options{}, o); r.ExitCode() != want {
			t.Errorf("with 400 for %s, the exit code is %d\n%s", refused, r.ExitCode(), r)
		}
	}
}

func TestADeletionThatFindsNothingLeavesWhatItDidBefore(t *testing.T) {
	run := recorded(t, "GET /shelf -> 200", "DELETE /jars/1 -> 204", "GET /jars/1 -> 500")
	var o proof.Options
	o.Send.Target.URL = answering(t, map[string]string{"": "200", "DELETE": "404"})
	if r := replayed(t, run, analyse.Options{}, o); r.ExitCode() != 0 {
		t.Error(r)
	}
}
