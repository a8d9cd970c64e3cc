package derived

import (
	"errors"
	"syscall"
	"testing"
)

// A full disk may still take an empty file, as one does under a size limit of zero.
func TestAFullDiskIsPassedOver(t *testing.T) {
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
