package analyse_test

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/fixture"
)

// schemathesisVerdicts reads the status of one check for each case of a Schemathesis run.
func schemathesisVerdicts(t *testing.T, file, name string) map[string]string {
	t.Helper()
	f := must(os.Open(file))
	defer func() { _ = f.Close() }()
	verdicts := map[string]string{}
	for events := json.NewDecoder(must(gzip.NewReader(f))); ; {
		var event struct {
			ScenarioFinished struct {
				Recorder struct {
					Checks map[string][]struct{ Name, Status string }
				}
			}
		}
		if err := events.Decode(&event); errors.Is(err, io.EOF) {
			return verdicts
		} else if err != nil {
			t.Fatal(err)
		}
		for id, checks := range event.ScenarioFinished.Recorder.Checks {
			for _, check := range checks {
				if check.Name == name {
					verdicts[id] = check.Status
				}
			}
		}
	}
}

type acceptedRequest struct {
	id, mode, validity string
	status             int
	flagged            bool
}

// comparedWith names the row of docs/precision.md that an exchange belongs in, if either tool objects to it.
func (r acceptedRequest) comparedWith(verdict string) string {
	switch {
	case r.flagged && verdict == "failure":
		return "both"
	case verdict == "failure" && r.status/100 != 2:
		return "theirs: not a 2xx"
	case verdict == "failure":
		return "theirs: " + r.validity
	case !r.flagged:
		return ""
	case verdict == "":
		return "ours: no verdict"
	}
	return "ours: passed as " + r.mode
}

// besideSchemathesis shows compare each Schemathesis run with its verdicts for one check. compare returns
// how many of the failures it met, which must be all that the run's expected.json counts.
func besideSchemathesis(t *testing.T, check string, compare func(events, document string, verdicts map[string]string) (theirs int)) {
	t.Helper()
	root := fixture.Shared(t, "runs")
	for _, pattern := range []string{"*", "*/*"} {
		for _, events := range must(filepath.Glob(filepath.Join(root, pattern, "schemathesis.ndjson.gz"))) {
			var expected struct {
				Document     string
				Schemathesis struct {
					FailedChecks map[string]struct{ Exchanges int }
				}
			}
			dir := filepath.Dir(events)
			if err := json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "expected.json"))), &expected); err != nil {
				t.Fatal(err)
			}
			theirs := compare(events, filepath.Join(dir, expected.Document), schemathesisVerdicts(t, events, check))
			if want := expected.Schemathesis.FailedChecks[check].Exchanges; theirs != want {
				t.Errorf("%s: found %d of Schemathesis's %d failures", dir, theirs, want)
			}
		}
	}
}

func TestInvalidDataBesideSchemathesis(t *testing.T) {
	got := map[string]int{}
	besideSchemathesis(t, "negative_data_rejection", func(events, document string, verdicts map[string]string) (theirs int) {
		for _, r := range acceptedRequests(t, filepath.Join(filepath.Dir(events), "schemathesis.vcr.yaml.gz"), document) {
			if got[r.comparedWith(verdicts[r.id])]++; verdicts[r.id] == "failure" {
				theirs++
			}
		}
		return theirs
	})
	delete(got, "")
	want := map[string]int{
		"both": 901, "theirs: valid": 1000, "theirs: doubtful": 85, "theirs: not a 2xx": 47,
		"ours: passed as negative": 325, "ours: passed as positive": 5, "ours: no verdict": 15,
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

// This HAR holds its request bodies in base64, with nothing to say so.
func TestUnmarkedBase64IsNoInvalidData(t *testing.T) {
	dir := fixture.Shared(t, "runs", "kubernetes-schemathesis")
	for _, r := range acceptedRequests(t, filepath.Join(dir, "schemathesis.har.gz"), filepath.Join(dir, "openapi.json")) {
		if r.flagged {
			t.Errorf("case %s is flagged", r.id)
		}
	}
}

func acceptedRequests(t *testing.T, recording, document string) []acceptedRequest {
	t.Helper()
	judge := must(analyse.NewJudge(t.Context(), analyse.Options{Spec: document, Checks: []string{"F206"}}))
	judged := must(judge.Open(t.Context(), analyse.Input{Path: recording, Recording: true}))
	defer func() { _ = judged.Close() }()
	requests := must(analyse.Select(t.Context(), must(judged.SQL(t.Context())), `
		SELECT coalesce(source_id, ''), coalesce(labels ->> 'mode', ''), coalesce(request_validity, ''), coalesce(status, 0),
			seq IN (SELECT seq FROM findings)
		FROM exchanges`,
		func(r *acceptedRequest) []any { return []any{&r.id, &r.mode, &r.validity, &r.status, &r.flagged} }))
	if len(requests) == 0 {
		t.Fatal(recording, "has no exchanges")
	}
	return requests
}
