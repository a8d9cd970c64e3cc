package importer

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/run"
)

// A test suite keeps what it recorded in many small files, which were made to be committed: credentials
// are stripped, and other text is replaced. This file has what those formats share.

// JoinSuite makes one recording of those in a folder, if they are all a test suite's files in one format.
func JoinSuite(dir string, members []Recording) (Recording, bool) {
	suite := Recording{Path: dir, Format: members[0].Format}
	for _, m := range members {
		if m.Format != suite.Format || !m.IsSuite() {
			return Recording{}, false
		}
		suite.files = append(suite.files, m.files...)
	}
	return suite, true
}

// IsSuite reports whether the recording is in a format of which a whole folder is one run.
func (r Recording) IsSuite() bool {
	f := mustFormat(r.Format)
	return f != nil && f.suite
}

var digits = regexp.MustCompile(`\d+`)

// inNumberOrder puts test-2 before test-10.
func inNumberOrder(paths []string) *fileList {
	pad := func(number string) string { return fmt.Sprintf("%020s", number) }
	padded := map[string]string{}
	for _, path := range paths {
		padded[path] = digits.ReplaceAllStringFunc(path, pad)
	}
	paths = slices.Clone(paths)
	slices.SortFunc(paths, func(a, b string) int {
		return cmp.Or(strings.Compare(padded[a], padded[b]), strings.Compare(a, b))
	})
	return &fileList{len(paths), func(i int) string { return paths[i] }}
}

// readSuite stores a suite's files. parse gives each body as the file has it, and the state Whole.
func (s *session) readSuite(in *stream, parse func(*batch) error) error {
	// Clients add the first of these after the recorder has seen a request, and recorders drop the rest.
	s.summary.Source.HeadersDropped = []string{
		"Host", "Connection", "User-Agent", "Accept", "Accept-Encoding",
		"Content-Length", "Content-Encoding", "Transfer-Encoding", "Date", "Set-Cookie",
	}
	s.summary.Source.Incomplete = true
	s.summary.Source.ManyFiles = s.merges || s.files != nil
	var anyCredential bool
	store := func(b *batch, place func(int64, int) string) error {
		// A recorder strips the headers that it was told to, so one file may show the key of one API and not another's.
		showsCredential := map[string]bool{}
		for i := range b.entries {
			x := &b.entries[i].Exchange
			if !showsCredential[x.Origin] && s.hasCredential(x) {
				showsCredential[x.Origin], anyCredential = true, true
			}
		}
		name := s.nameOf(b.file)
		return s.storeBatch(b, func(e *entry) error {
			e.SourceFile = strings.ToValidUTF8(name, "\uFFFD")
			if !showsCredential[e.Origin] && e.Request.HeadersState == run.Whole {
				e.Request.HeadersState = run.Cut
			}
			if err := s.loadBodies(e); err != nil {
				return err
			}
			checkLength(&e.Request)
			if !bodiless(&e.Exchange) {
				checkLength(&e.Reply)
				decodeStored(&e.Reply)
			}
			s.hidePlaceholders(&e.Exchange, anyPlaceholder)
			return s.store(&e.Exchange)
		}, place)
	}
	err := s.readFiles(in, fileFormat{parse, store})
	if !anyCredential && !s.merges && s.summary.Stored > 0 {
		s.credentialsRemoved()
	}
	return err
}

// checkLength finds a body that the recorder left out, or that was edited before it was committed.
func checkLength(m *run.Message) {
	f := framingOf(m.Headers)
	switch {
	case m.BodyState != run.Whole:
	case len(m.Body) == 0 && (f.length > 0 || f.chunked):
		m.BodyState, m.FullLength = run.NotRecorded, max(f.plainLength(), 0)
	case f.plainLength() >= 0 && f.plainLength() != int64(len(m.Body)):
		m.BodyState = run.Lossy
	}
}

// decodeStored removes a Content-Encoding, unless the client did so before the recorder saw the reply.
// Data that cannot be decoded is the recorder's doing as often as the API's, so it is only marked lossy.
func decodeStored(m *run.Message) {
	f := framingOf(m.Headers)
	switch {
	case m.BodyState != run.Whole:
	case !f.coded && bytes.HasPrefix(m.Body, []byte("\x1F\x8B")):
		m.BodyState = run.Lossy
	case !f.coded:
	case utf8.Valid(m.Body):
		f.setDecoded(m, m.Body)
	case m.Decode() != nil:
		m.BodyState = run.Lossy
	}
}
