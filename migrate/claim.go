package migrate

import (
	"slices"
	"time"

	"github.com/rejudge/rejudge/report"
)

// Claim is what a report says, by id and so free of any catalogue.
type Claim struct {
	Format Format
	Tool   report.Release
	// Catalogue is the version that its codes are in, and How says how that is known.
	Catalogue string
	How       string
	// Unit says what one fault is. Counts in different units cannot be compared; the distinct pairs of
	// operation and kind in Faults can.
	Unit string
	// API is the document's title, and Labels are a run's. Most tools give neither.
	API    string
	Labels map[string]string

	Requests int64
	Elapsed  time.Duration
	// Operations lists every operation, as the JSON report would. A WFC report gives each a name of
	// the form "GET /path", a State and Statuses, but no counts, and only for the tests written out.
	Operations []report.Operation
	// ListsCalls means that Operations says what each one answered, so that one with no status gave none.
	ListsCalls bool
	// Replies, ServerErrors and Timeline are nil when the report lacks them.
	Replies      *report.Replies
	ServerErrors *report.ServerErrors
	Timeline     *report.Timeline

	// Kinds has a row for each kind found.
	Kinds []KindCount
	// Unlisted is the total of a report that does not say what its faults were.
	Unlisted int64
	// Faults has a row for each operation and kind. It is known only if ByOperation.
	Faults      []Fault
	ByOperation bool
	// Measured lists the ids that the tool is known to have looked for. Any other is unknown, not zero.
	Measured []string
	// Folded is true if undeclared statuses and content types count under catalogue.OffSchema.
	Folded bool
	// Inseparable is true if they were folded by a translation, which leaves nothing to tell the three apart.
	Inseparable bool

	// Unmatched has the faults on requests that fit no operation again, by each request's method and path.
	// Only rejudge's reports with problems say those, and it is nil for any other.
	Unmatched []Fault
	// LacksHeaders and LacksBodies mean that rejudge made the report from a recording without those of its replies.
	LacksHeaders, LacksBodies bool
	// ClockStep is a second if rejudge made the report from a recording timed in whole seconds, and else 0.
	ClockStep time.Duration
}

// IsOurs reports whether rejudge wrote the report.
func (c *Claim) IsOurs() bool { return c.Tool.Name == rejudge }

// KindCount counts the faults of one kind.
type KindCount struct {
	ID string
	// Code is as the report has it, and 0 under notInCatalogue.
	Code  int
	Title string
	Count int64
}

// Fault counts the faults of one kind on one operation.
type Fault struct {
	// Operation is zero for requests that fit none. Its Key compares operations between tools.
	Operation report.Operation
	ID        string
	// Severity is empty where the tool states none.
	Severity report.Severity
	Count    int64
	// Split divides a Folded count among the three ids, going by each fault's context. It is
	// approximate, and nil for other kinds.
	Split map[string]int64
}

// Measures reports whether a count of zero for id means that none was found.
func (c *Claim) Measures(id string) bool { return slices.Contains(c.Measured, id) }

// Total is the number of faults, in the claim's Unit.
func (c *Claim) Total() int64 {
	total := c.Unlisted
	for _, kind := range c.Kinds {
		total += kind.Count
	}
	return total
}

// AsEarlier returns the claim's faults, to be the baseline of a report.
func (c *Claim) AsEarlier(source string) report.Earlier {
	earlier := report.Earlier{Source: source}
	for _, f := range c.Faults {
		counts := f.Split
		if counts == nil {
			counts = map[string]int64{f.ID: f.Count}
		}
		for id, count := range counts {
			earlier.Faults = append(earlier.Faults, report.EarlierFaults{
				Operation: f.Operation, ID: id, Severity: f.Severity, Title: c.kind(id).Title, Count: count, Folded: c.Folded && f.Split == nil,
			})
		}
	}
	return earlier
}

func (c *Claim) kind(id string) KindCount {
	if i := slices.IndexFunc(c.Kinds, func(k KindCount) bool { return k.ID == id }); i >= 0 {
		return c.Kinds[i]
	}
	return KindCount{ID: id}
}

func (c *Claim) countKind(kind KindCount) {
	if i := slices.IndexFunc(c.Kinds, func(k KindCount) bool { return k.ID == kind.ID }); i >= 0 {
		c.Kinds[i].Count += kind.Count
	} else {
		c.Kinds = append(c.Kinds, kind)
	}
}
