package importer

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// Recording is a file or a folder that Import stores as one run.
type Recording struct {
	Path   string
	Format string
	// files are the ones to read, unless the folder is read as a whole.
	files []string
}

// Detect reports whether path is one recording: a file, or the folder that RESTest, RESTgym, RESTler
// or CATS writes for a run. It reads only the start of a file. A pipe is not read, and so passes
// with no Format.
func Detect(path string) (Recording, bool) {
	info, err := os.Stat(path)
	switch {
	case path == Stdin || err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0:
		return Recording{Path: path, files: []string{path}}, true
	case err != nil:
		return Recording{}, false
	case info.IsDir():
		return detectFolder(path)
	}
	name := cmp.Or(formatOfContent(path), formatOfName(path))
	if name == "" {
		return Recording{}, false
	}
	return Recording{Path: path, Format: name, files: []string{path}}, true
}

func formatOfContent(path string) string {
	in, err := open(context.Background(), []string{path}, nil)
	if err != nil {
		return ""
	}
	defer in.close()
	head := in.peek(headSize)
	switch f := sniff(head); {
	case f == nil:
		return ""
	case f.name == restestName:
		return sniffDatabase(path, head)
	default:
		return f.name
	}
}

// formatOfName keeps a recording that is empty, unreadable or damaged at its start from dropping out
// of a study unseen. Importing it then says what is wrong.
func formatOfName(path string) string {
	name := plainName(strings.ToLower(path))
	for ending, format := range map[string]string{".har": harName, ".flows": flowsName, "__minlog.csv": wfdName} {
		if strings.HasSuffix(name, ending) {
			return format
		}
	}
	return ""
}

// Unreadable reports whether a file's start shows nothing of what it was: it cannot be opened or
// unpacked, or is empty or zeroed.
func Unreadable(path string) bool {
	if !isFile(path) {
		return false
	}
	in, err := open(context.Background(), []string{path}, nil)
	if err != nil {
		return true
	}
	defer in.close()
	head := in.peek(4 << 10)
	return len(head) == 0 || in.broken != nil || bytes.HasPrefix(head, zeroed)
}

// IsRecording reports whether Detect finds a recording at path.
func IsRecording(path string) bool {
	_, ok := Detect(path)
	return ok
}

func detectFolder(dir string) (Recording, bool) {
	// Merely opening a named pipe would use up its writer.
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return Recording{}, false
	}
	folder, err := os.Open(dir)
	if err != nil {
		return Recording{}, false
	}
	defer func() { _ = folder.Close() }()
	found := Recording{Path: dir}
	for {
		// A CATS folder may hold a million files, and any one of them settles it.
		names, _ := folder.Readdirnames(1024)
		if len(names) == 0 {
			if found.Format == "" && isRESTgymRun(dir) {
				return Recording{Path: dir, Format: restgymName, files: []string{filepath.Join(dir, "results.db")}}, true
			}
			return found, found.Format != ""
		}
		for _, name := range names {
			if _, isTest := catsNumber(name); isTest {
				if test, _ := Detect(filepath.Join(dir, name)); test.Format == catsName {
					return Recording{Path: dir, Format: catsName}, true
				}
			}
			if format := databaseFiles[plainName(name)]; format != "" {
				found.Format, found.files = format, []string{filepath.Join(dir, name)}
				if plainName(name) == name {
					return found, true
				}
			} else if _, _, isLog := restlerLogName(name); isLog && (found.Format == "" || found.Format == restlerName) {
				found.Format, found.files = restlerName, append(found.files, filepath.Join(dir, name))
			}
		}
	}
}

// isRESTgymRun is true even of a run that failed before it had a database.
func isRESTgymRun(dir string) bool {
	if !isFile(filepath.Join(dir, "started.txt")) || !strings.HasPrefix(filepath.Base(realPath(dir)), "run-") {
		return false
	}
	entries, _ := os.ReadDir(dir)
	return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		path := filepath.Join(dir, e.Name())
		return run.IsRun(path) || isFile(path) && IsRecording(path)
	})
}

var databaseFiles = map[string]string{"run.sqlite": restestName, "results.db": restgymName}

var packedEndings = []string{".gz", ".zst", ".bz2"}

// plainName is a file's name before it was compressed.
func plainName(name string) string {
	for _, ending := range packedEndings {
		name = strings.TrimSuffix(name, ending)
	}
	return name
}
