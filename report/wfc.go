package report

import (
	"bufio"
	"fmt"
	"time"
)

// wfcReport follows the Web Fuzzing Commons report schema, which allows members of
// one's own. Ours are those from FaultCatalogue on, and Occurrences.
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
	// These are what a baseline needs to go by cause, under the JSON report's names.
	Problems   []wfcProblem `json:"problems"`
	Operations []Operation  `json:"operations"`
	Unmatched  struct {
		Endpoints []Endpoint `json:"endpoints"`
	} `json:"unmatched"`
}

// wfcProblem is a Problem without what differs between two runs that show it.
type wfcProblem struct {
	Problem     string          `json:"problem"`
	ID          string          `json:"id"`
	Severity    Severity        `json:"severity"`
	Title       string          `json:"title"`
	Cause       Cause           `json:"cause"`
	ByOperation []wfcOccurrence `json:"byOperation"`
}

type wfcOccurrence struct {
	Operation OperationName `json:"operation"`
	Endpoint  string        `json:"endpoint"`
	Count     int64         `json:"count"`
}

type wfcFault struct {
	OperationID string `json:"operationId"`
	// EndpointID is the same again, under the name that schema 0.7.0 requires.
	EndpointID      string        `json:"endpointId,omitempty"`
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

	listed map[string]bool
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
		SchemaVersion: wfcSchemaFor(r.FaultCatalogue.Version), ToolName: r.Tool.Name, ToolVersion: r.Tool.Version, CreationTime: r.CreatedAt,
		TestFilePaths: []string{}, TestCases: []wfcTest{},
		ExecutionTimeInSeconds: int64(time.Duration(r.Totals.Elapsed).Round(time.Second) / time.Second),
		FaultCatalogue:         r.FaultCatalogue, Checks: r.Checks, NotInCatalogue: []wfcUnnumbered{},
	}
	out.Faults.FoundFaults = []wfcFault{}
	out.addOperations(r)
	out.addCauses(r)
	operations, listed := r.operationsByName(), map[int64]bool{}
	for _, g := range r.Groups() {
		var faults []wfcFault
		for _, o := range g.Operations {
			endpoint, test := endpointID(operations[o.Operation]), fmt.Sprintf("exchange-%d", o.FirstSeq)
			fault := wfcFault{OperationID: endpoint, TestCaseID: test, FaultCategories: []wfcCategory{{o.ID, o.Code, endpoint, o.Count}}}
			if out.SchemaVersion == "0.7.0" {
				fault.EndpointID = endpoint
			}
			faults = append(faults, fault)
			out.ProblemDetails.REST.list(endpoint)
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
	out.ProblemDetails.REST.OutputHTTPCalls = len(listed)
	out.TotalTests = int64(len(out.TestCases))
	return EncodeJSON(w, out)
}

func (out *wfcReport) addCauses(r *Report) {
	out.Problems = []wfcProblem{}
	for _, p := range r.Problems {
		problem := wfcProblem{Problem: p.Problem, ID: p.ID, Severity: p.Severity, Title: p.Title, Cause: p.Cause}
		for _, o := range p.ByOperation {
			problem.ByOperation = append(problem.ByOperation, wfcOccurrence{o.Operation, o.Endpoint, o.Count})
		}
		out.Problems = append(out.Problems, problem)
	}
	out.Operations = filter(r.Operations, func(o Operation) bool { return o.Requests > 0 })
	for i := range out.Operations {
		o := &out.Operations[i]
		o.Summary, o.File, o.Line = "", "", 0
	}
	out.Unmatched.Endpoints = r.Unmatched.Endpoints
}

// wfcSchemaFor gives the version of the report's schema that allows a catalogue's codes.
func wfcSchemaFor(catalogueVersion string) string {
	switch catalogueVersion {
	case "0.7.0":
		return "0.7.0"
	case "0.8.0", "0.9.0":
		return "0.8.0"
	}
	return "0.10.0"
}

// list adds an endpoint, since the schema lets a fault name only those that are listed.
func (rest *wfcREST) list(endpoint string) {
	if !rest.listed[endpoint] {
		rest.listed[endpoint] = true
		rest.EndpointIDs = append(rest.EndpointIDs, endpoint)
	}
}

// addOperations gives the statuses of each operation. The schema ties statuses to a test, so all the
// requests to an operation are listed as one.
func (out *wfcReport) addOperations(r *Report) {
	rest := &out.ProblemDetails.REST
	*rest = wfcREST{
		EvaluatedHTTPCalls: r.Totals.Requests,
		EndpointIDs:        []string{},
		CoveredHTTPStatus:  []wfcCovered{},
		listed:             map[string]bool{},
	}
	for i, o := range r.Operations {
		endpoint := endpointID(o)
		rest.list(endpoint)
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
		test := wfcTest{fmt.Sprintf("operation-%d", i+1), o.Name.Shown() + ": all requests"}
		out.TestCases = append(out.TestCases, test)
		rest.CoveredHTTPStatus = append(rest.CoveredHTTPStatus, wfcCovered{endpoint, test.ID, statuses})
	}
}
