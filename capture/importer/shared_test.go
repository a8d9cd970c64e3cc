package importer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/capture/run"
)

func TestRealRunsGiveTheirStatuses(t *testing.T) {
	runs, _ := filepath.Glob(fixture.Shared(t, "runs", "*", "expected.json"))
	for _, path := range runs {
		type counts struct {
			ByStatus  map[string]int
			EdgeCases struct{ BodyUnreadable int }
		}
		var expected struct {
			Counts     counts
			Recordings map[string]struct{ Counts *counts }
		}
		data, _ := os.ReadFile(path)
		if err := json.Unmarshal(data, &expected); err != nil {
			t.Fatal(err)
		}
		for name, recording := range expected.Recordings {
			want := expected.Counts
			if recording.Counts != nil {
				want = *recording.Counts
			}
			file := filepath.Join(filepath.Dir(path), name)
			got := counts{ByStatus: map[string]int{}}
			for _, x := range mustImport(t, file).exchanges {
				if x.Status == 0 {
					got.ByStatus["noReply"]++
					continue
				}
				if got.ByStatus[strconv.Itoa(x.Status)]++; x.Outcome != run.Answered {
					got.EdgeCases.BodyUnreadable++
				}
			}
			if !maps.Equal(got.ByStatus, want.ByStatus) || got.EdgeCases != want.EdgeCases {
				t.Errorf("%s:\n got %v\nwant %v", file, got, want)
			}
		}
	}
}

// Recordings of the same traffic by different routes hold the same bytes, wherever both claim to.
func TestRoutesAgree(t *testing.T) {
	schemathesis := []string{"schemathesis.ndjson.gz", "schemathesis.har.gz", "schemathesis.vcr.yaml.gz"}
	for dir, names := range map[string][]string{
		"mock-schemathesis": schemathesis, "kubernetes-schemathesis": schemathesis, "meilisearch-schemathesis": schemathesis,
		"meilisearch-newman":        {"mitmproxy.flows.gz", "mitmproxy.har.gz", "newman.json.gz"},
		"mock-schemathesis-proxied": {"mitmproxy.flows.gz", "mitmproxy.har.gz"},
	} {
		first := mustImport(t, fixture.Shared(t, "runs", dir, names[0])).exchanges
		for _, name := range names[1:] {
			inexact := 0
			for i, x := range mustImport(t, fixture.Shared(t, "runs", dir, name)).exchanges {
				y := first[i]
				same := x.Method == y.Method && x.URL() == y.URL() && x.Caller == y.Caller && (x.SentAt.IsZero() || x.SentAt.Sub(y.SentAt).Abs() < 20*time.Microsecond)
				for _, pair := range [][2]*run.Message{{&x.Request, &y.Request}, {&x.Reply, &y.Reply}} {
					if pair[0].BodyState.Complete() && pair[1].BodyState.Complete() {
						same = same && bytes.Equal(pair[0].Body, pair[1].Body)
					} else {
						inexact++
					}
				}
				if !same {
					t.Fatalf("%s, exchange %d:\n%s: %v %q\n%s: %v %q", dir, i+1, name, x.SentAt, sketch(x), names[0], y.SentAt, sketch(y))
				}
			}
			if inexact > len(first)/20 {
				t.Errorf("%s/%s: %d bodies are not exact", dir, name, inexact)
			}
		}
	}
}

func TestPublicSamples(t *testing.T) {
	for name, want := range map[string]string{
		"har/mitmproxy/charles.har":                        "map[200:1] 0",
		"har/mitmproxy/chrome.har":                         "map[0:1 200:1 304:1] 0",
		"har/mitmproxy/firefox.har":                        "map[200:10 304:4] 0",
		"har/mitmproxy/safari.har":                         "map[200:3] 16",
		"har/mitmproxy/insomnia.har":                       "map[200:1] 0",
		"har/mitmproxy/postdata.har":                       "map[200:1] 0",
		"har/mitmproxy/with-bom.har":                       "map[200:1] 0",
		"har/mitmproxy/head-content-length.har":            "map[200:1] 0",
		"har/mitmproxy/successful_log.har":                 "map[200:2] 0",
		"har/mitmproxy/error_log.har":                      "map[0:1 405:1] 0",
		"har/mitmproxy/incomplete_log.har":                 "map[0:4] 0",
		"har/harviewer/ie11.fiddler.har":                   "map[200:7 304:4] 0",
		"har/harviewer/post-data-no-page.har":              "map[200:1] 0",
		"har/harviewer/missing-content-type.har":           "map[200:1] 0",
		"har/harviewer/data-url.har":                       "map[] 1",
		"har/optic/petstore.swagger.io.har":                "map[200:7 404:2] 0",
		"har/optic/optic-capture.har":                      "map[200:7 201:2 400:1] 0",
		"restler/smoke_test_testing_log.txt":               "map[200:17 201:50 202:8] 0",
		"restler/smoke_test_gc_log.txt":                    "map[202:33 404:4] 0",
		"restler/abc_smoke_test_testing_log.txt":           "map[200:2 201:10] 0",
		"restler/abc_smoke_test_invalid_b_testing_log.txt": "map[201:1 400:1] 0",
		"restler/trace_data_baseline.ndjson":               "map[200:2 201:10] 0",
		"cats":                                             "map[400:1] 0",
	} {
		got, statuses := mustImport(t, fixture.Shared(t, "samples", name)), map[int]int{}
		for _, x := range got.exchanges {
			if statuses[x.Status]++; x.Outcome == run.Malformed {
				t.Errorf("%s: exchange %d is malformed", name, x.Seq)
			}
		}
		if counts := fmt.Sprint(statuses, " ", got.Source.Skipped); counts != want {
			t.Errorf("%s: statuses and skips %s, want %s", name, counts, want)
		}
	}
}

func TestFindingsOfARealRESTestReport(t *testing.T) {
	path := fixture.Shared(t, "reference", "restest-2.4-petclinic-counts.json")
	got, err := tryImport(t, Options{From: "restest-findings"}, path)
	if err != nil || got.Stored != 10 || !got.Source.Excerpt || IsRecording(path) {
		t.Errorf("%+v, %v", got.Summary, err)
	}
}
