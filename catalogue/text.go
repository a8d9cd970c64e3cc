package catalogue

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// String lists the kinds.
func (c *Catalogue) String() string {
	rows := func(kinds []Kind) (lines []string) {
		for _, k := range kinds {
			lines = append(lines, fmt.Sprintf("F%d\t%s\t%s", k.Code, k.ID, k.Name))
		}
		return lines
	}
	heading := strings.TrimSpace(fmt.Sprintf("%s %s has %d kinds. %s", Name, c.Version, len(c.Kinds), c.Note))
	return heading + "\n\n" + columns(rows(c.Kinds)) +
		"\nRESTest and rejudge number these themselves, alike in every version:\n\n" + columns(rows(Own())) +
		"\nVersions: " + strings.Join(Versions(), ", ") + " (default " + Default + ")\n"
}

// String lists what changed.
func (d Difference) String() string {
	var lines []string
	for _, k := range d.Added {
		lines = append(lines, fmt.Sprintf("added\tF%d\t%s\t%s", k.Code, k.ID, k.Name))
	}
	for _, k := range d.Removed {
		lines = append(lines, fmt.Sprintf("removed\tF%d\t%s\t%s", k.Code, k.ID, k.Name))
	}
	for _, c := range d.Moved {
		lines = append(lines, fmt.Sprintf("moved\tF%d to F%d\t%s\t%s", c.From.Code, c.To.Code, c.To.ID, c.To.Name))
	}
	for _, c := range d.Renamed {
		lines = append(lines, fmt.Sprintf("renamed\tF%d\t%s\t%s", c.To.Code, c.To.ID, c.To.Name))
	}
	return fmt.Sprintf("%s to %s: %d added, %d removed, %d moved, %d renamed, %d unchanged\n%s",
		d.From, d.To, len(d.Added), len(d.Removed), len(d.Moved), len(d.Renamed), d.Unchanged, columns(lines))
}

// History is one kind, with its place in each version.
type History struct {
	Kind
	Version  string  `json:"version"`
	Versions []Place `json:"versions"`
}

// Place is a kind under one version. Kind is nil if the version lacks it.
type Place struct {
	Version string `json:"version"`
	Kind    *Kind  `json:"kind"`
}

// History finds a kind as Find does. What c lacks is looked for in the releases, the newest first.
func (c *Catalogue) History(name string) (History, error) {
	newestFirst := Releases()
	slices.Reverse(newestFirst)
	for _, in := range append([]*Catalogue{c}, newestFirst...) {
		kind, found := in.Find(name)
		if !found {
			continue
		}
		h := History{Kind: kind, Version: in.Version}
		for _, release := range releases() {
			place := Place{Version: release.Version}
			if then, had := release.ByID(kind.ID); had {
				place.Kind = &then
			}
			h.Versions = append(h.Versions, place)
		}
		return h, nil
	}
	return History{}, fmt.Errorf("no catalogue has a kind %q: `rejudge catalogue list` shows the codes and ids", name)
}

// String shows the kind, and what its code meant where it had another or none.
func (h History) String() string {
	var lines []string
	for _, place := range h.Versions {
		line := place.Version + "\t-\tnot in this version"
		if place.Kind != nil {
			line = fmt.Sprintf("%s\tF%d\t%s", place.Version, place.Kind.Code, place.Kind.Name)
		}
		release, _ := Release(place.Version)
		if other, taken := release.ByCode(h.Code); taken && other.ID != h.ID {
			line += fmt.Sprintf(" (F%d is %s here)", h.Code, other.ID)
		}
		lines = append(lines, line)
	}
	return fmt.Sprintf("%s\nid %s, test case label %s, in %s\n\n%s", h.Label(), h.ID, h.TestCaseLabel, h.Version, columns(lines))
}

func columns(lines []string) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, line := range lines {
		_, _ = fmt.Fprintln(w, line)
	}
	_ = w.Flush()
	return out.String()
}
