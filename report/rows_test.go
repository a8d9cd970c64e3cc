package report_test

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

const (
	status500  = "HTTP_STATUS_500"
	status5xx  = "HTTP_OTHER_STATUS_5XX"
	offSchema  = catalogue.OffSchema
	undeclared = catalogue.UndeclaredStatus
)

var start = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func exchange(seq int64, method, target string, status int, reply string) *run.Exchange {
	return &run.Exchange{
		Seq: seq, SentAt: start.Add(time.Duration(seq) * time.Millisecond), Method: method, Origin: "http://localhost:8080", Target: target,
		Request: run.Message{HeadersState: run.Whole, BodyState: run.Whole}, Outcome: run.Answered, Status: status,
		Reply: run.Message{Headers: run.Headers("Content-Type: application/json\r\n"), HeadersState: run.Whole, Body: []byte(reply), BodyState: run.Whole},
	}
}

// shop is a small analysis: a million warnings, which came first, and a handful of errors.
func shop() report.Rows {
	fault := func(id, operation, class string, count, seq int64) report.FaultRow {
		return report.FaultRow{ID: id, Operation: operation, Class: class, Count: count, FirstSeq: seq, First: start, Last: start.Add(time.Second)}
	}
	return report.Rows{
		Version: "1.0.0", CreatedAt: start, API: report.API{Title: "Shop"}, RunPath: "runs/a", HasDocument: true,
		Rules: []report.Rule{
			{ID: status500, Severity: report.Error, Title: "Internal server error", Advice: "Read the log."},
			{ID: status5xx, Severity: report.Error, Title: "Other server error"},
			{ID: offSchema, Severity: report.Warning, Title: "Reply off schema", What: "the shape"},
			{ID: undeclared, Severity: report.Warning, Title: "Undeclared status code"},
			{ID: "SECURITY_CALL_TIMEOUT", Severity: report.Error, Title: "No reply in time", State: report.SwitchedOff},
		},
		Operations: []report.Operation{
			{Name: "listPets", Method: "GET", Path: "/pets", File: "api/open api.yaml", Line: 7},
			{Name: "getPet", Method: "GET", Path: "/pets/{id}", File: "api/open api.yaml", Line: 21},
			{Name: "deletePet", Method: "DELETE", Path: "/pets/{id}", File: "api/open api.yaml", Line: 40},
		},
		Attempts: []report.AttemptRow{
			{Operation: "listPets", Status: 418, Count: 1_000_000}, {Operation: "listPets", Status: 503, Count: 2},
			{Operation: "getPet", Status: 200, Count: 10}, {Operation: "getPet", Status: 500, Count: 1}, {Operation: "getPet", Status: 999, Count: 1},
			{Operation: "getPet", Count: 3, Unanswered: 3, OnOpenConnection: 2}, {Status: 500, Count: 4},
		},
		RepliesByClass: report.ByClass{"2xx": 10, "4xx": 1_000_000, "5xx": 7, "9xx": 1, "noReply": 3},
		ServerErrors: report.ServerErrorRow{
			Answering500: sql.Null[int]{V: 1, Valid: true}, AnsweringAny5xx: sql.Null[int]{V: 2, Valid: true},
		},
		FaultyExchanges: 1_000_009,
		Faults: []report.FaultRow{
			fault(undeclared, "listPets", "4xx", 1_000_000, 1), fault(status5xx, "listPets", "5xx", 2, 2), fault(offSchema, "getPet", "2xx", 2, 3),
			fault(offSchema, "getPet", "5xx", 1, 4), fault(status500, "getPet", "5xx", 1, 4), fault(status500, "", "5xx", 4, 5),
		},
		NotChecked: []report.NotCheckedRow{{ID: offSchema, Operation: "getPet", Reason: "notJson", Why: "it is not JSON", Count: 5}},
		Samples: []report.Sample{
			{ID: undeclared, Operation: "listPets", Exchange: exchange(1, "GET", "/pets", 418, `"teapot"`), Summary: "Answered 418."},
			{ID: status5xx, Operation: "listPets", Exchange: exchange(2, "GET", "/pets", 503, ""), Summary: "Answered 503."},
			{ID: offSchema, Operation: "getPet", Exchange: exchange(3, "GET", "/pets/1", 200, `{"age":"old"}`), Summary: "Off its schema.", Details: []string{"/age: expected an integer"}},
			{ID: status500, Operation: "getPet", Exchange: exchange(4, "GET", "/pets/-1", 500, `{}`), Summary: "Answered 500."},
			{ID: status500, Exchange: exchange(5, "PUT", "/nowhere", 500, `{}`), Summary: "Answered 500."},
		},
		StartedAt: start, Elapsed: 2 * time.Second, Interval: time.Second,
		Slices:             []report.SliceRow{{Slice: 0, Class: "4xx", Count: 1_000_000}, {Slice: 2, Class: "5xx", Count: 7}},
		UnmatchedCommonest: []report.RequestCount{{Method: "PUT", Path: "/nowhere", Count: 4}},
	}
}

// build makes a problem of each kind on each operation, unless the rows have problems of their own.
func build(rows report.Rows, version string) *report.Report {
	if rows.Problems == nil {
		rows = withProblems(rows)
	}
	return report.Build(rows, must(catalogue.Load(version)))
}

func hashOf(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return fmt.Sprintf("p%x", sum)[:12]
}

func withProblems(rows report.Rows) report.Rows {
	endpoints := map[string]string{"": "PUT /nowhere"}
	for _, o := range rows.Operations {
		endpoints[string(o.Name)] = o.Method + " " + o.Path
	}
	positions := map[string]int{}
	for _, f := range rows.Faults {
		hash := hashOf(f.ID, f.Operation)
		if _, listed := positions[hash]; !listed {
			positions[hash] = len(rows.Problems)
			where := report.Occurrence{
				Operation: report.OperationName(f.Operation), Endpoint: endpoints[f.Operation], FirstSeq: f.FirstSeq,
			}
			rows.Problems = append(rows.Problems, report.ProblemRow{Problem: hash, ID: f.ID, Occurrence: where})
		}
		rows.Problems[positions[hash]].Count += f.Count
	}
	rows.Samples = slices.Clone(rows.Samples)
	for i, s := range rows.Samples {
		rows.Samples[i].Problem = hashOf(s.ID, s.Operation)
		p := &rows.Problems[positions[rows.Samples[i].Problem]]
		p.Examples = append(p.Examples, s.Exchange.Seq)
	}
	return rows
}

func written(tb testing.TB, format string, reports ...*report.Report) string {
	tb.Helper()
	var out bytes.Buffer
	if err := report.WriteAll(&out, format, reports, report.Options{}); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}
