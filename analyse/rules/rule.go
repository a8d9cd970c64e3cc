// Package rules passes judgement. A rule is one SQL file: a head that describes a kind of fault,
// and a query that returns the exchanges at fault. The built-in rules and a user's own have the
// same form, which docs/writing-rules.md describes.
package rules

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

// Rule is one rule file.
type Rule struct {
	// File is the path of a user's rule, and empty for a built-in one.
	File string
	SQL  string

	ID string
	// Code is a user's own number. The built-in rules have none: the catalogue numbers their ids.
	Code     int
	Title    string
	Severity report.Severity
	// Fault says when the rule objects, Exempt what it lets pass, and Advice what to do about a finding.
	Fault, Exempt, Advice string
	// What completes "could not check ...".
	What string
	// Sets are "restest" and "default". Switch is RESTest's name for the check.
	Sets   []string
	Switch string
	// Since is the catalogue that added the kind, if that is later than 0.9.0. Sets leave it out under an older one.
	Since string
	// Undecidable says why no recording can show the kind. Such a rule has no query.
	Undecidable string
	// Needs name what a run must have for the rule to run at all.
	Needs      []string
	Reasons    map[string]string
	Thresholds []Threshold
	// Views are the shared views that the query reads.
	Views []string
	// Refusals are the statuses that mend the fault, for a kind whose fault is that a request was served. With any
	// other kind, a request that is now refused has only stopped short of the fault.
	Refusals []int
	// JudgesContent marks a kind that lies in a reply's content, so that only a reply of the same sort shows a fix.
	JudgesContent bool
	// AboutPath marks a kind that requests with undeclared methods show. A study charges it to the path.
	AboutPath bool
	// Wire names the columns that the query reads only when it may judge requests from the wire.
	Wire []string

	// lines says where each key of the head is.
	lines map[string]int
	// blindWithout names what a format must hold for the rule to see anything.
	blindWithout []string
	// tier holds all the facts that the query reads, apart from those in Wire.
	tier facts.Tier
	// skipWithout are rows without which the query finds nothing, or nil. It counts only in a built-in rule, since
	// a user's SQL must be checked before it runs.
	skipWithout *rows
}

// Threshold is a number that a query reads with getvariable, and that settings can change.
type Threshold struct {
	Name  string
	Value float64
	Doc   string
}

var idForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`) })

// Parse reads a rule file. Its errors name the file and line.
func Parse(file, text string) (*Rule, error) {
	r := &Rule{File: file, SQL: text, Reasons: map[string]string{}, tier: facts.Deep, lines: map[string]int{}}
	for _, line := range readHead(text) {
		if err := r.set(line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, line.at, err)
		}
		// A comment such as "-- code review: done" gives no code.
		if line.name == "" || line.key == "threshold" {
			r.lines[line.key] = line.at
		}
	}
	for _, key := range []string{"id", "severity"} {
		if r.lines[key] == 0 {
			return nil, fmt.Errorf("%s:1: the rule has no %s; begin it with lines such as \"-- id: ACME_SLOW\" and \"-- severity: warning\"", file, key)
		}
	}
	if slices.ContainsFunc(r.Views, isSharedView) {
		r.tier = max(r.tier, facts.Usual)
	}
	r.Title, r.What = cmp.Or(r.Title, r.ID), cmp.Or(r.What, "the exchange")
	return r, nil
}

// set passes over keys that it does not know, which are ordinary comments.
func (r *Rule) set(line headLine) (err error) {
	if line.name != "" {
		return r.setNamed(line)
	}
	key, value := line.key, line.value
	texts := map[string]*string{
		"title": &r.Title, "fault": &r.Fault, "exempt": &r.Exempt, "advice": &r.Advice, "what": &r.What,
		"switch": &r.Switch, "since": &r.Since, "undecidable": &r.Undecidable,
	}
	if text := texts[key]; text != nil {
		*text = value
		return nil
	}
	if r.lines[key] != 0 && (key == "id" || key == "code" || key == "severity") {
		return fmt.Errorf("the %s is already given on line %d; a file holds one rule", key, r.lines[key])
	}
	items := splitItems([]string{value})
	switch key {
	case "id":
		r.ID = strings.ToUpper(value)
		if !idForm().MatchString(value) {
			return fmt.Errorf("%q is not an id; use letters, digits and underscores, as in ACME_SLOW", value)
		}
	case "code":
		return r.setCode(value)
	case "severity":
		r.Severity = report.Severity(strings.ToLower(value))
		if r.Severity != report.Error && r.Severity != report.Warning {
			return fmt.Errorf("the severity is %q; use error or warning", value)
		}
	case "sets":
		r.Sets = items
	case "wire":
		r.Wire = items
	case "needs":
		r.Needs = items
		return checkNeeds(items)
	case "views":
		r.Views = items
		return checkViews(items)
	case "facts":
		r.tier, err = facts.ParseTier(value)
	case "reasons":
		return r.takeCommonReasons(items)
	case "refusals":
		r.Refusals, err = parseRefusals(items)
	case "skipwithout":
		r.skipWithout = parseRows(value)
	case "blindwithout":
		r.blindWithout = items
		return checkBlindness(items)
	case "about":
		r.AboutPath = value == "path"
	case "judges":
		r.JudgesContent = value == "content"
	}
	return err
}

func (r *Rule) setNamed(line headLine) error {
	switch line.key {
	case "reason":
		r.Reasons[line.name] = line.value
	case "threshold":
		parsed, err := strconv.ParseFloat(line.number, 64)
		if err != nil || !finite(parsed) {
			return errors.New(`a threshold is written as "-- threshold slow_ms = 500: what it means"`)
		}
		r.Thresholds = append(r.Thresholds, Threshold{line.name, parsed, line.value})
	}
	return nil
}

func (r *Rule) setCode(value string) (err error) {
	if r.Code, err = strconv.Atoi(strings.TrimLeft(value, "Ff")); err != nil {
		return fmt.Errorf("the code %q is not a number; choose one from 900 to 999", value)
	}
	if !catalogue.IsToolCode(r.Code) {
		return fmt.Errorf("the code %d clashes with the catalogue's numbers; choose one from 900 to 999", r.Code)
	}
	return nil
}

func parseRefusals(items []string) (statuses []int, err error) {
	for _, item := range items {
		status, err := strconv.Atoi(item)
		if err != nil || status < 400 || status > 499 {
			return nil, fmt.Errorf("%q is not a status from 400 to 499", item)
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

func (r *Rule) takeCommonReasons(names []string) error {
	common := commonReasons()
	for _, name := range names {
		if common[name] == "" {
			return fmt.Errorf(`%q is not a common reason; declare it as "-- reason %[1]s: what it means"`, name)
		}
		r.Reasons[name] = common[name]
	}
	return nil
}

// commonReasons are put into words once, for all rules.
func commonReasons() map[string]string {
	return map[string]string{
		"headersNotRecorded": "the recording does not hold the headers",
		"bodyNotRecorded":    "the recording does not hold the body as it was sent, or in a coding that can be read",
		"tooManyMembers":     "a body has more than 500 members at its top level, too many to compare",
		"repeatedMember":     "a body repeats a member's name, and servers differ in which value they take",
		"callerUnknown":      "the recording does not show who called",
		"overlapped":         "the steps overlapped, or came too close together for the clock to order them",
		"itemNotFound":       "the item could not be found in the request or the reply, so its members were not compared",
		"masked":             "a value that decides it is masked",
		"otherWrite":         "another write may have reached the item, a parent or the caller's rights between the steps",
		"otherCaller":        "the steps have different callers, and the run does not show that they see the same item",
		"addressDiffers": "the steps differ in their path, query, language or tenant, or one may be a dry run, " +
			"and the run does not show that they are about the same item",
		"tooFarApart":     "the steps are so far apart that something unrecorded may have come between them",
		"mayBeRedirected": "the client hides redirects, and a step ended on a page of HTML",
	}
}

// Why puts one of the rule's reasons for not judging into words.
func (r *Rule) Why(reason string) string {
	return cmp.Or(r.Reasons[reason], commonReasons()[reason], reason)
}

// Number is the rule's code under a catalogue, or 0 if it has none there.
func (r *Rule) Number(c *catalogue.Catalogue) int {
	kind, _ := c.ByID(r.ID)
	return cmp.Or(kind.Code, r.Code)
}

func (r *Rule) at(key string) string { return fmt.Sprintf("%s:%d", r.File, r.lines[key]) }
