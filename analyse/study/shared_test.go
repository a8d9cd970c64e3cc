package study

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report/comparison"
)

func TestTheGiteaStudy(t *testing.T) {
	recordings, dir := fixture.Shared(t, "runs", "gitea-study"), t.TempDir()
	d, err := contract.Load(t.Context(), filepath.Join(recordings, "openapi.json"), contract.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, mode := range []string{"positive", "negative"} {
		// Each seed comes by another of the tool's formats, which must make no difference.
		for i, file := range []string{"schemathesis.har.gz", "schemathesis.ndjson.gz", "schemathesis.vcr.yaml.gz"} {
			name := fmt.Sprint(mode, "-seed", i+1)
			_, err := importer.Import(t.Context(), []string{filepath.Join(recordings, name, file)}, filepath.Join(dir, name), importer.Options{
				Run:  run.Options{Document: d.Source, Labels: map[string]string{"api": "gitea", "tool": mode, "seed": fmt.Sprint(i + 1)}},
				Mask: mask.Options{Schemes: d.MaskSchemes()},
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	c, err := Compare(t.Context(), []string{dir}, Options{Judging: analyse.Options{Checks: []string{"restest"}}})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, c, map[string]string{operations2xx: "20 20 20 34 32 33", operations500: "1 1 1 4 3 2", faults: "21 20 21 23 20 19"})
	want := []comparison.Finder{{Tool: "negative", Runs: 3, Union: 21, InEveryRun: 20, Only: 4}, {Tool: "positive", Runs: 3, Union: 23, InEveryRun: 19, Only: 6}}
	if o := c.Overlaps[0]; !slices.Equal(o.Finders, want) || o.ByAll != 17 {
		t.Errorf("%+v", o.Finders)
	}
	// These were counted from the HAR by a script that shares no code with rejudge.
	for id, share := range map[string]comparison.Number{"parameterCoverage": 33.0 / 376, "statusCodeCoverage": 62.0 / 1225, "statusClassCoverage": 64.0 / 881} {
		if got := c.Runs[3].Values[id]; got != share {
			t.Errorf("%s is %v, want %v", id, got, share)
		}
	}
	noted(t, c, "too few repetitions")
}
