package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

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
	if r.temporary, err = os.MkdirTemp("", "rejudge-journal-"); err != nil {
		return err
	}
	g := table.NewGroup(columns())
	for _, in := range files {
		if want := journalPath(r.Dir, r.Len()+1); in.Name() != want {
			return fmt.Errorf("%s is damaged: the journal has no exchange %d; restore it from a copy", r.Dir, r.Len()+1)
		}
		if err := (folder{r.temporary, true}).sealJournal(in, &r.Manifest, g); err != nil {
			return err
		}
	}
	return nil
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
