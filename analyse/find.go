package analyse

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/run"
)

// Input is a run or a recording to judge.
type Input struct {
	// Path is as the user gave it, or below a folder that they gave. "-" is standard input.
	Path      string
	Recording bool
	// Labels are those that the path gives, read as <api>/<tool>/<repetition>.
	Labels map[string]string
	// Doubtful is set on the first input of a study folder. It lists the files there that may be all
	// that is left of a run.
	Doubtful []string
}

// DoubtfulNote is what to say of a file in Doubtful.
const DoubtfulNote = "A file that is empty or damaged lies in a folder with no run or recording; if it was one, the study lacks that run"

// ErrNoRuns is what Find says of a folder with nothing to judge.
var ErrNoRuns = errors.New("is not a run, and holds no run or recording")

// Find lists the runs and recordings that paths, globs and study folders name, each once.
func Find(paths []string) (inputs []Input, err error) {
	seen := map[string]bool{}
	for _, pattern := range paths {
		matches := []string{pattern}
		if _, err := os.Stat(pattern); err != nil && pattern != "-" {
			if matches, _ = filepath.Glob(pattern); len(matches) == 0 {
				return nil, fmt.Errorf("%s: %w", pattern, errors.Unwrap(err))
			}
		}
		for _, path := range matches {
			found, err := under(path)
			if err != nil {
				return nil, err
			}
			for _, in := range found {
				if real := resolved(in.Path); !seen[real] {
					seen[real], inputs = true, append(inputs, in)
				}
			}
		}
	}
	label(inputs)
	return inputs, nil
}

// FindOne is Find for a command that takes a single run.
func FindOne(path string) (Input, error) {
	inputs, err := Find([]string{path})
	if err != nil {
		return Input{}, err
	}
	if len(inputs) > 1 {
		return Input{}, fmt.Errorf("%s holds %d runs; name one, such as %s", path, len(inputs), inputs[0].Path)
	}
	return inputs[0], nil
}

func resolved(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	full, _ := filepath.Abs(path)
	return full
}

func under(path string) ([]Input, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []Input{{Path: path, Recording: true}}, nil //nolint:nilerr // The importer says what is wrong with it.
	}
	w := walk{visited: map[string]bool{}}
	if err := w.folder(filepath.Clean(path)); err != nil {
		return nil, err
	}
	if err := w.dropImported(); err != nil {
		return nil, err
	}
	if len(w.runs)+len(w.recordings) == 0 {
		return nil, fmt.Errorf("%s %w", path, ErrNoRuns)
	}
	folders := map[string][]string{}
	for _, in := range w.recordings {
		if info, err := os.Stat(in.Path); err == nil && !info.IsDir() {
			folders[filepath.Dir(in.Path)] = append(folders[filepath.Dir(in.Path)], filepath.Base(in.Path))
		}
	}
	for _, in := range w.recordings {
		if names := folders[filepath.Dir(in.Path)]; len(names) > 1 {
			return nil, fmt.Errorf("%s holds several recordings (%s), which may be of the same traffic; name the files, or use a glob",
				filepath.Dir(in.Path), strings.Join(names, ", "))
		}
	}
	all := slices.Concat(w.runs, w.recordings)
	slices.SortFunc(all, func(a, b Input) int { return strings.Compare(a.Path, b.Path) })
	all[0].Doubtful = w.doubtful
	return all, nil
}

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
		case strings.HasSuffix(path, "-wal") || dataFile().MatchString(path) && importer.Unreadable(path):
			doubtful = append(doubtful, path)
		}
	}
	if !isTop && len(w.runs)+len(w.recordings) == before {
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

// extensions begin at the first dot that is not within a version, as in schemathesis-4.1.har.gz.
var extensions = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\.(\D.*)?$`) })

// label reads each path as <api>/<tool>/<repetition>. A file stands for its folder, unless it
// shares that with another input or is named by a number.
func label(inputs []Input) {
	inFolder := map[string]int{}
	for _, in := range inputs {
		inFolder[filepath.Dir(in.Path)]++
	}
	for i, in := range inputs {
		full, _ := filepath.Abs(in.Path)
		if info, err := os.Stat(in.Path); err != nil || !info.IsDir() {
			stem := extensions().ReplaceAllString(filepath.Base(full), "")
			if full = filepath.Dir(full); inFolder[filepath.Dir(in.Path)] > 1 || strings.Trim(stem, "0123456789") == "" {
				full = filepath.Join(full, stem)
			}
		}
		inputs[i].Labels = map[string]string{}
		for _, key := range []string{"repetition", "tool", "api"} {
			if parent := filepath.Dir(full); parent != full && in.Path != "-" {
				inputs[i].Labels[key], full = filepath.Base(full), parent
			}
		}
	}
}
