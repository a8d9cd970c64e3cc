package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Coverage is how much of a document some runs exercised, and what they showed that it lacks.
type Coverage struct {
	Runs  []string `json:"runs"`
	Title string   `json:"title"`
	// Totals has an entry for each of CoverageKeys.
	Totals map[string]CoverageTotal `json:"totals"`
	// Missed is what is worth testing next.
	Missed       []CoverageEntry `json:"missed"`
	Undocumented []CoverageEntry `json:"undocumented"`
	// Shortfalls say in sentences which demands of the settings are not met.
	Shortfalls []string `json:"shortfalls"`
	Notes      []string `json:"notes"`
}

// CoverageTotal counts the things of one kind that a document declares.
type CoverageTotal struct {
	Declared int `json:"declared"`
	// Covered counts those that some exchange showed, and Succeeded those that one with a 2xx did.
	Covered   int `json:"covered"`
	Succeeded int `json:"succeeded"`
	// Unknown counts those that the recording could not have shown.
	Unknown int `json:"unknown"`
}

// CoverageEntry is one thing that was missed or is undocumented, as a row of the view coverage names it.
type CoverageEntry struct {
	Kind      string `json:"kind"`
	Operation string `json:"operation,omitempty"`
	Method    string `json:"method"`
	Path      string `json:"path"`
	Location  string `json:"location,omitempty"`
	Name      string `json:"name,omitempty"`
	Value     string `json:"value,omitempty"`
	Why       Miss   `json:"why,omitempty"`
	Exchanges int64  `json:"exchanges"`
}

// Miss is the way in which something was missed.
type Miss string

// The ways, in the order that they are listed.
const (
	Never2xx    Miss = "never2xx"
	NeverCalled Miss = "neverCalled"
	NeverSent   Miss = "neverSent"
)

// OperationsSucceeded is the key of the total that takes an operation for covered only once it has answered 2xx.
const OperationsSucceeded = "operations2xx"

// coverageTotals gives each key of the totals with its label, in the order that they are shown.
var coverageTotals = []struct{ key, label string }{
	{"operations", "operations called"}, {OperationsSucceeded, "operations with a 2xx"}, {"paths", "paths"},
	{"parameters", "parameters"}, {"parameterValues", "parameter values"}, {"requestTypes", "request media types"},
	{"requestMembers", "request members"}, {"requestAlternatives", "request alternatives"},
	{"statuses", "statuses"}, {"statusClasses", "status classes"}, {"replyTypes", "reply media types"},
	{"replyMembers", "reply members"}, {"replyAlternatives", "reply alternatives"}, {"replyHeaders", "reply headers"},
}

// CoverageKeys lists the keys of a coverage's totals.
func CoverageKeys() (keys []string) {
	for _, total := range coverageTotals {
		keys = append(keys, total.key)
	}
	return keys
}

// Percent is rounded down to a tenth, so that 100 means all.
func (t CoverageTotal) Percent() float64 {
	return math.Floor(1000*float64(t.Covered)/float64(t.Declared)) / 10
}

func percent(share float64) string { return strconv.FormatFloat(share, 'f', -1, 64) + "%" }

// CoverageDemands is what the settings ask of a run's coverage.
type CoverageDemands struct {
	// Least gives a percentage for some of CoverageKeys.
	Least map[string]float64
	// NoUndocumented fails a run in which the API served an operation that the document lacks.
	NoUndocumented bool
}

// IsZero reports whether nothing is demanded.
func (d CoverageDemands) IsZero() bool { return len(d.Least) == 0 && !d.NoUndocumented }

// Hold fills in Shortfalls. A kind that the document declares none of falls short of nothing.
func (c *Coverage) Hold(d CoverageDemands) {
	c.Shortfalls = []string{}
	for _, total := range coverageTotals {
		t, least := c.Totals[total.key], d.Least[total.key]
		if 100*float64(t.Covered) < least*float64(t.Declared) {
			c.Shortfalls = append(c.Shortfalls, fmt.Sprintf("Coverage of %s is %s (%s), and the settings demand %s.",
				total.label, percent(t.Percent()), t.count(), percent(least)))
		}
	}
	if served := c.undocumented("operation"); d.NoUndocumented && len(served) > 0 {
		c.Shortfalls = append(c.Shortfalls, fmt.Sprintf("The API served %s, such as %s, and the settings allow none.",
			Counted(len(served), "undocumented operation"), served[0].route()))
	}
}

func (t CoverageTotal) count() string {
	text := Number(t.Covered) + " of " + Number(t.Declared)
	if t.Unknown > 0 {
		text += "; the recording cannot show " + Number(t.Unknown)
	}
	return text
}

// ExitCode is 1 if the settings demand more, 3 if no request was for the API, and else 0.
func (c *Coverage) ExitCode() int {
	switch {
	case c.isVoid():
		return 3
	case len(c.Shortfalls) > 0:
		return 1
	}
	return 0
}

func (c *Coverage) isVoid() bool {
	return c.Totals["operations"].Covered == 0 && len(c.Undocumented) == 0
}

// CoverageTooLow is the id of a failure to meet what the settings demand of coverage.
const CoverageTooLow = "REJUDGE_COVERAGE_TOO_LOW"

// SetCoverage gives the report its coverage, and fails it for each shortfall.
func (r *Report) SetCoverage(c *Coverage) {
	r.Coverage = c
	for _, shortfall := range c.Shortfalls {
		r.Fail(Failure{ID: CoverageTooLow, Title: "Coverage falls short", Text: shortfall})
	}
}

func (c *Coverage) undocumented(kinds ...string) []CoverageEntry {
	return filter(c.Undocumented, func(e CoverageEntry) bool { return slices.Contains(kinds, e.Kind) })
}

func (e CoverageEntry) route() string { return e.Method + " " + e.Path }

// Words names the entry within its operation, as in "query parameter limit".
func (e CoverageEntry) Words() string {
	switch e.Kind {
	case "parameter":
		return e.Location + " parameter " + e.Name
	case "parameterValue":
		return e.Name + "=" + e.Value
	case "requestType":
		return "request as " + e.Name
	case "replyType":
		return e.Location + " as " + e.Name
	case "requestMember", "requestAlternative":
		return "request " + strings.ToLower(strings.TrimPrefix(e.Kind, "request")) + " " + e.Name
	case "replyMember", "replyHeader":
		return strings.ToLower(strings.TrimPrefix(e.Kind, "reply")) + " " + e.Name + " of the " + e.Location
	}
	return e.Name
}
