// Package comparison is the result of a study, and the formats that it is written in. It computes
// nothing: package study does.
package comparison

import (
	"slices"

	"github.com/rejudge/rejudge/report"
)

// Comparison sets tools side by side over some APIs. A "tool" is whatever the By labels tell apart.
type Comparison struct {
	Tool           report.Release `json:"tool"`
	FaultCatalogue report.Release `json:"faultCatalogue"`
	// Checks are the ids of the chosen rules, and Rules is their hash.
	Checks []string `json:"checks"`
	Rules  string   `json:"rules"`
	By     []string `json:"by"`
	Budget string   `json:"budget,omitempty"`
	// SideBySide marks a comparison of just two runs, which has no statistics.
	SideBySide bool      `json:"sideBySide"`
	APIs       []string  `json:"apis"`
	Tools      []string  `json:"tools"`
	Runs       []Run     `json:"runs"`
	Metrics    []Metric  `json:"metrics"`
	Overlaps   []Overlap `json:"whoFoundWhat"`
	Kinds      []Kind    `json:"kindsByTool"`
	Curves     []Curve   `json:"curves"`
	League     *League   `json:"league"`
	// Methods and Notes are sentences: how the numbers were arrived at, and what to beware of in this study.
	Methods []string `json:"methods"`
	Notes   []string `json:"notes"`
}

// IsJudged is false for a study that is only a table of values.
func (c *Comparison) IsJudged() bool { return c.Rules != "" }

// Metric returns the one with that ID, or nil.
func (c *Comparison) Metric(id string) *Metric {
	if i := slices.IndexFunc(c.Metrics, func(m Metric) bool { return m.ID == id }); i >= 0 {
		return &c.Metrics[i]
	}
	return nil
}

// Run is one run, or one report that stands for a run.
type Run struct {
	Path       string `json:"path"`
	API        string `json:"api"`
	Tool       string `json:"tool"`
	Repetition string `json:"repetition"`
	// OwnClaim marks a report that could not be judged again: its numbers are what its tool says.
	OwnClaim bool `json:"ownClaim"`
	// ToolCrashed and ToolExitCode say how the tool ended, where `capture` ran it.
	ToolCrashed  bool `json:"toolCrashed"`
	ToolExitCode *int `json:"toolExitCode,omitempty"`
	// Hash and Document identify the evidence and what it was judged against.
	Hash     string `json:"hash,omitempty"`
	Document string `json:"document,omitempty"`
	// Values has one for each metric, by its ID.
	Values map[string]Number `json:"values"`
}

// Share2xx is the ID of the metric that is the share of operations with a 2xx.
const Share2xx = "operations2xxShare"

// Metric is one thing measured, with its statistics.
type Metric struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Unit  Unit   `json:"unit"`
	// Focus marks a metric whose tests and plots are shown. Minor marks one that tables leave out.
	Focus bool `json:"-"`
	Minor bool `json:"-"`
	// PerKind marks the count of operations with one kind of fault.
	PerKind bool `json:"-"`
	// Neutral marks one that does not say which tool did better. It is tested only if asked for.
	Neutral bool `json:"-"`
	// Cells has one for each API and tool that has a run.
	Cells   []Cell   `json:"cells"`
	Pairs   []Pair   `json:"pairs"`
	Ranking *Ranking `json:"ranking"`
	Overall *Overall `json:"overall"`
}

// Cell returns that of an API and a tool, which has no values if there is no run of them.
func (m *Metric) Cell(api, tool string) Cell {
	if i := slices.IndexFunc(m.Cells, func(c Cell) bool { return c.API == api && c.Tool == tool }); i >= 0 {
		return m.Cells[i]
	}
	return EmptyCell(api, tool)
}

// Cell sums up one metric over the repetitions of one tool on one API.
type Cell struct {
	API  string `json:"api"`
	Tool string `json:"tool"`
	// Runs counts the repetitions, and Values are those that are known.
	Runs   int      `json:"runs"`
	Values []Number `json:"values"`
	Mean   Number   `json:"mean"`
	Median Number   `json:"median"`
	Min    Number   `json:"min"`
	Max    Number   `json:"max"`
	// Rank is by mean among the API's tools; 1 is the highest.
	Rank Number `json:"rank"`
}

// EmptyCell returns a cell of which nothing is known.
func EmptyCell(api, tool string) Cell {
	return Cell{api, tool, 0, []Number{}, Unknown(), Unknown(), Unknown(), Unknown(), Unknown()}
}

// Pair is a Mann-Whitney U test of two tools on one API. An A12 above 0.5 favours A.
type Pair struct {
	API    string `json:"api"`
	A      string `json:"a"`
	B      string `json:"b"`
	RunsA  int    `json:"runsA"`
	RunsB  int    `json:"runsB"`
	U      Number `json:"u"`
	A12    Number `json:"a12"`
	Effect string `json:"effect"`
	// Method is "exact", "normal" or, when there is no P, "allEqual".
	Method string `json:"method"`
	P      Number `json:"p"`
	// The corrections are over all the pairs of the metric.
	Holm              Number `json:"pHolm"`
	Bonferroni        Number `json:"pBonferroni"`
	BenjaminiHochberg Number `json:"pBenjaminiHochberg"`
	// TooFew means that no outcome of so few repetitions would be significant in an exact test.
	TooFew bool `json:"tooFewRepetitions"`
	// Higher is the tool that is significantly higher by Holm's p-value, if one is.
	Higher string `json:"higher,omitempty"`
}

// Ranking is Friedman's test and Nemenyi's, over the APIs on which each of its tools has a value.
type Ranking struct {
	APIs               []string   `json:"apis"`
	Tools              []string   `json:"tools"`
	MeanRanks          []Number   `json:"meanRanks"`
	ChiSquared         Number     `json:"chiSquared"`
	Freedom            int        `json:"degreesOfFreedom"`
	P                  Number     `json:"p"`
	TooFew             bool       `json:"tooFewApis"`
	CriticalDifference Number     `json:"criticalDifference"`
	Nemenyi            []RankPair `json:"nemenyi"`
}

// RankPair is Nemenyi's test of two tools.
type RankPair struct {
	A string `json:"a"`
	B string `json:"b"`
	// Difference is B's mean rank less A's, so a positive one favours A.
	Difference Number `json:"difference"`
	P          Number `json:"p"`
}

// Overall sums a metric up over the APIs on which each of its tools has a value.
type Overall struct {
	APIs      []string   `json:"apis"`
	Standings []Standing `json:"tools"`
}

// Standing is one tool's part of an Overall.
type Standing struct {
	Tool string `json:"tool"`
	// Mean is that of its means on the APIs.
	Mean Number `json:"mean"`
	// Best counts the APIs on which no tool has a higher mean, and BestAlone those on which all others have a lower.
	Best      int `json:"best"`
	BestAlone int `json:"bestAlone"`
}

// Kind is a kind of fault that was found, with a total for each of the comparison's tools, in their order.
type Kind struct {
	ID     string      `json:"id"`
	Code   report.Code `json:"code"`
	Title  string      `json:"title"`
	Totals []KindTotal `json:"tools"`
}

// KindTotal is how much of one kind a tool found over all APIs.
type KindTotal struct {
	Tool string `json:"tool"`
	// Operations is the mean number of operations with the kind, summed over the APIs on which the tool has a value.
	Operations    Number `json:"operations"`
	APIsWithValue int    `json:"apisWithValue"`
	APIsFound     int    `json:"apisFound"`
}

// Overlap says who found what on one API. A fault is an operation and a kind.
type Overlap struct {
	API     string   `json:"api"`
	Finders []Finder `json:"tools"`
	ByAll   int      `json:"foundByAll"`
	// Unshared counts the faults of kinds that some tool could not have shown. They are in no group, and no tool's Only.
	Unshared int `json:"notOpenToAll"`
	// Groups divide the other faults by exactly which tools found them, the largest group first.
	Groups []Group `json:"groups"`
	Faults []Fault `json:"faults"`
}

// Finder is what one tool found in all of its repetitions together.
type Finder struct {
	Tool       string `json:"tool"`
	Runs       int    `json:"runs"`
	Union      int    `json:"union"`
	InEveryRun int    `json:"inEveryRun"`
	Only       int    `json:"only"`
}

// Group counts the faults that these tools found and no other did.
type Group struct {
	Tools  []string `json:"tools"`
	Faults int      `json:"faults"`
}

// Fault is one kind of fault on one operation.
type Fault struct {
	Operation string      `json:"operation"`
	ID        string      `json:"id"`
	Code      report.Code `json:"code"`
	Title     string      `json:"title"`
	// FoundIn counts, by tool, the repetitions that showed it. It is unknown for one that could not have.
	FoundIn map[string]Number `json:"foundIn"`
	// OutOf counts, by tool, the repetitions that could have shown it.
	OutOf map[string]int `json:"outOf"`
	// Fisher is the p-value of Fisher's exact test on those counts, where there are two tools.
	Fisher Number `json:"pFisher"`
}

// The axes of a curve.
const (
	OverTime     = "seconds"
	OverRequests = "requests"
)

// Curve is how a metric grew on one API.
type Curve struct {
	Metric string   `json:"metric"`
	API    string   `json:"api"`
	Axis   string   `json:"axis"`
	X      []Number `json:"x"`
	Lines  []Line   `json:"lines"`
}

// Line is one tool's part of a curve, over its repetitions.
type Line struct {
	Tool string   `json:"tool"`
	Mean []Number `json:"mean"`
	Min  []Number `json:"min"`
	Max  []Number `json:"max"`
}

// League holds REST League's scores.
type League struct {
	// Reading says which of the rules' possible meanings was taken, and which terms the sums have.
	Reading string   `json:"reading"`
	APIs    []string `json:"apis"`
	// Scores average over the APIs first. PerAPI takes Z-scores first, which can change the winner.
	Scores []Score `json:"scores"`
	PerAPI []Score `json:"scoresPerApiFirst"`
}

// Score is one tool's in each of the three challenges.
type Score struct {
	Tool           string `json:"tool"`
	FaultDetection Number `json:"faultDetection"`
	Effectiveness  Number `json:"effectiveness"`
	Efficiency     Number `json:"efficiency"`
}
