package migrate

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

// countedRow is a row of any fault table.
type countedRow struct {
	entry
	Operation       report.OperationName
	Severity        report.Severity
	Title           string
	DescriptiveName string
	Count           int64
}

type restestReport struct {
	Tool, FaultCatalogue report.Release
	API                  report.API
	Run                  struct{ Labels map[string]string }
	Totals               struct {
		Requests int64
		Faults   *int64
		Elapsed  report.Duration
	}
	Settings                            []setting
	Checks                              []report.Check
	Operations                          []report.Operation
	Replies                             *report.Replies
	ServerErrors                        *report.ServerErrors
	Timeline                            *report.Timeline
	FaultsByCategory, FaultsByOperation []countedRow
	NotInCatalogue                      []struct {
		countedRow
		FaultsByOperation []countedRow
	}
}

func (r *Report) readRESTest(from *catalogue.Catalogue) (err error) {
	var in restestReport
	if err := decode(r.root, &in); err != nil {
		return err
	}
	evidence := clues{tool: in.Tool}
	for _, row := range in.FaultsByCategory {
		evidence.entries = append(evidence.entries, row.entry)
	}
	if r.numbering, err = findNumbering(in.FaultCatalogue.Version, from, evidence); err != nil {
		return err
	}
	r.numbering.tool, r.numbering.own = in.Tool, ownCodes(in.Tool, "", "")
	r.Claim = Claim{
		Format: RESTest, Tool: in.Tool, Catalogue: r.numbering.version, How: r.numbering.how,
		Unit: "one check objecting to one exchange", API: in.API.Title, Labels: in.Run.Labels,
		Requests: in.Totals.Requests, Elapsed: time.Duration(in.Totals.Elapsed), Operations: in.Operations,
		Replies: in.Replies, ServerErrors: in.ServerErrors, Timeline: in.Timeline,
		ListsCalls: len(in.Operations) > 0, ByOperation: r.root.has("faultsByOperation"), Measured: checksRun(in.Checks),
	}
	if in.Tool.Name == resTest {
		r.Measured = measuredByRESTest(in.Tool.Version, in.Settings)
	}
	for _, kind := range in.NotInCatalogue {
		in.FaultsByCategory = append(in.FaultsByCategory, kind.countedRow)
		in.FaultsByOperation = append(in.FaultsByOperation, kind.FaultsByOperation...)
	}
	if err := r.countRows(in.FaultsByCategory, in.FaultsByOperation); err != nil {
		return err
	}
	if stated := in.Totals.Faults; stated != nil && *stated != r.Total() {
		r.notes = append(r.notes, fmt.Sprintf("The report disagrees with itself: totals.faults is %d, and faultsByCategory adds up to %d.", *stated, r.Total()))
	}
	return nil
}

func (r *Report) countRows(byCategory, byOperation []countedRow) error {
	for _, row := range byCategory {
		id, err := r.numbering.identify(row.entry)
		if err != nil {
			return fmt.Errorf("faultsByCategory: %w", err)
		}
		r.countKind(KindCount{id, row.Code, cmp.Or(row.Title, row.DescriptiveName), row.Count})
	}
	operations := map[report.OperationName]report.Operation{}
	for _, operation := range r.Operations {
		operations[operation.Name] = operation
	}
	for _, row := range byOperation {
		id, err := r.numbering.identify(row.entry)
		if err != nil {
			return fmt.Errorf("faultsByOperation: %w", err)
		}
		operation, listed := operations[row.Operation]
		if !listed { // RESTest 2.0 and 2.1 list none
			operation = namedOperation(string(row.Operation), " ")
		}
		r.Faults = append(r.Faults, Fault{Operation: operation, ID: id, Severity: row.Severity, Count: row.Count})
	}
	return nil
}

// namedOperation finds the method and path in a name that is made of them.
func namedOperation(name, separator string) report.Operation {
	if method, path, found := strings.Cut(name, separator+"/"); found && method != "" && method == strings.ToUpper(method) {
		return report.Operation{Name: report.OperationName(method + " /" + path), Method: method, Path: "/" + path}
	}
	return report.Operation{Name: report.OperationName(name)}
}

func checksRun(checks []report.Check) (ran []string) {
	for _, check := range checks {
		if check.State == report.Ran {
			ran = append(ran, check.ID)
		}
	}
	return ran
}
