package codecoverage

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// counter is how many things of one sort there are, and how many of them were executed.
type counter struct{ covered, all int }

// share is NaN if there are none.
func (c counter) share() float64 { return float64(c.covered) / float64(c.all) }

// totals has a counter under each of JaCoCo's names for them.
type totals map[string]counter

var counted = []string{"BRANCH", "LINE", "METHOD"}

func (t totals) add(name string, covered, missed int) {
	t[name] = counter{t[name].covered + covered, t[name].all + covered + missed}
}

// Read reads a JaCoCo report, as CSV or XML, or an LCOV file.
func Read(path string) (Sample, error) {
	file, err := os.Open(path)
	if err != nil {
		return Sample{}, err
	}
	defer func() { _ = file.Close() }()
	sample, err := Parse(file)
	if err != nil {
		return Sample{}, fmt.Errorf("%s: %w", path, err)
	}
	return sample, nil
}

// Parse is Read for a stream. It tells the format from the content.
func Parse(report io.Reader) (Sample, error) {
	text := bufio.NewReader(transform.NewReader(report, unicode.BOMOverride(transform.Nop)))
	start, _ := text.Peek(text.Size())
	read := readLCOV
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(start), []byte("<")):
		read = readJaCoCoXML
	case bytes.Contains(start, []byte("LINE_MISSED")):
		read = readJaCoCoCSV
	}
	t := totals{}
	if err := read(text, t); err != nil {
		return Sample{}, err
	}
	if t["LINE"].all+t["BRANCH"].all+t["METHOD"].all == 0 {
		return Sample{}, errors.New("it counts no code; give a JaCoCo report, as CSV or XML, or an LCOV file")
	}
	return Sample{Branch: t["BRANCH"].share(), Line: t["LINE"].share(), Method: t["METHOD"].share()}, nil
}

// readJaCoCoCSV adds up the rows, one for each class.
func readJaCoCoCSV(text *bufio.Reader, t totals) error {
	start, _ := text.Peek(text.Size())
	rows := csv.NewReader(text)
	// A spreadsheet may have saved it with another separator, and with empty rows.
	for _, separator := range ";\t" {
		if bytes.Contains(start, []byte("LINE_MISSED"+string(separator))) {
			rows.Comma = separator
		}
	}
	head, err := rows.Read()
	for err == nil {
		var row []string
		if row, err = rows.Read(); err == nil && strings.Join(row, "") != "" {
			line, _ := rows.FieldPos(0)
			err = addClass(t, head, row, line)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func addClass(t totals, head, row []string, line int) error {
	for _, name := range counted {
		var numbers [2]int
		for i, column := range []string{name + "_COVERED", name + "_MISSED"} {
			at := slices.Index(head, column)
			if at < 0 {
				return fmt.Errorf("line 1 lacks the column %s", column)
			}
			n, err := strconv.ParseUint(row[at], 10, 31)
			if err != nil {
				return fmt.Errorf("line %d: %s is %q, which is no count", line, column, row[at])
			}
			numbers[i] = int(n)
		}
		t.add(name, numbers[0], numbers[1])
	}
	return nil
}

// readJaCoCoXML takes the counters of the whole report. Those within its packages and classes repeat them.
func readJaCoCoXML(text *bufio.Reader, t totals) error {
	var report struct {
		XMLName  xml.Name `xml:"report"`
		Counters []struct {
			Type    string `xml:"type,attr"`
			Covered uint32 `xml:"covered,attr"`
			Missed  uint32 `xml:"missed,attr"`
		} `xml:"counter"`
	}
	decoder := xml.NewDecoder(text)
	// Only names and numbers in ASCII are read, whatever encoding the file declares.
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	if err := decoder.Decode(&report); err != nil {
		return fmt.Errorf("it is no whole JaCoCo report: %w", err)
	}
	for _, c := range report.Counters {
		t.add(c.Type, int(c.Covered), int(c.Missed))
	}
	return nil
}

// readLCOV goes by the records of single lines, branches and functions. A file that is in the report twice,
// as when the reports of two processes were joined, then counts once.
func readLCOV(text *bufio.Reader, t totals) error {
	type item struct {
		counter, file, place string
		// nth tells apart functions of one name in a file, such as the constructors of two classes.
		nth int
	}
	executed := map[item]bool{}
	functions := map[[2]string]int{}
	file := ""
	lines := bufio.NewScanner(text)
	for lines.Scan() {
		key, value, _ := strings.Cut(strings.TrimSpace(lines.Text()), ":")
		name, place, times := lcovRecord(key, value)
		switch {
		case key == "SF":
			file = value
			clear(functions)
		case key == "end_of_record":
			file = ""
		case name != "":
			it := item{counter: name, file: file, place: place}
			if key == "FN" || key == "FNDA" {
				it.nth = functions[[2]string{key, place}]
				functions[[2]string{key, place}]++
			}
			executed[it] = executed[it] || strings.Trim(times, "0-") != ""
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	if file != "" {
		return fmt.Errorf("it is cut short within the record of %s", file)
	}
	for it, covered := range executed {
		if covered {
			t.add(it.counter, 1, 0)
		} else {
			t.add(it.counter, 0, 1)
		}
	}
	return nil
}

// lcovRecord says which counter a record is for, if any, what it counts there, and how often that was executed.
func lcovRecord(key, value string) (counter, place, times string) {
	first, rest, _ := strings.Cut(value, ",")
	second, _, _ := strings.Cut(rest, ",")
	switch key {
	case "DA":
		return "LINE", first, second
	case "BRDA":
		last := strings.LastIndexByte(value, ',')
		return "BRANCH", value[:max(last, 0)], value[last+1:]
	case "FN":
		// The line on which the function ends may stand before its name.
		if _, err := strconv.Atoi(second); err == nil {
			_, rest, _ = strings.Cut(rest, ",")
		}
		return "METHOD", rest, "0"
	case "FNDA":
		return "METHOD", rest, first
	case "FNA":
		return "METHOD", first, second
	}
	return "", "", ""
}
