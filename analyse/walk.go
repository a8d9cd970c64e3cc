package analyse

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/run"
)

// walk goes down a study folder, following links.
type walk struct {
	runs, recordings []Input
	doubtful         []string
	visited          map[string]bool
}

func (w *walk) folder(dir string) error {
	real := resolved(dir)
	if w.visited[real] {
		return nil
	}
	w.visited[real] = true
	switch {
	case run.IsRun(dir) || isDamagedRun(dir):
		w.runs = append(w.runs, Input{Path: dir})
		return nil
	case importer.IsRecording(dir):
		w.recordings = append(w.recordings, Input{Path: dir, Recording: true})
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var doubtful []string
	// The study's own folder is not a run's, and may hold the empty file that the shell has made for our output.
	isTop, before := len(w.visited) == 1, len(w.runs)+len(w.recordings)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case err != nil:
			return err
		case info.IsDir():
			if err := w.folder(path); err != nil {
				return err
			}
		case info.Mode().IsRegular() && importer.IsRecording(path):
			w.recordings = append(w.recordings, Input{Path: path, Recording: true})
		case info.Mode().IsRegular() && strings.HasSuffix(path, "-wal") || dataFile().MatchString(path) && importer.Unreadable(path):
			doubtful = append(doubtful, path)
		}
	}
	if !isTop && len(w.runs)+len(w.recordings) == before {
		for _, path := range doubtful {
			if err := forbidden(path); err != nil {
				return err
			}
		}
		w.doubtful = append(w.doubtful, doubtful...)
	}
	return nil
}

var dataFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\.(json|ndjson|jsonl|ya?ml|csv|db|sqlite|mitm)(\.gz|\.zst|\.bz2)?$`)
})

// isDamagedRun keeps a run that has lost its manifest or its segments from dropping out of a study unseen.
func isDamagedRun(dir string) bool {
	if segments, _ := fs.Glob(os.DirFS(dir), "segments/*.parquet"); len(segments) > 0 {
		return true
	}
	r, err := run.Open(dir)
	if err != nil {
		return false
	}
	defer func() { _ = r.Close() }()
	return r.Manifest.Source.Format != ""
}
