package study

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report/comparison"
)

// ownClaim follows the name of a tool whose numbers come from its report. Being part of the name, it
// reaches every table and plot, and keeps such numbers from being pooled with judged ones.
const ownClaim = " (own claim)"

// group gives each entry its API and tool, and refuses what cannot be pooled.
func (s *study) group() (*comparison.Comparison, error) {
	by := slices.DeleteFunc(slices.Clone(s.By), func(label string) bool { return label == "api" })
	if len(s.By) == 0 {
		by = []string{"tool"}
	}
	c := &comparison.Comparison{By: by}
	for _, e := range s.entries {
		var names []string
		for _, label := range by {
			if e.labels[label] == "" && len(s.By) > 0 {
				return nil, fmt.Errorf("%s has no label %q, which --by asks for; it has %s", e.Path, label, strings.Join(slices.Sorted(maps.Keys(e.labels)), ", "))
			}
			names = append(names, cmp.Or(e.labels[label], "unnamed"))
		}
		e.API, e.Tool = cmp.Or(e.labels["api"], "unnamed"), cmp.Or(strings.Join(names, ", "), "all")
		e.Repetition = cmp.Or(e.labels["seed"], e.labels["repetition"])
		if e.row != nil {
			// The table has chosen among its columns.
			e.Repetition = e.labels["repetition"]
		}
	}
	if len(s.entries) == 2 {
		c.SideBySide = pairUp(s.entries[0], s.entries[1])
	}
	for _, e := range s.entries {
		if e.OwnClaim {
			e.Tool += ownClaim
		}
		c.APIs, c.Tools = append(c.APIs, e.API), append(c.Tools, e.Tool)
	}
	if !c.SideBySide {
		slices.SortStableFunc(s.entries, func(a, b *entry) int {
			return cmp.Or(cmp.Compare(a.API, b.API), cmp.Compare(a.Tool, b.Tool),
				len(a.Repetition)-len(b.Repetition), cmp.Compare(a.Repetition, b.Repetition), cmp.Compare(a.Path, b.Path))
		})
		slices.Sort(c.Tools)
	}
	slices.Sort(c.APIs)
	c.APIs, c.Tools = slices.Compact(c.APIs), slices.Compact(c.Tools)
	return c, s.checkDocuments(c.APIs)
}

// pairUp makes two runs the two columns of one API, unless both label and document say that they are of different APIs.
func pairUp(a, b *entry) bool {
	if a.API != b.API {
		if a.row != nil || a.Document != b.Document && a.claim == nil && b.claim == nil {
			return false
		}
		// Such paths are not laid out as one study, so the folder above a run need not name its tool.
		for _, e := range []*entry{a, b} {
			if e.claim == nil && e.Tool == e.input.Labels["tool"] {
				e.Tool = e.Path
			}
		}
		a.API += ", " + b.API
		b.API = a.API
	}
	if a.Tool == b.Tool {
		a.Tool, b.Tool = a.Path, b.Path
	}
	return true
}

func (s *study) checkDocuments(apis []string) error {
	for _, api := range slices.Sorted(maps.Keys(s.Specs)) {
		if !slices.ContainsFunc(s.entries, func(e *entry) bool { return e.labels["api"] == api }) {
			return fmt.Errorf("--api-spec names the API %q, and the study has only %s", api, strings.Join(apis, ", "))
		}
	}
	var overridden [][]*entry
	for _, api := range apis {
		// A report has no document, and that of a recording is not known until it is read.
		runs := slices.DeleteFunc(s.byAPI(api), func(e *entry) bool { return e.claim != nil || e.input.Recording && e.measures == nil })
		for _, e := range runs {
			if e.Document == runs[0].Document {
				continue
			}
			remedy := "--spec DOC"
			if len(apis) > 1 {
				remedy = fmt.Sprintf("--api-spec %s=DOC", api)
			}
			return fmt.Errorf("the runs of the API %q cannot be pooled, since they have different documents: %s has %s and %s has %s; choose one for all with %s",
				api, runs[0].Path, nameDocument(runs[0].Document), e.Path, nameDocument(e.Document), remedy)
		}
		if runs = slices.DeleteFunc(runs, func(e *entry) bool { return e.ownDocument == "" }); len(runs) > 0 && s.Judging.Spec != "" && s.judges[api] == nil {
			overridden = append(overridden, runs)
		}
	}
	for _, runs := range overridden {
		alike := func(e *entry) bool {
			return slices.ContainsFunc(overridden[0], func(first *entry) bool { return first.ownDocument == e.ownDocument })
		}
		if !slices.ContainsFunc(runs, alike) {
			return fmt.Errorf("--spec would judge the APIs %q and %q against one document, though each has its own; name the API with --api-spec API=DOC",
				overridden[0][0].API, runs[0].API)
		}
	}
	return nil
}

func nameDocument(hash string) string {
	if hash == "" {
		return "none"
	}
	return "the one with the hash " + hash[:12]
}
