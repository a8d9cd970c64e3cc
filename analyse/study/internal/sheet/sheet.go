// Package sheet reads a table with a row for each run, as a script writes it or a spreadsheet saves it.
package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Largest is the most bytes that a table may have.
const Largest = 64 << 20

// Table is some runs and what was measured of each.
type Table struct {
	Columns []Column
	Rows    []Row
	// Unused names the columns that hold no numbers, and that were not asked for as labels.
	Unused []string
	// HadControls means that rows of WebFuzzing/Evaluations' control run were left out.
	HadControls bool
}

// Column is one that holds numbers.
type Column struct {
	Name string
	// IsShare means that its numbers were written as percentages. They are kept as fractions of 1.
	IsShare bool
}

// Row is one run.
type Row struct {
	Line int
	// Labels has api, tool, repetition if the table has it, and each other column that holds words.
	Labels map[string]string
	// Values has one for each of the table's Columns. It is NaN where the cell is empty.
	Values []float64
}

// record is a line of the file that is not blank.
type record struct {
	line  int
	cells []string
}

// Read reads a file. The columns that labels name hold labels, even if those are numbers.
// Errors name the file and the line.
func Read(path string, labels ...string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), Largest+1))
	if err != nil {
		return nil, err
	}
	table, err := Parse(text, labels...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}

// Parse reads a table whose cells are parted by commas, semicolons or tabs. Lines above its head are passed over.
func Parse(text []byte, labels ...string) (*Table, error) {
	switch {
	case len(text) > Largest:
		return nil, fmt.Errorf("it is over %d MiB, the most that a table of values may have", Largest>>20)
	case !utf8.Valid(text):
		return nil, errors.New(`it is not UTF-8; save it as "CSV UTF-8"`)
	}
	// Excel for the Mac ends lines with a carriage return alone.
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	for _, separator := range ",;\t" {
		records, err := split(text, separator)
		head := slices.IndexFunc(records, isHead)
		switch {
		case head < 0:
			continue
		case err != nil:
			return nil, err
		}
		return build(records[head], records[head+1:], separator, labels)
	}
	return nil, errors.New("no line names the columns api and tool; the table needs those, and a row for each run")
}

// split returns the records that it read before any error.
func split(text []byte, separator rune) (records []record, err error) {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t'
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if err != nil {
			return records, err
		}
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		if strings.Join(cells, "") != "" {
			line, _ := reader.FieldPos(0)
			records = append(records, record{line, cells})
		}
	}
}

// headingsOf lists what the column of each label may be called. If a table has several, the first here counts.
// Published tables call the API the system under test. A seed comes last, since repetitions may share one.
var headingsOf = map[string][]string{
	"api":        {"api", "sut"},
	"tool":       {"tool"},
	"repetition": {"repetition", "rep", "run", "trial", "seed"},
}

// RepetitionLabels lists the labels that tell one repetition from another.
func RepetitionLabels() []string { return slices.Clone(headingsOf["repetition"]) }

// labelOf gives the label that a column may hold, or nothing.
func labelOf(heading string) string {
	for label, headings := range headingsOf {
		if slices.Contains(headings, strings.ToLower(heading)) {
			return label
		}
	}
	return ""
}

// columnOf gives the index of the column that holds a label, or -1.
func (r record) columnOf(label string) int {
	for _, heading := range headingsOf[label] {
		at := slices.IndexFunc(r.cells, func(cell string) bool { return strings.EqualFold(cell, heading) })
		if at >= 0 {
			return at
		}
	}
	return -1
}

func isHead(r record) bool { return r.columnOf("api") >= 0 && r.columnOf("tool") >= 0 }

func build(head record, body []record, separator rune, labels []string) (*Table, error) {
	if err := checkShape(head, body); err != nil {
		return nil, err
	}
	t := &Table{}
	for _, r := range body {
		t.Rows = append(t.Rows, Row{Line: r.line, Labels: map[string]string{}})
	}
	// Versions 4.1 and 4.10 are not the same number.
	labels = append(slices.Clone(labels), "version")
	var headings []string
	var numbers [][]string
	for i, heading := range head.cells {
		cells := make([]string, len(body))
		for k, r := range body {
			cells[k] = r.cell(i)
		}
		label := labelOf(heading)
		named := slices.IndexFunc(labels, func(name string) bool { return strings.EqualFold(name, heading) })
		switch {
		case heading == "":
			// R and pandas write the rows' numbers under no heading.
		case head.columnOf(label) == i:
			t.addLabels(label, cells)
		case named >= 0:
			t.addLabels(labels[named], cells)
		case label != "":
			t.addLabels(strings.ToLower(heading), cells)
		case !slices.ContainsFunc(cells, looksLikeNumber):
			t.addLabels(heading, cells)
			t.Unused = append(t.Unused, heading)
		default:
			headings, numbers = append(headings, heading), append(numbers, cells)
		}
	}
	mark := findDecimalMark(slices.Concat(numbers...), separator)
	for i, heading := range headings {
		if err := t.addNumbers(heading, numbers[i], mark); err != nil {
			return nil, err
		}
	}
	// That project's tables head the API's column so. Other studies may have a tool called base.
	if slices.Contains(head.cells, "SUT") {
		t.Rows = slices.DeleteFunc(t.Rows, func(row Row) bool { return row.Labels["tool"] == "base" })
		t.HadControls = len(t.Rows) < len(body)
	}
	return t, t.checkRows()
}

func (r record) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

func checkShape(head record, body []record) error {
	if len(body) == 0 {
		return fmt.Errorf("line %d names the columns, and no row follows it", head.line)
	}
	for i, heading := range head.cells {
		isSame := func(other string) bool { return strings.EqualFold(other, heading) }
		if heading != "" && slices.ContainsFunc(head.cells[:i], isSame) {
			return fmt.Errorf("line %d has the column %q twice; rename one", head.line, heading)
		}
	}
	for _, r := range body {
		if len(r.cells) > len(head.cells) && strings.Join(r.cells[len(head.cells):], "") != "" {
			return fmt.Errorf("line %d has more cells than line %d has names; put a number with a comma in quotes", r.line, head.line)
		}
	}
	return nil
}

func (t *Table) addLabels(label string, cells []string) {
	for i, cell := range cells {
		t.Rows[i].Labels[label] = cell
	}
}

func (t *Table) addNumbers(heading string, cells []string, mark decimalMark) error {
	column := Column{Name: heading, IsShare: slices.ContainsFunc(cells, isPercentage)}
	for i, cell := range cells {
		value, err := mark.parse(cell)
		if err == nil && column.IsShare && !isPercentage(cell) && !isMissing(cell) {
			err = errors.New("has no % sign, where others in its column have one")
		}
		if err != nil {
			return fmt.Errorf("line %d, column %s: %q %w", t.Rows[i].Line, heading, cell, err)
		}
		t.Rows[i].Values = append(t.Rows[i].Values, value)
	}
	t.Columns = append(t.Columns, column)
	return nil
}
