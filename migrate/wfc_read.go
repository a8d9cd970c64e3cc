package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

type foundFault struct {
	// Schemas up to 0.7.0 ask for endpointId, though tools wrote operationId.
	OperationID, EndpointID string
	FaultCategories         []entry
}

type wfcReport struct {
	SchemaVersion, ToolName, ToolVersion string
	ExecutionTimeInSeconds               float64
	Faults                               struct {
		TotalNumber int64
		FoundFaults []foundFault
	}
	ProblemDetails struct{ REST *wfcREST }
	// These are rejudge's additions.
	FaultCatalogue report.Release
	Checks         []report.Check
	NotInCatalogue []struct{ FoundFaults []foundFault }
}

type wfcREST struct {
	EvaluatedHTTPCalls, TotalHTTPCalls, OutputHTTPCalls int64
	EndpointIDs                                         []string
	CoveredHTTPStatus                                   []struct {
		EndpointID string
		HTTPStatus []int
	}
}

// readWFC does not validate: real reports fail their own schema.
func (r *Report) readWFC(from *catalogue.Catalogue) (err error) {
	var in wfcReport
	if err := decode(r.root, &in); err != nil {
		return err
	}
	tool := report.Release{Name: in.ToolName, Version: in.ToolVersion}
	evidence := clues{tool: tool, schemaVersion: in.SchemaVersion}
	found := in.Faults.FoundFaults
	for _, fault := range found {
		evidence.entries = append(evidence.entries, fault.FaultCategories...)
	}
	if r.numbering, err = findNumbering(in.FaultCatalogue.Version, from, evidence); err != nil {
		return err
	}
	r.numbering.tool, r.numbering.own = tool, ownCodes(tool, in.SchemaVersion, r.numbering.version)
	r.Claim = Claim{
		Format: WFC, Tool: tool, Catalogue: r.numbering.version, How: r.numbering.how,
		Unit: "a distinct operation, kind and context", Elapsed: time.Duration(in.ExecutionTimeInSeconds * float64(time.Second)),
		ByOperation: true, Measured: append(measuredByDefault(tool), checksRun(in.Checks)...),
		Folded: tool.Name == evoMaster || tool.Name == schemathesis || tool.Name == cats,
	}
	if rest := in.ProblemDetails.REST; rest != nil {
		r.readCoverage(rest)
	}
	for _, kind := range in.NotInCatalogue {
		found = append(found, kind.FoundFaults...)
	}
	if len(found) == 0 && in.Faults.TotalNumber > 0 {
		// Any kind may be among faults that the report only counts, so none is known to be zero.
		r.Unlisted = in.Faults.TotalNumber
		r.ByOperation = false
		r.Measured = nil
	}
	return r.countDistinct(found)
}

func wfcOperation(endpoint string) report.Operation {
	if endpoint == report.WFCUnmatched {
		return report.Operation{}
	}
	return namedOperation(endpoint, ":")
}

func (r *Report) readCoverage(rest *wfcREST) {
	r.Requests = cmp.Or(rest.EvaluatedHTTPCalls, rest.TotalHTTPCalls)
	statuses := map[string][]int{}
	for _, covered := range rest.CoveredHTTPStatus {
		statuses[covered.EndpointID] = append(statuses[covered.EndpointID], covered.HTTPStatus...)
	}
	var with500, with5xx int
	for _, endpoint := range rest.EndpointIDs {
		if endpoint == report.WFCUnmatched {
			continue
		}
		operation := wfcOperation(endpoint)
		operation.State = report.NotReached
		if seen, called := statuses[endpoint]; called {
			operation.State = report.Tested
			operation.Statuses = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(seen))), func(s int) bool { return s == 0 })
		}
		if slices.Contains(operation.Statuses, 500) {
			with500++
		}
		if slices.ContainsFunc(operation.Statuses, func(s int) bool { return s/100 == 5 }) {
			with5xx++
		}
		r.Operations = append(r.Operations, operation)
	}
	r.ListsCalls = r.listsCalls(rest)
	if !r.ListsCalls {
		return
	}
	r.ServerErrors = &report.ServerErrors{
		OperationsAnswering500: &with500, OperationsAnsweringAny5xx: &with5xx, CountedOver: "coveredHttpStatus", DistinctBy: "operation",
	}
}

// listsCalls tells a WFC report that has no call to list from one that does not list its calls.
func (r *Report) listsCalls(rest *wfcREST) bool {
	if r.IsOurs() {
		// With no document, there may have been no operations to list them under.
		return len(r.Operations) > 0
	}
	if len(rest.CoveredHTTPStatus) > 0 {
		return true
	}
	// The schema demands the list, so a tool that does not keep one may write it empty beside the calls that it counts.
	return rest.CoveredHTTPStatus != nil && rest.OutputHTTPCalls == 0
}

// countDistinct counts as the tools do: several tests can show one fault.
func (r *Report) countDistinct(found []foundFault) error {
	seen, position := map[[3]string]bool{}, map[[2]string]int{}
	for i, fault := range found {
		endpoint := cmp.Or(fault.OperationID, fault.EndpointID)
		for _, e := range fault.FaultCategories {
			id, err := r.numbering.identify(e)
			if err != nil {
				return fmt.Errorf("faults.foundFaults[%d]: %w", i, err)
			}
			if seen[[3]string{endpoint, id, e.Context}] {
				continue
			}
			seen[[3]string{endpoint, id, e.Context}] = true
			r.countKind(KindCount{ID: id, Code: e.Code, Count: 1})
			pair := [2]string{endpoint, id}
			if _, listed := position[pair]; !listed {
				position[pair] = len(r.Faults)
				r.Faults = append(r.Faults, Fault{Operation: wfcOperation(endpoint), ID: id})
			}
			r.Faults[position[pair]].count(e.Context, r.Folded)
		}
	}
	return nil
}

func (f *Fault) count(context string, folded bool) {
	f.Count++
	if folded && f.ID == catalogue.OffSchema {
		if f.Split == nil {
			f.Split = map[string]int64{}
		}
		f.Split[finerKind(context)]++
	}
}
