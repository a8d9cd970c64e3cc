package importer

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/capture/run"
)

// Found is what lies at or below a folder, in order, each once.
type Found struct {
	Runs       []string
	Recordings []Recording
	// Doubtful are empty or damaged files that may be all that is left of a run.
	Doubtful []string
	// JSON lists the sound .json files that are no recording, nor part of one.
	JSON []string
}

// Find goes down a folder. It follows links, and passes over hidden files and the insides of runs.
func Find(dir string) (Found, error) {
	w := walk{top: RealPath(dir), visited: map[string]bool{}}
	err := w.folder(dir, w.top)
	return w.Found, err
}

type walk struct {
	Found
	top     string
	visited map[string]bool
}

// folder is given a path as it was reached, and its RealPath. So is file.
func (w *walk) folder(dir, real string) error {
	if w.visited[real] {
		return nil
	}
	w.visited[real] = true
	if run.IsRun(dir) || isDamagedRun(dir) {
		w.Runs = append(w.Runs, dir)
		return nil
	}
	// The study's own folder is not a run's, and may hold the empty file that the shell has made for our output.
	isTop, before := real == w.top, len(w.Runs)+len(w.Recordings)
	// One stray file makes a folder look like a tool's, so the rest of it is looked at all the same.
	own, isRecording := detectFolder(dir)
	if isRecording {
		w.Recordings = append(w.Recordings, own)
	}
	next := len(w.Recordings)
	names, err := namesBeside(own, dir)
	if err != nil {
		return unreadable(dir, err)
	}
	var doubtful []string
	for _, name := range names {
		path := filepath.Join(dir, name)
		target := RealPath(path)
		switch info, err := os.Stat(path); {
		case err != nil:
			return err
		case w.reachedDirectly(target, filepath.Join(real, name)):
		case info.IsDir():
			if err := w.folder(path, target); err != nil {
				return err
			}
		case info.Mode().IsRegular() && !w.file(path, target, own):
			if strings.HasSuffix(name, "-wal") || dataFile().MatchString(name) && Unreadable(path) {
				doubtful = append(doubtful, path)
			} else if !isRecording && strings.EqualFold(filepath.Ext(name), ".json") {
				w.JSON = append(w.JSON, path)
			}
		}
	}
	if isRecording && len(w.Recordings) > next {
		return own.Ambiguous(w.Recordings[next].Path)
	}
	if isTop || len(w.Runs)+len(w.Recordings) > before {
		return nil
	}
	for _, path := range doubtful {
		if err := Forbidden(path); err != nil {
			return err
		}
	}
	w.Doubtful = append(w.Doubtful, doubtful...)
	return nil
}

// reachedDirectly is true of a link such as "latest", which must not give its name to what the walk
// comes to anyway. One that lies deeper than its target lays out the study, and does give the labels.
// own is where the entry would really be if it were no link.
func (w *walk) reachedDirectly(target, own string) bool {
	separator := string(filepath.Separator)
	if target == own || strings.Count(target, separator) < strings.Count(own, separator) {
		return false
	}
	for dir := target; dir != w.top; dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) || strings.HasPrefix(filepath.Base(dir), ".") || dir != target && run.IsRun(dir) {
			return false
		}
	}
	return true
}

// Ambiguous is the error for a run or another recording within the recording's folder.
func (r Recording) Ambiguous(within string) error {
	return fmt.Errorf("%s holds the files of a %s recording and also %s, which may be of the same traffic; name the files that you mean, or move one of the two",
		r.Path, r.Format, within)
}

// file reports whether path is a recording. RESTler writes its trace beside its logs, and both are of one run.
func (w *walk) file(path, real string, folder Recording) bool {
	r, ok := Detect(path)
	if ok && !w.visited[real] && (folder.Format != restlerName || r.Format != restlerTraceName) {
		w.visited[real], w.Recordings = true, append(w.Recordings, r)
	}
	return ok
}

// namesBeside lists a folder, but for hidden names and the files of the recording that it is.
func namesBeside(own Recording, dir string) (kept []string, err error) {
	err = eachName(dir, func(name string) bool {
		if !strings.HasPrefix(name, ".") && !own.holds(name) {
			kept = append(kept, name)
		}
		return true
	})
	slices.Sort(kept)
	return kept, err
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

func onlyRecording(dir string, from *format) (Recording, error) {
	if run.IsRun(dir) {
		return Recording{}, fmt.Errorf("%s is a run already; copy it with `rejudge export --format run`", dir)
	}
	all, err := Find(dir)
	if err != nil {
		return Recording{}, err
	}
	var found []Recording
	for _, r := range all.Recordings {
		if from == nil || r.Format == from.name {
			found = append(found, r)
		}
	}
	switch len(found) {
	case 0:
		if _, err := os.Stat(filepath.Join(dir, ReportAttachment)); err == nil {
			return Recording{}, fmt.Errorf("%s holds a report but no recording; RESTest writes run.sqlite only with --store", dir)
		}
		return Recording{}, fmt.Errorf("%s holds no recording in a format that rejudge reads", dir)
	case 1:
		return found[0], nil
	}
	return Recording{}, fmt.Errorf("%s holds %d recordings, such as %s and %s; name the one to import", dir, len(found), found[0].Path, found[1].Path)
}
