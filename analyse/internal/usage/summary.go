package usage

import (
	"cmp"
	"slices"

	"github.com/rejudge/rejudge/report"
)

// totalOf gives the key of each kind in a report's totals.
var totalOf = map[Kind]string{
	Path: "paths", Operation: "operations", Parameter: "parameters", ParameterValue: "parameterValues",
	RequestType: "requestTypes", RequestMember: "requestMembers", RequestAlternative: "requestAlternatives",
	Status: "statuses", StatusClass: "statusClasses", ReplyType: "replyTypes", ReplyMember: "replyMembers",
	ReplyAlternative: "replyAlternatives", ReplyHeader: "replyHeaders",
}

// summary fills in a report's coverage from rows, which come in the order that Rows gives them.
type summary struct {
	*report.Coverage
	// unsent holds the inputs of the operation in hand that were never sent, and uncalled says that it was not called.
	unsent   map[Thing]bool
	uncalled bool
}

// Summarise adds up files that Write made for one document, and fills in the totals, what was missed and what is
// undocumented.
func Summarise(into *report.Coverage, files []string) error {
	into.Totals = map[string]report.CoverageTotal{report.OperationsSucceeded: {}}
	for _, key := range totalOf {
		into.Totals[key] = report.CoverageTotal{}
	}
	into.Missed = []report.CoverageEntry{}
	into.Undocumented = []report.CoverageEntry{}
	var declared, gaps []Row
	gapAt := map[Row]int{}
	for _, file := range files {
		position := 0
		for row, err := range readRows(file) {
			if err != nil {
				return err
			}
			if row.Declared {
				// One document always gives the same rows in the same order.
				declared = addRow(declared, position, row)
				position++
				continue
			}
			key := Row{Method: row.Method, Template: row.Template, Thing: row.Thing}
			if _, seen := gapAt[key]; !seen {
				gapAt[key] = len(gaps)
			}
			gaps = addRow(gaps, gapAt[key], row)
		}
	}
	s := summary{Coverage: into}
	for _, row := range declared {
		s.addDeclared(row)
	}
	for _, row := range gaps {
		into.Undocumented = append(into.Undocumented, entryOf(row, ""))
	}
	slices.SortStableFunc(into.Missed, func(a, b report.CoverageEntry) int { return cmp.Compare(a.Why, b.Why) })
	return nil
}

func addRow(rows []Row, position int, row *Row) []Row {
	if position == len(rows) {
		return append(rows, *row)
	}
	sum := &rows[position]
	sum.Sent += row.Sent
	sum.Succeeded += row.Succeeded
	sum.Unknown = (sum.Unknown || row.Unknown) && sum.Sent == 0
	return rows
}

func entryOf(row Row, why report.Miss) report.CoverageEntry {
	return report.CoverageEntry{
		Kind: string(row.Kind), Operation: row.Operation, Method: row.Method, Path: row.Template,
		Location: row.Location, Name: row.Name, Value: row.Value, Why: why, Exchanges: row.Sent,
	}
}

func (s *summary) addDeclared(row Row) {
	s.count(totalOf[row.Kind], row, row.Sent)
	switch row.Kind {
	case Operation:
		s.count(report.OperationsSucceeded, row, row.Succeeded)
		s.unsent = map[Thing]bool{}
		s.uncalled = row.Sent == 0
		if s.uncalled {
			s.Missed = append(s.Missed, entryOf(row, report.NeverCalled))
		} else if row.Succeeded == 0 {
			s.Missed = append(s.Missed, entryOf(row, report.Never2xx))
		}
	case Parameter, ParameterValue, RequestType, RequestMember, RequestAlternative:
		if row.Sent > 0 || row.Unknown || s.uncalled {
			return
		}
		// What is within an input that was never sent goes without saying.
		if row.Within == "" || !s.unsent[Thing{Location: row.Location, Name: row.Within}] {
			s.Missed = append(s.Missed, entryOf(row, report.NeverSent))
		}
		if row.Kind != ParameterValue {
			s.unsent[Thing{Location: row.Location, Name: row.Name}] = true
		}
	}
}

func (s *summary) count(key string, row Row, exchanges int64) {
	total := s.Totals[key]
	total.Declared++
	if exchanges > 0 {
		total.Covered++
	}
	if row.Succeeded > 0 {
		total.Succeeded++
	}
	if row.Unknown {
		total.Unknown++
	}
	s.Totals[key] = total
}
