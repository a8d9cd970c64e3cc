package report

import (
	"database/sql"
	"time"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// Rows is what an analysis established, free of any catalogue. Build does not depend on the order
// of the counts. Everywhere, the operation of an unmatched request is "".
type Rows struct {
	// Version is rejudge's own.
	Version   string
	CreatedAt time.Time
	API       API
	// RunPath is the run or recording as the user named it.
	RunPath  string
	Manifest run.Manifest
	FailOn   FailOn

	// Rules lists every rule, whether or not it ran.
	Rules []Rule
	// Operations lists the document's, with Name, Method, Path, Summary, File and Line. Names that
	// only Attempts has are added after them.
	Operations     []Operation
	HasDocument    bool
	DocumentIssues []DocumentIssue
	// Schemes are the document's, whose keys a run stored without it has not masked.
	Schemes []mask.Scheme

	Attempts       []AttemptRow
	RepliesByClass ByClass
	ServerErrors   ServerErrorRow
	// FaultyExchanges counts the distinct exchanges behind Faults.
	FaultyExchanges int64
	Faults          []FaultRow
	Problems        []ProblemRow
	NotChecked      []NotCheckedRow
	Suppressed      []SuppressedRow
	// UnusedSuppressions has a sentence on each that is past its date or fits no finding.
	UnusedSuppressions []string
	// Samples are at most WriteUpsInTotal.
	Samples []Sample

	// Slices count from StartedAt in steps of Interval; see SliceLength. Elapsed is the run's length.
	StartedAt time.Time
	Elapsed   time.Duration
	Interval  time.Duration
	Slices    []SliceRow

	// UnmatchedCommonest are the commonest unmatched requests, the commonest first.
	UnmatchedCommonest []RequestCount
	UnmatchedEndpoints []EndpointRow
	SetAside           []SetAside
	Notes              []string
	Provenance         Provenance
}

// Rule describes a kind as its rule does.
type Rule struct {
	ID       string
	Severity Severity
	Title    string
	Advice   string
	// Code is a user's own number, from 900 to 999, or 0 to have the catalogue's.
	Code int
	// What completes "could not check ...", such as "the shape".
	What  string
	Fix   Fix
	State CheckState
	// Why says what kept it from running.
	Why string
}

// AttemptRow counts the exchanges of one operation with one status, which is 0 if none came.
type AttemptRow struct {
	Operation string
	Status    int
	Count     int64
	// Unanswered of them got no whole reply; OnOpenConnection of those waited for one in vain.
	Unanswered       int64
	OnOpenConnection int64
}

// FaultRow counts the faults of one kind on one operation and class of status.
type FaultRow struct {
	ID          string
	Operation   string
	Class       string
	Count       int64
	FirstSeq    int64
	First, Last time.Time
}

// NotCheckedRow counts the replies of one operation that a rule could not judge for one reason.
type NotCheckedRow struct {
	ID        string
	Operation string
	Reason    string
	// Why is the reason in words.
	Why   string
	Count int64
}

// SuppressedRow counts the faults of one problem and operation that a setting suppresses.
type SuppressedRow struct {
	ID             string
	Problem, Cause string
	Operation      string
	Endpoint       string
	Reason         string
	Count          int64
}

// SliceRow counts the attempts of one class in one slice of time, numbered from 0.
type SliceRow struct {
	Slice int
	Class string
	Count int64
}

// Sample is one fault to write out in full. Build masks it.
type Sample struct {
	ID             string
	Operation      string
	Exchange       *run.Exchange
	Summary        string
	Details        []string
	Evidence       []int64
	Problem, Cause string
	// RequestSize orders the samples of one problem.
	RequestSize int64
	// Message is what a server error says.
	Message string
	// Steps are the exchanges that StepsOf names, if there are from two to MostSteps.
	Steps []*run.Exchange
}

// TimelineSlices is the most slices that a timeline has.
const TimelineSlices = 60

// SliceLength divides a run's length by TimelineSlices and rounds up to a millisecond.
func SliceLength(elapsed time.Duration) time.Duration {
	const step = TimelineSlices * time.Millisecond
	return max((elapsed+step-1)/step, 1) * time.Millisecond
}

// ServerErrorRow counts the operations that answered 500, and any 5xx. The counts are NULL where operations are not
// known. They are no pointers, since rows are kept with gob, which reads a pointer to 0 back as nil.
type ServerErrorRow struct{ Answering500, AnsweringAny5xx sql.Null[int] }

func (row ServerErrorRow) build() ServerErrors {
	built := ServerErrors{CountedOver: "replies", DistinctBy: "operation"}
	if row.Answering500.Valid {
		built.OperationsAnswering500, built.OperationsAnsweringAny5xx = &row.Answering500.V, &row.AnsweringAny5xx.V
	}
	return built
}
