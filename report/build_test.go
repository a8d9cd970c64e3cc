package report_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

func ExampleBuild() {
	rows := report.Rows{
		Rules:    []report.Rule{{ID: "HTTP_OTHER_STATUS_5XX", Severity: report.Error, Title: "Other server error"}},
		Attempts: []report.AttemptRow{{Operation: "listPets", Status: 503, Count: 2}},
		Faults:   []report.FaultRow{{ID: "HTTP_OTHER_STATUS_5XX", Operation: "listPets", Class: "5xx", Count: 2}},
		Problems: []report.ProblemRow{{
			Problem: "p0123456789a", ID: "HTTP_OTHER_STATUS_5XX", Occurrence: report.Occurrence{Operation: "listPets", Count: 2},
		}},
	}
	old, _ := catalogue.Load("0.8.0")
	r := report.Build(rows, old)
	fmt.Println(r.NotInCatalogue[0].ID, r.ExitCode())
	fmt.Println(r.Headline())
	// Output:
	// HTTP_OTHER_STATUS_5XX 1
	// 1 problem (1 error) in 2 findings. No document was given (--spec), so no reply was held to one.
}

func TestTotalsAreTheSameUnderEveryCatalogue(t *testing.T) {
	want := report.Totals{
		Requests: 1_000_021, Operations: 2, Faults: 1_000_010, FaultKinds: 4, OperationsWithFaults: 2, Errors: 7, Warnings: 1_000_003,
		OperationsWithErrors: 2, OperationsWithWarnings: 2, FaultsWrittenInFull: 5, FaultsCountedOnly: 1_000_005, Elapsed: report.Duration(2 * time.Second),
	}
	for version, codes := range map[string]string{"0.7.0": "[920 101 100]", "0.8.0": "[920 200 100]", "0.9.0": "[920 121 200 100]"} {
		r := build(shop(), version)
		if r.Totals != want || r.Replies.WithNothingWrong != 12 || r.ExitCode() != 1 {
			t.Errorf("%s: %+v, %+v", version, r.Totals, r.Replies)
		}
		var got []report.Code
		for _, row := range r.FaultsByCategory {
			got = append(got, row.Code)
		}
		if fmt.Sprint(got) != codes {
			t.Errorf("%s: codes %v, want %s", version, got, codes)
		}
		if version != "0.9.0" {
			apart := r.NotInCatalogue[0]
			if apart.ID != status5xx || apart.Count != 2 || len(apart.Findings)+len(apart.FaultsByStatus)+len(apart.FaultsByOperation) != 3 {
				t.Errorf("%s: notInCatalogue has %+v", version, apart)
			}
		}
	}
}

func TestEachTableCountsItsOwnUnit(t *testing.T) {
	r := build(shop(), "")
	if want := (report.ByClass{"2xx": 10, "4xx": 1_000_000, "5xx": 7, "9xx": 1, "noReply": 3}); !reflect.DeepEqual(r.Replies.ByClass, want) {
		t.Errorf("replies: %v", r.Replies.ByClass)
	}
	if s := r.ServerErrors; *s.OperationsAnswering500 != 1 || *s.OperationsAnsweringAny5xx != 2 || r.Unmatched.Requests != 4 {
		t.Errorf("unmatched requests count as an operation: %d, %d", *s.OperationsAnswering500, *s.OperationsAnsweringAny5xx)
	}
	if r.Operations[2].State != report.NotReached || len(r.Timeline.Intervals) != 3 {
		t.Errorf("%+v, %+v", r.Operations[2], r.Timeline)
	}
	nameless := build(report.Rows{Attempts: []report.AttemptRow{{Status: 500, Count: 1}}}, "")
	if !strings.Contains(written(t, "json", nameless), `"operationsAnswering500": null`) {
		t.Error("operations were guessed with no document and no names")
	}
}

func TestVerdicts(t *testing.T) {
	warned := shop()
	warned.Faults, warned.Samples = warned.Faults[:1], warned.Samples[:1]
	silent := report.Rows{Attempts: []report.AttemptRow{{Count: 5, Unanswered: 5, OnOpenConnection: 2}}}
	for _, c := range []struct {
		rows     report.Rows
		failOn   report.FailOn
		verdict  report.Verdict
		exit     int
		headline string
	}{
		{shop(), report.FailNever, report.ErrorsFound, 0, "5 problems (3 errors) in 1,000,010 findings."},
		{warned, "", report.NoErrorsFound, 0, "1 problem (0 errors) in 1,000,000 findings."},
		{warned, report.FailOnWarning, report.FailedOnWarnings, 1, "1 problem (0 errors) in 1,000,000 findings."},
		{report.Rows{}, report.FailNever, report.NothingTested, 3, "Nothing was recorded."},
		{silent, "", report.NothingAnswered, 3, "Nothing answered: of 5 requests, 2 sat on an open connection."},
	} {
		c.rows.FailOn = c.failOn
		r := build(c.rows, "")
		if r.Verdict != c.verdict || r.ExitCode() != c.exit || r.Headline() != c.headline {
			t.Errorf("got %s, %d, %q; want %+v", r.Verdict, r.ExitCode(), r.Headline(), c.verdict)
		}
		for _, format := range report.Formats() {
			if written(t, format, r) == "" {
				t.Errorf("%s is empty for %s", format, c.verdict)
			}
		}
	}
}

func shuffle[T any](random *rand.Rand, list []T) {
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}

func TestBytesDoNotDependOnTheOrderOfRowsOrTheZone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, format := range report.Formats() {
		want := written(t, format, build(shop(), "0.8.0"))
		for range 5 {
			rows := shop()
			shuffle(random, rows.Attempts)
			shuffle(random, rows.Faults)
			shuffle(random, rows.Samples)
			shuffle(random, rows.Slices)
			rows.StartedAt = rows.StartedAt.In(time.FixedZone("east", 5*3600))
			if written(t, format, build(rows, "0.8.0")) != want {
				t.Fatalf("%s differs", format)
			}
		}
	}
}

func TestJSONReadsBackAndHasNoNullLists(t *testing.T) {
	text := written(t, "json", build(shop(), "0.7.0"))
	var read report.Report
	if err := json.Unmarshal([]byte(text), &read); err != nil {
		t.Fatal(err)
	}
	if written(t, "json", &read) != text {
		t.Error("the report changed on being read and written")
	}
	var empty map[string]json.RawMessage
	_ = json.Unmarshal([]byte(written(t, "json", build(report.Rows{}, ""))), &empty)
	for key, value := range empty {
		if string(value) == "null" && key != "baseline" && key != "createdAt" {
			t.Errorf("%s is null", key)
		}
	}
}

func TestDurations(t *testing.T) {
	for text, d := range map[string]time.Duration{"PT0S": 0, "PT10S": 10 * time.Second, "PT1M0.180982S": 60180982 * time.Microsecond, "PT2H": 2 * time.Hour} {
		var read report.Duration
		if got := must(report.Duration(d).MarshalText()); string(got) != text || read.UnmarshalText(got) != nil || read != report.Duration(d) {
			t.Errorf("%s: wrote %s, read %d", text, got, read)
		}
	}
}

func TestDestinations(t *testing.T) {
	for _, c := range []struct{ format, outputs, want string }{
		{"", "", "[{text -}]"},
		{"json", "", "[{json -}]"},
		{"json", "out.html", "[{json out.html}]"},
		{"", "summary", "[{text summary}]"},
		{"", "- a.HTML b.wfc.json c.json markdown=d x=y.xml", "[{text -} {html a.HTML} {wfc b.wfc.json} {json c.json} {markdown d} {junit x=y.xml}]"},
		{"json", "html=a", "[{html a} {json -}]"},
		{"", "a.json ./a.json", "one place"},
		{"", "a.json b", "does not show a format"},
		{"yaml", "", "no format"},
	} {
		got, err := report.Destinations(c.format, strings.Fields(c.outputs), 1)
		if !strings.Contains(fmt.Sprint(got, err), c.want) {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
	if _, err := report.Destinations("wfc", nil, 2); err == nil {
		t.Error("a WFC report took two runs")
	}
}
