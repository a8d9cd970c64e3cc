package analyse

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/run"
)

// outline is enough of a run to tell whether a recording went into it.
type outline struct {
	run.Manifest
	folder    string
	labels    [3]string
	exchanges int64
	storedAt  time.Time
}

func outlineOf(dir string) (outline, error) {
	r, err := run.Open(dir)
	if err != nil {
		return outline{}, err
	}
	o := outline{r.Manifest, filepath.Dir(dir), pathLabels(dir), r.Len(), modified(filepath.Join(dir, run.ManifestName))}
	return o, r.Close()
}

func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// dropImported leaves out the recordings that the stored runs were made from, which would count twice.
func (w *walk) dropImported() error {
	if len(w.runs) == 0 || len(w.recordings) == 0 {
		return nil
	}
	byFile := map[string][]outline{}
	for _, in := range w.runs {
		o, err := outlineOf(in.Path)
		if err != nil {
			return err
		}
		for _, name := range o.Source.Files {
			byFile[name] = append(byFile[name], o)
		}
	}
	var kept []Input
	for _, in := range w.recordings {
		// A recording that is a folder goes by the names of the files in it.
		namesakes := slices.Clone(byFile[filepath.Base(in.Path)])
		entries, _ := os.ReadDir(in.Path)
		for _, entry := range entries {
			namesakes = append(namesakes, byFile[entry.Name()]...)
		}
		if imported, err := isImported(in.Path, namesakes); err != nil {
			return err
		} else if !imported {
			kept = append(kept, in)
		}
	}
	w.recordings = kept
	return nil
}

// isImported reports whether one of the runs made from a file of the same name was made from this
// recording. A manifest keeps only base names, and every repetition of a tool writes the same one.
// So the recording is read, unless the run is newer and lies beside it or has its API, tool and repetition.
func isImported(path string, namesakes []outline) (bool, error) {
	if len(namesakes) == 0 {
		return false, nil
	}
	isFile, labels := isRegular(path), pathLabels(path)
	for _, o := range namesakes {
		// What export --where wrote keeps the name of a recording that it does not stand for.
		if !o.Source.Excerpt && (!isFile || !modified(path).After(o.storedAt)) && (isFile && o.folder == filepath.Dir(path) || o.labels == labels) {
			return true, nil
		}
	}
	recording, err := outlineOfRecording(path)
	return slices.ContainsFunc(namesakes, recording.wentInto), err
}

// pathLabels are the API, tool and repetition that a path gives by itself.
func pathLabels(path string) [3]string {
	alone := []Input{{Path: path}}
	label(alone)
	labels := alone[0].Labels
	maps.Copy(labels, importer.Labels(path))
	return [3]string{labels["api"], labels["tool"], labels["repetition"]}
}

func (o outline) wentInto(stored outline) bool {
	if len(stored.Source.Files) > len(o.Source.Files) {
		return o.exchanges <= stored.exchanges && !o.StartedAt.Before(stored.StartedAt) && !o.EndedAt.After(stored.EndedAt)
	}
	return o.exchanges == stored.exchanges && o.StartedAt.Equal(stored.StartedAt) && o.EndedAt.Equal(stored.EndedAt)
}

func outlineOfRecording(path string) (o outline, err error) {
	scratch, err := os.MkdirTemp("", "rejudge-")
	if err != nil {
		return o, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	dir := filepath.Join(scratch, "run")
	if _, err := importer.Import(context.Background(), []string{path}, dir, importer.Options{Run: run.Options{Scratch: true}, Partial: true}); err != nil {
		return o, err
	}
	return outlineOf(dir)
}
