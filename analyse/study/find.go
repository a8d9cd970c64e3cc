package study

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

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
	found, err := analyse.Survey(path)
	if err != nil {
		return nil, err
	}
	for _, doubtful := range found.Doubtful {
		s.notes.add(analyse.DoubtfulNote, doubtful)
	}
	paths = found.Runs
	for _, r := range found.Recordings {
		paths = append(paths, r.Path)
	}
	slices.Sort(paths)
	holdsInput := map[string]bool{}
	for _, input := range paths {
		for dir := filepath.Dir(input); !holdsInput[dir]; dir = filepath.Dir(dir) {
			holdsInput[dir] = true
		}
	}
	for _, file := range found.JSON {
		switch {
		case !migrate.IsReport(file):
		case holdsInput[filepath.Dir(file)]:
			s.notes.add("A report that lies beside runs is taken to be about them, and is left out unless it is named", file)
		default:
			paths = append(paths, file)
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s is not a run, and holds no run, recording or report", path)
	}
	return paths, nil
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
