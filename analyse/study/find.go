package study

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/migrate"
)

// find lists the study's entries, with the labels and documents that can be known without judging them.
func (s *study) find(patterns []string, from *catalogue.Catalogue) error {
	var paths []string
	for _, pattern := range patterns {
		matches, err := analyse.Expand(pattern)
		if err != nil {
			return err
		}
		for _, path := range matches {
			found, err := s.under(path)
			if err != nil {
				return err
			}
			paths = append(paths, found...)
		}
	}
	// Labels from a path depend on what else is in its folder, so all are labelled together.
	inputs, err := analyse.Find(paths)
	if err != nil {
		return err
	}
	for _, in := range inputs {
		if err := s.enter(in, from); err != nil {
			return err
		}
	}
	if len(s.entries) < 2 {
		return fmt.Errorf("%s is a single run, and a comparison takes two or more; `rejudge analyse` reports on one", inputs[0].Path)
	}
	return nil
}

// under lists the runs, recordings and reports at or below a path.
func (s *study) under(path string) (paths []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // analyse.Find says what is wrong with it.
	}
	inputs, findErr := analyse.Find([]string{path})
	if findErr != nil && !errors.Is(findErr, analyse.ErrNoRuns) {
		return nil, findErr
	}
	isInput, holdsInput := map[string]bool{}, map[string]bool{}
	for _, in := range inputs {
		paths, isInput[in.Path] = append(paths, in.Path), true
		for _, doubtful := range in.Doubtful {
			s.notes.add(analyse.DoubtfulNote, doubtful)
		}
		for dir := filepath.Dir(in.Path); !holdsInput[dir]; dir = filepath.Dir(dir) {
			holdsInput[dir] = true
		}
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		full := filepath.Join(path, name)
		hidden := err == nil && name != "." && strings.HasPrefix(entry.Name(), ".")
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case entry.IsDir() && (isInput[full] || hidden):
			return fs.SkipDir
		case entry.IsDir() || isInput[full] || hidden || !strings.EqualFold(filepath.Ext(name), ".json"):
		case len(inputs) == 0 && filepath.Dir(name) != "." && importer.Unreadable(full):
			s.notes.add(analyse.DoubtfulNote, full)
		case !migrate.IsReport(full):
		case holdsInput[filepath.Dir(full)]:
			s.notes.add("A report that lies beside runs is taken to be about them, and is left out unless it is named", full)
		default:
			paths = append(paths, full)
		}
		return nil
	})
	if err == nil && len(paths) == 0 {
		err = findErr
	}
	return paths, err
}

func (s *study) enter(in analyse.Input, from *catalogue.Catalogue) error {
	e := &entry{input: in, labels: maps.Clone(in.Labels)}
	e.Path = in.Path
	// Reading the start of a pipe would lose it.
	switch info, err := os.Stat(in.Path); {
	case err == nil && info.Mode().IsRegular() && migrate.IsReport(in.Path):
		return s.enterClaims(e, from)
	case in.Recording:
		maps.Copy(e.labels, importer.Labels(in.Path))
	default:
		r, err := run.Open(in.Path)
		if err != nil {
			return err
		}
		maps.Copy(e.labels, r.Manifest.Labels)
		if e.ownDocument = r.DocumentHash(); s.Judging.Spec == "" && s.Specs[e.labels["api"]] == "" {
			e.Document = e.ownDocument
		}
		if err := r.Close(); err != nil {
			return err
		}
	}
	s.entries = append(s.entries, e)
	return nil
}

// byAPI divides entries among the APIs, keeping their order.
func (s *study) byAPI(api string) []*entry {
	return slices.DeleteFunc(slices.Clone(s.entries), func(e *entry) bool { return e.API != api })
}
