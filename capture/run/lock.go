package run

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// lockName is an empty file that a LiveWriter keeps locked. The system lets go of the lock when the
// process ends, however it ends. The file stays, since removing it would let two writers lock two files.
const lockName = ".lock"

func lockRun(dir string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(dir, lockName), flock.SetPermissions(fileMode))
	held, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("%s cannot be written: %w", dir, err)
	}
	if !held {
		return nil, errBeingWritten(dir)
	}
	return lock, nil
}

func beingWritten(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }()
	held, err := lock.TryRLock()
	return err == nil && !held
}

func errBeingWritten(dir string) error {
	return fmt.Errorf("%s is being recorded by another process; stop that one, or choose another folder", dir)
}
