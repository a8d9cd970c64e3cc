package study

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse"
)

// useDocument has the runs of an API judged against a document of its own.
func (s *study) useDocument(ctx context.Context, api, document string) (err error) {
	options := s.judge.Options
	options.Spec = document
	s.judges[api], err = analyse.NewJudge(ctx, options)
	return err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// findDocuments takes each API's document from the folder, if there is one, unless Specs names another.
func (s *study) findDocuments(ctx context.Context) error {
	if s.documents == "" {
		return nil
	}
	files, err := os.ReadDir(s.documents)
	if err != nil {
		return err
	}
	for _, e := range s.entries {
		// The document that a run was stored with no longer counts.
		e.Document = ""
		api := e.labels["api"]
		if api == "" {
			return fmt.Errorf("%s has no api label, by which to find its document in the folder %s", e.Path, s.documents)
		}
		if s.judges[api] != nil {
			continue
		}
		name, err := documentOf(api, files)
		if err != nil {
			return fmt.Errorf("the folder %s %w, or name its document with --api-spec %s=DOC", s.documents, err, api)
		}
		if err := s.useDocument(ctx, api, filepath.Join(s.documents, name)); err != nil {
			return err
		}
	}
	return nil
}

// documentOf returns the one file that has an API's name, in any case, and a document's ending.
func documentOf(api string, files []os.DirEntry) (string, error) {
	var found []string
	for _, file := range files {
		ending := filepath.Ext(file.Name())
		isDocument := slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(ending))
		if isDocument && strings.EqualFold(strings.TrimSuffix(file.Name(), ending), api) {
			found = append(found, file.Name())
		}
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("has no document for the API %q: if that is a tool, give --layout tool/api/repetition; "+
			"else add %[1]s.json or %[1]s.yaml", api)
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("has %s for the API %q: keep one", strings.Join(found, " and "), api)
}
