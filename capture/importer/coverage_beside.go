package importer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/codecoverage"
	"github.com/rejudge/rejudge/capture/internal/disk"
	"github.com/rejudge/rejudge/capture/run"
)

// CodeCoverageBeside reads the report that lies beside a recording, which may go on in further files.
// A report that nobody named is no reason to refuse the recording, so what is wrong with it is a gap.
func CodeCoverageBeside(files ...string) (samples []codecoverage.Sample, gaps []string) {
	recording := filepath.Clean(files[0])
	dir := filepath.Dir(recording)
	path := firstFile(dir, reportNamesFor(recording))
	if path == "" {
		path = firstFile(dir, []string{"jacoco.xml", "jacoco.csv", "lcov.info"})
		if path == "" {
			return nil, nil
		}
		if other := otherSubject(dir, files); other != "" {
			why := fmt.Sprintf("is not used, since it may be about %s; name it after its recording", other)
			return nil, []string{codecoverage.Gap(filepath.Base(path), why)}
		}
	}
	sample, err := codecoverage.Read(path)
	if err != nil {
		why := fmt.Sprintf("could not be read: %v", errors.Unwrap(err))
		return nil, []string{codecoverage.Gap(filepath.Base(path), why)}
	}
	return []codecoverage.Sample{sample}, nil
}

// reportNamesFor lists the names that say which recording a report is about.
func reportNamesFor(recording string) (names []string) {
	stem := PlainName(filepath.Base(recording))
	stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	stem = strings.TrimSuffix(stem, "__minlog")
	for _, ending := range []string{"__jacoco.csv", "__jacoco.xml", ".jacoco.csv", ".jacoco.xml", ".lcov"} {
		names = append(names, stem+ending)
	}
	return names
}

func firstFile(dir string, names []string) string {
	for _, name := range names {
		if path := filepath.Join(dir, name); disk.IsFile(path) {
			return path
		}
	}
	return ""
}

// buildFiles mark a project's own folder, where a report is likely to come from unit tests.
var buildFiles = []string{
	"pom.xml", "build.gradle", "build.gradle.kts", "package.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml",
}

// otherSubject names what else a report in the folder of a recording's files may be about, if anything.
func otherSubject(dir string, files []string) string {
	if firstFile(dir, buildFiles) != "" {
		return "the project's unit tests"
	}
	return anotherRecording(dir, files)
}

// anotherRecording names a recording or a run in a folder that has other traffic than the files, if there is one.
func anotherRecording(dir string, files []string) string {
	own, _ := Detect(files[0])
	var ownNames []string
	for _, file := range files {
		ownNames = append(ownNames, PlainName(filepath.Base(file)))
	}
	for _, name := range namesNearby(dir, ownNames) {
		if hasOtherTraffic(filepath.Join(dir, name), own, ownNames) {
			return filepath.ToSlash(name)
		}
	}
	return ""
}

// namesNearby lists what is in a folder and in its folders, but for the recording's own files.
// It goes no deeper, since a project's folder may hold a great many.
func namesNearby(dir string, ownNames []string) (names []string) {
	for _, name := range visibleNames(dir) {
		if slices.Contains(ownNames, PlainName(name)) {
			continue
		}
		names = append(names, name)
		path := filepath.Join(dir, name)
		if !disk.IsFolder(path) || run.IsRun(path) {
			continue
		}
		for _, inner := range visibleNames(path) {
			names = append(names, filepath.Join(name, inner))
		}
	}
	return names
}

func visibleNames(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}

// hasOtherTraffic takes a server's log or the like, beside a real recording, to be of the same traffic.
func hasOtherTraffic(path string, own Recording, ownNames []string) bool {
	if run.IsRun(path) {
		return !wasMadeFrom(path, ownNames)
	}
	other, isRecording := Detect(path)
	// A pipe passes for a recording of no format.
	if !isRecording || other.Format == "" {
		return false
	}
	return !other.IsIncidental() || own.IsIncidental()
}

func wasMadeFrom(dir string, names []string) bool {
	r, err := run.Open(dir)
	if err != nil {
		return false
	}
	defer func() { _ = r.Close() }()
	return slices.ContainsFunc(r.Manifest.Source.Files, func(file string) bool {
		return slices.Contains(names, PlainName(file))
	})
}
