package run

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// fingerprintsPath lies among the journal's files, and is removed with them.
func fingerprintsPath(dir string) string { return filepath.Join(dir, journalDir, "learnt") }

// CreateFingerprints starts the file in which masking notes the tokens that it has learnt. Close it
// before the run.
func (w *LiveWriter) CreateFingerprints() (*os.File, error) {
	return os.OpenFile(fingerprintsPath(w.folder.dir), os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
}

// Fingerprints reads that file. Only a run that is being recorded, or was killed, has one.
func (r *Run) Fingerprints() ([]byte, error) {
	text, err := os.ReadFile(fingerprintsPath(r.Dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}
