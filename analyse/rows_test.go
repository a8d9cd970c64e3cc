package analyse_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/internal/derived"
	"github.com/rejudge/rejudge/report"
)

func TestTheCacheMayBeDeletedWhileARunIsJudged(t *testing.T) {
	in := storeAt(t, "a", "GET /pets/1 -> 500\n")
	remove := sync.OnceValue(func() error { return os.RemoveAll(filepath.Join(in.Path, derived.Folder)) })
	judge := must(analyse.NewJudge(t.Context(), analyse.Options{Checks: []string{"F100"}, Progress: func(string, int64, int64) { _ = remove() }}))
	if reports, err := judge.Reports(t.Context(), []analyse.Input{in}); err != nil || reports[0].Totals.Errors != 1 {
		t.Fatal(reports, err)
	}
}

func TestKeptCountsGiveTheSameReport(t *testing.T) {
	for name, traffic := range map[string]string{"no fault": "GET /pets/1 -> 404\n", "odd traffic": oddTraffic} {
		in := storeAt(t, "a", traffic)
		written := func() string {
			reports := must(must(analyse.NewJudge(t.Context(), analyse.Options{})).Reports(t.Context(), []analyse.Input{in}))
			reports[0].CreatedAt = report.Moment{}
			var out strings.Builder
			for _, format := range report.Formats() {
				if err := report.WriteAll(&out, format, reports, report.Options{}); err != nil {
					t.Fatal(err)
				}
			}
			return out.String()
		}
		if first, second := written(), written(); first != second {
			t.Errorf("%s: the first reports are\n%s\nand the second\n%s", name, first, second)
		}
	}
}
