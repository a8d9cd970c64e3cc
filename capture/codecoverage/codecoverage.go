// Package codecoverage reads how much of an API's code a run executed, and keeps that with the run.
package codecoverage

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/run"
)

// Attachment names a run's code coverage: CSV with the columns time (RFC 3339), branch, line and method,
// and a row for each Sample, in order. What a Sample lacks is empty.
const Attachment = "code-coverage.csv"

var columns = []string{"time", "branch", "line", "method"}

// Sample is the code coverage at one moment, as fractions of 1. NaN means that there is nothing to cover.
type Sample struct {
	// Time is zero for a report on the whole run.
	Time                 time.Time
	Branch, Line, Method float64
}

// Encode writes samples as the Attachment.
func Encode(samples ...Sample) []byte {
	share := func(value float64) string {
		if math.IsNaN(value) {
			return ""
		}
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	text := strings.Join(columns, ",") + "\n"
	for _, s := range samples {
		moment := ""
		if !s.Time.IsZero() {
			moment = s.Time.UTC().Format(time.RFC3339)
		}
		text += strings.Join([]string{moment, share(s.Branch), share(s.Line), share(s.Method)}, ",") + "\n"
	}
	return []byte(text)
}

// Of returns a run's samples, in order. Most runs have none.
func Of(r *run.Run) (samples []Sample, err error) {
	data, err := r.Attachment(Attachment)
	if err != nil || data == nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil || len(rows) == 0 || !slices.Equal(rows[0], columns) {
		return nil, fmt.Errorf("%s: %s does not have the columns %s; import the recording again",
			r.Dir, Attachment, strings.Join(columns, ", "))
	}
	share := func(text string) float64 {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return math.NaN()
		}
		return value
	}
	for _, row := range rows[1:] {
		moment, _ := time.Parse(time.RFC3339, row[0])
		samples = append(samples, Sample{moment, share(row[1]), share(row[2]), share(row[3])})
	}
	SortByTime(samples)
	return samples, nil
}

// SortByTime puts samples in order.
func SortByTime(samples []Sample) {
	slices.SortStableFunc(samples, func(a, b Sample) int { return a.Time.Compare(b.Time) })
}
