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
func (o Options) walkDown(dir string) (contents, error) {
	w := walk{top: disk.RealPath(dir), visited: map[string]bool{}, repetitions: o.Comparing}
	err := w.folder(dir, w.top)
	return w.contents, err
}

type walk struct {
	contents
	top         string
	visited     map[string]bool
	repetitions bool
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
	next, runsBefore := len(w.recordings), len(w.runs)
	names, err := namesBeside(own, dir)
	if err != nil {
		return disk.ReadError(dir, err)
	}
	var remains []string
	for _, name := range names {
		path := filepath.Join(dir, name)
		direct := filepath.Join(real, name)
		target, info, err := follow(path, direct)
		switch {
		case err != nil:
			return err
		case w.reachedDirectly(target, direct):
		case name == importer.WireMockBodies:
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
	if isRecording {
		// A tool's own folder may hold a server's log and the like too.
		others := slices.DeleteFunc(w.recordings[next:], importer.Recording.IsIncidental)
		w.recordings = w.recordings[:next+len(others)]
		if len(others) > 0 {
			return holdsAnother(own, others[0].Path)
		}
	}
	if w.joinSuite(dir, next, len(w.runs) > runsBefore) {
		w.remains = append(w.remains, remains...)
		return nil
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

// follow says where an entry of a folder really is, and what it is. direct is where it would be if it were no
// link. A suite has thousands of plain files, and RealPath asks the system about every folder above each.
func follow(path, direct string) (target string, info fs.FileInfo, err error) {
	info, err = os.Lstat(path)
	if err == nil && info.Mode().IsRegular() {
		return direct, info, nil
	}
	info, err = os.Stat(path)
	return disk.RealPath(path), info, err
}

// joinSuite makes one recording of those from an index on, if they are the files of a test suite. With runs
// in the folder, it may be a study, so only files that lie in the folder itself make it a suite's.
func (w *walk) joinSuite(dir string, from int, holdsRuns bool) bool {
	members := w.recordings[from:]
	isOwnFile := func(r importer.Recording) bool { return filepath.Dir(r.Path) == dir && disk.IsFile(r.Path) }
	if len(members) < 2 || holdsRuns && !slices.ContainsFunc(members, isOwnFile) {
		return false
	}
	isRepetition := func(r importer.Recording) bool {
		below, _ := filepath.Rel(dir, r.Path)
		return slices.ContainsFunc(strings.Split(below, string(filepath.Separator)), repetitionName.MatchString)
	}
	if w.repetitions && slices.ContainsFunc(members, isRepetition) {
		return false
	}
	suite, isSuite := importer.JoinSuite(dir, members)
	if isSuite {
		w.recordings = append(w.recordings[:from], suite)
	}
	return isSuite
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
// Any other path is returned as it is. note is told of each file that is left out.
func Recording(path, format string, note func(Note)) (importer.Recording, error) {
	var none importer.Recording
	if !disk.IsFolder(path) {
		return importer.Recording{Path: path}, nil
	}
	if run.IsRun(path) {
		return none, fmt.Errorf("%s is a run already; copy it with `rejudge export --format run`", path)
	}
	all, err := Options{}.walkDown(filepath.Clean(path))
	if err != nil {
		return none, err
	}
	all.runs = nil
	all.recordings = slices.DeleteFunc(all.recordings, func(r importer.Recording) bool {
		return format != "" && r.Format != format
	})
	for _, dropped := range all.dropIncidental() {
		note(Note{incidentalNote, dropped})
	}
	switch found := all.recordings; {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		if suite, isSuite := importer.JoinSuite(path, found); isSuite {
			return suite, nil
		}
		return none, fmt.Errorf("%s holds %d recordings, such as %s and %s; name the one to import",
			path, len(found), found[0].Path, found[1].Path)
	case disk.IsFile(filepath.Join(path, importer.ReportAttachment)):
		return none, fmt.Errorf("%s holds a report but no recording; RESTest writes run.sqlite only with --store", path)
	}
	return none, fmt.Errorf("%s holds no recording in a format that rejudge reads", path)
}
