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
	PartialFingerprints map[string]string `json:"partialFingerprints"`
	OccurrenceCount     int64             `json:"occurrenceCount"`
	BaselineState       string            `json:"baselineState,omitempty"`
	Properties          struct {
		Operation OperationName `json:"operation"`
		Seq       int64         `json:"seq"`
		Curl      string        `json:"curl,omitempty"`
	} `json:"properties"`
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

// writeSARIF writes a result for each operation and kind. Rules go by id, so an alert outlives a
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
	operations, fallback := r.operationsByName(), fallbackFile(r)
	for index, g := range r.Groups() {
		rule := sarifRule{
			ID: g.ID, ShortDescription: sarifMessage(g.Kind().Heading()), FullDescription: sarifMessage(g.Label),
			Help: sarifMessage(g.Advice),
		}
		rule.DefaultConfiguration.Level = g.Severity
		rule.Properties.Code, rule.Properties.Catalogue = g.Code, r.FaultCatalogue.Version
		driver.Rules = append(driver.Rules, rule)
		for _, o := range g.Operations {
			operation := operations[o.Operation]
			operation.File = cmp.Or(operation.File, fallback)
			run.Results = append(run.Results, newSARIFResult(r, o, operation, index))
		}
	}
	return run
}

func newSARIFResult(r *Report, o OperationGroup, operation Operation, ruleIndex int) sarifResult {
	identity := sha256.Sum256([]byte(cmp.Or(operation.Key(), string(o.Operation)) + "\x00" + o.ID))
	result := sarifResult{
		RuleID: o.ID, RuleIndex: ruleIndex, Level: o.Severity, OccurrenceCount: o.Count,
		Locations:           []sarifLocation{locate(operation)},
		PartialFingerprints: map[string]string{"operationAndKind/v1": fmt.Sprintf("%x", identity[:16])},
		BaselineState:       map[string]string{"new": "new", "known": "unchanged"}[r.standing(o)],
	}
	result.Properties.Operation, result.Properties.Seq = o.Operation, o.FirstSeq
	lines := []string{fmt.Sprintf("%s on %s: %s.", o.Heading(), o.Operation.Shown(), Counted(o.Count, "fault"))}
	for _, f := range head(o.Findings, 1) {
		lines = append(lines, f.explanation(consoleDetails)...)
		result.Properties.Seq, result.Properties.Curl = f.Seq, r.shortCurl(f)
	}
	result.Message = sarifMessage(lines...)
	return result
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

func locate(operation Operation) (location sarifLocation) {
	location.PhysicalLocation.ArtifactLocation.URI = fileURI(operation.File)
	location.PhysicalLocation.Region.StartLine = max(operation.Line, 1)
	return location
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
