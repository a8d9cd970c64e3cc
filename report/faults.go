package report

// Severity says how much a kind matters.
type Severity string

// An Error is the API failing at its job. A Warning is the API and its document disagreeing, or a
// breach of convention.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Ref names a kind. Code and Label come from the catalogue; without a number, Label is the ID.
type Ref struct {
	Code  Code   `json:"code"`
	ID    string `json:"id"`
	Label string `json:"label"`
}

// Kind is a Ref with what a reader needs to weigh it.
type Kind struct {
	Ref
	Severity Severity `json:"severity"`
	Title    string   `json:"title"`
}

// Category is a Kind with the catalogue's names for it.
type Category struct {
	Code            Code     `json:"code"`
	ID              string   `json:"id"`
	DescriptiveName string   `json:"descriptiveName"`
	TestCaseLabel   string   `json:"testCaseLabel"`
	Label           string   `json:"label"`
	Severity        Severity `json:"severity"`
	Title           string   `json:"title"`
}

// Kind leaves out the catalogue's names.
func (c Category) Kind() Kind { return Kind{Ref{c.Code, c.ID, c.Label}, c.Severity, c.Title} }

// CategoryFaults counts the faults of one kind.
type CategoryFaults struct {
	Category
	Advice string `json:"advice"`
	Count  int64  `json:"count"`
	// FirstSeq is the first exchange at fault. It orders the rows, here and in the other tables.
	FirstSeq int64 `json:"firstSeq,omitempty"`
}

// StatusFaults counts the faults of one kind on one class of status.
type StatusFaults struct {
	Kind
	StatusClass string `json:"statusClass"`
	Count       int64  `json:"count"`
	FirstSeq    int64  `json:"firstSeq,omitempty"`
}

// OperationFaults counts the faults of one kind on one operation.
type OperationFaults struct {
	Operation OperationName `json:"operation"`
	Kind
	Count         int64  `json:"count"`
	WrittenInFull int64  `json:"writtenInFull"`
	CountedOnly   int64  `json:"countedOnly"`
	FirstSeenAt   Moment `json:"firstSeenAt"`
	LastSeenAt    Moment `json:"lastSeenAt"`
	FirstSeq      int64  `json:"firstSeq,omitempty"`
}

// Finding is one fault written out in full. Findings are a sample: never count them.
type Finding struct {
	Category    Category      `json:"category"`
	Problem     string        `json:"problem"`
	Cause       Cause         `json:"cause"`
	Context     string        `json:"context,omitempty"`
	Operation   OperationName `json:"operation"`
	Summary     string        `json:"summary"`
	Details     []string      `json:"details"`
	Curl        string        `json:"curl"`
	Status      int           `json:"status,omitempty"`
	StatusClass string        `json:"statusClass"`
	Interaction Interaction   `json:"interaction"`
	Seq         int64         `json:"seq"`
	// Evidence lists the exchanges that together prove it.
	Evidence []int64 `json:"evidence"`
	// Message is what a server error says, in the server's own words.
	Message string `json:"message,omitempty"`
	// Steps are the requests of a finding that takes several, in order. There are none past MostSteps.
	Steps []Step `json:"steps,omitempty"`

	requestSize int64
	// fuller is Interaction with as much of each body as was kept, for a page that has room.
	fuller Interaction
}

// Step is one request of a sequence.
type Step struct {
	Seq    int64  `json:"seq"`
	Status int    `json:"status,omitempty"`
	Curl   string `json:"curl"`
}

// Tables are the rows and findings of some kinds.
type Tables struct {
	FaultsByStatus    []StatusFaults    `json:"faultsByStatus"`
	FaultsByOperation []OperationFaults `json:"faultsByOperation"`
	Findings          []Finding         `json:"findings"`
}

// Unnumbered is a kind that the catalogue lacks, with its own rows and findings.
type Unnumbered struct {
	CategoryFaults
	Tables
}

// NotChecked counts the replies that one rule could not judge for one reason.
type NotChecked struct {
	Ref
	What       string             `json:"what"`
	Reason     string             `json:"reason"`
	Why        string             `json:"why"`
	Replies    int64              `json:"replies"`
	Operations []OperationReplies `json:"operations"`
}

// OperationReplies is one operation's share of a NotChecked.
type OperationReplies struct {
	Operation OperationName `json:"operation"`
	Replies   int64         `json:"replies"`
}

// Check says whether a kind was looked for, so that zero never means "not looked for".
type Check struct {
	Kind
	State CheckState `json:"state"`
	Why   string     `json:"why,omitempty"`
	Fix   Fix        `json:"-"`
}

// CheckState is what became of a rule.
type CheckState string

// The states of a check.
const (
	Ran         CheckState = "ran"
	SwitchedOff CheckState = "switchedOff"
	CouldNotRun CheckState = "couldNotRun"
)

// Suppressed counts faults that the user's settings set apart. They count nowhere else.
type Suppressed struct {
	Kind
	Problem   string        `json:"problem"`
	Cause     Cause         `json:"cause"`
	Operation OperationName `json:"operation"`
	Endpoint  string        `json:"endpoint"`
	Reason    string        `json:"reason"`
	Count     int64         `json:"count"`
}
