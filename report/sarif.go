package report

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/rejudge/rejudge/report/escape"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version,omitempty"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	AutomationDetails struct {
		ID string `json:"id"`
	} `json:"automationDetails,omitzero"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifInvocation struct {
	// ExecutionSuccessful is false when nothing was tested, so that no results is not read as all fixed.
	ExecutionSuccessful bool                `json:"executionSuccessful"`
	Notifications       []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Level   Severity  `json:"level"`
	Message sarifText `json:"message"`
}

func newSARIFInvocation(r *Report) sarifInvocation {
	if r.Verdict.isVoid() {
		return sarifInvocation{Notifications: []sarifNotification{{Error, sarifMessage(r.Headline())}}}
	}
	return sarifInvocation{ExecutionSuccessful: true}
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID                   string    `json:"id"`
	ShortDescription     sarifText `json:"shortDescription"`
	FullDescription      sarifText `json:"fullDescription"`
	Help                 sarifText `json:"help,omitzero"`
	DefaultConfiguration struct {
		Level Severity `json:"level"`
	} `json:"defaultConfiguration"`
	Properties struct {
		Code      Code   `json:"code"`
		Catalogue string `json:"catalogue"`
	} `json:"properties"`
}

type sarifResult struct {
	RuleID              string            `json:"ruleId"`
	RuleIndex           int               `json:"ruleIndex"`
	Level               Severity          `json:"level"`
	Message             sarifText         `json:"message"`
	Locations           []sarifLocation   `json:"locations"`
	RelatedLocations    []sarifLocation   `json:"relatedLocations,omitempty"`
	PartialFingerprints sarifFingerprints `json:"partialFingerprints"`
	OccurrenceCount     int64             `json:"occurrenceCount"`
	BaselineState       string            `json:"baselineState,omitempty"`
	Properties          sarifProperties   `json:"properties,omitzero"`
}

// sarifFingerprints has the one fingerprint by which GitHub follows an alert from commit to commit. Left to itself it
// hashes the line, which all the problems of an operation share.
type sarifFingerprints struct {
	LineHash string `json:"primaryLocationLineHash"`
}

type sarifProperties struct {
	Problem    string        `json:"problem"`
	Cause      Cause         `json:"cause"`
	Operation  OperationName `json:"operation"`
	Operations []string      `json:"operations"`
	Seq        int64         `json:"seq"`
	Curl       string        `json:"curl"`
}

type sarifLocation struct {
	PhysicalLocation struct {
		ArtifactLocation struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// writeSARIF writes a result for each problem. Rules go by id, so an alert outlives a
// change of catalogue.
func writeSARIF(w *bufio.Writer, reports []*Report, _ Options) error {
	log := sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{}}
	for _, r := range reports {
		run := newSARIFRun(r)
		if len(reports) > 1 { // code scanning refuses two runs of one tool in one category
			run.AutomationDetails.ID = "rejudge/" + filepath.ToSlash(r.Run.Path) + "/"
		}
		log.Runs = append(log.Runs, run)
	}
	return EncodeJSON(w, log)
}

func newSARIFRun(r *Report) sarifRun {
	run := sarifRun{Results: []sarifResult{}}
	run.Invocations = []sarifInvocation{newSARIFInvocation(r)}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = r.Tool.Name, r.Tool.Version, []sarifRule{}
	positions := map[[2]string]int{}
	add := func(result sarifResult, kind Kind, advice string) {
		rowFor(&driver.Rules, positions, [2]string{kind.ID}, newSARIFRule(r, kind, advice))
		result.RuleID, result.Level = kind.ID, kind.Severity
		result.RuleIndex = positions[[2]string{kind.ID}]
		run.Results = append(run.Results, result)
	}
	places := sarifPlaces{r.operationsByName(), fallbackFile(r)}
	for _, f := range r.Failures {
		add(newSARIFFailure(f, places), f.kind(), "")
	}
	for _, a := range r.accounts() {
		add(newSARIFResult(r, a, places), a.Kind, a.Advice)
	}
	return run
}

func newSARIFRule(r *Report, kind Kind, advice string) sarifRule {
	rule := sarifRule{ID: kind.ID, ShortDescription: sarifMessage(kind.Heading()), Help: sarifMessage(advice)}
	rule.FullDescription = sarifMessage(kind.Label)
	if kind.Code == 0 {
		rule.FullDescription = sarifMessage(kind.Title)
	}
	rule.DefaultConfiguration.Level = kind.Severity
	rule.Properties.Code, rule.Properties.Catalogue = kind.Code, r.FaultCatalogue.Version
	return rule
}

func newSARIFResult(r *Report, a account, places sarifPlaces) sarifResult {
	var names []OperationName
	for _, p := range a.Places {
		names = append(names, p.Operation)
	}
	locations := places.locate(names...)
	reproduction := r.reproduction(a)
	lines := slices.Concat([]string{a.Heading() + " on " + a.Where() + "."},
		a.explanation(consoleDetails), a.placeLines(consoleOperations), reproduction)
	return sarifResult{
		Message: sarifMessage(lines...), Locations: locations[:1], RelatedLocations: head(locations[1:], sarifRelated),
		PartialFingerprints: sarifFingerprints{a.Problem.Problem},
		OccurrenceCount:     a.Count,
		BaselineState:       map[standing]string{isNew: "new", isKnown: "unchanged"}[a.Standing],
		Properties: sarifProperties{
			Problem: a.Problem.Problem, Cause: a.Cause, Operation: a.Places[0].Operation, Operations: a.Operations,
			Seq: a.exampleSeq(), Curl: strings.Join(reproduction, "\n"),
		},
	}
}

func newSARIFFailure(f Failure, places sarifPlaces) sarifResult {
	// The counts in a failure's text change from run to run, and the alert must not.
	words := strings.FieldsFunc(f.Text, func(r rune) bool { return !unicode.IsLetter(r) })
	identity := sha256.Sum256([]byte(f.ID + "\n" + strings.Join(words, " ")))
	return sarifResult{
		Message: sarifMessage(f.Title+".", f.Text), Locations: places.locate(f.Operation), OccurrenceCount: 1,
		PartialFingerprints: sarifFingerprints{fmt.Sprintf("%x", identity[:8])},
	}
}

// sarifRelated is how many related locations GitHub keeps.
const sarifRelated = 100

type sarifPlaces struct {
	operations map[OperationName]Operation
	fallback   string
}

// locate returns the distinct places of operations in the document's order, so that an alert stays where it is
// whichever of them had the most findings.
func (s sarifPlaces) locate(names ...OperationName) []sarifLocation {
	locations := make([]sarifLocation, len(names))
	for i, name := range names {
		operation := s.operations[name]
		locations[i].PhysicalLocation.ArtifactLocation.URI = fileURI(cmp.Or(operation.File, s.fallback))
		locations[i].PhysicalLocation.Region.StartLine = max(operation.Line, 1)
	}
	slices.SortFunc(locations, func(a, b sarifLocation) int {
		p, q := a.PhysicalLocation, b.PhysicalLocation
		return cmp.Or(cmp.Compare(p.ArtifactLocation.URI, q.ArtifactLocation.URI), p.Region.StartLine-q.Region.StartLine)
	})
	return slices.Compact(locations)
}

// sarifMessage escapes what SARIF would read as a link or a placeholder.
func sarifMessage(lines ...string) sarifText {
	text := strings.Join(each(lines, escape.Terminal), "\n")
	return sarifText{strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(text)}
}

// fallbackFile is the document, else the run: code scanning drops a result that has no place.
func fallbackFile(r *Report) string {
	if i := slices.IndexFunc(r.Operations, func(o Operation) bool { return o.File != "" }); i >= 0 {
		return r.Operations[i].File
	}
	return r.Run.Path
}

func fileURI(file string) string {
	if address, err := url.Parse(file); err == nil && (address.Scheme == "http" || address.Scheme == "https") {
		return address.String()
	}
	address := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if filepath.IsAbs(file) {
		address.Scheme, address.Path = "file", "/"+strings.TrimPrefix(address.Path, "/")
	}
	return address.String()
}
