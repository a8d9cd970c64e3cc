package analyse_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse"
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
	recording := demo.Recording{Switches: switches, Traffic: demo.Traffic{Seed: 1, Clients: 1}, Options: record.Options{Mask: mask.Options{Keep: true}}}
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

func replayed(t *testing.T, path string, judging analyse.Options, o analyse.ReplayOptions) *analyse.Replayed {
	t.Helper()
	r := must(must(analyse.NewJudge(t.Context(), judging)).Open(t.Context(), must(analyse.FindOne(path))))
	defer func() { _ = r.Close() }()
	o.Dir = filepath.Join(t.TempDir(), "replay")
	return must(r.Replay(t.Context(), o))
}

func verdictsOf(r *analyse.Replayed) (verdicts []string, summary string) {
	for _, g := range r.Groups {
		verdicts = append(verdicts, fmt.Sprint(g.Verdict, " F", g.Code, " ", g.Operation))
	}
	return verdicts, r.String()
}

func TestReplayShowsExactlyTheTwoFixes(t *testing.T) {
	dir, auth := capturedDemo(t, demo.Everyday())
	left := slices.DeleteFunc(demo.Everyday(), func(name string) bool { return name == "crash" || name == "days-as-text" })
	var sent []int64
	for _, o := range []analyse.ReplayOptions{{}, {Findings: true}} {
		o.Send.Auth, o.Send.Target.URL = auth, must(demo.Serve(t.Context(), 0, left...))
		r := replayed(t, dir, analyse.Options{}, o)
		got, summary := verdictsOf(r)
		fixed := slices.DeleteFunc(slices.Clone(got), func(v string) bool { return strings.HasPrefix(v, "reproduced") })
		if !slices.Equal(fixed, []string{"fixed F100 createTool", "fixed F200 getLoan"}) || !slices.Contains(got, "reproduced F920 getTool") || r.ExitCode() != 1 {
			t.Errorf("with findings %t:\n%s", o.Findings, summary)
		}
		sent = append(sent, r.Sent)
	}
	if sent[1] > sent[0]/2 {
		t.Errorf("the findings took %d requests of %d", sent[1], sent[0])
	}

	// With no credentials most requests are answered 401, which proves nothing.
	var o analyse.ReplayOptions
	o.Send.Target.URL = must(demo.Serve(t.Context(), 0))
	r := replayed(t, dir, analyse.Options{}, o)
	if got, summary := verdictsOf(r); !slices.Contains(got, "inconclusive F100 createTool") || !strings.Contains(summary, "--auth") || r.ExitCode() != 0 {
		t.Errorf("with no credentials:\n%s", summary)
	}
}

func TestAGatewayThatRefusesEverythingFixesNoFinding(t *testing.T) {
	dir, auth := capturedDemo(t, []string{"crash"})
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) }))
	defer gateway.Close()
	o := analyse.ReplayOptions{Findings: true}
	o.Send.Auth, o.Send.Target.URL = auth, gateway.URL
	if got, summary := verdictsOf(replayed(t, dir, analyse.Options{Checks: []string{"F100"}}, o)); !slices.Equal(got, []string{"inconclusive F100 createTool"}) {
		t.Error(summary)
	}
	o.Findings, o.Where = false, "status = 500"
	if _, summary := verdictsOf(replayed(t, dir, analyse.Options{Checks: []string{"F100"}}, o)); !strings.Contains(summary, "a target that refuses everything") {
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
	for want, on := range map[analyse.ReplayVerdict][]string{analyse.Reproduced: switches, analyse.Fixed: nil} {
		o := analyse.ReplayOptions{Findings: true}
		o.Send.Auth, o.Send.Target.URL = auth, must(demo.Serve(t.Context(), 0, on...))
		r := replayed(t, dir, analyse.Options{Checks: []string{"all"}, Catalogue: "0.10.0"}, o)
		if len(r.Groups) < len(switches) || slices.ContainsFunc(r.Groups, func(g *analyse.ReplayGroup) bool { return g.Verdict != want }) {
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
	o := analyse.ReplayOptions{Findings: true}
	o.Send.Auth, o.Send.Target.URL = auth, must(demo.Serve(t.Context(), 0))
	r := replayed(t, dir, analyse.Options{Rules: []string{rule}, Checks: []string{"LONG_RUN"}}, o)
	if len(r.Groups) != 1 || r.Groups[0].Verdict != analyse.Inconclusive || !strings.Contains(r.String(), "more of the run") {
		t.Error(r)
	}
}

func TestReplayReproducesAlertmanagersServerErrors(t *testing.T) {
	shared := fixture.Shared(t, "runs", "alertmanager-schemathesis")
	var o analyse.ReplayOptions
	o.Send.Target.URL, o.Send.Concurrency = fixture.Alertmanager(t), 2
	r := replayed(t, filepath.Join(shared, "schemathesis.ndjson.gz"), analyse.Options{Spec: filepath.Join(shared, "openapi.yaml")}, o)
	at := slices.IndexFunc(r.Groups, func(g *analyse.ReplayGroup) bool { return g.Code == 100 })
	if r.Sent != 2296 || at < 0 || r.Groups[at].Reproduced != 105 || r.ExitCode() != 1 {
		t.Error(r)
	}
}
