package run

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/rogpeppe/go-internal/robustio"
	"golang.org/x/sync/errgroup"

	"github.com/rejudge/rejudge/capture/scratch"
)

// Run is a stored run, open for reading.
type Run struct {
	Dir      string
	Manifest Manifest
	// Live is true if the run was still being recorded when it was opened.
	Live bool
	// Torn is how many bytes at the end of the journal hold no whole exchange, as after a power cut.
	Torn int64

	// The segments after the first sealed were made from the journal, and are in temporary.
	sealed    int
	temporary *scratch.Folder
}

// Open reads a run's manifest, and does not read the segments: see Verify. It changes no evidence in
// dir. The journal of a run that is being recorded, or whose recording was killed, is read as it
// stands into temporary segments, which Manifest lists after the others and Close removes.
func Open(dir string) (*Run, error) {
	var missedBefore missingJournal
	for {
		r, err := openManifest(dir)
		if err != nil {
			return nil, err
		}
		r.clearLeftovers()
		if !r.Manifest.Journal {
			return r, nil
		}
		r.Live = beingWritten(dir)
		if err = r.readJournals(); err == nil {
			return r, nil
		}
		_ = r.Close()
		// A file that was sealed meanwhile is in the next manifest, and is not missed twice.
		missed, isMissing := errors.AsType[missingJournal](err)
		if !isMissing || missed == missedBefore {
			return nil, err
		}
		missedBefore = missed
	}
}

func openManifest(dir string) (*Run, error) {
	path := filepath.Join(dir, ManifestName)
	data, err := robustio.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a run: it has no %s", dir, ManifestName)
	} else if err != nil {
		return nil, err
	}
	m, err := parseManifest(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Run{Dir: dir, Manifest: m, sealed: len(m.Segments)}, nil
}

func parseManifest(data []byte) (Manifest, error) {
	var m Manifest
	// The checksum comes first, since the damage may be in the number of the format.
	hasChecksum, err := checkManifest(data)
	if err != nil {
		return m, err
	}
	// The version is read alone, since a newer format may give other members other shapes.
	var version struct{ Format int }
	err = json.Unmarshal(data, &version)
	if err == nil && version.Format > Format {
		return m, fmt.Errorf("the run is in format %d and this rejudge reads up to format %d; install a newer rejudge", version.Format, Format)
	}
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	if err != nil {
		return m, fmt.Errorf("the manifest is damaged: %w", err)
	}
	if m.Format < 1 {
		return m, errors.New("this is not a run's manifest: it states no format")
	}
	if m.Format > 1 && !hasChecksum {
		return m, errManifestChanged
	}
	files, next := slices.Concat(m.Document, m.Attachments), int64(1)
	for _, s := range m.Segments {
		if s.FirstSeq != next || s.Rows < 1 {
			return m, fmt.Errorf("the manifest is damaged: it lists no segment that starts at exchange %d", next)
		}
		files, next = append(files, s.File), next+s.Rows
	}
	for _, f := range files {
		if _, err := filepath.Localize(f.Name); err != nil {
			return m, fmt.Errorf("the manifest is damaged: %q is not a file inside the run", f.Name)
		}
	}
	return m, nil
}

// Close releases what Open took.
func (r *Run) Close() error { return r.temporary.Remove() }

// Len is the number of exchanges.
func (r *Run) Len() int64 { return r.Manifest.rows() }

// Hash identifies the evidence: the exchanges and what the source says about them. Labels and
// the document play no part.
func (r *Run) Hash() string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(struct {
		Source      Source
		Segments    []Segment
		Attachments []File
		CutShort    bool
	}{r.Manifest.Source, r.Manifest.Segments, r.Manifest.Attachments, r.Manifest.CutShort})
	return hex.EncodeToString(sum.Sum(nil))
}

// SegmentPaths lists the Parquet files in order. Those made from a journal are outside Dir.
func (r *Run) SegmentPaths() []string {
	paths := make([]string, len(r.Manifest.Segments))
	for i, s := range r.Manifest.Segments {
		if paths[i] = r.path(segmentsDir, s.File); r.temporary != nil && i >= r.sealed {
			paths[i] = filepath.Join(r.temporary.Path, segmentsDir, s.Name)
		}
	}
	return paths
}

func (r *Run) path(sub string, f File) string {
	return filepath.Join(r.Dir, sub, filepath.FromSlash(f.Name))
}

// DocumentHash is the Hash of the run's document, without reading it; empty if there is none.
func (r *Run) DocumentHash() string {
	if len(r.Manifest.Document) == 0 {
		return ""
	}
	return hashDocument(r.Manifest.Document)
}

// Document reads the run's own document. It is nil if the run has none.
func (r *Run) Document() (*Document, error) {
	var d *Document
	for _, f := range r.Manifest.Document {
		data, err := r.read(documentDir, f)
		if err != nil {
			return nil, err
		}
		if d == nil {
			d = &Document{Root: f.Name, Files: map[string][]byte{}}
		}
		d.Files[f.Name] = data
	}
	return d, nil
}

// Attachment reads the named attachment. It is nil if the run has none of that name.
func (r *Run) Attachment(name string) ([]byte, error) {
	for _, f := range r.Manifest.Attachments {
		if f.Name == name {
			return r.read(attachmentsDir, f)
		}
	}
	return nil, nil
}

func (r *Run) read(sub string, f File) ([]byte, error) {
	path := r.path(sub, f)
	data, err := os.ReadFile(path)
	return data, f.compare(path, describe(f.Name, data), err)
}

// Verify checks every file against the manifest, and names each that is missing or damaged.
func (r *Run) Verify() error {
	var files []File
	for _, s := range r.Manifest.Segments {
		files = append(files, s.File)
	}
	paths := r.SegmentPaths()
	for _, f := range r.Manifest.Document {
		files, paths = append(files, f), append(paths, r.path(documentDir, f))
	}
	for _, f := range r.Manifest.Attachments {
		files, paths = append(files, f), append(paths, r.path(attachmentsDir, f))
	}
	flaws := make([]error, len(files))
	var checks errgroup.Group
	checks.SetLimit(runtime.GOMAXPROCS(0))
	for i, want := range files {
		checks.Go(func() error {
			got, err := Describe(paths[i])
			flaws[i] = want.compare(paths[i], got, err)
			return nil
		})
	}
	_ = checks.Wait()
	return errors.Join(flaws...)
}

func (f File) compare(path string, got File, err error) error {
	const advice = "restore it from a copy, or import the recording again"
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s is missing; %s", path, advice)
	case err != nil:
		return err
	case got.Size != f.Size:
		return fmt.Errorf("%s is damaged: it has %d bytes and the manifest says %d; %s", path, got.Size, f.Size, advice)
	case got.SHA256 != f.SHA256:
		return fmt.Errorf("%s is damaged: its checksum is not the one in the manifest; %s", path, advice)
	}
	return nil
}
