package importer

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/codecoverage"
)

// attachCodeCoverage stores the report that was named, else the source's own samples, else a report beside the recording.
func (s *session) attachCodeCoverage(parts []part) error {
	samples := s.codeSamples
	switch {
	case s.options.CodeCoverage != "":
		sample, err := codecoverage.Read(s.options.CodeCoverage)
		if err != nil {
			return err
		}
		samples = []codecoverage.Sample{sample}
	case len(samples) == 0 && len(parts) == 1 && parts[0].paths[0] != Stdin:
		var gaps []string
		samples, gaps = CodeCoverageBeside(parts[0].paths...)
		s.gap(gaps...)
	}
	if len(samples) == 0 {
		return nil
	}
	codecoverage.SortByTime(samples)
	return s.writer.Attach(codecoverage.Attachment, codecoverage.Encode(samples...))
}

// readRESTgymCoverage prefers JaCoCo's own samples to the table, which only RESTgym's analysis adds.
func (s *session) readRESTgymCoverage(in *stream, db *database) error {
	if s.merges {
		return nil
	}
	if in.origin != Stdin {
		s.codeSamples = s.jacocoSamples(filepath.Join(filepath.Dir(in.origin), "code-coverage"))
	}
	if len(s.codeSamples) > 0 || !slices.Contains(db.tables, "code_coverage") {
		return s.ctx.Err()
	}
	rows, err := db.all("restgym_coverage.sql")
	if err != nil {
		return s.databaseDamage("the table code_coverage", err)
	}
	for _, r := range rows {
		share := func(column int) float64 {
			if r.isNull(column) {
				return math.NaN()
			}
			return r.number(column)
		}
		if moment := sampleTime(r.text(0)); !moment.IsZero() {
			s.codeSamples = append(s.codeSamples, codecoverage.Sample{Time: moment, Branch: share(1), Line: share(2), Method: share(3)})
		}
	}
	return nil
}

func (s *session) jacocoSamples(dir string) (samples []codecoverage.Sample) {
	entries, _ := os.ReadDir(dir)
	var unusable int64
	for _, e := range entries {
		stamp, isSample := strings.CutSuffix(strings.TrimPrefix(e.Name(), "jacoco_"), ".csv")
		if !isSample || s.ctx.Err() != nil {
			continue
		}
		sample, err := codecoverage.Read(filepath.Join(dir, e.Name()))
		sample.Time = sampleTime(stamp)
		if err != nil || sample.Time.IsZero() {
			unusable++
			continue
		}
		samples = append(samples, sample)
	}
	if unusable > 0 {
		s.gap(codecoverage.Gap(count(unusable, "sample", "samples"), "could not be read"))
	}
	return samples
}

// sampleTime reads a time that a file's name may have written with dots, as UTC.
func sampleTime(stamp string) time.Time {
	if seconds, err := strconv.ParseFloat(stamp, 64); err == nil {
		return epochTime(seconds)
	}
	if t, err := time.Parse("2006-01-02T15.04.05", stamp); err == nil {
		return t
	}
	return parseTime([]byte(stamp))
}
