package report_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

func compare(now, before *report.Report) {
	now.Compare(before.AsEarlier("before"), must(catalogue.Load(now.FaultCatalogue.Version)))
}

func TestOnlyNewFaultsFail(t *testing.T) {
	rows := shop()
	now := build(rows, "0.9.0")
	if compare(now, build(shop(), "0.7.0")); now.ExitCode() != 0 || len(now.Baseline.StillPresent) != 5 || now.Totals.Errors != 7 {
		t.Errorf("against itself under another catalogue: %+v", now.Baseline)
	}
	rows.Faults = append(rows.Faults, report.FaultRow{ID: status500, Operation: "listPets", Class: "5xx", Count: 2, FirstSeq: 9})
	now = build(rows, "0.9.0")
	if compare(now, build(shop(), "0.8.0")); now.ExitCode() != 1 || len(now.Baseline.New) != 1 {
		t.Errorf("%+v", now.Baseline)
	}
	inOrder(t, written(t, "text", now), "1 new problem (1 error) in 2 findings", "1 new, 5 still present, 0 fixed",
		"new error", "GET /pets (listPets): 2 findings", "Known from the baseline", "GET /pets/{id}")
}

func TestOperationsAreMatchedByMethodAndTemplate(t *testing.T) {
	for path, basePath := range map[string]string{"/pets/{petId}": "", "/v3/pets/{petId}": "/v3"} {
		before := report.Earlier{Faults: []report.EarlierFaults{
			{Operation: report.Operation{Name: "oldName", Method: "GET", Path: path}, ID: status500, Count: 1},
			{Operation: report.Operation{Name: "getPet"}, ID: offSchema, Count: 1},
			{Operation: report.Operation{Name: "listPets", Method: "GET", Path: "/animals"}, ID: status5xx, Count: 1},
		}}
		now := build(shop(), "")
		now.Provenance.Settings = map[string]string{"basePath": basePath}
		now.Compare(before, must(catalogue.Load("")))
		if b := now.Baseline; len(b.StillPresent) != 2 || len(b.NotExercised) != 1 || b.NotExercised[0].Operation != "GET /animals" {
			t.Errorf("%s: %+v", path, b)
		}
	}
}

func TestAbsenceIsNotAlwaysAFix(t *testing.T) {
	answering := func(status int) func(*report.Rows) {
		return func(rows *report.Rows) {
			rows.Attempts = []report.AttemptRow{{Operation: "getPet", Status: status, Count: 9}}
		}
	}
	for want, change := range map[string]func(*report.Rows){
		"fixed":                  answering(200),
		"never answered":         answering(0),
		"turned away":            answering(401),
		"as far as before":       answering(503),
		"was not called":         func(rows *report.Rows) { rows.Attempts = rows.Attempts[:1] },
		"no such operation":      func(rows *report.Rows) { rows.Attempts, rows.Operations = rows.Attempts[:1], rows.Operations[:1] },
		"no rule looked":         func(rows *report.Rows) { rows.Rules[2].State = report.SwitchedOff },
		"could be checked":       func(rows *report.Rows) { rows.NotChecked[0].Count = 12 },
		"a flaw in the document": func(rows *report.Rows) { rows.NotChecked[0].Reason = "shapeUnusable" },
		"suppressed": func(rows *report.Rows) {
			rows.Suppressed = []report.SuppressedRow{{ID: offSchema, Operation: "getPet", Count: 1}}
		},
	} {
		rows := shop()
		rows.Faults, rows.Samples = nil, nil
		change(&rows)
		now := build(rows, "")
		compare(now, build(shop(), ""))
		got := "missing"
		for _, c := range slices.Concat(now.Baseline.Fixed, now.Baseline.NotExercised) {
			if c.ID == offSchema {
				got = fmt.Sprint(c.Why, map[bool]string{true: "fixed"}[slices.Contains(now.Baseline.Fixed, c)])
			}
		}
		if !strings.Contains(got, want) || want != "fixed" && strings.Contains(got, "fixed") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFoldedBaselineKnowsUndeclaredStatuses(t *testing.T) {
	rows := shop()
	rows.Faults, rows.Samples = []report.FaultRow{{ID: catalogue.UndeclaredStatus, Operation: "getPet", Class: "4xx", Count: 1}}, nil
	for folded, want := range map[bool]string{true: "0 new, 1 still present, 0 fixed", false: "1 new, 0 still present, 1 fixed"} {
		now := build(rows, "")
		was := report.EarlierFaults{Operation: report.Operation{Name: "getPet"}, ID: offSchema, Count: 1, Folded: folded}
		now.Compare(report.Earlier{Faults: []report.EarlierFaults{was}}, must(catalogue.Load("")))
		inOrder(t, now.Headline(), want)
	}
}

// answers is a run of one operation. A reply is a status, or 500 and the server's message.
func answers(replies map[string]int64) *report.Report {
	rows := shop()
	rows.Attempts = []report.AttemptRow{{Operation: "listPets", Status: 200, Count: 1}}
	rows.Faults, rows.Samples, rows.NotChecked, rows.Problems = nil, nil, nil, []report.ProblemRow{}
	for reply, count := range replies {
		status, message, _ := strings.Cut(reply, " ")
		rows.Attempts = append(rows.Attempts, report.AttemptRow{Operation: "getPet", Status: must(strconv.Atoi(status)), Count: count})
		if status != "500" {
			continue
		}
		where := report.Occurrence{Operation: "getPet", Endpoint: "GET /pets/{id}", Count: count, FirstSeq: 1}
		rows.Problems = append(rows.Problems, report.ProblemRow{Problem: hashOf(message), ID: status500, Cause: message, Occurrence: where})
		rows.Faults = append(rows.Faults, report.FaultRow{ID: status500, Operation: "getPet", Class: "5xx", Count: count})
	}
	return build(rows, "")
}

func TestTheGateGoesByCauseAndBySuccess(t *testing.T) {
	type replies = map[string]int64
	for name, c := range map[string]struct {
		before, now replies
		// want counts the new, the present, the fixed and the unexercised, and then the operations that stopped.
		want string
	}{
		"a second bug":                {replies{"200": 5, "500 a": 1}, replies{"200": 5, "500 a": 1, "500 b": 1}, "1 1 0 0 0"},
		"the same bug more often":     {replies{"200": 5, "500 a": 1}, replies{"200": 1, "500 a": 90}, "0 1 0 0 0"},
		"one bug for another":         {replies{"200": 1, "500 a": 1}, replies{"400": 1, "500 b": 1}, "1 0 1 0 0"},
		"one bug hides another":       {replies{"200": 1, "500 a": 1}, replies{"500 b": 2}, "1 0 0 1 0"},
		"a known bug takes over":      {replies{"200": 1, "500 a": 1}, replies{"500 a": 2}, "1 1 0 0 1"},
		"and bad input is refused":    {replies{"200": 1, "400": 1, "500 a": 1}, replies{"400": 1, "500 a": 2}, "1 1 0 0 1"},
		"no reply any more":           {replies{"200": 1, "404": 1}, replies{"0": 2}, "1 0 0 0 1"},
		"the route is gone":           {replies{"200": 1}, replies{"404": 1}, "1 0 0 0 1"},
		"it had a test of bad input":  {replies{"201": 1, "400": 1}, replies{"404": 2}, "1 0 0 0 1"},
		"all is refused":              {replies{"200": 30, "400": 70}, replies{"400": 100}, "1 0 0 0 1"},
		"a fuzzer was less lucky":     {replies{"200": 2, "400": 98}, replies{"400": 100}, "0 0 0 0 0"},
		"it missed the one record":    {replies{"200": 9, "422": 30, "500 a": 11}, replies{"422": 30, "500 a": 20}, "0 1 0 0 0"},
		"it never worked":             {replies{"500 a": 3}, replies{"500 a": 9}, "0 1 0 0 0"},
		"it is not called":            {replies{"200": 9}, replies{}, "0 0 0 0 0"},
		"a refusal is no sign of fix": {replies{"200": 1, "500 a": 1}, replies{"400": 1}, "0 0 0 1 0"},
	} {
		now := answers(c.now)
		compare(now, answers(c.before))
		b := now.Baseline
		got := fmt.Sprint(len(b.New), len(b.StillPresent), len(b.Fixed), len(b.NotExercised), len(now.Failures))
		if got != c.want || now.ExitCode() != len(b.New) {
			t.Errorf("%s: got %s and exit code %d, want %s", name, got, now.ExitCode(), c.want)
		}
	}
}

func TestABugIsKnownWhenItsLineMoves(t *testing.T) {
	failing := func(frames string) *report.Report {
		replies := map[string]int64{"200": 1}
		for frame := range strings.FieldsSeq(frames) {
			replies["500 no price at "+frame] = 1
		}
		return answers(replies)
	}
	for _, c := range []struct{ before, now, want string }{
		{"cart.py:9", "cart.py:12", "0 new, 1 still present, 0 fixed"},
		{"cart.py:9 cart.py:12", "cart.py:12 cart.py:15", "0 new, 2 still present, 0 fixed"},
		{"cart.py:9", "cart.py:9 cart.py:12", "1 new, 1 still present, 0 fixed"},
		{"cart.py:9", "cart.py:10 cart.py:12", "1 new, 1 still present, 0 fixed"},
		{"[id].js:9", "[id].js:12", "0 new, 1 still present, 0 fixed"},
		{"users.service.ts:9", "orders.service.ts:12", "1 new, 0 still present, 1 fixed"},
		{"cart.py:9", "shop.py:9", "1 new, 0 still present, 1 fixed"},
	} {
		now := failing(c.now)
		compare(now, failing(c.before))
		inOrder(t, now.Headline(), c.want)
	}
}

func TestAFailureIsInEveryReport(t *testing.T) {
	now := answers(map[string]int64{"404": 3})
	compare(now, answers(map[string]int64{"200": 3}))
	now.Fail(report.Failure{ID: "OTHER", Title: "Other", Text: "Too little was covered."})
	for _, format := range []string{"text", "markdown", "junit", "sarif", "html", "json"} {
		inOrder(t, written(t, format, now), "succeeded for 3 of 3 requests", "Too little was covered.")
	}
	if got := readJUnit(t, now); got.Failures != 2 {
		t.Errorf("%+v", got)
	}
}

func TestABaselineOfSeveralRunsLeavesOutOtherAPIs(t *testing.T) {
	var all []report.Earlier
	for _, message := range []string{"a", "b", "c"} {
		all = append(all, answers(map[string]int64{"500 " + message: 1}).AsEarlier("runs"))
	}
	all[2].API = "Another"
	now := answers(map[string]int64{"500 a": 1, "500 b": 1, "500 c": 1})
	now.Compare(report.JoinEarlier(all, "Shop"), must(catalogue.Load("")))
	if b := now.Baseline; len(b.StillPresent) != 2 || len(b.New) != 1 || b.New[0].Cause != "c" {
		t.Errorf("%+v", b)
	}
}
