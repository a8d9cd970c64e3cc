package derived

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"
)

func value(t *testing.T, c *Cache, key string, derived *int) string {
	t.Helper()
	got, err := Value(c, "answer", key, func() (string, error) { *derived++; return "for " + key, nil })
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestDamagedOrStaleFilesAreNotUsed(t *testing.T) {
	c, derived := Open(t.TempDir(), "hash", t.TempDir()), 0
	value(t, c, "a", &derived)
	if got := value(t, c, "a", &derived); got != "for a" || derived != 1 {
		t.Fatalf("got %q after deriving %d times", got, derived)
	}
	if got := value(t, c, "b", &derived); got != "for b" || derived != 2 {
		t.Fatalf("another key gave %q", got)
	}
	path, _ := c.Find("answer.gob", "a")
	data, _ := os.ReadFile(path)
	data[len(data)-1] ^= 1
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := value(t, c, "a", &derived); got != "for a" || derived != 3 {
		t.Fatalf("a damaged file gave %q", got)
	}
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	c, failure := Open(t.TempDir(), "hash", t.TempDir()), errors.New("interrupted")
	_, err := c.Make("facts.parquet", "a", func(path string) error { return errors.Join(os.WriteFile(path, []byte("half"), 0o600), failure) })
	if left := list(c.Dir, ""); !errors.Is(err, failure) || len(left) > 0 {
		t.Fatalf("got %v and the files %q", err, left)
	}
}

func TestWritersAtOnce(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for i := range 16 {
		writers.Go(func() {
			key := strconv.Itoa(i % 2)
			got, err := Value(Open(dir, "hash", dir), "answer", key, func() (string, error) { return key, nil })
			if got != key || err != nil {
				t.Errorf("key %s gave %q, %v", key, got, err)
			}
		})
	}
	writers.Wait()
}

func TestARunThatCannotBeWritten(t *testing.T) {
	run, home := t.TempDir(), t.TempDir()
	t.Setenv("XDG_CACHE_HOME", home)
	t.Setenv("HOME", home)
	// A file in the folder's place stops root too, which permissions would not.
	if err := os.WriteFile(filepath.Join(run, Folder), nil, 0o400); err != nil {
		t.Fatal(err)
	}
	derived := 0
	for range 2 {
		value(t, Open(run, "hash", t.TempDir()), "a", &derived)
	}
	if derived != 1 {
		t.Fatalf("derived %d times", derived)
	}
}

func TestOnlyOldFilesAreEvicted(t *testing.T) {
	c, derived := Open(t.TempDir(), "hash", t.TempDir()), 0
	for i := range 2 * keptPerName {
		value(t, c, strconv.Itoa(i), &derived)
	}
	files := list(c.Dir, "answer-")
	if len(files) != 2*keptPerName {
		t.Fatalf("%d files are left of those in use", len(files))
	}
	for _, path := range files {
		_ = os.Chtimes(path, time.Time{}, time.Now().Add(-2*keptUnused))
	}
	if value(t, c, "new", &derived); len(list(c.Dir, "answer-")) != keptPerName {
		t.Fatalf("%d files are left", len(list(c.Dir, "answer-")))
	}
}
