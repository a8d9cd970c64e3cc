package run

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/rejudge/rejudge/capture/scratch"
)

// The names inside a run's folder.
const (
	ManifestName   = "manifest.json"
	segmentsDir    = "segments"
	journalDir     = "journal"
	documentDir    = "document"
	attachmentsDir = "attachments"
)

// Bodies can hold secrets, so a run is for its owner alone.
const (
	dirMode  = 0o700
	fileMode = 0o600
)

// folder writes the files of a run. Each is made elsewhere first, so that none is seen half made.
type folder struct {
	dir string
	// pending holds the files that are being written, on the same file system as dir.
	pending *scratch.Folder
	// fleeting skips the wait for the disk, for a run that will not outlive the process.
	fleeting bool
}

// pendingFile is a file being written. It gets its name from commit.
type pendingFile struct {
	*os.File
	final  string
	folder folder
}

func (f folder) create(sub, name string) (*pendingFile, error) {
	local, err := filepath.Localize(name)
	if err != nil {
		return nil, fmt.Errorf("%q cannot name a file inside a run", name)
	}
	final := filepath.Join(f.dir, sub, local)
	if err := os.MkdirAll(filepath.Dir(final), dirMode); err != nil {
		return nil, err
	}
	out, err := os.CreateTemp(f.pending.Path, "part-")
	if err != nil {
		return nil, err
	}
	return &pendingFile{out, final, f}, nil
}

func (p *pendingFile) commit() error {
	if err := errors.Join(p.folder.sync(p), p.Close()); err != nil {
		_ = os.Remove(p.Name())
		return err
	}
	// Windows refuses to replace a file while a reader has it open, and robustio tries again.
	if err := robustio.Rename(p.Name(), p.final); err != nil {
		return err
	}
	p.folder.syncNames(filepath.Dir(p.final))
	return nil
}

// sync forces a file's contents to the disk.
func (f folder) sync(file interface{ Sync() error }) error {
	if f.fleeting {
		return nil
	}
	return file.Sync()
}

// syncNames forces a folder's list of files to the disk, where that can be done. Windows and some network
// file systems refuse it.
func (f folder) syncNames(dir string) {
	if opened, err := os.Open(dir); err == nil {
		_ = f.sync(opened)
		_ = opened.Close()
	}
}

func (p *pendingFile) discard() {
	_ = p.Close()
	_ = os.Remove(p.Name())
}

func (f folder) write(sub, name string, data []byte) (File, error) {
	out, err := f.create(sub, name)
	if err != nil {
		return File{}, err
	}
	if _, err := out.Write(data); err != nil {
		out.discard()
		return File{}, err
	}
	return describe(name, data), out.commit()
}

func (f folder) writeManifest(m *Manifest) error {
	data, err := encodeManifest(m)
	if err == nil {
		_, err = f.write("", ManifestName, data)
	}
	return err
}

// begin stores the document and returns the manifest of a run with no exchanges.
func (f folder) begin(o Options) (Manifest, error) {
	m := Manifest{Format: Format, Labels: map[string]string{}, BasePath: o.BasePath, Document: []File{}, Segments: []Segment{}}
	maps.Copy(m.Labels, o.Labels)
	if o.Document == nil {
		return m, nil
	}
	for _, name := range o.Document.names() {
		file, err := f.write(documentDir, name, o.Document.Files[name])
		if err != nil {
			return m, err
		}
		m.Document = append(m.Document, file)
	}
	return m, nil
}

// names lists the files, the root first.
func (d *Document) names() []string {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(d.Files)), func(name string) bool { return name == d.Root })
	return append([]string{d.Root}, others...)
}

// Hash identifies the document by the contents of its files.
func (d *Document) Hash() string {
	var files []File
	for _, name := range d.names() {
		files = append(files, describe(name, d.Files[name]))
	}
	return hashDocument(files)
}

// hashDocument leaves out the root's name, so that a renamed copy is the same document.
func hashDocument(files []File) string {
	if len(files) == 1 {
		return files[0].SHA256
	}
	sum := sha256.New()
	for i, f := range files {
		if i > 0 {
			_, _ = io.WriteString(sum, f.Name+"\x00")
		}
		_, _ = io.WriteString(sum, f.SHA256)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func describe(name string, data []byte) File {
	sum := sha256.Sum256(data)
	return File{Name: name, Size: int64(len(data)), SHA256: hex.EncodeToString(sum[:])}
}

// Describe measures the file at path.
func Describe(path string) (File, error) {
	in, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer func() { _ = in.Close() }()
	sum := sha256.New()
	size, err := io.CopyBuffer(sum, struct{ io.Reader }{in}, make([]byte, 256<<10))
	return File{Name: filepath.Base(path), Size: size, SHA256: hex.EncodeToString(sum.Sum(nil))}, err
}

// IsRun reports whether dir holds a run, sound or not. Web applications have a manifest.json too,
// so the folder of segments is part of the test. An archive may have dropped it for being empty, if the
// exchanges are all in the journal.
func IsRun(dir string) bool {
	_, manifest := os.Stat(filepath.Join(dir, ManifestName))
	_, segments := os.Stat(filepath.Join(dir, segmentsDir))
	_, journal := os.Stat(journalPath(dir, 1))
	return manifest == nil && (segments == nil || journal == nil)
}

// Owner returns the run whose evidence an absolute path is, or would lie among, or "".
func Owner(path string) string {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if slices.Contains([]string{ManifestName, segmentsDir, journalDir, documentDir, attachmentsDir}, filepath.Base(path)) && IsRun(dir) {
			return dir
		}
	}
	return ""
}

// contents lists a folder, but for the lock.
func contents(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == lockName }), err
}

// mayWrite refuses a destination that is being recorded to, or that may not be replaced.
func mayWrite(dir string, force bool) error {
	if beingWritten(dir) {
		return errBeingWritten(dir)
	}
	scratch.Sweep(dir)
	return mayReplace(dir, force)
}

// mayReplace refuses a destination that holds anything, unless it is a run and force is set: a
// mistyped -o must never cost a folder of other files.
func mayReplace(dir string, force bool) error {
	entries, err := contents(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && len(entries) == 0:
		return nil
	case err != nil:
		return fmt.Errorf("%s cannot hold a run: %w", dir, err)
	case !IsRun(dir):
		return fmt.Errorf("%s already holds files that are not a run; choose another folder", dir)
	case !force:
		return fmt.Errorf("%s already holds a run; choose another folder, or replace it with --force", dir)
	}
	return nil
}
