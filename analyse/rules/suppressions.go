package rules

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/queries"
	"github.com/rejudge/rejudge/report"
)

type suppression struct {
	Kind      placedText `yaml:"kind"`
	Problem   placedText `yaml:"problem"`
	Operation placedText `yaml:"operation"`
	Until     placedText `yaml:"until"`
	Reason    placedText `yaml:"reason"`
}

var problemHash = regexp.MustCompile(`^p[0-9a-f]{11}$`)

// IsProblem reports whether a name has the form of a problem's hash.
func IsProblem(name string) bool { return problemHash.MatchString(name) }

func (s *Settings) suppressions(all []*Rule, c *catalogue.Catalogue) (list []queries.Suppression, err error) {
	today := time.Now().UTC().Format(time.DateOnly)
	for _, entry := range s.Suppress {
		one, err := entry.resolve(all, c, today)
		if err != nil {
			line := cmp.Or(entry.Kind.line, entry.Problem.line, entry.Operation.line,
				entry.Until.line, entry.Reason.line, 1)
			return nil, fmt.Errorf("%s:%d: %w", s.file, line, err)
		}
		list = append(list, one)
	}
	return list, nil
}

func (entry suppression) resolve(all []*Rule, c *catalogue.Catalogue, today string) (queries.Suppression, error) {
	s := queries.Suppression{Problem: entry.Problem.value, Operation: entry.Operation.value, Reason: entry.Reason.value}
	if entry.Kind.value == "" && s.Problem == "" || strings.TrimSpace(s.Reason) == "" {
		return s, errors.New("a suppression needs a kind or a problem, and a reason")
	}
	if s.Problem != "" && !IsProblem(s.Problem) {
		return s, fmt.Errorf("%q is not a problem's hash, which a report shows as p and 11 hex digits", s.Problem)
	}
	if entry.Kind.value != "" {
		rule, err := Find(all, entry.Kind.value, c)
		if err != nil {
			return s, err
		}
		s.ID = rule.ID
	}
	if until := entry.Until.value; until != "" {
		if _, err := time.Parse(time.DateOnly, until); err != nil {
			return s, fmt.Errorf("until is %q, and must be a date such as 2027-03-31", until)
		}
		if until < today {
			s.EndedOn = until
		}
	}
	return s, nil
}

// withSeverities returns the rules with the severities that the file gives. It copies those that change, since every
// judge shares the built-in ones.
func (s *Settings) withSeverities(all []*Rule, c *catalogue.Catalogue) ([]*Rule, error) {
	all = slices.Clone(all)
	namedAs := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(s.Severity)) {
		given := s.Severity[name]
		// YAML hands no blank to UnmarshalYAML, so a blank has no line.
		at := strings.TrimSuffix(fmt.Sprintf("%s:%d", s.file, given.line), ":0")
		rule, err := Find(all, name, c)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", at, err)
		}
		if other := namedAs[rule.ID]; other != "" {
			return nil, fmt.Errorf("%s: %s and %s are one kind; give its severity once", at, other, name)
		}
		namedAs[rule.ID] = name
		changed := *rule
		changed.Severity = report.Severity(strings.ToLower(given.value))
		if changed.Severity != report.Error && changed.Severity != report.Warning {
			return nil, fmt.Errorf("%s: the severity of %s is %q, and must be error or warning", at, name, given.value)
		}
		all[slices.Index(all, rule)] = &changed
	}
	return all, nil
}
