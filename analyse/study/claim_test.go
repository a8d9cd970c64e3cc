package study

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/migrate"
	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/comparison"
)

// reportOn puts rejudge's own report on a sample at path.
func reportOn(t *testing.T, s sample, path string) {
	t.Helper()
	judge, err := analyse.NewJudge(t.Context(), analyse.Options{Checks: []string{"restest,F309"}})
	if err != nil {
		t.Fatal(err)
	}
	reports, err := judge.Reports(t.Context(), []analyse.Input{{Path: s.store(t, filepath.Join(t.TempDir(), "run"))}})
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(reports[0])
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestAReportCountsAsItsRunWould(t *testing.T) {
	settings := filepath.Join(t.TempDir(), "settings.yaml")
	if err := os.WriteFile(settings, []byte("suppress: [{kind: F100, operation: listA, reason: known}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		sample
		want map[string]string
	}{
		"no document": {sample{steps: []string{"0 /c 500"}}, map[string]string{faults: "- -"}},
		"no bodies":   {usual("0 /a 500 ?"), map[string]string{"faults.SECURITY_LEAKED_STACK_TRACES": "- -"}},
		"suppressed":  {usual("0 /a 500", "1 /c 500"), map[string]string{"faults.HTTP_STATUS_500": "1 1"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir, elsewhere := t.TempDir(), t.TempDir()
			c.store(t, filepath.Join(dir, "shop/x/1"))
			reportOn(t, c.sample, filepath.Join(elsewhere, "1/report.json"))
			if err := os.Symlink(elsewhere, filepath.Join(dir, "shop/y")); err != nil {
				t.Fatal(err)
			}
			got, err := Compare(t.Context(), []string{dir}, Options{Judging: analyse.Options{Checks: []string{"restest,F309"}, Settings: settings}})
			if err != nil {
				t.Fatal(err)
			}
			expect(t, got, c.want)
		})
	}
}

func TestAFoldedReportHasNoValueForWhatItFolds(t *testing.T) {
	s := &study{judge: must(analyse.NewJudge(t.Context(), analyse.Options{Checks: []string{"restest,F309"}}))}
	e := &entry{claim: &claim{Folded: true, Measured: []string{"HTTP_STATUS_500", catalogue.OffSchema, catalogue.UndeclaredStatus},
		Faults: []migrate.Fault{{Operation: report.Operation{Name: "listA"}, ID: catalogue.OffSchema, Count: 1}}}}
	if s.claimedFaults(e, newMatcher(nil)); len(e.found) != 0 || !slices.Equal(e.kinds, []string{"HTTP_STATUS_500"}) {
		t.Errorf("%v of %v", e.found, e.kinds)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestACurveStepsOnTheEvent(t *testing.T) {
	c := newCurves("", frame{requests: 100, seconds: 0.7})
	for step := range curveSteps + 1 {
		if x, at := c.x(comparison.OverRequests, step), c.x(comparison.OverTime, step); x != float64(step) || at != seconds(int64(step)*7000) {
			t.Errorf("step %d is at request %v and %v s", step, x, at)
		}
	}
}
