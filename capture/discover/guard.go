package discover

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/internal/disk"
	"github.com/rejudge/rejudge/capture/run"
)

// CheckResultPath refuses to have a result written over a run's evidence, over a recording that one of
// the arguments names or holds, or over one of the other files, or rules in folders, that it is made from.
func CheckResultPath(path string, arguments, others []string) error {
	real := disk.RealPath(path)
	if owner := run.Owner(real); owner != "" {
		return fmt.Errorf("%s would be part of the run %s, which is never changed; choose another name", path, owner)
	}
	if !disk.IsFile(path) {
		return nil
	}
	isOther := slices.ContainsFunc(others, func(other string) bool {
		isRuleInIt := other != "" && filepath.Ext(real) == ".sql" && disk.RealPath(other) == filepath.Dir(real)
		return isRuleInIt || disk.RealPath(other) == real
	})
	holdsIt := func(argument string) bool { return holdsRecording(argument, path) }
	if isOther || importer.IsRecording(path) && slices.ContainsFunc(arguments, holdsIt) {
		return fmt.Errorf("%s is what is being read; choose another name for the result", path)
	}
	return nil
}

// holdsRecording reports whether an argument names the file of a recording, or a folder that it lies in.
func holdsRecording(argument, file string) bool {
	if argument == importer.Stdin {
		own, err := os.Stat(file)
		stdin, errStdin := os.Stdin.Stat()
		return err == nil && errStdin == nil && os.SameFile(own, stdin)
	}
	// An argument that is no path, such as a query, is for its command to judge.
	matches, _ := expand(argument)
	for _, path := range matches {
		if !disk.IsFolder(path) && Within(file, path) {
			return true
		}
		found, _ := Options{}.walkDown(path)
		if slices.ContainsFunc(found.recordings, func(r importer.Recording) bool { return Within(file, r.Path) }) {
			return true
		}
	}
	return false
}

// Within reports whether path is dir or lies below it.
func Within(path, dir string) bool {
	if path == importer.Stdin {
		return false
	}
	// A bind mount, or a file system that ignores case, gives one folder two real paths.
	own, errOwn := os.Stat(path)
	other, errOther := os.Stat(dir)
	if errOwn == nil && errOther == nil && os.SameFile(own, other) {
		return true
	}
	relative, err := filepath.Rel(disk.RealPath(dir), disk.RealPath(path))
	return err == nil && filepath.IsLocal(relative)
}

// IsFile reports whether path is a regular file. A look at the start of a pipe would use it up.
func IsFile(path string) bool { return disk.IsFile(path) }

// checkPermission refuses a file or folder that the user may not read.
func checkPermission(path string) error {
	file, err := os.Open(path)
	if err == nil {
		return file.Close()
	}
	if errors.Is(err, fs.ErrPermission) {
		return disk.ReadError(path, err)
	}
	return nil
}
