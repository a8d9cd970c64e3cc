package importer

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/rejudge/rejudge/capture/internal/disk"
)

// MaxFile is how large a file may be in the formats that are read whole, such as cassettes.
const MaxFile = 128 << 20

var errLargeFile = fmt.Errorf("it takes more than %d MiB", MaxFile>>20)

// fileList is the files of a folder that is one recording. It need not hold a million paths at once.
type fileList struct {
	count int
	path  func(i int) string
}

// fileFormat says how to read a format whose files are small, and may come by the folder.
type fileFormat struct {
	// parse begins and settles the exchanges of the batch's file, or says what is wrong with it.
	parse func(*batch) error
	// store takes each file's exchanges in order; nil stores them as they are.
	store func(b *batch, place func(record int64, offset int) string) error
}

// readFiles stores the folder's files, or else the stream as one such file. A damaged file in a folder is
// skipped and named.
func (s *session) readFiles(in *stream, f fileFormat) error {
	store := func(b *batch, place func(int64, int) string) error {
		if f.store != nil {
			return f.store(b, place)
		}
		return s.storeBatch(b, nil, place)
	}
	parse := func(b *batch) {
		if b.fileErr == nil {
			b.fileErr = f.parse(b)
		}
	}
	if s.files == nil {
		b := &batch{file: in.origin}
		b.data, b.fileErr = in.readWhole(nil)
		b.reset()
		parse(b)
		if b.fileErr != nil {
			return s.damage("as a whole", b.fileErr.Error())
		}
		return store(b, func(record int64, _ int) string { return fmt.Sprint("entry ", record+1) })
	}

	filled, done := 0, 0
	fill := func(b *batch) (bool, error) {
		b.file = s.files.path(filled)
		b.data, b.fileErr = readFile(s.ctx, b.file, b.data)
		filled++
		return filled < s.files.count, nil
	}
	drain := func(b *batch) (bool, error) {
		in.sum.Write(b.data)
		done++
		s.progress(float64(done) / float64(s.files.count))
		name := s.nameOf(b.file)
		if b.fileErr != nil {
			s.skip("a file that is damaged", func() string { return fmt.Sprintf("%s (%v)", name, b.fileErr) })
			return false, nil //nolint:nilerr // The file is counted as skipped.
		}
		return false, store(b, func(int64, int) string { return name })
	}
	return s.pipeline(parsers(), fill, parse, drain)
}

// readFile reads a file's text into a buffer that it may reuse.
func readFile(ctx context.Context, path string, buffer []byte) ([]byte, error) {
	if !disk.IsFile(path) {
		return nil, errors.New("it is missing, or is no regular file")
	}
	in, err := open(ctx, []string{path}, nil)
	if err != nil {
		return nil, errors.New("it cannot be read")
	}
	defer in.close()
	in.expectText()
	return in.readWhole(buffer)
}

func (in *stream) readWhole(buffer []byte) ([]byte, error) {
	text := append(buffer[:0], in.pending...)
	in.pending = nil
	for !in.ended && len(text) <= MaxFile {
		text = in.extend(text, max(headSize, len(text)/2))
	}
	if len(text) > MaxFile {
		return nil, errLargeFile
	}
	return text, in.broken
}

// nameOf is a file's path below the folder that holds all of the import's files.
func (s *session) nameOf(path string) string {
	if path == Stdin {
		return ""
	}
	absolute, _ := filepath.Abs(path)
	name, err := filepath.Rel(s.root, absolute)
	if err != nil {
		name = absolute
	}
	return filepath.ToSlash(name)
}

// commonFolder is the deepest folder that holds, or is, each of the parts.
func commonFolder(parts []part) (root string) {
	for _, p := range parts {
		dir, _ := filepath.Abs(p.paths[0])
		if p.files == nil {
			dir = filepath.Dir(dir)
		}
		if root == "" {
			root = dir
		}
		for root != filepath.Dir(root) {
			below, err := filepath.Rel(root, dir)
			if err == nil && filepath.IsLocal(below) {
				break
			}
			root = filepath.Dir(root)
		}
	}
	return root
}
