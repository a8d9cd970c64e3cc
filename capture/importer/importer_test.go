package importer

import (
	"path/filepath"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
)

type imported struct {
	Summary
	run       *run.Run
	exchanges []*run.Exchange
}

func tryImport(t *testing.T, o Options, paths ...string) (imported, error) {
	t.Helper()
	o.Run.Scratch = true
	dest := filepath.Join(t.TempDir(), "run")
	summary, err := Import(t.Context(), paths, dest, o)
	if err != nil {
		if left, _ := filepath.Glob(filepath.Join(filepath.Dir(dest), "*")); len(left) > 0 {
			t.Errorf("a failed import left %v", left)
		}
		return imported{}, err
	}
	got := imported{Summary: summary}
	if got.run, err = run.Open(dest); err != nil {
		t.Fatal(err)
	}
	for x, err := range got.run.All() {
		if err != nil {
			t.Fatal(err)
		}
		got.exchanges = append(got.exchanges, x.Clone())
	}
	return got, nil
}

func mustImport(t *testing.T, paths ...string) imported {
	t.Helper()
	got, err := tryImport(t, Options{}, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return got
}
