// Package migrate reads fault reports (RESTest's, rejudge's, and Web Fuzzing Commons reports from
// any tool) and translates them between catalogue versions by id. It judges nothing: a report has
// no traffic to judge again, so its counts stay the tool's own claim.
package migrate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rejudge/rejudge/catalogue"
)

// LargestReport is the most bytes that are read. A report is held in memory several times over.
const LargestReport = 256 << 20

// Format is the layout of a report.
type Format string

// The formats. rejudge's JSON report has RESTest's layout.
const (
	RESTest Format = "restest"
	WFC     Format = "wfc"
)

// Report is one report as its tool wrote it, and what it claims.
type Report struct {
	Claim
	root *object
	// numbering gives the id of an entry that has only a code.
	numbering numbering
	// origin is the catalogue that the tool itself counted under, before any translation.
	origin string
	notes  []string
}

// Read reads a report, a folder's report.json or, for "-", standard input. There are several only in
// rejudge's report on several runs. from settles the version of a report that does not show its own,
// and may be nil.
func Read(path string, from *catalogue.Catalogue) ([]*Report, error) {
	if path == "-" {
		return readFrom(os.Stdin, "standard input", from)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		folder := path
		path = filepath.Join(folder, "report.json")
		if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
			return nil, fmt.Errorf("%s holds no report.json; to count a run under another version, use `rejudge analyse --catalogue`", folder)
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return readFrom(file, path, from)
}

func readFrom(in io.Reader, name string, from *catalogue.Catalogue) ([]*Report, error) {
	data, err := readText(in, LargestReport+1)
	if err != nil {
		return nil, err
	}
	if len(data) > LargestReport {
		return nil, fmt.Errorf("%s: over %d MiB, the most that a report may have; a recording is for `rejudge analyse`", name, LargestReport>>20)
	}
	reports, err := Parse(data, from)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return reports, nil
}

func readText(in io.Reader, most int64) ([]byte, error) {
	return io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), most))
}

// IsReport tells from the start of a file whether it is meant to be a report, sound or not.
func IsReport(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, err := readText(file, 256<<10)
	if err != nil {
		return false
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimLeft(start, "[ \t\r\n")))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return false
	}
	for decoder.More() {
		key, err := decoder.Token()
		if slices.Contains([]json.Token{"faultCatalogue", "faultsByCategory", "toolName", "faults", "problemDetails"}, key) {
			return true
		}
		if err != nil || decoder.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	return false
}

var errNoReport = errors.New("not a fault report: expected RESTest's report.json, rejudge's JSON report or a WFC report; a recording is for `rejudge analyse`")

// Parse is Read for UTF-8 in memory.
func Parse(data []byte, from *catalogue.Catalogue) ([]*Report, error) {
	start := bytes.TrimSpace(data)
	if len(start) == 0 {
		return nil, errors.New("the file is empty")
	}
	roots := []*object{{}}
	var err error
	if start[0] == '[' {
		err = json.Unmarshal(data, &roots)
	} else {
		err = json.Unmarshal(data, roots[0])
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("not JSON, or cut short, at byte %d: %w", syntax.Offset, err)
	}
	if err != nil || len(roots) == 0 || slices.Contains(roots, nil) {
		return nil, errNoReport
	}
	reports := make([]*Report, len(roots))
	for i, root := range roots {
		if reports[i], err = parseOne(root, from); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

func parseOne(root *object, from *catalogue.Catalogue) (*Report, error) {
	r := &Report{root: root}
	var err error
	switch {
	case root.has("faultsByCategory"):
		err = r.readRESTest(from)
	case root.has("toolName") && root.has("faults"):
		err = r.readWFC(from)
	default:
		err = errNoReport
	}
	if err != nil {
		return nil, err
	}
	if r.IsOurs() {
		if err := r.readOurs(); err != nil {
			return nil, err
		}
	}
	r.origin = r.Catalogue
	if earlier := get[*Migration](root, "migration"); earlier != nil && earlier.CountedUnder != "" {
		r.origin, r.Measured = earlier.CountedUnder, earlier.Measured
		r.Inseparable = earlier.Folded && !r.Folded
		r.Folded = r.Folded || earlier.Folded
	}
	for _, kind := range r.Kinds {
		r.Measured = append(r.Measured, kind.ID)
	}
	r.Measured = append([]string{}, slices.Compact(slices.Sorted(slices.Values(r.Measured)))...)
	return r, nil
}

// decode names the member whose type is wrong.
func decode[T any](root *object, into *T) error {
	err := json.Unmarshal(encode(root), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s is a JSON %s, which a report does not have there: was the file edited?", wrong.Field, wrong.Value)
	}
	return err
}
