package analyse_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/report"
)

type wfcReport struct {
	SchemaVersion string
	Faults        struct {
		FoundFaults []struct {
			OperationID, TestCaseID string
			FaultCategories         []struct{ Code int }
		}
	}
	ProblemDetails struct {
		REST struct {
			EndpointIDs       []string
			CoveredHTTPStatus []struct {
				EndpointID, TestCaseID string
				HTTPStatus             []int
			}
		}
	}
	TestCases []struct{ ID string }
}

// TestWFCOutputKeepsTheRulesOfItsSchema judges the demo with its document, and with none, which leaves every fault unmatched.
func TestWFCOutputKeepsTheRulesOfItsSchema(t *testing.T) {
	demo := []analyse.Input{{Path: fixture.Path(t, "testdata", "demo", "traffic.har"), Recording: true}}
	spec := fixture.Path(t, "testdata", "demo", "openapi.yaml")
	for _, o := range []analyse.Options{{Spec: spec, Catalogue: "0.9.0"}, {Spec: spec, Catalogue: "0.10.0"}, {Catalogue: "0.10.0"}} {
		o.Checks = []string{"all"}
		var text bytes.Buffer
		reports := must(must(analyse.NewJudge(t.Context(), o)).Reports(t.Context(), demo))
		if err := report.WriteAll(&text, "wfc", reports, report.Options{}); err != nil {
			t.Fatal(err)
		}
		var got wfcReport
		if err := json.Unmarshal(text.Bytes(), &got); err != nil || len(got.Faults.FoundFaults) == 0 {
			t.Fatalf("%v: %.200s", err, &text)
		}
		got.check(t)
	}
}

func (r wfcReport) check(t *testing.T) {
	t.Helper()
	// The highest code of each hundred that a version of the schema allows.
	highest := map[string]map[int]int{
		"0.8.0":  {1: 122, 2: 207, 3: 312, 9: 999},
		"0.10.0": {1: 125, 2: 207, 3: 317, 9: 999},
	}[r.SchemaVersion]
	tests := map[string]int{}
	for _, test := range r.TestCases {
		tests[test.ID]++
	}
	rest := r.ProblemDetails.REST
	for _, fault := range r.Faults.FoundFaults {
		code := fault.FaultCategories[0].Code
		if code > highest[code/100] || tests[fault.TestCaseID] != 1 || !slices.Contains(rest.EndpointIDs, fault.OperationID) {
			t.Errorf("schema %s does not allow the fault %+v", r.SchemaVersion, fault)
		}
	}
	for _, covered := range rest.CoveredHTTPStatus {
		isListed := tests[covered.TestCaseID] == 1 && slices.Contains(rest.EndpointIDs, covered.EndpointID)
		if !isListed || slices.Max(covered.HTTPStatus) > 599 {
			t.Errorf("the schema does not allow the statuses %+v", covered)
		}
	}
}
