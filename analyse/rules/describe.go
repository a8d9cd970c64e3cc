package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

// Heading names the rule as reports do.
func (r *Rule) Heading(c *catalogue.Catalogue) string {
	if code := r.Number(c); code != 0 {
		return fmt.Sprintf("%s (F%d)", r.Title, code)
	}
	return fmt.Sprintf("%s (no number in catalogue %s)", r.Title, c.Version)
}

// Entry is one thing that a rule's head says.
type Entry struct{ Name, Text string }

// Entries puts the head into words, for explain and for the page of rules.
func (r *Rule) Entries() []Entry {
	entries := []Entry{{"Id", r.ID}}
	if r.Undecidable != "" {
		return append(entries, Entry{"Undecidable", "No recording can show it: " + r.Undecidable + "."})
	}
	sets := strings.Join(append(slices.Clone(r.Sets), "all"), ", ")
	if r.File != "" {
		sets = "on whenever it is given"
	} else if r.Since != "" {
		sets += "; from catalogue " + r.Since
	}
	entries = append(entries, Entry{"Severity", string(r.Severity)}, Entry{"Sets", sets}, Entry{"Switch", r.Switch},
		Entry{"Fault", r.Fault}, Entry{"Exempt", r.Exempt}, Entry{"Needs", strings.Join(r.Needs, ", ")})
	for _, t := range r.Thresholds {
		entries = append(entries, Entry{"Threshold", fmt.Sprintf("%s = %g. %s", t.Name, t.Value, t.Doc)})
	}
	for _, reason := range slices.Sorted(maps.Keys(r.Reasons)) {
		entries = append(entries, Entry{"Not checked", reason + ": " + r.Reasons[reason] + "."})
	}
	return slices.DeleteFunc(append(entries, Entry{"Advice", r.Advice}), func(e Entry) bool { return e.Text == "" })
}

// Explain describes the rule in plain words, for a terminal.
func (r *Rule) Explain(c *catalogue.Catalogue) string {
	const indent, width = 13, 100
	var text strings.Builder
	text.WriteString(r.Heading(c) + "\n")
	entries := r.Entries()
	if kind, found := c.ByID(r.ID); found {
		entries = slices.Insert(entries, 1, Entry{"Catalogue", c.Version + ": " + kind.Name})
	}
	for _, entry := range entries {
		name := entry.Name
		for _, line := range report.Wrap(entry.Text, width-indent) {
			fmt.Fprintf(&text, "\n%-*s %s", indent-1, name, strings.TrimLeft(line, " "))
			name = ""
		}
	}
	return text.String() + "\n"
}
