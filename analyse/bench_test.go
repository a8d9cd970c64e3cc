package analyse_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/internal/derived"
	"github.com/rejudge/rejudge/cmd/bench/traffic"
)

// BenchmarkFirstAnalysis is for profiling. cmd/bench takes the figures.
func BenchmarkFirstAnalysis(b *testing.B) {
	dir := filepath.Join(b.TempDir(), "run")
	if err := traffic.Usual().Store(dir, 300_000, 1, nil); err != nil {
		b.Fatal(err)
	}
	for _, checks := range []string{"restest", "default"} {
		b.Run(checks, func(b *testing.B) {
			judge := must(analyse.NewJudge(b.Context(), analyse.Options{Checks: []string{checks}}))
			for b.Loop() {
				_ = os.RemoveAll(filepath.Join(dir, derived.Folder))
				must(judge.Reports(b.Context(), []analyse.Input{{Path: dir}}))
			}
		})
	}
}
