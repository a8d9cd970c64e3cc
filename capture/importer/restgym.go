package importer

import (
	"bytes"
	"database/sql/driver"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/run"
)

// CoverageAttachment names a run's code coverage: CSV with the columns time (RFC 3339), branch, line
// and method (fractions of 1, or empty where there is nothing to cover), a row for each sample, in order.
const CoverageAttachment = "code-coverage.csv"

func readRESTgym(s *session, in *stream) error {
	db, err := s.openDatabase(in)
	if err != nil {
		return err
	}
	s.summary.Source.Creator, s.summary.Source.Incomplete = "RESTgym", true
	s.gap("RESTgym leaves out requests with no reply, exchanges that are not UTF-8, and up to 99 at the end.",
		"It times the start of a reply, not its end, and does not record the scheme.")
	if err := s.attachCoverage(in, db); err != nil {
		return err
	}
	if err := s.attachBeside(in, "time-budget.txt", slices.Clone); err != nil {
		return err
	}
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(filepath.Dir(in.origin), name))
		return err == nil
	}
	s.writer.CutShort = in.origin != Stdin && exists("started.txt") && !exists("completed.txt")
	return s.readRows(db, "restgym.sql", readRESTgymRow)
}

func readRESTgymRow(b *batch, row []driver.Value) string {
	x := b.begin()
	x.SentAt = epochTime(cellNumber(row[1]))
	setEnd(x, epochTime(cellNumber(row[2])))
	if x.Method, x.Target = b.text(cellBytes(row[4])), string(cellBytes(row[5])); x.Method == "" {
		return noMethod
	}
	if x.Target == "" {
		return noURL
	}
	for i, m := range [...]*run.Message{&x.Request, &x.Reply} {
		headers, body := row[6+2*i], row[7+2*i]
		if headers != nil {
			m.Headers, m.HeadersState = cellBytes(headers), run.Whole
		}
		if body == nil {
			continue
		}
		f := framingOf(m.Headers)
		// The proxy stores no bytes for a body that it streamed.
		if f.setDecoded(m, cellBytes(body)); len(m.Body) == 0 && f.plainLength() > 0 && (i == 0 || x.Method != "HEAD" && cellNumber(row[3]) != 304) {
			m.BodyState, m.FullLength = run.NotRecorded, f.length
		}
	}
	b.setOriginFromHost(x)
	return setStatus(x, int64(cellNumber(row[3])))
}

// attachCoverage prefers JaCoCo's own samples to the table, which only RESTgym's analysis adds.
func (s *session) attachCoverage(in *stream, db *database) error {
	if len(s.summary.Source.Files) > 1 {
		return nil
	}
	var samples [][]string
	if in.origin != Stdin {
		samples = s.jacocoSamples(filepath.Join(filepath.Dir(in.origin), "code-coverage"))
	}
	if len(samples) == 0 && slices.Contains(db.tables, "code_coverage") {
		err := db.each("restgym_coverage.sql", func(row []driver.Value) {
			sample := []string{sampleTime(fmt.Sprintf("%s", row[0])), "", "", ""}
			for i := 1; i < len(sample); i++ {
				if row[i] != nil {
					sample[i] = fraction(cellNumber(row[i]), 1)
				}
			}
			samples = append(samples, sample)
		})
		if err != nil {
			return s.databaseDamage("the table code_coverage", err)
		}
	}
	if len(samples) == 0 {
		return s.ctx.Err()
	}
	slices.SortStableFunc(samples, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(slices.Insert(samples, 0, []string{"time", "branch", "line", "method"})); err != nil {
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
