package importer

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
)

// Playwright zips a HAR with its bodies. Its trace.zip has the same entries, one a line, in files
// that end in .network.

func isZip(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

// isPlaywrightZip looks at the list of files, since the start of an archive does not show whose it is.
func isPlaywrightZip(file string) bool {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return false
	}
	defer func() { _ = archive.Close() }()
	return slices.ContainsFunc(archive.File, func(f *zip.File) bool {
		return f.Name == "har.har" || strings.HasSuffix(f.Name, "trace.network")
	})
}

func readPlaywright(s *session, in *stream) error {
	archive, err := s.openArchive(in)
	if err != nil {
		return err
	}
	s.archive = archive
	defer func() { s.archive = nil }()
	endingIn := func(ending string) []*zip.File {
		return slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool {
			return path.Ext(f.Name) != ending || path.Dir(f.Name) != "."
		})
	}
	hars, networks := endingIn(".har"), endingIn(".network")
	if len(hars) == 1 {
		return s.readMember(hars[0], readHAR)
	}
	if len(networks) == 0 {
		return fmt.Errorf("%s is an archive, and neither a Playwright trace nor one HAR; unpack it first", s.file)
	}
	return s.readNetworks(networks)
}

func (s *session) openArchive(in *stream) (*zip.Reader, error) {
	var data io.ReaderAt
	if in.path == "" {
		whole, err := in.readWhole(nil)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read from a pipe or through decompression, since %w", s.file, err)
		}
		data, s.archiveSize = bytes.NewReader(whole), int64(len(whole))
	} else {
		file, err := os.Open(in.path)
		if err != nil {
			return nil, err
		}
		in.closers = append(in.closers, func() { _ = file.Close() })
		data, s.archiveSize = file, in.size
	}
	archive, err := zip.NewReader(data, s.archiveSize)
	if err != nil {
		return nil, fmt.Errorf("%s is an archive that is cut short or damaged (%w); copy or record it again",
			s.file, err)
	}
	// Members may overlap, so that a small archive holds a great many large ones.
	var unpacked float64
	for _, f := range archive.File {
		unpacked += float64(f.UncompressedSize64)
	}
	if unpacked > float64(max(ratioFrom, MaxRatio*s.archiveSize)) {
		return nil, fmt.Errorf("%s %w", s.file, errRatio)
	}
	return archive, nil
}

// readMember reads a file of the archive as a stream of its own.
func (s *session) readMember(member *zip.File, read func(*session, *stream) error) error {
	outer := s.file
	s.file = member.Name + " in " + outer
	defer func() { s.file = outer }()
	text, err := member.Open()
	if err != nil {
		return fmt.Errorf("%s cannot be read: %w", s.file, err)
	}
	in, err := open(s.ctx, []string{Stdin}, text)
	if err != nil {
		return err
	}
	defer in.close()
	err = read(s, in)
	if in.broken != nil {
		seen, _ := errors.AsType[*Damage](err)
		return s.brokenInput(in, seen)
	}
	return err
}

func (s *session) readNetworks(networks []*zip.File) error {
	s.summary.Source.Creator = "Playwright"
	har := &harReader{session: s}
	har.learn("Playwright")
	// The traces of one browser context, taken one after the other, each list all of its requests so far.
	firstIn := map[string]string{}
	for _, network := range networks {
		store := func(e *entry) error {
			key := fmt.Sprint(e.SentAt.UnixNano(), e.Elapsed, e.Method, e.URL())
			firstIn[key] = cmp.Or(firstIn[key], network.Name)
			if firstIn[key] != network.Name {
				s.skip("listed in an earlier trace", func() string { return network.Name })
				return nil
			}
			return har.store(e)
		}
		err := s.readMember(network, func(s *session, in *stream) error {
			return s.readEntries(in, layout{boundary: lineBoundary, parse: har.parseNetwork, store: store})
		})
		if err != nil {
			return err
		}
	}
	har.conclude()
	return nil
}

func (d *harDialect) parseNetwork(b *batch) {
	parseLines(b, func(b *batch, offset int) {
		b.json.Find(func() { b.settle(offset, d.readEntry(b, b.begin())) }, "snapshot")
	})
}
