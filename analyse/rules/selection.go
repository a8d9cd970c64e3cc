package rules

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/catalogue"
)

// Selection is the rules, which of them are switched on, and how they are set.
type Selection struct {
	All    []*Rule
	Chosen []*Rule
	// UseIntent lets rules believe what the recording tool says it meant by a request. UseWire
	// lets them judge the request against the document.
	UseIntent, UseWire bool
	Thresholds         map[string]float64
	// inFull holds the ids of the rules that were chosen by name or by the set all. Those report their noisy cases too.
	inFull []string
}

// Select switches rules on and off. Each item is a set, code, id or RESTest switch name, and
// switches off when it begins with "-". A list that does not begin by switching on starts from the
// default set. A user's rules are on unless they are switched off.
func Select(all []*Rule, items []string, c *catalogue.Catalogue) (*Selection, error) {
	if items = splitItems(items); len(items) == 0 || adjusts(items[0]) {
		items = append([]string{"default"}, items...)
	}
	s := &Selection{All: all, UseIntent: true, Thresholds: map[string]float64{}}
	on := map[*Rule]bool{}
	for _, r := range all {
		on[r] = r.File != ""
		for _, t := range r.Thresholds {
			// To SQL, names that differ in case are one.
			if s.ownVariables()[strings.ToLower(t.Name)] != "" {
				return nil, fmt.Errorf("%s: the built-in rules read a variable named %s; choose another name", r.at("threshold"), t.Name)
			}
			for name, value := range s.Thresholds {
				if strings.EqualFold(name, t.Name) && (value != t.Value || name != t.Name) {
					return nil, fmt.Errorf("%s: another rule has a threshold named %s; choose another name", r.at("threshold"), name)
				}
			}
			s.Thresholds[t.Name] = t.Value
		}
	}
	for _, item := range items {
		name := strings.TrimLeft(item, "+-")
		named, err := resolve(all, name, c)
		if err != nil {
			return nil, err
		}
		for _, r := range named {
			on[r] = item[0] != '-'
			if on[r] && !strings.EqualFold(name, "default") && !strings.EqualFold(name, "restest") {
				s.inFull = append(s.inFull, r.ID)
			}
		}
		// RESTest's set goes by recorded intent alone. Choosing the rule in any other way lets it read the wire.
		if item[0] != '-' && !strings.EqualFold(name, "restest") {
			s.UseWire = s.UseWire || slices.ContainsFunc(named, func(r *Rule) bool { return len(r.Wire) > 0 })
		}
	}
	s.Chosen = slices.DeleteFunc(slices.Clone(all), func(r *Rule) bool { return !on[r] })
	return s, nil
}

func splitItems(items []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(items, " "), ",", " "))
}

func adjusts(item string) bool { return item[0] == '+' || item[0] == '-' }

func resolve(all []*Rule, name string, c *catalogue.Catalogue) ([]*Rule, error) {
	if set := strings.ToLower(name); set == "default" || set == "restest" || set == "all" {
		return slices.DeleteFunc(slices.Clone(all), func(r *Rule) bool {
			_, known := c.ByID(r.ID)
			return r.File != "" || r.Since != "" && !known || set != "all" && !slices.Contains(r.Sets, set)
		}), nil
	}
	r, err := Find(all, name, c)
	if err != nil {
		return nil, fmt.Errorf("%w; the sets are default, restest and all", err)
	}
	return []*Rule{r}, nil
}

// Find takes a kind as people write it: F200 or 200 under the catalogue, an id, or RESTest's name
// for the check.
func Find(all []*Rule, name string, c *catalogue.Catalogue) (*Rule, error) {
	code, err := strconv.Atoi(strings.TrimLeft(name, "Ff"))
	for _, r := range all {
		if strings.EqualFold(name, r.ID) || r.Switch != "" && strings.EqualFold(name, r.Switch) || err == nil && code != 0 && code == r.Number(c) {
			return r, nil
		}
	}
	if kind, found := c.Find(name); found {
		return nil, fmt.Errorf("there is no rule for %s", kind.Label())
	}
	return nil, fmt.Errorf("there is no kind %q in catalogue %s; `rejudge catalogue list` shows them", name, c.Version)
}

// SetThreshold changes a threshold from its default.
func (s *Selection) SetThreshold(name string, value float64) error {
	if _, known := s.Thresholds[name]; !known {
		return fmt.Errorf("there is no threshold %q; the rules have %s", name, strings.Join(slices.Sorted(maps.Keys(s.Thresholds)), ", "))
	}
	if !finite(value) {
		return fmt.Errorf("the threshold %s must be a finite number", name)
	}
	s.Thresholds[name] = value
	return nil
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

// Hash identifies the chosen rules and their settings.
func (s *Selection) Hash() string {
	sum := sha256.New()
	for _, r := range slices.SortedFunc(slices.Values(s.Chosen), func(a, b *Rule) int { return cmp.Compare(a.ID, b.ID) }) {
		_, _ = fmt.Fprintf(sum, "%q", r.SQL)
	}
	for _, view := range sharedViews() {
		_, _ = fmt.Fprintf(sum, "%q", view.sql)
	}
	_, _ = fmt.Fprint(sum, s.UseIntent, s.UseWire, s.Thresholds, slices.Compact(slices.Sorted(slices.Values(s.inFull))))
	return hex.EncodeToString(sum.Sum(nil))
}
