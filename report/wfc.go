package report

import (
	"bufio"
	"fmt"
	"time"
)

// wfcReport follows version 0.8.0 of the Web Fuzzing Commons report schema, which allows members of
// one's own. Ours are the last three, and Occurrences.
type wfcReport struct {
	SchemaVersion string `json:"schemaVersion"`
	ToolName      string `json:"toolName"`
	ToolVersion   string `json:"toolVersion"`
	CreationTime  Moment `json:"creationTime"`
	Faults        struct {
		TotalNumber int        `json:"totalNumber"`
		FoundFaults []wfcFault `json:"foundFaults"`
	} `json:"faults"`
	ProblemDetails struct {
		REST wfcREST `json:"rest"`
	} `json:"problemDetails"`
	TotalTests             int64        `json:"totalTests"`
	TestFilePaths          []string     `json:"testFilePaths"`
	TestCases              []wfcTest    `json:"testCases"`
	ExecutionTimeInSeconds int64        `json:"executionTimeInSeconds"`
	Warnings               []wfcWarning `json:"warnings,omitempty"`

	FaultCatalogue Release         `json:"faultCatalogue"`
	Checks         []Check         `json:"checks"`
	NotInCatalogue []wfcUnnumbered `json:"notInCatalogue"`
}

type wfcFault struct {
	OperationID     string        `json:"operationId"`
	TestCaseID      string        `json:"testCaseId"`
	FaultCategories []wfcCategory `json:"faultCategories"`
}

type wfcCategory struct {
	ID          string `json:"id"`
	Code        Code   `json:"code"`
	Context     string `json:"context"`
	Occurrences int64  `json:"occurrences"`
}

type wfcUnnumbered struct {
	ID          string     `json:"id"`
	Count       int        `json:"count"`
	FoundFaults []wfcFault `json:"foundFaults"`
}

type wfcREST struct {
	OutputHTTPCalls    int          `json:"outputHttpCalls"`
	EvaluatedHTTPCalls int64        `json:"evaluatedHttpCalls"`
	EndpointIDs        []string     `json:"endpointIds"`
	CoveredHTTPStatus  []wfcCovered `json:"coveredHttpStatus"`
}

type wfcCovered struct {
	EndpointID string `json:"endpointId"`
	TestCaseID string `json:"testCaseId"`
	// HTTPStatus ends in null if a request got no reply.
	HTTPStatus []*int `json:"httpStatus"`
}

type wfcTest struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type wfcWarning struct {
	Message  string `json:"message"`
	Category string `json:"category"`
}

// WFCUnmatched stands for the operation of unmatched requests in a WFC report, which must name one.
const WFCUnmatched = "(no operation)"

func endpointID(o Operation) string {
	switch {
	case o.Method != "":
		return o.Method + ":" + o.Path
	case o.Name != "":
		return string(o.Name)
	}
	return WFCUnmatched
}

// writeWFC writes a fault for each operation and kind. Its context is its operation, so that the
// schema's count, of distinct codes and contexts, agrees with the tools'.
func writeWFC(w *bufio.Writer, reports []*Report, _ Options) error {
	r := reports[0]
	out := wfcReport{
		SchemaVersion: "0.8.0", ToolName: r.Tool.Name, ToolVersion: r.Tool.Version, CreationTime: r.CreatedAt,
		TotalTests: r.Totals.Requests, TestFilePaths: []string{}, TestCases: []wfcTest{},
		ExecutionTimeInSeconds: int64(time.Duration(r.Totals.Elapsed).Round(time.Second) / time.Second),
		FaultCatalogue:         r.FaultCatalogue, Checks: r.Checks, NotInCatalogue: []wfcUnnumbered{},
	}
	out.Faults.FoundFaults = []wfcFault{}
	operations, listed := r.operationsByName(), map[int64]bool{}
	for _, g := range r.Groups() {
		var faults []wfcFault
		for _, o := range g.Operations {
			endpoint, test := endpointID(operations[o.Operation]), fmt.Sprintf("exchange-%d", o.FirstSeq)
			faults = append(faults, wfcFault{endpoint, test, []wfcCategory{{o.ID, o.Code, endpoint, o.Count}}})
			if !listed[o.FirstSeq] {
				listed[o.FirstSeq] = true
				out.TestCases = append(out.TestCases, wfcTest{test, fmt.Sprintf("%s: exchange %d", o.Operation.Shown(), o.FirstSeq)})
			}
		}
		out.Faults.TotalNumber += len(faults)
		if g.Code != 0 {
			out.Faults.FoundFaults = append(out.Faults.FoundFaults, faults...)
		} else {
			out.NotInCatalogue = append(out.NotInCatalogue, wfcUnnumbered{g.ID, len(faults), faults})
		}
	}
	if r.Verdict.isVoid() {
		out.Warnings = append(out.Warnings, wfcWarning{r.Headline(), string(r.Verdict)})
	}
	for _, line := range r.noteLines() {
		out.Warnings = append(out.Warnings, wfcWarning{line, "recording"})
	}
	out.ProblemDetails.REST = newWFCREST(r, len(out.TestCases))
	return EncodeJSON(w, out)
}

func newWFCREST(r *Report, tests int) wfcREST {
	rest := wfcREST{OutputHTTPCalls: tests, EvaluatedHTTPCalls: r.Totals.Requests, EndpointIDs: []string{}, CoveredHTTPStatus: []wfcCovered{}}
	listed := map[string]bool{}
	for _, o := range r.Operations {
		endpoint := endpointID(o)
		if !listed[endpoint] {
			listed[endpoint], rest.EndpointIDs = true, append(rest.EndpointIDs, endpoint)
		}
		if o.Requests == 0 {
			continue
		}
		statuses := []*int{}
		for _, status := range o.Statuses {
			if status <= 599 { // the schema allows no higher
				statuses = append(statuses, new(status))
			}
		}
		if o.Replies.ByClass[NoReply] > 0 {
			statuses = append(statuses, nil)
		}
		rest.CoveredHTTPStatus = append(rest.CoveredHTTPStatus, wfcCovered{endpoint, endpoint, statuses})
	}
	return rest
}
