// Package report holds the one model of an analysis and a file for each format that it is written
// in. The model mirrors the JSON report, whose keys are RESTest's so that scripts written for its
// report.json keep working. No format counts anything: each renders what Build assembled.
package report

// Report is the result of judging one run. All its recorded text is masked for sharing.
type Report struct {
	Tool           Release         `json:"tool"`
	FaultCatalogue Release         `json:"faultCatalogue"`
	CreatedAt      Moment          `json:"createdAt"`
	API            API             `json:"api"`
	Run            Run             `json:"run"`
	CutShort       bool            `json:"cutShort"`
	Verdict        Verdict         `json:"verdict"`
	Totals         Totals          `json:"totals"`
	Problems       []Problem       `json:"problems"`
	Failures       []Failure       `json:"failures"`
	Operations     []Operation     `json:"operations"`
	DocumentIssues []DocumentIssue `json:"documentIssues"`
	NotChecked     []NotChecked    `json:"notChecked"`
	Limits         Limits          `json:"limits"`
	Timeline       Timeline        `json:"timeline"`
	Replies        Replies         `json:"replies"`
	ServerErrors   ServerErrors    `json:"serverErrors"`
	// FaultsByCategory and Tables hold the kinds that have a number; the rest are in NotInCatalogue.
	FaultsByCategory []CategoryFaults `json:"faultsByCategory"`
	Tables
	NotInCatalogue []Unnumbered `json:"notInCatalogue"`
	Unmatched      Unmatched    `json:"unmatched"`
	Unanswered     Unanswered   `json:"unanswered"`
	SetAside       []SetAside   `json:"setAside"`
	Checks         []Check      `json:"checks"`
	Suppressed     []Suppressed `json:"suppressed"`
	// UnusedSuppressions has a sentence on each that is past its date or fits no finding.
	UnusedSuppressions []string `json:"unusedSuppressions"`
	// Notes are sentences on what was inferred.
	Notes      []string   `json:"notes"`
	FailOn     FailOn     `json:"failOn"`
	Baseline   *Baseline  `json:"baseline"`
	Provenance Provenance `json:"provenance"`
	// Coverage is nil unless it was asked for. `rejudge coverage` writes it as JSON.
	Coverage *Coverage `json:"-"`
}

// Release names a program or a catalogue.
type Release struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// API is what was tested.
type API struct {
	Title   string `json:"title"`
	BaseURL string `json:"baseUrl"`
}

// Run is the run that was judged.
type Run struct {
	// Path is the run or recording as the user named it.
	Path   string            `json:"path"`
	Labels map[string]string `json:"labels"`
	// Source is "capture", "replay" or an importer's name.
	Source string `json:"source"`
	// Gaps are sentences on what the source cannot show.
	Gaps []string `json:"gaps"`
	// Skipped counts the source's entries that could not be used.
	Skipped int64 `json:"skipped"`
}

// Totals count every kind, with or without a number, and leave out what was suppressed.
type Totals struct {
	Requests int64 `json:"requests"`
	// Operations counts those that were sent a request.
	Operations             int      `json:"operations"`
	Faults                 int64    `json:"faults"`
	FaultKinds             int      `json:"faultKinds"`
	OperationsWithFaults   int      `json:"operationsWithFaults"`
	Errors                 int64    `json:"errors"`
	Warnings               int64    `json:"warnings"`
	OperationsWithErrors   int      `json:"operationsWithErrors"`
	OperationsWithWarnings int      `json:"operationsWithWarnings"`
	FaultsWrittenInFull    int64    `json:"faultsWrittenInFull"`
	FaultsCountedOnly      int64    `json:"faultsCountedOnly"`
	Elapsed                Duration `json:"elapsed"`
}

// Operation is one operation of the document, or one that only the recording names.
type Operation struct {
	Name    OperationName `json:"operation"`
	Method  string        `json:"method,omitempty"`
	Path    string        `json:"path,omitempty"`
	Summary string        `json:"summary,omitempty"`
	// State is Tested or NotReached.
	State    string `json:"state"`
	Reason   string `json:"reason,omitempty"`
	Requests int64  `json:"requests"`
	Replies  Tally  `json:"replies"`
	// Statuses are the distinct statuses that it answered, rising.
	Statuses []int `json:"statuses,omitempty"`
	// File and Line say where it is declared; File is a path that the user could open.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// The states of an operation.
const (
	Tested     = "tested"
	NotReached = "notReached"
)

// Tally counts attempts.
type Tally struct {
	ByClass ByClass `json:"byClass"`
}

// DocumentIssue is a flaw in the document.
type DocumentIssue struct {
	Location  string `json:"location"`
	Message   string `json:"message"`
	Operation string `json:"operation,omitempty"`
	Effect    string `json:"effect"`
}

// Limits say how much of the findings is written out.
type Limits struct {
	WriteUpsPerOperationAndKind int `json:"writeUpsPerOperationAndKind"`
	WriteUpsInTotal             int `json:"writeUpsInTotal"`
	MostBodyBytesKept           int `json:"mostBodyBytesKept"`
}

// The limits on findings, which are RESTest's.
const (
	WriteUpsPerOperationAndKind = 5
	WriteUpsInTotal             = 1000
	MostBodyBytesKept           = 24576
)

// Timeline counts attempts in slices of equal length. A run without times has none.
type Timeline struct {
	StartedAt Moment   `json:"startedAt"`
	Budget    Duration `json:"budget"`
	Interval  Duration `json:"interval"`
	Intervals []Tally  `json:"intervals"`
}

// Replies counts attempts, not faults.
type Replies struct {
	Total            int64         `json:"total"`
	WithNothingWrong int64         `json:"withNothingWrong"`
	ByClass          ByClass       `json:"byClass"`
	Commonest        []StatusCount `json:"commonest"`
}

// StatusCount is how many attempts got one status.
type StatusCount struct {
	Status int   `json:"status"`
	Count  int64 `json:"count"`
}

// ServerErrors counts operations, whichever rules ran. The counts are nil when neither a document
// nor the recording names operations.
type ServerErrors struct {
	OperationsAnswering500    *int   `json:"operationsAnswering500"`
	OperationsAnsweringAny5xx *int   `json:"operationsAnsweringAny5xx"`
	CountedOver               string `json:"countedOver"`
	DistinctBy                string `json:"distinctBy"`
}

// Unmatched counts the requests that fit no operation.
type Unmatched struct {
	Requests  int64          `json:"requests"`
	ByClass   ByClass        `json:"byClass"`
	Commonest []RequestCount `json:"commonest"`
	// Endpoints has the commonest EndpointsListed.
	Endpoints []Endpoint `json:"endpoints"`
}

// RequestCount is how often one method and path was requested.
type RequestCount struct {
	Method string `json:"method"`
	Path   string `json:"path"`
	Count  int64  `json:"count"`
}

// Unanswered counts the requests that got no whole reply.
type Unanswered struct {
	Requests int64 `json:"requests"`
	// OnOpenConnection counts those that reached the API and waited in vain.
	OnOpenConnection int64 `json:"onOpenConnection"`
}

// SetAside is a browser's traffic to an origin where nothing fits the document.
type SetAside struct {
	Origin   string `json:"origin"`
	Requests int64  `json:"requests"`
}

// Provenance is enough to get the same report again. Run, Document and Rules are hashes.
type Provenance struct {
	// Version is rejudge's own.
	Version  string            `json:"version"`
	Run      string            `json:"run"`
	Document string            `json:"document"`
	Rules    string            `json:"rules"`
	Settings map[string]string `json:"settings"`
}
