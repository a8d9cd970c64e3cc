package run

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rejudge/rejudge/capture/scratch"
	"github.com/rejudge/rejudge/capture/table"
)

// Options describe a new run.
type Options struct {
	Labels   map[string]string
	Document *Document
	BasePath *string
	// Force replaces a run that is already there.
	Force bool
	// Scratch makes a run that is quick to write, larger, and not forced to the disk.
	Scratch bool
	// Sealing, if set, is told when a LiveWriter begins and ends a segment in the background.
	Sealing func(begins bool)
	// Reviser, if set, has its turn when the run is closed.
	Reviser Reviser
}

// Writer makes a run all at once: nothing is at the destination until Close succeeds. It is for
// one goroutine, and compresses on others.
type Writer struct {
	// Close stores these in the manifest.
	CutShort     bool
	SourceHashes []string

	destination string
	force       bool
	reviser     Reviser
	folder      folder
	manifest    Manifest
	seq         int64

	group  *table.Group[Exchange]
	filled chan *table.Group[Exchange]
	spare  chan *table.Group[Exchange]
	// sealed and err belong to the storing goroutine until it closes stopped.
	stopped chan struct{}
	sealed  []Segment
	err     error
}

// spareGroups lets one group be filled while another is written.
const spareGroups = 1

// Create starts a run that Close will put at dir.
func Create(dir string, o Options) (*Writer, error) {
	if err := mayWrite(dir, o.Force); err != nil {
		return nil, err
	}
	destination, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if resolved, err := filepath.EvalSymlinks(destination); err == nil {
		destination = resolved
	}
	if err := os.MkdirAll(filepath.Dir(destination), 0o777); err != nil {
		return nil, err
	}
	pending, err := scratch.New(filepath.Dir(destination))
	if err != nil {
		return nil, fmt.Errorf("%s cannot be written: %w", dir, err)
	}
	w := &Writer{
		destination: destination, force: o.Force, reviser: o.Reviser,
		folder:  folder{filepath.Join(pending.Path, "run"), pending, o.Scratch},
		group:   table.NewGroup(columns()),
		filled:  make(chan *table.Group[Exchange], spareGroups+1),
		spare:   make(chan *table.Group[Exchange], spareGroups+1),
		stopped: make(chan struct{}),
	}
	for range spareGroups {
		w.spare <- table.NewGroup(columns())
	}
	go w.store(w.filled)
	if err = os.MkdirAll(filepath.Join(w.folder.dir, segmentsDir), dirMode); err == nil {
		w.manifest, err = w.folder.begin(o)
	}
	if err != nil {
		w.Abort()
		return nil, err
	}
	return w, nil
}

// Add copies x into the run and sets its Seq. The caller has already masked it.
func (w *Writer) Add(x *Exchange) error {
	if err := checkTime(x, w.seq+1); err != nil {
		return err
	}
	w.seq++
	x.Seq = w.seq
	w.manifest.span(x)
	w.group.Add(x)
	return w.makeRoom()
}

func (w *Writer) makeRoom() error {
	if !full(w.group) {
		return nil
	}
	select {
	case next := <-w.spare:
		w.filled <- w.group
		w.group = next
		return nil
	case <-w.stopped:
		return w.err
	}
}

// Attach stores evidence that is not traffic, such as code coverage.
func (w *Writer) Attach(name string, data []byte) error {
	file, err := w.folder.write(attachmentsDir, name, data)
	if err == nil {
		w.manifest.Attachments = append(w.manifest.Attachments, file)
	}
	return err
}

// Label sets a label that was not known when the run was created.
func (w *Writer) Label(key, value string) { w.manifest.Labels[key] = value }

func (w *Writer) store(filled <-chan *table.Group[Exchange]) {
	defer close(w.stopped)
	var open *segmentWriter
	seal := func() {
		var segment Segment
		segment, w.err = open.seal()
		w.sealed, open = append(w.sealed, segment), nil
	}
	next := int64(1)
	for g := range filled {
		if open == nil {
			if open, w.err = w.folder.createSegment(next); w.err != nil {
				return
			}
		}
		if w.err = open.write(g); w.err != nil {
			open.out.discard()
			return
		}
		next += int64(g.Rows())
		if open.groups == groupsPerSegment {
			if seal(); w.err != nil {
				return
			}
		}
		g.Reset()
		w.spare <- g
	}
	if open != nil {
		seal()
	}
}

func (w *Writer) stop() {
	if w.filled != nil {
		close(w.filled)
		w.filled = nil
	}
	<-w.stopped
}

// Close finishes the run and moves it into place. If it fails, nothing is left.
func (w *Writer) Close(source Source) error {
	defer w.Abort()
	if w.group.Rows() > 0 {
		w.filled <- w.group
	}
	if w.stop(); w.err != nil {
		return w.err
	}
	w.manifest.Source = source
	w.manifest.CutShort = w.CutShort
	w.manifest.SourceHashes = w.SourceHashes
	w.manifest.Segments = append(w.manifest.Segments, w.sealed...)
	if err := w.folder.commitManifest(&w.manifest, w.reviser); err != nil {
		return err
	}
	if err := mayWrite(w.destination, w.force); err != nil {
		return err
	}
	return w.moveIntoPlace()
}

func (w *Writer) moveIntoPlace() error {
	// The old run is moved aside, to where no sweep removes it, until the new one is in its place.
	parent := filepath.Dir(w.destination)
	old := filepath.Join(parent, ".rejudge-replaced-"+rand.Text())
	if err := os.Rename(w.destination, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(w.folder.dir, w.destination); err != nil {
		_ = os.Rename(old, w.destination)
		return err
	}
	// It then takes the new one's place among the pending files, and goes with them.
	_ = os.Rename(old, w.folder.dir)
	w.folder.syncNames(parent)
	return w.folder.pending.Remove()
}

// Abort throws the run away. After Close it does nothing.
func (w *Writer) Abort() {
	w.stop()
	_ = w.folder.pending.Remove()
}
