package derived

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// A full disk may still take an empty file, as one does under a size limit of zero.
func TestAFullDiskIsPassedOver(t *testing.T) {
	// The limit holds for a whole process, and `go test` has this one write a log.
	if os.Getenv("LIMITED") == "" {
		alone := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		alone.Env = append(os.Environ(), "LIMITED=1")
		if output, err := alone.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, output)
		}
		return
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir, scratch := t.TempDir(), t.TempDir()
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Max: usual.Max})
	c := Open(dir, "hash", scratch)
	if err = errors.Join(err, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)); err != nil || c.Dir != scratch {
		t.Errorf("files go to %s, %v", c.Dir, err)
	}
}
