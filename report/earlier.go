package report

import (
	"slices"
	"strings"
)

// Earlier is the result that a run is compared with, from a run or from any tool's report.
type Earlier struct {
	// Source is the run, report or document, as the user named it.
	Source string
	// API is the document's title, if it is known.
	API    string
	Faults []EarlierFaults
	// ByCause is false for a report that says only which kinds each operation had.
	ByCause bool
	// Called lists the operations and unmatched endpoints with their replies. It is known only if ByCause.
	Called []Operation
}

// EarlierFaults counts one kind and cause on one operation. Of the operation, the name or the method and path
// may be missing; the severity and title matter only for a kind that no rule of ours describes.
type EarlierFaults struct {
	Operation Operation
	ID        string
	Problem   string
	Cause     Cause
	Severity  Severity
	Title     string
	Count     int64
	// Folded marks replies off their schema that may as well be undeclared statuses or content types.
	Folded bool
}

// AsEarlier returns r's faults, to be the baseline of another report. It reads only API, Problems, Operations and
// Unmatched, which rejudge's JSON and WFC reports both hold.
func (r *Report) AsEarlier(source string) Earlier {
	earlier := Earlier{Source: source, API: r.API.Title, ByCause: true, Called: r.called()}
	byName := map[OperationName]Operation{}
	for _, o := range earlier.Called {
		byName[o.Name] = o
	}
	for _, p := range r.Problems {
		for _, o := range p.ByOperation {
			operation, listed := byName[OperationName(o.Name())]
			if !listed {
				operation = endpointOperation(o.Endpoint)
			}
			earlier.Faults = append(earlier.Faults, EarlierFaults{
				Operation: operation, ID: p.ID, Problem: p.Problem, Cause: p.Cause,
				Severity: p.Severity, Title: p.Title, Count: o.Count,
			})
		}
	}
	return earlier
}

// called lists the operations that were sent a request, and then each unmatched endpoint as if it were one.
func (r *Report) called() []Operation {
	called := filter(r.Operations, func(o Operation) bool { return o.Requests > 0 })
	for _, e := range r.Unmatched.Endpoints {
		operation := endpointOperation(e.Endpoint)
		operation.Requests = e.Requests
		operation.Replies = e.Replies
		operation.Statuses = e.Statuses
		called = append(called, operation)
	}
	return called
}

func endpointOperation(endpoint string) Operation {
	method, path, _ := strings.Cut(endpoint, " ")
	return Operation{Name: OperationName(endpoint), Method: method, Path: path}
}

// JoinEarlier makes one baseline of the reports on several runs: it has whatever any of them has. If some are about
// the API with the given title, the others are left out, since two APIs may well share a route.
func JoinEarlier(all []Earlier, api string) Earlier {
	sameAPI := filter(all, func(e Earlier) bool { return e.API == api })
	if len(sameAPI) > 0 {
		all = sameAPI
	}
	joined := Earlier{Source: all[0].Source, API: api}
	joined.ByCause = !slices.ContainsFunc(all, func(e Earlier) bool { return !e.ByCause })
	for _, e := range all {
		joined.Faults = append(joined.Faults, e.Faults...)
		joined.Called = append(joined.Called, e.Called...)
	}
	return joined
}
