package analyse_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"testing"

	"github.com/rejudge/rejudge/analyse"
)

// TestDeleteBesideSchemathesis sets F113 beside use_after_free. docs/precision.md explains the differences.
func TestDeleteBesideSchemathesis(t *testing.T) {
	t.Parallel()
	got := map[string]int{}
	besideSchemathesis(t, "use_after_free", func(events, document string, verdicts map[string]string) (theirs int) {
		for _, r := range afterDeletion(t, events, document) {
			if verdicts[r.id] == "failure" {
				theirs++
			}
			if r.flagged || verdicts[r.id] == "failure" {
				got[fmt.Sprintf("%s: %s, ours %t, theirs %q", filepath.Base(filepath.Dir(events)), r.reply, r.flagged, verdicts[r.id])]++
			}
		}
		return theirs
	})
	want := map[string]int{
		`mock-schemathesis: GET 200, ours true, theirs ""`:                    22,
		`mock-schemathesis: DELETE 204, ours false, theirs "failure"`:         1,
		`mock-schemathesis-proxied: GET 200, ours true, theirs ""`:            18,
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
