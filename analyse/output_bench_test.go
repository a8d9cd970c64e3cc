package analyse_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/internal/derived"
	"github.com/rejudge/rejudge/cmd/bench/traffic"
	"github.com/rejudge/rejudge/report"
)

// BenchmarkOutputs sets each format, and each export, beside the analysis of a million exchanges.
func BenchmarkOutputs(b *testing.B) {
	dir := filepath.Join(b.TempDir(), "run")
	if err := traffic.Usual().Store(dir, 1_000_000, 1, nil); err != nil {
		b.Fatal(err)
	}
	judge := must(analyse.NewJudge(b.Context(), analyse.Options{Checks: []string{"restest"}}))
	judged := func() []*report.Report { return must(judge.Reports(b.Context(), []analyse.Input{{Path: dir}})) }
	b.Run("analysis", func(b *testing.B) {
		for b.Loop() {
			_ = os.RemoveAll(filepath.Join(dir, derived.Folder))
			judged()
		}
	})
	for _, format := range report.Formats() {
		b.Run(format, func(b *testing.B) {
			reports := judged()
			var out bytes.Buffer
			for b.Loop() {
				out.Reset()
				if err := report.WriteAll(&out, format, reports, report.Options{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(out.Len()), "bytes")
			b.ReportMetric(float64(reports[0].Totals.FaultsWrittenInFull), "findings")
		})
	}
	for _, format := range []string{"har", "ndjson", "curl"} {
		b.Run("export-"+format, func(b *testing.B) {
			r := must(judge.Open(b.Context(), analyse.Input{Path: dir}))
			defer func() { _ = r.Close() }()
			for b.Loop() {
				if err := r.Export(b.Context(), io.Discard, format, ""); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
