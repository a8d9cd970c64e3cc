package discover

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/internal/disk"
	"github.com/rejudge/rejudge/capture/run"
)

// contents is what lies at or below a folder, in order, each once.
type contents struct {
	runs       []string
	recordings []importer.Recording
	// remains are empty or damaged files that may be all that is left of a run.
	remains []string
	// otherJSON lists the sound .json files that are no recording, nor part of one.
	otherJSON []string
}

// walkDown follows links, and passes over hidden files and the insides of runs.
func walkDown(dir string) (contents, error) {
	w := walk{top: disk.RealPath(dir), visited: map[string]bool{}}
	err := w.folder(dir, w.top)
	return w.contents, err
}

type walk struct {
	contents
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
		w.runs = append(w.runs, dir)
		return nil
	}
	// The study's own folder is not a run's, and may hold the empty file that the shell has made for our output.
	isTop, before := real == w.top, len(w.runs)+len(w.recordings)
	// One stray file makes a folder look like a tool's, so the rest of it is looked at all the same.
	own, isRecording := importer.Detect(dir)
	if isRecording {
		w.recordings = append(w.recordings, own)
	}
	next := len(w.recordings)
	names, err := namesBeside(own, dir)
	if err != nil {
		return disk.ReadError(dir, err)
	}
	var remains []string
	for _, name := range names {
		path := filepath.Join(dir, name)
		target := disk.RealPath(path)
		switch info, err := os.Stat(path); {
		case err != nil:
			return err
		case w.reachedDirectly(target, filepath.Join(real, name)):
		case info.IsDir():
			if err := w.folder(path, target); err != nil {
				return err
			}
		case info.Mode().IsRegular() && !w.file(path, target, own):
			if strings.HasSuffix(name, "-wal") || dataFile.MatchString(name) && importer.IsBlank(path) {
				remains = append(remains, path)
			} else if !isRecording && strings.EqualFold(filepath.Ext(name), ".json") {
				w.otherJSON = append(w.otherJSON, path)
			}
		}
	}
	if isRecording && len(w.recordings) > next {
		return holdsAnother(own, w.recordings[next].Path)
	}
	if isTop || len(w.runs)+len(w.recordings) > before {
		return nil
	}
	for _, path := range remains {
		if err := checkPermission(path); err != nil {
			return err
		}
	}
	w.remains = append(w.remains, remains...)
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

// holdsAnother is the error for a run or another recording within a recording's folder.
func holdsAnother(r importer.Recording, within string) error {
	return fmt.Errorf("%s holds the files of a %s recording and also %s, which may be of the same traffic; "+
		"name the files that you mean, or move one of the two", r.Path, r.Format, within)
}

// file reports whether path is a recording.
func (w *walk) file(path, real string, folder importer.Recording) bool {
	r, ok := importer.Detect(path)
	if ok && !w.visited[real] && !folder.Covers(r) {
		w.visited[real], w.recordings = true, append(w.recordings, r)
	}
	return ok
}

// namesBeside lists a folder, but for hidden names and the files of the recording that it is.
func namesBeside(own importer.Recording, dir string) (kept []string, err error) {
	err = disk.EachName(dir, func(name string) bool {
		if !strings.HasPrefix(name, ".") && !own.Holds(name) {
			kept = append(kept, name)
		}
		return true
	})
	slices.Sort(kept)
	return kept, err
}

var dataFile = regexp.MustCompile(`(?i)\.(json|ndjson|jsonl|ya?ml|csv|db|sqlite|mitm)(\.gz|\.zst|\.bz2)?$`)

// isDamagedRun keeps a run that has lost its manifest or its segments from dropping out of a study unseen.
func isDamagedRun(dir string) bool {
	if segments, _ := fs.Glob(os.DirFS(dir), "segments/*.parquet"); len(segments) > 0 {
		return true
	}
	m, err := manifestOf(dir)
	return err == nil && m.Source.Format != ""
}

// Recording returns the one recording that a folder is or holds, in the given format unless that is "".
// Any other path is returned as it is.
func Recording(path, format string) (string, error) {
	if !disk.IsFolder(path) {
		return path, nil
	}
	if run.IsRun(path) {
		return "", fmt.Errorf("%s is a run already; copy it with `rejudge export --format run`", path)
	}
	all, err := walkDown(path)
	if err != nil {
		return "", err
	}
	found := slices.DeleteFunc(all.recordings, func(r importer.Recording) bool { return format != "" && r.Format != format })
	switch {
	case len(found) == 1:
		return found[0].Path, nil
	case len(found) > 1:
		return "", fmt.Errorf("%s holds %d recordings, such as %s and %s; name the one to import",
			path, len(found), found[0].Path, found[1].Path)
	case disk.IsFile(filepath.Join(path, importer.ReportAttachment)):
		return "", fmt.Errorf("%s holds a report but no recording; RESTest writes run.sqlite only with --store", path)
	}
	return "", fmt.Errorf("%s holds no recording in a format that rejudge reads", path)
}
