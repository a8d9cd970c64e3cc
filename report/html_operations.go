package report

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/report/escape"
)

// operationsTable lists every operation that fits operationsBytes.
type operationsTable struct {
	Called, NeverCalled []operationRow
	// Uncalled counts the operations that were never called, whether or not they fit.
	Uncalled, LeftOut int
}

type operationRow struct {
	Operation
	Token, Route string
	// Traits are the words by which the table is filtered.
	Traits  string
	Classes []classCount
	Faults  []kindCount
	// NeverSucceeded marks an operation that may look clean only because no request got far.
	NeverSucceeded bool
}

type classCount struct {
	Class, Statuses string
	Count           int64
}

type kindCount struct {
	Kind
	Count int64
	Link  string
}

func newOperationsTable(r *Report, groups []Group, links pageLinks) operationsTable {
	faults := map[OperationName][]kindCount{}
	for _, g := range groups {
		for _, o := range g.Operations {
			link := links.findings(url.Values{"kind": {token(o.Tag())}, "operation": {token(string(o.Operation))}})
			faults[o.Operation] = append(faults[o.Operation], kindCount{o.Kind, o.Count, link})
		}
	}
	var rows []operationRow
	for _, o := range r.Operations {
		rows = append(rows, newOperationRow(o, faults[o.Name]))
	}
	if u := r.Unmatched; u.Requests > 0 {
		rows = append(rows, newOperationRow(Operation{Requests: u.Requests, Replies: Tally{u.ByClass}}, faults[""]))
	}
	slices.SortStableFunc(rows, func(a, b operationRow) int { return cmp.Compare(a.rank(), b.rank()) })

	table := operationsTable{Uncalled: len(r.Operations) - r.Totals.Operations}
	size := 0
	for i, row := range rows {
		list, name := &table.Called, "called"
		if row.Requests == 0 {
			list, name = &table.NeverCalled, "neverCalled"
		}
		size += renderedSize(name, row)
		if size > operationsBytes {
			table.LeftOut = len(rows) - i
			break
		}
		*list = append(*list, row)
	}
	return table
}

func newOperationRow(o Operation, faults []kindCount) operationRow {
	row := operationRow{Operation: o, Token: token(string(o.Name)), Faults: faults}
	row.NeverSucceeded = o.Requests > 0 && o.successes() == 0
	if o.endpoint() != string(o.Name) {
		row.Route = escape.Cut(o.endpoint(), longestName)
	}
	for _, class := range o.Replies.ByClass.Classes() {
		statuses := filter(o.Statuses, func(status int) bool { return Class(status) == class })
		text := cmp.Or(strings.Join(each(statuses, strconv.Itoa), ", "), strings.Replace(class, NoReply, "no reply", 1))
		row.Classes = append(row.Classes, classCount{class, escape.Cut(text, longestName), o.Replies.ByClass[class]})
	}
	switch {
	case len(faults) > 0:
		row.Traits = "faulty"
	case !row.NeverSucceeded:
		row.Traits = "clean"
	}
	if row.NeverSucceeded {
		row.Traits += " neverSucceeded"
	}
	return row
}

// rank puts first the rows that most need a look.
func (row operationRow) rank() int {
	return slices.Index([]bool{
		len(row.Faults) > 0 && row.Faults[0].Severity == Error,
		row.NeverSucceeded,
		len(row.Faults) > 0,
		row.Requests > 0,
		true,
	}, true)
}
