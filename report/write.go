package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/rejudge/rejudge/report/escape"
)

// Options adjust the console summary. The other formats have no options.
type Options struct {
	// Colour adds terminal colours.
	Colour bool
}

// format is one way to write reports. Its writer need not check w, which keeps its first error.
type format struct {
	name    string
	endings []string
	several bool
	write   func(w *bufio.Writer, reports []*Report, o Options) error
}

// formats has the longer endings before the shorter that they end in.
func formats() []format {
	return []format{
		{"text", []string{".txt"}, true, writeText},
		{"wfc", []string{".wfc.json"}, false, writeWFC},
		{"sarif", []string{".sarif", ".sarif.json"}, true, writeSARIF},
		{"json", []string{".json"}, true, writeJSON},
		{"html", []string{".html", ".htm"}, true, writeHTML},
		{"junit", []string{".xml"}, true, writeJUnit},
		{"markdown", []string{".md"}, true, writeMarkdown},
	}
}

// Formats lists the names that Write takes.
func Formats() []string {
	var names []string
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

// FormatOf returns the format that a file's name suggests, or "" if it suggests none.
func FormatOf(path string) string {
	for _, f := range formats() {
		for _, ending := range f.endings {
			if strings.HasSuffix(strings.ToLower(path), ending) {
				return f.name
			}
		}
	}
	return ""
}

// CheckFormat says, before any work is done, whether the named format can hold that many reports.
func CheckFormat(name string, reports int) error {
	_, err := findFormat(name, reports)
	return err
}

func findFormat(name string, reports int) (format, error) {
	for _, f := range formats() {
		if f.name != name {
			continue
		}
		if reports != 1 && !f.several {
			return f, fmt.Errorf("the %s format holds one run, not %d: analyse each by itself, or use `rejudge compare`", name, reports)
		}
		return f, nil
	}
	return format{}, fmt.Errorf("there is no format %q: use one of %s", name, strings.Join(Formats(), ", "))
}

// Write writes one report in the named format.
func Write(w io.Writer, format string, r *Report, o Options) error {
	return WriteAll(w, format, []*Report{r}, o)
}

// WriteAll writes the reports on several runs as one file, each apart from the others.
func WriteAll(w io.Writer, format string, reports []*Report, o Options) error {
	f, err := findFormat(format, len(reports))
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	if err := f.write(buffered, reports, o); err != nil {
		return err
	}
	return buffered.Flush()
}

func writeJSON(w *bufio.Writer, reports []*Report, _ Options) error {
	if len(reports) == 1 {
		return EncodeJSON(w, reports[0])
	}
	return EncodeJSON(w, reports)
}

// EncodeJSON writes a value as indented JSON that is safe to print.
func EncodeJSON[T any](w io.Writer, value T) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := w.Write(escape.JSON(encoded.Bytes()))
	return err
}
