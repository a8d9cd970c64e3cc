package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Destination is one format and where it goes. The Path "-" is standard output.
type Destination struct{ Format, Path string }

// Destinations reads what a user asked for. Each output is FILE or FORMAT=FILE. format, which may be
// empty, is that of the first FILE; the others go by their endings.
func Destinations(format string, outputs []string, reports int) ([]Destination, error) {
	if len(outputs) == 0 {
		outputs = []string{"-"}
	}
	var all []Destination
	for _, output := range outputs {
		name, path, named := strings.Cut(output, "=")
		if !named || !slices.Contains(Formats(), name) {
			name, path, format = cmp.Or(format, FormatOf(output)), output, ""
		}
		d := Destination{cmp.Or(name, "text"), filepath.Clean(cmp.Or(path, "-"))}
		if name == "" && d.Path != "-" && len(outputs) > 1 {
			return nil, fmt.Errorf("-o %s: its name does not show a format; write FORMAT=FILE, with one of %s", output, strings.Join(Formats(), ", "))
		}
		if slices.ContainsFunc(all, func(other Destination) bool { return other.Path == d.Path }) {
			return nil, fmt.Errorf("-o %s: two reports cannot go to one place", output)
		}
		all = append(all, d)
	}
	if format != "" {
		return Destinations(format, append(slices.Clone(outputs), "-"), reports)
	}
	for _, d := range all {
		if err := CheckFormat(d.Format, reports); err != nil {
			return nil, err
		}
	}
	return all, nil
}
