package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// Find lists the recordings at or below path, in order, each once. It follows links, and passes over
// runs and hidden folders.
func Find(path string) ([]Recording, error) { return find(path, map[string]bool{}) }

func find(path string, visited map[string]bool) (found []Recording, err error) {
	real := realPath(path)
	if visited[real] {
		return nil, nil
	}
	visited[real] = true
	if r, ok := Detect(path); ok {
		return []Recording{r}, nil
	} else if isFile(path) {
		return nil, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	for _, e := range entries {
		below := filepath.Join(path, e.Name())
		info, err := os.Stat(below)
		if err != nil || strings.HasPrefix(e.Name(), ".") || !info.Mode().IsRegular() && (!info.IsDir() || run.IsRun(below)) {
			continue
		}
		more, err := find(below, visited)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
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
	for _, r := range all {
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
