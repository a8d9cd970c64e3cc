// Package roundtrip has only a test. It writes the same traffic as each tool would have, and judges each recording.
package roundtrip

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/cmd/demo-api/demo"
)

type exchanges = iter.Seq[*run.Exchange]

// What a format can show is given as the kinds that it must find as often as the HAR does.
var (
	statuses = []string{"HTTP_STATUS_500", "RESTEST_UNDECLARED_STATUS_CODE"}
	replies  = append(slices.Clip(statuses), "SCHEMA_INVALID_RESPONSE", "RESTEST_UNDECLARED_CONTENT_TYPE")
	requests = append(slices.Clip(replies), "SCHEMA_VALIDATION_BYPASS", "SECURITY_DECLARED_AUTH_NOT_ENFORCED")
	// everything includes the sequences.
	everything []string
)

var formats = []struct {
	name  string
	write func(path string, all exchanges) error
	shows []string
}{
	{"exported HAR", toFile(exported("har")), everything},
	{"exported NDJSON", toFile(exported("ndjson")), everything},
	{"RESTest", writeRESTest, requests},
	{"RESTgym", writeRESTgym, everything},
	{"mitmproxy", toFile(writeFlows), everything},
	{"Playwright", toFile(writeTrace), everything},
	{"Schemathesis NDJSON", toFile(writeNDJSON), requests},
	{"Schemathesis VCR", toFile(writeVCR), requests},
	{"RESTler log", toFile(writeRESTlerLog), requests},
	{"RESTler trace", toFile(writeRESTlerTrace), everything},
	{"newman", toFile(writeNewman), requests},
	{"CATS", writeCATS, requests},
	{"VCR.py", toFile(writeVCRPy), requests},
	{"Ruby VCR", toFile(writeRubyJSON), requests},
	{"go-vcr", toFile(writeGoVCR), requests},
	{"Keploy", writeKeploy, replies},
	{"WireMock", writeWireMock, replies},
	{"proxy log", toFile(writeProxyLog), statuses},
	{"Kong", toFile(writeKong), statuses},
	{"nginx", toFile(writeNginx), statuses},
	{"access log", toFile(writeAccessLog), statuses},
	{"Web Fuzzing Dataset", toFile(writeWFD), statuses},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// demoTraffic is what one client got from the demo API with some faults planted, with its credentials.
func demoTraffic(t *testing.T) (traffic []*run.Exchange) {
	recording := demo.Recording{Traffic: demo.Traffic{Requests: 300, Clients: 1, Seed: 1, Sleep: time.Millisecond}}
	recording.Options.Mask.Keep = true
	for _, s := range demo.Switches() {
		if slices.Contains([]int{100, 113, 124, 200, 206, 311, 920, 921}, s.Kinds[0]) {
			recording.Switches = append(recording.Switches, s.Name)
		}
	}
	dir := filepath.Join(t.TempDir(), "run")
	if err := recording.Store(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	for x, err := range must(run.Open(dir)).All() {
		if must(x, err).Outcome == run.Answered && x.Reply.BodyState == run.Whole && x.Status >= 200 {
			traffic = append(traffic, x.Clone())
		}
	}
	// Even times keep the verdicts the same, however busy the machine was.
	for i, x := range traffic {
		x.Seq = int64(i + 1)
		x.SentAt = time.Unix(1_800_000_000, 0).Add(time.Duration(i) * 101 * time.Millisecond).UTC()
		x.Elapsed = 2 * time.Millisecond
	}
	return traffic
}

// verdicts has a line for each exchange's status and operation, and one for each fault.
const verdicts = `SELECT concat_ws(' ', 'exchange', seq, status, template) FROM exchanges
	UNION ALL SELECT concat_ws(' ', id, seq) FROM findings`

func TestTheSameTrafficGivesTheSameCountsInEachFormat(t *testing.T) {
	traffic := slices.Values(demoTraffic(t))
	judge := must(analyse.NewJudge(t.Context(), analyse.Options{Spec: fixture.Path(t, "testdata", "demo", "openapi.yaml")}))
	judged := func(t *testing.T, write func(string, exchanges) error) []string {
		path := filepath.Join(t.TempDir(), "recording")
		if err := write(path, traffic); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		inputs := []analyse.Input{must(discover.One(t.Context(), path))}
		if err := judge.Query(t.Context(), inputs, analyse.Query{SQL: verdicts, Format: "csv"}, &out); err != nil {
			t.Fatal(err)
		}
		return strings.Split(strings.TrimSpace(out.String()), "\n")[1:]
	}
	want := judged(t, toFile(writeHAR))
	for _, kind := range append(requests, "HTTP_NONWORKING_DELETE") {
		if !strings.Contains(strings.Join(want, " "), kind) {
			t.Fatalf("the traffic has no %s", kind)
		}
	}
	for _, format := range formats {
		t.Run(format.name, func(t *testing.T) {
			t.Parallel()
			got := judged(t, format.write)
			for _, line := range got {
				if !slices.Contains(want, line) {
					t.Errorf("the HAR does not show %s", line)
				}
			}
			for _, line := range want {
				kind, _, _ := strings.Cut(line, " ")
				canShow := kind == "exchange" || format.shows == nil || slices.Contains(format.shows, kind)
				if canShow && !slices.Contains(got, line) {
					t.Errorf("it lacks %s", line)
				}
			}
		})
	}
}
