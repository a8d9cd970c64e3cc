package analyse_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/migrate"
	"github.com/rejudge/rejudge/report"
)

func opened(t *testing.T, path string, o analyse.Options) *analyse.Judged {
	t.Helper()
	r, err := must(analyse.NewJudge(t.Context(), o)).Open(t.Context(), must(discover.One(t.Context(), path)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func sameCounts(t *testing.T, what string, got, want *report.Report) {
	t.Helper()
	tables := func(r *report.Report) string {
		return string(must(json.Marshal([]any{
			r.Totals, r.Replies, r.ServerErrors, r.FaultsByCategory, r.FaultsByStatus, r.FaultsByOperation,
			r.NotChecked, r.Unanswered, r.Unmatched, r.SetAside, r.Timeline,
		})))
	}
	if a, b := tables(got), tables(want); a != b {
		at := 0
		for at < min(len(a), len(b)) && a[at] == b[at] {
			at++
		}
		t.Errorf("%s: the counts part at\n%.300s\nwant\n%.300s", what, a[max(at-100, 0):], b[max(at-100, 0):])
	}
}

func checkRoundTrip(t *testing.T, path, spec string) {
	t.Helper()
	o := analyse.Options{Spec: spec, Checks: []string{"all"}, KeepSecrets: true}
	source := opened(t, path, o)
	var har bytes.Buffer
	if err := source.Export(t.Context(), &har, "har", ""); err != nil {
		t.Fatal(err)
	}
	exported := filepath.Join(t.TempDir(), "exported.har")
	if err := os.WriteFile(exported, har.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	again := opened(t, exported, o)
	sameCounts(t, path, must(again.Report(t.Context())), must(source.Report(t.Context())))
	// What the first source could not show must hold for the export too.
	got, want := again.Run.Manifest.Source, source.Run.Manifest.Source
	got.Format, got.Files, got.Creator, got.Command, got.Gaps, got.Skipped = want.Format, want.Files, want.Creator, want.Command, want.Gaps, want.Skipped
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: the source is %+v, want %+v", path, got, want)
	}
}

func TestExportedHARGivesTheSameCounts(t *testing.T) {
	checkRoundTrip(t, fixture.Path(t, "testdata", "demo", "traffic.har"), fixture.Path(t, "testdata", "demo", "openapi.yaml"))
}

// These have replies that broke off, timed out or went unrecorded, and a browser's other origins.
func TestExportedRealRunsGiveTheSameCounts(t *testing.T) {
	for dir, name := range map[string]string{"mock-newman": "newman.json", "mock-chromium": "chromium.har", "mock-schemathesis": "schemathesis.har.gz"} {
		checkRoundTrip(t, fixture.Shared(t, "runs", dir, name), fixture.Shared(t, "runs", dir, "openapi.json"))
	}
}

func TestMigratedReportEqualsJudgingUnderTheOtherCatalogue(t *testing.T) {
	dir := fixture.Shared(t, "runs", "mock-schemathesis")
	rows := must(opened(t, filepath.Join(dir, "schemathesis.har.gz"), analyse.Options{Spec: filepath.Join(dir, "openapi.json")}).Rows(t.Context()))
	judged := func(version string) []byte {
		var out bytes.Buffer
		rows.Provenance.Settings["catalogue"] = version
		if err := report.Write(&out, "json", report.Build(rows, must(catalogue.Load(version))), report.Options{}); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	data := judged("0.9.0")
	for _, version := range []string{"0.8.0", "0.9.0"} {
		var out bytes.Buffer
		translation := must(migrate.Translate(must(migrate.Parse(data, nil))[0], migrate.Options{To: must(catalogue.Load(version))}))
		if err := migrate.WriteJSON(&out, []*migrate.Translation{translation}); err != nil {
			t.Fatal(err)
		}
		data = out.Bytes()
		var got, want map[string]any
		_, _ = json.Unmarshal(data, &got), json.Unmarshal(judged(version), &want)
		if delete(got, "migration"); !reflect.DeepEqual(got, want) {
			t.Errorf("translated to %s, it is not what judging under %[1]s gives", version)
		}
		if moved := translation.Migration.Moved; len(moved) == 0 || moved[0].From+moved[0].To != 121 {
			t.Errorf("F121 did not move: %+v", moved)
		}
	}
}

func TestPetClinicFindingsAreFoundAgain(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	excerpt := fixture.Shared(t, "reference", "restest-2.4-petclinic-counts.json")
	if summary := must(importer.Import(t.Context(), []string{excerpt}, dir, importer.Options{From: "restest-findings"})); summary.Stored != 10 {
		t.Fatalf("stored %d", summary.Stored)
	}
	found := map[report.Code]int64{}
	for _, row := range must(opened(t, dir, analyse.Options{Checks: []string{"restest"}}).Report(t.Context())).FaultsByCategory {
		found[row.Code] = row.Count
	}
	if !reflect.DeepEqual(found, map[report.Code]int64{100: 1, 206: 1}) {
		t.Errorf("found %v", found)
	}
}
