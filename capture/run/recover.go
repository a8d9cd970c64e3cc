package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/scratch"
	"github.com/rejudge/rejudge/capture/table"
)

// readJournals adds the exchanges that are not in a segment yet, as segments in a temporary folder,
// so that a reader of Parquet needs to know nothing of journals and the run is never written to.
func (r *Run) readJournals() error {
	files, err := openJournals(r.Dir, r.Len()+1)
	defer func() {
		for _, f := range files {
			_ = f.Close()
		}
	}()
	if err != nil {
		return err
	}
	if r.temporary, err = scratch.New(os.TempDir()); err != nil {
		return err
	}
	g := table.NewGroup(columns())
	into := folder{dir: r.temporary.Path, pending: r.temporary, fleeting: true}
	for _, in := range files {
		if want := journalPath(r.Dir, r.Len()+1); in.Name() != want {
			return fmt.Errorf("%s is damaged: the journal has no exchange %d; restore it from a copy", r.Dir, r.Len()+1)
		}
		torn, err := into.sealJournal(in, &r.Manifest, g)
		if err != nil {
			return err
		}
		r.Torn += torn
	}
	if r.Torn > 0 {
		gap := fmt.Sprintf("The last %d bytes of its journal are torn, and any exchange in them is lost.", r.Torn)
		r.Manifest.Source.Gaps = append(r.Manifest.Source.Gaps, gap)
	}
	return nil
}

// clearLeftovers removes what a killed recording left that is no part of the run: files that were half made
// and, if it was killed just after it had completed the run, its journal and the segments that it had replaced.
func (r *Run) clearLeftovers() {
	scratch.Sweep(r.Dir)
	journal := filepath.Join(r.Dir, journalDir)
	// Only a manifest with a checksum is trusted to say what may go.
	if r.Manifest.Journal || r.Manifest.Format < 2 {
		return
	}
	if _, err := os.Stat(journal); err != nil || beingWritten(r.Dir) {
		return
	}
	// With --force, another recording may have taken the folder since the manifest was read.
	if now, err := openManifest(r.Dir); err != nil || now.Manifest.Journal || now.Hash() != r.Hash() {
		return
	}
	entries, _ := os.ReadDir(filepath.Join(r.Dir, segmentsDir))
	for _, entry := range entries {
		if path := filepath.Join(r.Dir, segmentsDir, entry.Name()); !slices.Contains(r.SegmentPaths(), path) {
			_ = os.Remove(path)
		}
	}
	_ = os.RemoveAll(journal)
}

// openJournals opens the journal files from firstSeq on, in order. Once they are open, a capture
// that seals and removes them does no harm.
func openJournals(dir string, firstSeq int64) (files []*os.File, err error) {
	first := journalPath(dir, firstSeq)
	paths := []string{first}
	entries, err := os.ReadDir(filepath.Dir(first))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if path := filepath.Join(filepath.Dir(first), entry.Name()); path > first && strings.HasSuffix(path, ".journal") {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		in, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return files, missingJournal(path)
		} else if err != nil {
			return files, err
		}
		files = append(files, in)
	}
	return files, nil
}

// missingJournal is the path of a journal file that is lost, or was sealed a moment ago.
type missingJournal string

func (path missingJournal) Error() string {
	return string(path) + " is missing, and held the last exchanges of the run; restore it from a copy"
}
