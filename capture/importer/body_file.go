package importer

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// bodyFile is a body that a recording keeps in a file of its own. It is read only as its exchange is
// stored, so that few are in memory at once.
type bodyFile struct {
	// root is a folder on the disk, or "" for the archive that is being read.
	root string
	// folder lies within root. name comes from the recording, and may not lead out of the folder.
	folder, name string
}

// loadBodies reads an entry's bodies from their files. One that cannot be read is not recorded.
func (s *session) loadBodies(e *entry) error {
	if e.requestFile.name != "" {
		s.loadBody(&e.Request, e.requestFile, false)
	}
	if e.replyFile.name != "" && e.Status != 0 && !bodiless(&e.Exchange) {
		// Playwright stores a reply decoded. WireMock may not, and readSuite sees to that.
		s.loadBody(&e.Reply, e.replyFile, !s.format.suite)
	}
	if s.archive != nil && s.loaded > ratioFrom && s.loaded/MaxRatio > s.archiveSize {
		return fmt.Errorf("%s %w", s.file, errRatio)
	}
	return nil
}

func (s *session) loadBody(m *run.Message, f bodyFile, isDecoded bool) {
	body, size, err := s.readBodyFile(f)
	if err != nil {
		m.Body, m.BodyState = nil, run.NotRecorded
		s.gap("Some bodies are kept in files that are missing, or that lie outside the recording's folder.")
		return
	}
	s.loaded += int64(len(body))
	m.Body = body
	if m.BodyState == run.Whole && isDecoded {
		framingOf(m.Headers).setDecoded(m, body)
	}
	if size > int64(len(body)) {
		m.BodyState, m.FullLength = run.Cut, size
	}
}

// readBodyFile reads as much of a file as a run keeps.
func (s *session) readBodyFile(f bodyFile) (body []byte, size int64, err error) {
	name := path.Clean(strings.TrimPrefix(f.name, "/"))
	// A recording may lie in the user's home, and no recorder names a hidden file.
	if strings.HasPrefix(name, ".") || strings.Contains(name, "/.") {
		return nil, 0, fs.ErrInvalid
	}
	if f.root == "" && s.archive != nil {
		return readStart(s.archive, path.Join(f.folder, name))
	}
	// A Root follows no link that leads out of it.
	root, err := os.OpenRoot(f.root)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = root.Close() }()
	return readStart(root.FS(), path.Join(f.folder, name))
}

func readStart(files fs.FS, name string) (start []byte, size int64, err error) {
	info, err := fs.Stat(files, name)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fs.ErrInvalid
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = file.Close() }()
	start, err = io.ReadAll(io.LimitReader(file, run.MaxBody))
	return start, info.Size(), err
}
