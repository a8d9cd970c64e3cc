package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// filled returns a folder that holds a file.
func filled(t *testing.T, parent string) *Folder {
	t.Helper()
	f, err := New(parent)
	if err == nil {
		err = os.WriteFile(filepath.Join(f.Path, "half"), []byte("made"), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Remove() })
	return f
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestOnlyWhatNobodyHoldsIsSwept(t *testing.T) {
	parent := t.TempDir()
	live, killed := filled(t, parent), filled(t, parent)
	users, neverLocked := filepath.Join(parent, "rejudge-1"), filepath.Join(parent, ownPrefix()+"1")
	// The system lets go of a killed process's locks.
	if err := errors.Join(killed.lock.Close(), os.Mkdir(users, 0o700), os.Mkdir(neverLocked, 0o700)); err != nil {
		t.Fatal(err)
	}
	filled(t, parent)
	for path, want := range map[string]bool{
		filepath.Join(live.Path, "half"): true, users: true, filepath.Dir(killed.Path): false, neverLocked: false,
	} {
		if exists(path) != want {
			t.Errorf("%s: want it kept: %t", path, want)
		}
	}
}

func TestAnotherMachinesFolderIsSweptOnlyWhenOld(t *testing.T) {
	parent := t.TempDir()
	f, foreign := filled(t, parent), filepath.Join(parent, prefix+"elsewhere-1")
	if err := errors.Join(f.lock.Close(), os.Rename(filepath.Dir(f.Path), foreign)); err != nil {
		t.Fatal(err)
	}
	Sweep(parent)
	if err := os.Chtimes(foreign, time.Time{}, time.Now().Add(-2*foreignAge)); err != nil {
		t.Fatal(err)
	}
	Sweep(parent)
	if exists(foreign) {
		t.Error("the old folder is still there")
	}
}

func TestSweepsNeverTakeAFolderThatIsBeingMade(t *testing.T) {
	parent := t.TempDir()
	var users sync.WaitGroup
	for range 8 {
		users.Go(func() {
			for range 100 {
				f, err := New(parent)
				if err == nil {
					err = errors.Join(os.WriteFile(filepath.Join(f.Path, "file"), nil, 0o600), f.Remove())
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	users.Wait()
	if left, _ := os.ReadDir(parent); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
