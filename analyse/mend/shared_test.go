package mend_test

import (
	"path/filepath"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/fixture"
)

func recording(t *testing.T, path string) analyse.Input {
	return analyse.Input{Path: filepath.Join(fixture.Shared(t, "runs"), path), Recording: true}
}

// TestRealRuns takes one real server for each dialect.
func TestRealRuns(t *testing.T) {
	for folder, document := range map[string]string{
		"alertmanager-schemathesis": "openapi.yaml",
		"kubernetes-schemathesis":   "openapi.json",
		"meilisearch-schemathesis":  "openapi.yaml",
	} {
		t.Run(folder, func(t *testing.T) {
			in, spec := recording(t, folder+"/schemathesis.ndjson.gz"), recording(t, folder+"/"+document).Path
			overlay, _, _ := mended(t, in, spec)
			before, after := judge(t, in, spec), judge(t, in, spec, overlay)
			if before.drift == 0 || 100*after.drift > before.drift || after.issues > before.issues ||
				after.serverErrors != before.serverErrors || after.invalidAccepted != before.invalidAccepted {
				t.Errorf("before %+v, after %+v", before, after)
			}
		})
	}
}

func TestAnOverlayCarriesOverToAnotherSeed(t *testing.T) {
	spec := recording(t, "gitea-study/openapi.json").Path
	overlay, _, _ := mended(t, recording(t, "gitea-study/positive-seed1/schemathesis.har.gz"), spec)
	other := recording(t, "gitea-study/positive-seed2/schemathesis.har.gz")
	if before, after := judge(t, other, spec), judge(t, other, spec, overlay); before.drift == 0 || 10*after.drift > before.drift {
		t.Errorf("before %+v, after %+v", before, after)
	}
}
