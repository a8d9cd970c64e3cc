package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/catalogue"
)

// commonestListed is how many statuses and unmatched requests are named.
const commonestListed = 10

// Build numbers rows by c and masks them for sharing. It leaves rows as they are, so one analysis
// can be built under several catalogues.
func Build(rows Rows, c *catalogue.Catalogue) *Report {
	source := rows.Manifest.Source
	r := &Report{
		Tool:           Release{"rejudge", rows.Version},
		FaultCatalogue: Release{catalogue.Name, c.Version},
		CreatedAt:      Moment{rows.CreatedAt},
		API:            API{mask.ShareText(rows.API.Title), mask.ShareText(rows.API.BaseURL)},
		Run:            Run{rows.RunPath, ShareLabels(rows.Manifest.Labels), source.Format, shareTexts(source.Gaps), source.Skipped},
		CutShort:       rows.Manifest.CutShort,
		DocumentIssues: append([]DocumentIssue{}, rows.DocumentIssues...),
		Limits:         Limits{WriteUpsPerOperationAndKind, WriteUpsInTotal, MostBodyBytesKept},
		Timeline:       timeline(&rows),
		SetAside:       []SetAside{},
		Notes:          shareTexts(rows.Notes),
		FailOn:         cmp.Or(rows.FailOn, FailOnError),
		Provenance:     rows.Provenance,
	}
	r.Failures = []Failure{}
	r.UnusedSuppressions = shareTexts(rows.UnusedSuppressions)
	r.Provenance.Version = rows.Version
	r.Provenance.Settings = shareSettings(rows.Provenance.Settings)
	for i, issue := range r.DocumentIssues {
		r.DocumentIssues[i].Message = mask.ShareText(issue.Message)
	}
	for _, aside := range rows.SetAside {
		r.SetAside = append(r.SetAside, SetAside{mask.ShareText(aside.Origin), aside.Requests})
	}
	r.countAttempts(&rows)
	r.countFaults(&rows, newKinds(rows.Rules, c))
	r.decide()
	return r
}

// countAttempts fills every table that ignores which rules ran.
func (r *Report) countAttempts(rows *Rows) {
	r.Operations = listOperations(rows)
	position := make(map[string]int, len(r.Operations))
	for i, operation := range r.Operations {
		position[string(operation.Name)] = i
	}
	r.Replies.ByClass = ByClass{}
	maps.Copy(r.Replies.ByClass, rows.RepliesByClass)
	r.ServerErrors = rows.ServerErrors.build()
	r.Unmatched = Unmatched{ByClass: ByClass{}, Commonest: shareRequests(rows.UnmatchedCommonest)}
	r.Unmatched.Endpoints = unmatchedEndpoints(rows.UnmatchedEndpoints)
	byStatus := map[int]int64{}
	for _, row := range rows.Attempts {
		class := Class(row.Status)
		r.Replies.Total += row.Count
		r.Unanswered.Requests += row.Unanswered
		r.Unanswered.OnOpenConnection += row.OnOpenConnection
		if row.Status != 0 {
			byStatus[row.Status] += row.Count
		}
		if row.Operation == "" {
			r.Unmatched.Requests += row.Count
			r.Unmatched.ByClass[class] += row.Count
			continue
		}
		operation := &r.Operations[position[row.Operation]]
		operation.State = Tested
		operation.Requests += row.Count
		operation.Replies.ByClass[class] += row.Count
		operation.Statuses = withStatus(operation.Statuses, row.Status)
	}
	r.Replies.WithNothingWrong = r.Replies.Total - rows.FaultyExchanges
	r.Replies.Commonest = commonest(byStatus)
	r.Totals.Requests, r.Totals.Elapsed = r.Replies.Total, Duration(rows.Elapsed)
	for _, operation := range r.Operations {
		if operation.State == Tested {
			r.Totals.Operations++
		}
	}
}

// listOperations returns the document's operations, then those that only the recording names.
func listOperations(rows *Rows) []Operation {
	undeclared := map[string]bool{}
	for _, row := range rows.Attempts {
		undeclared[row.Operation] = true
	}
	delete(undeclared, "")
	for _, operation := range rows.Operations {
		delete(undeclared, string(operation.Name))
	}
	operations := append([]Operation{}, rows.Operations...)
	for _, name := range slices.Sorted(maps.Keys(undeclared)) {
		operations = append(operations, Operation{Name: OperationName(name)})
	}
	for i := range operations {
		o := &operations[i]
		o.State, o.Requests, o.Replies, o.Statuses = NotReached, 0, Tally{ByClass{}}, nil
		if strings.Contains(o.File, "://") {
			o.File = mask.ShareText(o.File)
		}
	}
	return operations
}

func commonest(byStatus map[int]int64) []StatusCount {
	counts := []StatusCount{}
	for status, count := range byStatus {
		counts = append(counts, StatusCount{status, count})
	}
	slices.SortFunc(counts, func(a, b StatusCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Status, b.Status))
	})
	return head(counts, commonestListed)
}

func timeline(rows *Rows) Timeline {
	t := Timeline{Moment{rows.StartedAt}, Duration(rows.Elapsed), Duration(rows.Interval), []Tally{}}
	for _, row := range rows.Slices {
		slice := min(max(row.Slice, 0), TimelineSlices-1)
		for len(t.Intervals) <= slice {
			t.Intervals = append(t.Intervals, Tally{ByClass{}})
		}
		t.Intervals[slice].ByClass[row.Class] += row.Count
	}
	return t
}
