package analyse

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/run"
)

// outline is enough of a run to tell whether a recording went into it.
type outline struct {
	run.Manifest
	dir       string
	exchanges int64
	// These are worked out once, though a run is held against every recording of its name.
	labels func() [3]string
	marks  func() ([]byte, error)
}

// dropImported leaves one of each recording and the run that was made from it, which would count twice.
// That is the run, unless it lies within the recording's folder, whose path then gives the labels.
func dropImported(found *importer.Found) error {
	if len(found.Runs) == 0 || len(found.Recordings) == 0 {
		return nil
	}
	byFile := map[string][]outline{}
	for _, dir := range found.Runs {
		o, err := outlineOf(dir)
		if err != nil {
			return err
		}
		for _, name := range o.Source.Files {
			byFile[importer.PlainName(name)] = append(byFile[importer.PlainName(name)], o)
		}
	}
	var kept []importer.Recording
	for _, r := range found.Recordings {
		namesakes := map[string]outline{}
		for name := range r.Names {
			for _, o := range byFile[importer.PlainName(name)] {
				namesakes[o.dir] = o
			}
		}
		made, err := madeFrom(r, slices.Collect(maps.Values(namesakes)))
		if err != nil {
			return err
		}
		stands := true
		for _, o := range made {
			if importer.Within(o.dir, r.Path) {
				found.Runs = slices.DeleteFunc(found.Runs, func(dir string) bool { return dir == o.dir })
			} else {
				stands = false
			}
		}
		if stands {
			kept = append(kept, r)
		}
	}
	found.Recordings = kept
	return nil
}

func outlineOf(dir string) (outline, error) {
	r, err := run.Open(dir)
	if err != nil {
		return outline{}, err
	}
	labels := sync.OnceValue(func() [3]string { return pathLabels(dir) })
	marks := sync.OnceValues(func() ([]byte, error) { return marksOf(dir) })
	return outline{r.Manifest, dir, r.Len(), labels, marks}, r.Close()
}

// madeFrom picks the runs that a recording went into, from those made from a file of its name. A
// manifest keeps only base names, and every repetition of a tool writes the same one. So the recording
// is read, unless a run leaves no doubt.
func madeFrom(r importer.Recording, namesakes []outline) (made []outline, err error) {
	if len(namesakes) == 0 {
		return nil, nil
	}
	size, isFile, labels := r.Size(), importer.IsFile(r.Path), pathLabels(r.Path)
	for _, o := range namesakes {
		// An archive may give all its files one time, so the place counts too.
		if (size > 0 && size == o.Imported.Bytes || r.IsMoreThan(o.Source)) &&
			(isFile && filepath.Dir(o.dir) == filepath.Dir(r.Path) || o.labels() == labels) {
			made = append(made, o)
		}
	}
	if len(made) > 0 {
		return made, nil
	}
	return readAndMatch(r.Path, namesakes)
}

// pathLabels are the API, tool and repetition that a path gives by itself.
func pathLabels(path string) [3]string {
	alone := []Input{{Path: path}}
	label(alone)
	labels := alone[0].Labels
	maps.Copy(labels, importer.Labels(path))
	return [3]string{labels["api"], labels["tool"], labels["repetition"]}
}

func readAndMatch(path string, namesakes []outline) (made []outline, err error) {
	scratch, err := os.MkdirTemp("", "rejudge-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	dir := filepath.Join(scratch, "run")
	if _, err := importer.Import(context.Background(), []string{path}, dir, importer.Options{Run: run.Options{Scratch: true}, Partial: true}); err != nil {
		return nil, err
	}
	own, err := outlineOf(dir)
	if err != nil {
		return nil, err
	}
	for _, o := range namesakes {
		if holds, err := o.holds(own); err != nil {
			return nil, err
		} else if holds {
			made = append(made, o)
		}
	}
	return made, nil
}

// holds reports whether the run has a recording's exchanges in a row: as all of its own or, if it was
// merged from more files, as some of them.
func (o outline) holds(recording outline) (bool, error) {
	merged := len(o.Source.Files) > len(recording.Source.Files)
	if recording.exchanges > o.exchanges || !merged && recording.exchanges < o.exchanges ||
		!recording.StartedAt.IsZero() && (recording.StartedAt.Before(o.StartedAt) || recording.EndedAt.After(o.EndedAt)) {
		return false, nil
	}
	part, err := recording.marks()
	if err != nil {
		return false, err
	}
	whole, err := o.marks()
	return bytes.Contains(whole, part), err
}

// marksOf gives four bytes for each exchange, from its times, method and status. Masking can change a
// path, so that counts only where there are no times to go by.
func marksOf(dir string) (all []byte, err error) {
	r, err := run.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	var text []byte
	for x, err := range r.All("seq", "sent_at", "elapsed_nanos", "method", "target", "status") {
		if err != nil {
			return nil, err
		}
		var path string
		if x.SentAt.IsZero() && !x.Timed {
			path = x.Target[:strings.IndexAny(x.Target+"?", "?;#")]
		}
		text = fmt.Append(text[:0], x.SentAt.UnixMicro(), int64(x.Elapsed), x.Status, x.Method, path)
		all = binary.LittleEndian.AppendUint32(all, crc32.ChecksumIEEE(text))
	}
	return all, nil
}
