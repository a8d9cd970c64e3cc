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
	"sync"

	"github.com/rejudge/rejudge/capture/internal/disk"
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

// idleHeads spares a folder of small files a large buffer for each.
var idleHeads = sync.Pool{New: func() any { return new([headSize]byte) }}

func formatOfContent(path string) string {
	in, err := open(context.Background(), []string{path}, nil)
	if err != nil {
		return ""
	}
	defer in.close()
	room := idleHeads.Get().(*[headSize]byte)
	defer idleHeads.Put(room)
	head := in.extend(room[:0], headSize)
	switch f := sniff(head); {
	case f == nil:
		return ""
	case f.name == restestName:
		return sniffDatabase(path, head)
	case f.name == playwrightName && !isPlaywrightZip(path):
		return ""
	default:
		return f.name
	}
}

// formatOfName keeps a recording that is empty, unreadable or damaged at its start from dropping out
// of a study unseen. Importing it then says what is wrong.
func formatOfName(path string) string {
	name := PlainName(strings.ToLower(path))
	for ending, format := range map[string]string{".har": harName, ".flows": flowsName, "__minlog.csv": wfdName} {
		if strings.HasSuffix(name, ending) {
			return format
		}
	}
	return ""
}

// IsBlank reports whether a file's start shows nothing of what it was: it cannot be opened or
// unpacked, or is empty or zeroed.
func IsBlank(path string) bool {
	if !disk.IsFile(path) {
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

// Names lists those that a run made from the recording, or from some of its files, may have in its Source.Files.
func (r Recording) Names() []string {
	names := []string{filepath.Base(r.Path), filepath.Base(disk.RealPath(r.Path))}
	for _, path := range r.files {
		names = append(names, filepath.Base(path))
	}
	return names
}

// Covers reports whether a file in the recording's folder shows the same traffic, as RESTler's trace does.
func (r Recording) Covers(file Recording) bool {
	return r.Format == restlerName && file.Format == restlerTraceName
}

// IsIncidental reports whether files of the recording's format often lie beside a study's real recordings.
func (r Recording) IsIncidental() bool {
	f := mustFormat(r.Format)
	return f != nil && f.incidental
}

// Size is 0 for a pipe, and for a folder that is read as a whole.
func (r Recording) Size() int64 { return sizeOf(r.files) }

func sizeOf(files []string) (size int64) {
	for _, path := range files {
		info, err := os.Stat(path)
		if err == nil && path != Stdin && info.Mode().IsRegular() {
			size += info.Size()
		}
	}
	return size
}

// Holds reports whether a name in the recording's folder is one of the tool's own files.
func (r Recording) Holds(name string) bool {
	switch r.Format {
	case "":
		return false
	case catsName:
		_, isTest := catsNumber(name)
		return isTest || strings.HasPrefix(name, "Test") && strings.HasSuffix(name, ".html")
	case restlerName:
		_, _, isLog := restlerLogName(name)
		return isLog
	}
	return databaseFiles[PlainName(name)] == r.Format
}

func detectFolder(dir string) (Recording, bool) {
	// Merely opening a named pipe would use up its writer.
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return Recording{}, false
	}
	found := Recording{Path: dir}
	_ = disk.EachName(dir, func(name string) bool {
		// A CATS folder may hold a million files, and any one of them settles it.
		if _, isTest := catsNumber(name); isTest {
			if test, _ := Detect(filepath.Join(dir, name)); test.Format == catsName {
				found.Format, found.files = catsName, nil
				return false
			}
		}
		if format := databaseFiles[PlainName(name)]; format != "" {
			found.Format, found.files = format, []string{filepath.Join(dir, name)}
			return PlainName(name) != name
		}
		if _, _, isLog := restlerLogName(name); isLog && (found.Format == "" || found.Format == restlerName) {
			found.Format, found.files = restlerName, append(found.files, filepath.Join(dir, name))
		}
		return true
	})
	if found.Format == "" && isRESTgymRun(dir) {
		found.Format, found.files = restgymName, []string{filepath.Join(dir, "results.db")}
	}
	return found, found.Format != ""
}

// IsRESTgymFolder reports whether dir is the folder of one run of RESTgym.
func IsRESTgymFolder(dir string) bool {
	found, _ := detectFolder(dir)
	return found.Format == restgymName
}

// isRESTgymRun is true even of a run that failed before it had a database.
func isRESTgymRun(dir string) bool {
	if !disk.IsFile(filepath.Join(dir, "started.txt")) || !strings.HasPrefix(filepath.Base(disk.RealPath(dir)), "run-") {
		return false
	}
	entries, _ := os.ReadDir(dir)
	return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		path := filepath.Join(dir, e.Name())
		return run.IsRun(path) || disk.IsFile(path) && IsRecording(path)
	})
}

var databaseFiles = map[string]string{"run.sqlite": restestName, "results.db": restgymName}

var packedEndings = []string{".gz", ".zst", ".bz2"}

// PlainName is a file's name before it was compressed.
func PlainName(name string) string {
	for _, ending := range packedEndings {
		name = strings.TrimSuffix(name, ending)
	}
	return name
}
