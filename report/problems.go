package report

import (
	"cmp"
	"slices"

	"github.com/rejudge/rejudge/capture/mask"
)

// Problem is the findings with one kind and cause: what a person would call one bug.
type Problem struct {
	// Problem is a short hash, which is the same in every run and under every catalogue.
	Problem string `json:"problem"`
	Kind
	Cause Cause `json:"cause"`
	Count int64 `json:"count"`
	// Operations are the names of ByOperation.
	Operations []string `json:"operations"`
	FirstSeq   int64    `json:"firstSeq"`
	// Triggers explain the problem, and are no part of its identity.
	Triggers    []Trigger    `json:"triggers"`
	ByOperation []Occurrence `json:"byOperation"`
}

// Cause is what tells two bugs of one kind apart. It is empty, and null in JSON, if the rule gives none.
type Cause string

// MarshalJSON writes the empty cause as null.
func (c Cause) MarshalJSON() ([]byte, error) { return nullIfZero(string(c)) }

// Occurrence is one operation's share of a problem.
type Occurrence struct {
	Operation OperationName `json:"operation"`
	// Endpoint is "METHOD /template". For requests that fit no operation it has their path with identifiers as {id},
	// and for an operation that only the recording names it is that name.
	Endpoint string `json:"endpoint"`
	Count    int64  `json:"count"`
	FirstSeq int64  `json:"firstSeq"`
	// Examples are the exchanges with the shortest requests, the shortest first. Not all need be among the findings.
	Examples []int64 `json:"examples"`
}

// Name is the operation's or, if there is none, the endpoint.
func (o Occurrence) Name() string { return cmp.Or(string(o.Operation), o.Endpoint) }

// Trigger is what sets a problem's requests apart from those to the same operation that succeeded.
type Trigger struct {
	Operation string `json:"operation"`
	// Inputs are one or two, named as in body.tags[].name or query.limit.
	Inputs []string `json:"inputs"`
	// Text is as in "when body.price is negative: 12 of 12 such requests, and none of 140 others".
	Text string `json:"text"`
	// Faults of the Requests that meet the condition have the problem.
	Faults   int64 `json:"faults"`
	Requests int64 `json:"requests"`
}

// ProblemRow is one operation's share of a problem, as an analysis establishes it.
type ProblemRow struct {
	Problem, ID, Cause string
	Occurrence
	Triggers []Trigger
}

// problems lists errors before warnings, and otherwise goes by first sight.
func problems(rows []ProblemRow, k kinds) []Problem {
	rows = slices.Clone(rows)
	slices.SortFunc(rows, func(a, b ProblemRow) int {
		return cmp.Or(cmp.Compare(a.FirstSeq, b.FirstSeq), cmp.Compare(a.ID, b.ID))
	})
	list, positions := []Problem{}, map[[2]string]int{}
	for _, row := range rows {
		if row.Operation == "" {
			row.Endpoint = mask.ShareText(row.Endpoint)
		}
		p := rowFor(&list, positions, [2]string{row.Problem}, Problem{
			Problem: row.Problem, Kind: k.category(row.ID).Kind(), Cause: shareCause(row.Cause),
			FirstSeq: row.FirstSeq, Triggers: []Trigger{},
		})
		p.Count += row.Count
		if !slices.Contains(p.Operations, row.Name()) {
			p.Operations = append(p.Operations, row.Name())
		}
		p.ByOperation = append(p.ByOperation, row.Occurrence)
		p.Triggers = append(p.Triggers, row.Triggers...)
	}
	slices.SortStableFunc(list, func(a, b Problem) int { return cmp.Compare(a.Severity, b.Severity) })
	return list
}

// shareCause is needed for a user's rule, whose cause may quote anything.
func shareCause(cause string) Cause { return Cause(mask.ShareText(cause)) }

// sortFindings puts findings in the order of their problems and, within each, the simplest request first.
func sortFindings(findings []Finding, problems []Problem) {
	position := map[string]int{}
	for i, p := range problems {
		position[p.Problem] = i
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(position[a.Problem], position[b.Problem]),
			cmp.Compare(a.requestSize, b.requestSize),
			cmp.Compare(a.Seq, b.Seq),
			cmp.Compare(a.Category.ID, b.Category.ID))
	})
}
