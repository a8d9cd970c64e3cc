package comparison

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report"
)

// Options choose what is written.
type Options struct {
	// Format is one of Formats.
	Format string
	// Table is which of Tables the format csv holds; the default is the first.
	Table string
}

// format is one way to write a comparison. Its writer need not check w, which keeps its first error.
type format struct {
	name    string
	endings []string
	write   func(w *bufio.Writer, c *Comparison, o Options) error
}

func formats() []format {
	return []format{
		{"text", []string{".txt"}, writeText},
		{"json", []string{".json"}, func(w *bufio.Writer, c *Comparison, _ Options) error { return report.EncodeJSON(w, c) }},
		{"csv", []string{".csv"}, writeCSV},
		{"markdown", []string{".md"}, writeMarkdown},
		{"latex", []string{".tex"}, writeLaTeX},
		{"html", []string{".html", ".htm"}, writeHTML},
	}
}

// Formats lists the names of the formats.
func Formats() (names []string) {
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

// FormatOf returns the format that a file's name suggests, or "" if it suggests none.
func FormatOf(path string) string {
	for _, f := range formats() {
		if slices.Contains(f.endings, strings.ToLower(filepath.Ext(path))) {
			return f.name
		}
	}
	return ""
}

// Check says, before any work is done, whether the options can be followed.
func (o Options) Check() error {
	switch {
	case !slices.Contains(Formats(), o.Format):
		return fmt.Errorf("there is no format %q: use one of %s", o.Format, strings.Join(Formats(), ", "))
	case o.Table != "" && !slices.Contains(Tables(), o.Table):
		return fmt.Errorf("there is no table %q: use one of %s", o.Table, strings.Join(Tables(), ", "))
	case o.Table != "" && o.Format != "csv":
		return fmt.Errorf("--table chooses what a CSV file holds, and the format is %s; add --format csv", o.Format)
	}
	return nil
}

// Write writes the comparison.
func (c *Comparison) Write(w io.Writer, o Options) error {
	if err := o.Check(); err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	if err := formats()[slices.Index(Formats(), o.Format)].write(buffered, c, o); err != nil {
		return err
	}
	return buffered.Flush()
}
