package analyse_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/internal/derived"
)

func TestTheCacheMayBeDeletedWhileARunIsJudged(t *testing.T) {
	in := storeAt(t, "a", "GET /pets/1 -> 500\n")
	remove := sync.OnceValue(func() error { return os.RemoveAll(filepath.Join(in.Path, derived.Folder)) })
	judge := must(analyse.NewJudge(t.Context(), analyse.Options{Checks: []string{"F100"}, Progress: func(string, int64, int64) { _ = remove() }}))
	if reports, err := judge.Reports(t.Context(), []analyse.Input{in}); err != nil || reports[0].Totals.Errors != 1 {
		t.Fatal(reports, err)
	}
}
