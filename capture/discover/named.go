package discover

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/internal/disk"
)

// Member is one run of a study that another tool recorded.
type Member struct {
	Path string
	// Dir is where its run belongs, as api/tool/repetition.
	Dir string
	API string
}

// Study lists the runs of a RESTgym results tree or of a folder of Web Fuzzing Dataset logs, or those
// of them that are named one by one. It is nil for one recording, and when no name gives labels.
func Study(paths []string) ([]Member, error) {
	var found []importer.Recording
	for _, path := range paths {
		if !disk.IsFolder(path) {
			found = append(found, importer.Recording{Path: path})
			continue
		}
		below, err := Options{}.walkDown(path)
		if err != nil {
			return nil, err
		}
		below.dropIncidental()
		found = append(found, below.recordings...)
	}
	if len(found) == 1 && found[0].Path == paths[0] {
		return nil, nil
	}
	var members []Member
	taken, unlabelled := map[string]string{}, ""
	for _, r := range found {
		labels := NamedLabels(r.Path)
		dir := filepath.Join(labels["api"], labels["tool"], labels["repetition"])
		if labels == nil || !filepath.IsLocal(dir) {
			unlabelled = r.Path
			continue
		}
		if other := taken[dir]; other != "" {
			return nil, fmt.Errorf("%s and %s have the same API, tool and repetition; import their folders apart",
				other, r.Path)
		}
		taken[dir] = r.Path
		members = append(members, Member{Path: r.Path, Dir: dir, API: labels["api"]})
	}
	if len(members) > 0 && unlabelled != "" {
		return nil, fmt.Errorf("%s is no part of the study that %s belongs to; import them apart",
			unlabelled, members[0].Path)
	}
	return members, nil
}

// isControlRun is true of what the Web Fuzzing Dataset's studies record with no tool running, under the name
// "base": a log, a run made from one, or tests/base/<api>/<port>/report.json. Other studies may have
// a tool of that name.
func isControlRun(in Input) bool {
	const control = "base"
	switch {
	case in.Report:
		path, _ := filepath.Abs(in.Path)
		tool := filepath.Join(path, "..", "..", "..")
		return filepath.Base(tool) == control && filepath.Base(filepath.Dir(tool)) == "tests"
	case in.Recording:
		return in.found.Format == "wfd" && NamedLabels(in.Path)["tool"] == control
	}
	m, _ := manifestOf(in.Path)
	return m.Source.Format == "wfd" && m.Labels["tool"] == control
}

// DocumentBeside returns the document of a RESTgym run that still lies in its checkout, or "".
func DocumentBeside(path string) string {
	labels := NamedLabels(path)
	if labels == nil {
		return ""
	}
	dir, _ := filepath.Abs(path)
	if !disk.IsFolder(dir) {
		dir = filepath.Dir(dir)
	}
	checkout := filepath.Join(dir, "..", "..", "..", "..")
	document := filepath.Join(checkout, "apis", labels["api"], "specifications", labels["api"]+"-openapi.json")
	if _, err := os.Stat(document); err != nil {
		return ""
	}
	return document
}

// NamedLabels returns the api, tool and repetition that RESTgym puts in the names of its folders, and the
// Web Fuzzing Dataset in the names of its files. It is nil for other paths.
func NamedLabels(path string) map[string]string {
	label := func(api, tool, repetition string) map[string]string {
		return map[string]string{"api": api, "tool": tool, "repetition": repetition}
	}
	path, _ = filepath.Abs(path)
	name := importer.PlainName(filepath.Base(path))
	if parts := strings.Split(name, "__"); len(parts) == 4 && parts[3] == "minlog.csv" {
		return label(parts[0], parts[1], parts[2])
	}
	if name == "results.db" {
		path = filepath.Dir(path)
	} else if !importer.IsRESTgymFolder(path) {
		return nil
	}
	tool := filepath.Dir(path)
	api := filepath.Dir(tool)
	if strings.HasPrefix(filepath.Base(path), "run") || filepath.Base(filepath.Dir(api)) == "results" {
		return label(filepath.Base(api), filepath.Base(tool), filepath.Base(path))
	}
	return nil
}
