package analyse_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/fixture"
)

// TestDeleteBesideSchemathesis sets F113 beside use_after_free. docs/precision.md explains the differences.
func TestDeleteBesideSchemathesis(t *testing.T) {
	t.Parallel()
	root, got := fixture.Shared(t, "runs"), map[string]int{}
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
			verdicts, theirs := schemathesisVerdicts(t, events, "use_after_free"), 0
			for _, r := range afterDeletion(t, events, filepath.Join(dir, expected.Document)) {
				if verdicts[r.id] == "failure" {
					theirs++
				}
				if r.flagged || verdicts[r.id] == "failure" {
					got[fmt.Sprintf("%s: %s, ours %t, theirs %q", filepath.Base(dir), r.reply, r.flagged, verdicts[r.id])]++
				}
			}
			if want := expected.Schemathesis.FailedChecks["use_after_free"].Exchanges; theirs != want {
				t.Errorf("%s: found %d of Schemathesis's %d failures", dir, theirs, want)
			}
		}
	}
	want := map[string]int{
		`mock-schemathesis: GET 200, ours true, theirs ""`:                    21,
		`mock-schemathesis: DELETE 204, ours false, theirs "failure"`:         1,
		`mock-schemathesis-proxied: GET 200, ours true, theirs ""`:            17,
		`mock-schemathesis-proxied: DELETE 204, ours false, theirs "failure"`: 1,
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

// laterRequest is flagged if it is the GET that proves an F113.
type laterRequest struct {
	id, reply string
	flagged   bool
}

func afterDeletion(t *testing.T, recording, document string) []laterRequest {
	t.Helper()
	judge := must(analyse.NewJudge(t.Context(), analyse.Options{Spec: document, Checks: []string{"F113"}}))
	judged := must(judge.Open(t.Context(), analyse.Input{Path: recording, Recording: true}))
	defer func() { _ = judged.Close() }()
	return must(analyse.Select(t.Context(), must(judged.SQL(t.Context())),
		"SELECT source_id, concat(method, ' ', status), seq IN (SELECT evidence[-1] FROM findings) FROM exchanges",
		func(r *laterRequest) []any { return []any{&r.id, &r.reply, &r.flagged} }))
}
