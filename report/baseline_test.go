package report_test

import (
	"fmt"
	"slices"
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
	inOrder(t, written(t, "text", now), "listPets  new, 2 faults", "getPet  known", "2 new errors and 0 new warnings", "1 new, 5 still present, 0 fixed")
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
