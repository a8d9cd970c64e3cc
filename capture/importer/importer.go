// Package importer stores other tools' recordings as runs. The format is told from the content,
// files are streamed, and whatever a source cannot show is marked as not recorded, so that a gap in
// a recording never reads as a fault. docs/importers.md lists the formats.
package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/rejudge/rejudge/capture/internal/disk"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// Stdin is the path that stands for standard input.
const Stdin = disk.Stdin

// Options configure an import.
type Options struct {
	// From is one of Formats, or empty to tell the format from the content.
	From string
	Run  run.Options
	Mask mask.Options
	// Partial keeps the exchanges before a cut or damaged place, as a run that was cut short.
	Partial bool
	// CodeCoverage, if set, is a JaCoCo or LCOV report to store with the run.
	CodeCoverage string
	// Stdin is read for the path Stdin; nil means os.Stdin.
	Stdin io.Reader
	// Progress, if not nil, is called often, from the goroutine that called Import.
	Progress func(Progress)
}

// Progress says how far an import has come.
type Progress struct {
	Exchanges int64
	// Fraction is how much of the current file has been read, or 0 if that is unknown.
	Fraction float64
}

// Import stores one recording, or several parts of one, as a run at dest. A path is a file, a
// folder that Detect accepts, or Stdin. If Import fails, dest is left as it was.
func Import(ctx context.Context, paths []string, dest string, o Options) (Summary, error) {
	var recordings []Recording
	for _, path := range paths {
		recordings = append(recordings, Recording{Path: path})
	}
	return Store(ctx, recordings, dest, o)
}

// Store is Import for recordings that may have been found already, as a test suite's folder must be.
func Store(ctx context.Context, recordings []Recording, dest string, o Options) (Summary, error) {
	from, err := formatNamed(o.From)
	if err != nil {
		return Summary{}, err
	}
	parts, err := resolve(recordings, from)
	if err != nil {
		return Summary{}, err
	}
	masker := mask.New(o.Mask)
	o.Run.Reviser = masker
	writer, err := run.Create(dest, o.Run)
	if err != nil {
		return Summary{}, err
	}
	defer writer.Abort()

	s := &session{ctx: ctx, options: o, writer: writer, masker: masker, summary: Summary{Dir: dest}, merges: len(parts) > 1}
	s.root = commonFolder(parts)
	for _, p := range parts {
		err := s.read(p)
		if flaw, damaged := errors.AsType[*Damage](err); damaged && o.Partial && s.summary.Stored > 0 {
			writer.CutShort = true
			s.gap("Everything after this is lost: " + filepath.Base(flaw.File) + ", " + flaw.Place + ": " + flaw.Cause + ".")
		} else if err != nil {
			return Summary{}, err
		}
	}
	if err := ctx.Err(); err != nil {
		return Summary{}, err
	}
	if err := s.attachCodeCoverage(parts); err != nil {
		return Summary{}, err
	}
	s.conclude()
	return s.summary, writer.Close(s.summary.Source)
}

// part is what is read as one stream: a file, a log that goes on in further files, or a folder.
type part struct {
	paths []string
	// format is nil until the content has been seen.
	format *format
	// files is set for a folder, which is then the only path.
	files *fileList
}

func resolve(recordings []Recording, from *format) (parts []part, err error) {
	if len(recordings) == 0 {
		return nil, errors.New("no recording was named")
	}
	var files []string
	for _, r := range recordings {
		if _, err := os.Stat(r.Path); err != nil && r.Path != Stdin {
			return nil, disk.ReadError(r.Path, err)
		}
		if !disk.IsFolder(r.Path) {
			files = append(files, r.Path)
			continue
		}
		if r.Format == "" {
			r, _ = detectFolder(r.Path)
		}
		folder := part{paths: []string{r.Path}, format: mustFormat(r.Format)}
		switch {
		case r.Format == "":
			return nil, fmt.Errorf("%s holds no recording in a format that rejudge reads", r.Path)
		case r.IsSuite():
			folder.files = inNumberOrder(r.files)
		case r.Format == catsName:
			if folder.files, err = catsFiles(r.Path); err != nil {
				return nil, err
			}
		default:
			files = append(files, r.files...)
			continue
		}
		parts = append(parts, folder)
	}
	seen := map[string]bool{}
	for _, path := range files {
		if seen[disk.RealPath(path)] {
			return nil, fmt.Errorf("%s is named twice, which would count its exchanges twice", path)
		}
		seen[disk.RealPath(path)] = true
	}
	for _, group := range joinRestlerLogs(files) {
		p := part{paths: group, format: from}
		// A thread that sent nothing leaves a log that is empty, or all commentary.
		if _, _, isLog := restlerLogName(filepath.Base(group[0])); isLog && from == nil {
			p.format = mustFormat(restlerName)
		}
		parts = append(parts, p)
	}
	return parts, nil
}

func (s *session) read(p part) error {
	s.file, s.format = p.paths[0], p.format
	s.files = p.files
	if s.file == Stdin {
		s.file = "standard input"
	}
	in := &stream{ctx: s.ctx, ended: true, sum: sha256.New()}
	if p.files == nil {
		var err error
		if in, err = open(s.ctx, p.paths, s.options.Stdin); err != nil {
			return err
		}
		defer in.close()
		in.sum = sha256.New()
		if err := s.chooseFormat(in); err != nil {
			return err
		}
	}
	source := &s.summary.Source
	if source.Format != "" && source.Format != s.format.name {
		return fmt.Errorf("%s is %s and the file before it is %s; two reports of the same traffic would count it twice, so import each as a run of its own",
			s.file, s.format.name, source.Format)
	}
	source.Format = s.format.name
	for _, path := range p.paths {
		if name := filepath.Base(path); name == "." || name == ".." {
			path = disk.RealPath(path)
		}
		source.Files = append(source.Files, filepath.Base(path))
	}
	s.noteMissingLogs(p.paths)
	misnamed, before := s.misnamed(in.pending), s.summary.Stored
	if !s.format.binary {
		in.expectText()
	}
	err := s.format.read(s, in)
	if misnamed != nil && s.summary.Stored == before && in.broken == nil {
		err = misnamed
	}
	if flaw, damaged := errors.AsType[*Damage](err); in.broken != nil && (err == nil || damaged) {
		err = s.brokenInput(in, flaw)
	}
	if _, damaged := errors.AsType[*Damage](err); damaged && s.options.Partial && s.summary.Stored > before && in.unpacksWrongly() {
		s.gap("The compressed data of " + filepath.Base(s.file) + " is damaged, so the exchanges kept from it may be altered.")
	}
	_, damaged := errors.AsType[*Damage](err)
	if s.summary.Stored > before && (err == nil || damaged && s.options.Partial) {
		err = cmp.Or(s.noteHash(in), err)
	}
	return cmp.Or(s.ctx.Err(), err)
}

// noteHash keeps the hash of the recording that has just been read, and refuses one that came before.
func (s *session) noteHash(in *stream) error {
	sum, err := hashRest(s.ctx, in)
	if err != nil {
		return err
	}
	at := slices.Index(s.writer.SourceHashes, sum)
	if at >= 0 {
		return fmt.Errorf("%s is a copy of %s, which would count its exchanges twice; name only one of them",
			s.file, s.hashed[at])
	}
	s.writer.SourceHashes = append(s.writer.SourceHashes, sum)
	s.hashed = append(s.hashed, s.file)
	return nil
}

// misnamed is the error for a file that does not look like the format that the user named. It counts
// only if the file then gives no exchange: some readers pass over any text that is not theirs.
func (s *session) misnamed(head []byte) error {
	if s.options.From == "" || len(head) == 0 || s.format.matches == nil || s.format.matches(head) {
		return nil
	}
	if _, _, isLog := restlerLogName(filepath.Base(s.file)); isLog && s.format.name == restlerName {
		return nil
	}
	if sniff(head) != nil {
		return fmt.Errorf("%s is a recording, but not in the format %s; leave out --from", s.file, s.format.name)
	}
	return fmt.Errorf("%s holds no exchange in the format %s: it %s", s.file, s.format.name, whatElse(head))
}

func (s *session) chooseFormat(in *stream) error {
	head := in.peek(headSize)
	switch {
	case s.ctx.Err() != nil:
		return s.ctx.Err()
	case in.broken != nil && (len(head) == 0 || s.format == nil && sniff(head) == nil):
		return s.brokenInput(in, nil)
	case len(head) == 0 && s.format != nil && s.format.name == restlerName:
		return nil
	case len(head) == 0:
		return fmt.Errorf("%s is empty; check that the tool wrote its recording", s.file)
	case s.format != nil:
		return nil
	}
	if s.format = sniff(head); s.format == nil {
		return fmt.Errorf("%s %s", s.file, whatElse(head))
	}
	if s.format.name == restestName {
		// Both are SQLite, and only the tables tell them apart.
		return s.chooseDatabase(in)
	}
	return nil
}

// Damage is a place in a recording past which it cannot be read.
type Damage struct {
	File, Place, Cause string
	// Sound counts the exchanges before the place.
	Sound int64
}

func (d *Damage) Error() string {
	text := fmt.Sprintf("%s, %s: %s; copy or record it again", d.File, d.Place, d.Cause)
	if d.Sound > 0 {
		text += fmt.Sprintf(", or keep the %s before that place with `rejudge import --partial`", count(d.Sound, "exchange", "exchanges"))
	}
	return text
}

// Formats lists the names that Options.From takes.
func Formats() (names []string) {
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return slices.Clip(names)
}
