package importer

import (
	"fmt"
	"os"
	"path/filepath"
)

// Member is one run of a study that another tool recorded.
type Member struct {
	Path string
	// Dir is where its run belongs, as api/tool/repetition.
	Dir string
	API string
	// Document is the API's OpenAPI document, if it lies where RESTgym keeps it.
	Document string
}

// Study lists the runs of a RESTgym results tree, or of a folder of Web Fuzzing Dataset logs. It is
// nil for a path that is one recording, and for a folder whose recordings' names give no labels.
func Study(path string) ([]Member, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return nil, nil //nolint:nilerr // Import names the cause.
	}
	found, err := Find(path)
	if err != nil || len(found) == 1 && found[0].Path == path {
		return nil, err
	}
	var members []Member
	taken, unlabelled := map[string]string{}, ""
	for _, r := range found {
		labels := Labels(r.Path)
		dir := filepath.Join(labels["api"], labels["tool"], labels["repetition"])
		if labels == nil || !filepath.IsLocal(dir) {
			// A tool's own output under logs/ is inside a run's folder, and so is never seen here.
			unlabelled = r.Path
			continue
		}
		if other := taken[dir]; other != "" {
			return nil, fmt.Errorf("%s and %s have the same API, tool and repetition; import their folders apart", other, r.Path)
		}
		taken[dir] = r.Path
		members = append(members, Member{Path: r.Path, Dir: dir, API: labels["api"], Document: DocumentBeside(r.Path)})
	}
	if len(members) > 0 && unlabelled != "" {
		return nil, fmt.Errorf("%s holds a study and also %s, which is no part of it; move that away, or name a folder further down", path, unlabelled)
	}
	return members, nil
}

// DocumentBeside returns the document of a RESTgym run that still lies in its checkout, or "".
func DocumentBeside(path string) string {
	labels := Labels(path)
	if labels == nil {
		return ""
	}
	dir, _ := filepath.Abs(path)
	if databaseFiles[plainName(filepath.Base(dir))] != "" {
		dir = filepath.Dir(dir)
	}
	document := filepath.Join(dir, "..", "..", "..", "..", "apis", labels["api"], "specifications", labels["api"]+"-openapi.json")
	if _, err := os.Stat(document); err != nil {
		return ""
	}
	return document
}
