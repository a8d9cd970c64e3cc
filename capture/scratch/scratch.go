// Package scratch makes temporary folders that do not pile up. They can hold a whole recording, and a
// process that is killed cannot remove its own. So each is locked while it is in use, and the next
// process to make one in the same place removes those that nobody holds.
package scratch

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	// prefix begins with a dot, so that a search for runs or recordings passes over the folder.
	prefix    = ".rejudge-scratch-"
	lockName  = "lock"
	filesName = "files"
)

// A shared file system may keep one machine's locks from another. A folder's name therefore tells its
// machine, and any other machine leaves it alone for longer than a command runs.
const foreignAge = 7 * 24 * time.Hour

var ownPrefix = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s%08x-", prefix, crc32.ChecksumIEEE([]byte(host)))
})

// Folder is a temporary folder that is in use.
type Folder struct {
	// Path is where files go. Only the user can read it.
	Path string

	lock *flock.Flock
}

// New sweeps parent and makes an empty folder in it. To rename a file into place, give the folder
// that the file is meant for; otherwise give os.TempDir().
func New(parent string) (*Folder, error) {
	Sweep(parent)
	for {
		root, err := os.MkdirTemp(parent, ownPrefix())
		if err != nil {
			return nil, err
		}
		f := &Folder{filepath.Join(root, filesName), flock.New(filepath.Join(root, lockName))}
		if !f.claim() {
			_ = f.Remove()
			continue
		}
		if err := os.Mkdir(f.Path, 0o700); err != nil {
			return nil, errors.Join(err, f.Remove())
		}
		return f, nil
	}
}

// claim locks a new folder. It fails if another process's sweep got there first.
func (f *Folder) claim() bool {
	held, err := f.lock.TryLock()
	if err != nil {
		// On a file system that has no locks, no sweep can take one either, and the folder is safe.
		return !errors.Is(err, fs.ErrNotExist)
	}
	_, err = os.Stat(f.lock.Path())
	return held && err == nil
}

// Remove removes the folder and all that it holds. It may be called again, and on nil.
func (f *Folder) Remove() error {
	if f == nil {
		return nil
	}
	// The files go before the lock, so that a sweep can finish what a kill interrupts.
	root := filepath.Dir(f.Path)
	_ = os.RemoveAll(f.Path)
	err := os.RemoveAll(root)
	_ = f.lock.Close()
	if err != nil {
		// Windows removes only what has been closed.
		return os.RemoveAll(root)
	}
	return nil
}

// Sweep removes the folders in parent whose process has ended. It leaves any that it may not remove.
func Sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !maySweep(entry) {
			continue
		}
		root := filepath.Join(parent, entry.Name())
		lock := flock.New(filepath.Join(root, lockName), flock.SetFlag(os.O_RDWR))
		held, err := lock.TryLock()
		if held {
			_ = (&Folder{filepath.Join(root, filesName), lock}).Remove()
		} else if errors.Is(err, fs.ErrNotExist) {
			// It was never locked, and so is empty.
			_ = os.Remove(root)
		}
	}
}

func maySweep(entry fs.DirEntry) bool {
	if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
		return false
	}
	if strings.HasPrefix(entry.Name(), ownPrefix()) {
		return true
	}
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > foreignAge
}
