package analyse

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/importer"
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

// Find lists the runs and recordings that paths, globs and study folders name, each once.
func Find(paths []string) (inputs []Input, err error) {
	seen := map[string]int{}
	for _, pattern := range paths {
		matches, err := Expand(pattern)
		if err != nil {
			return nil, err
		}
		for _, path := range matches {
			found, err := under(path)
			if err != nil {
				return nil, err
			}
			for _, in := range found {
				real := importer.RealPath(in.Path)
				if at, known := seen[real]; !known {
					seen[real], inputs = len(inputs), append(inputs, in)
				} else if filepath.Base(in.Path) == filepath.Base(real) && filepath.Base(inputs[at].Path) != filepath.Base(real) {
					// A link such as "latest" would give the wrong labels.
					inputs[at].Path = in.Path
				}
			}
		}
	}
	label(inputs)
	return inputs, nil
}

// Expand returns a path that exists or, failing that, what it matches as a glob.
func Expand(pattern string) ([]string, error) {
	_, missing := os.Stat(pattern)
	if missing == nil || pattern == importer.Stdin {
		return []string{pattern}, nil
	}
	// Glob passes over a folder that it may not read, and a whole tool could be in it.
	for part := pattern; strings.ContainsAny(part, "*?["); part = filepath.Dir(part) {
		folders, _ := filepath.Glob(filepath.Dir(part))
		for _, folder := range folders {
			if info, err := os.Stat(folder); err == nil && info.IsDir() {
				if err := importer.Forbidden(folder); err != nil {
					return nil, err
				}
			}
		}
	}
	matches, _ := filepath.Glob(pattern)
	if len(matches) == 0 {
		return nil, fmt.Errorf("%s: %w", pattern, errors.Unwrap(missing))
	}
	return matches, nil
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

func under(path string) (inputs []Input, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []Input{{Path: path, Recording: true}}, nil //nolint:nilerr // The importer says what is wrong with it.
	}
	found, err := Survey(path)
	if err != nil {
		return nil, err
	}
	for _, dir := range found.Runs {
		inputs = append(inputs, Input{Path: dir})
	}
	for _, r := range found.Recordings {
		inputs = append(inputs, Input{Path: r.Path, Recording: true})
	}
	if len(inputs) == 0 {
		return nil, fmt.Errorf("%s is not a run, and holds no run or recording", path)
	}
	slices.SortFunc(inputs, func(a, b Input) int { return strings.Compare(a.Path, b.Path) })
	inputs[0].Doubtful = found.Doubtful
	return inputs, nil
}

// Survey lists what a study folder holds, with no traffic in it twice.
func Survey(dir string) (importer.Found, error) {
	found, err := importer.Find(filepath.Clean(dir))
	if err == nil {
		err = dropImported(&found)
	}
	if err == nil {
		err = ambiguity(found)
	}
	return found, err
}

// ambiguity refuses what may be of the same traffic: several recordings in one folder, or a run within
// a folder that is itself a recording.
func ambiguity(found importer.Found) error {
	files, folders := map[string][]string{}, map[string]importer.Recording{}
	for _, r := range found.Recordings {
		if importer.IsFile(r.Path) {
			files[filepath.Dir(r.Path)] = append(files[filepath.Dir(r.Path)], filepath.Base(r.Path))
		} else {
			folders[r.Path] = r
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(files)) {
		if names := files[dir]; len(names) > 1 {
			return fmt.Errorf("%s holds several recordings (%s), which may be of the same traffic; name the files, or use a glob", dir, strings.Join(names, ", "))
		}
	}
	for _, path := range found.Runs {
		for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if r, isRecording := folders[filepath.Dir(dir)]; isRecording {
				return r.Ambiguous(path)
			}
		}
	}
	return nil
}
