package analyse

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/rejudge/rejudge/analyse/internal/derived"
)

// settled is how old a change must be before the next is sure to get a later time, on any file system.
const settled = 2 * time.Second

// verify checks the run's files against their checksums, once.
func (r *Judged) verify() error {
	if r.verified {
		return nil
	}
	err := r.Run.Verify()
	r.verified = err == nil
	return err
}

// verifyIfTouched spares a run whose files have not changed since they were last verified, since
// reading them all takes longer than most queries. Facts are never derived on its word alone.
func (r *Judged) verifyIfTouched() error {
	var stamps strings.Builder
	stable := true
	err := filepath.WalkDir(r.Run.Dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			if err == nil && entry.Name() == derived.Folder {
				return fs.SkipDir
			}
			return err
		}
		stamp, changedAt, err := lastChange(path)
		stable = stable && time.Since(changedAt) > settled
		fmt.Fprintln(&stamps, entry.Name(), stamp)
		return err
	})
	if err != nil || !stable {
		return r.verify()
	}
	_, err = derived.Value(r.Cache, "verified", derived.Key(r.Run.Hash(), stamps.String()), func() (bool, error) { return true, r.verify() })
	return err
}
