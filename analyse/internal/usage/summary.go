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
	// gapAt says where each gap is in Undocumented.
	gapAt map[Row]int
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
	s := summary{Coverage: into, gapAt: map[Row]int{}}
	// A large document has too many rows to keep, so only their sums are.
	var declared []sum
	for i, file := range files {
		position := 0
		for row, err := range readRows(file) {
			if err != nil {
				return err
			}
			if !row.Declared {
				s.addGap(*row)
				continue
			}
			// One document always gives the same rows in the same order.
			if position == len(declared) {
				declared = append(declared, sum{})
			}
			declared[position].add(row)
			if i == len(files)-1 {
				s.addDeclared(declared[position].in(*row))
			}
			position++
		}
	}
	slices.SortStableFunc(into.Missed, func(a, b report.CoverageEntry) int { return cmp.Compare(a.Why, b.Why) })
	return nil
}

// sum is what several runs showed of one declared row.
type sum struct {
	sent, succeeded int64
	unknown         bool
}

func (s *sum) add(row *Row) {
	s.sent += row.Sent
	s.succeeded += row.Succeeded
	s.unknown = (s.unknown || row.Unknown) && s.sent == 0
}

// in returns the row with the sum in place of its own counts.
func (s *sum) in(row Row) Row {
	row.Sent, row.Succeeded, row.Unknown = s.sent, s.succeeded, s.unknown
	return row
}

func (s *summary) addGap(row Row) {
	key := Row{Method: row.Method, Template: row.Template, Thing: row.Thing}
	if at, seen := s.gapAt[key]; seen {
		s.Undocumented[at].Exchanges += row.Sent
		return
	}
	s.gapAt[key] = len(s.Undocumented)
	s.Undocumented = append(s.Undocumented, entryOf(row, ""))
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
