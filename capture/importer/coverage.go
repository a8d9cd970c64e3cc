package importer

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/internal/jsonscan"
	"github.com/rejudge/rejudge/capture/run"
)

// CoverageAttachment names a run's code coverage: CSV with the columns time (RFC 3339), branch, line
// and method (fractions of 1, or empty where there is nothing to cover), a row for each sample, in order.
const CoverageAttachment = "code-coverage.csv"

// CoverageSample is the code coverage at one moment, as fractions of 1. NaN means nothing to cover.
type CoverageSample struct {
	Time                 time.Time
	Branch, Line, Method float64
}

// Coverage reads a run's samples of code coverage, in order. Most runs have none.
func Coverage(r *run.Run) (samples []CoverageSample, err error) {
	data, err := r.Attachment(CoverageAttachment)
	if err != nil || data == nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil || len(rows) == 0 || !slices.Equal(rows[0], coverageColumns) {
		return nil, fmt.Errorf("%s: %s does not have the columns %s; import the recording again", r.Dir, CoverageAttachment, strings.Join(coverageColumns, ", "))
	}
	share := func(text string) float64 { return jsonscan.ParseFloat([]byte(text), math.NaN()) }
	for _, row := range rows[1:] {
		samples = append(samples, CoverageSample{parseTime([]byte(row[0])), share(row[1]), share(row[2]), share(row[3])})
	}
	return samples, nil
}

var coverageColumns = []string{"time", "branch", "line", "method"}

// attachCoverage prefers JaCoCo's own samples to the table, which only RESTgym's analysis adds.
func (s *session) attachCoverage(in *stream, db *database) error {
	if s.merges {
		return nil
	}
	var samples [][]string
	if in.origin != Stdin {
		samples = s.jacocoSamples(filepath.Join(filepath.Dir(in.origin), "code-coverage"))
	}
	if len(samples) == 0 && slices.Contains(db.tables, "code_coverage") {
		rows, err := db.all("restgym_coverage.sql")
		if err != nil {
			return s.databaseDamage("the table code_coverage", err)
		}
		for _, r := range rows {
			sample := []string{sampleTime(r.text(0)), "", "", ""}
			for i := 1; i < len(sample); i++ {
				if !r.isNull(i) {
					sample[i] = fraction(r.number(i), 1)
				}
			}
			samples = append(samples, sample)
		}
	}
	if len(samples) == 0 {
		return s.ctx.Err()
	}
	slices.SortStableFunc(samples, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(slices.Insert(samples, 0, coverageColumns)); err != nil {
		return err
	}
	return s.writer.Attach(CoverageAttachment, text.Bytes())
}

func (s *session) jacocoSamples(dir string) (samples [][]string) {
	entries, _ := os.ReadDir(dir)
	var unusable int64
	for _, e := range entries {
		stamp, isSample := strings.CutSuffix(strings.TrimPrefix(e.Name(), "jacoco_"), ".csv")
		if !isSample || s.ctx.Err() != nil {
			continue
		}
		if totals, ok := jacocoTotals(filepath.Join(dir, e.Name())); ok && sampleTime(stamp) != "" {
			samples = append(samples, []string{
				sampleTime(stamp), fraction(totals[1], totals[0]+totals[1]), fraction(totals[3], totals[2]+totals[3]), fraction(totals[7], totals[6]+totals[7]),
			})
		} else {
			unusable++
		}
	}
	if unusable > 0 {
		s.gap(fmt.Sprintf("%s in code-coverage could not be read.", count(unusable, "sample", "samples")))
	}
	return samples
}

// jacocoTotals sums the missed and covered branches, lines, complexity and methods of every class.
func jacocoTotals(path string) (totals [8]float64, ok bool) {
	const firstColumn = 5
	data, err := os.ReadFile(path)
	if err != nil {
		return totals, false
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil || len(rows) < 2 || len(rows[0]) < firstColumn+len(totals) {
		return totals, false
	}
	for _, row := range rows[1:] {
		for i := range totals {
			n, err := strconv.Atoi(row[firstColumn+i])
			if err != nil {
				return totals, false
			}
			totals[i] += float64(n)
		}
	}
	return totals, true
}

func fraction(part, whole float64) string {
	if whole == 0 {
		return ""
	}
	return strconv.FormatFloat(part/whole, 'f', -1, 64)
}

// sampleTime reads a time that a file's name may have written with dots, as UTC.
func sampleTime(stamp string) string {
	t, err := time.Parse("2006-01-02T15.04.05", stamp)
	if err != nil {
		t = parseTime([]byte(stamp))
	}
	if seconds, err := strconv.ParseFloat(stamp, 64); err == nil {
		t = epochTime(seconds)
	}
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
