package run

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/rejudge/rejudge/capture/table"
)

const (
	// flushEvery bounds what a killed process loses.
	flushEvery = 200 * time.Millisecond
	// blockBytes bounds what a write that is cut off loses of the bytes that it did write.
	blockBytes = 128 << 10
	// Each write keeps the scheduler's monitoring thread awake for a while, so as a journal file
	// grows, more blocks go out at once, up to writeBytes.
	writeBytes = 1 << 20
	// journalBytes makes segments large enough to compress well, and keeps a cut-short run quick to open.
	journalBytes = 64 << 20
)

// LiveWriter makes a run that can be read while it grows, and that outlives the process being
// killed. Exchanges go to a journal, which is sealed into segments in the background. It is safe
// for concurrent use.
type LiveWriter struct {
	folder folder
	lock   *flock.Flock
	disk   disk

	mu sync.Mutex
	// blocks are yet to be written. The last begins at lastAt, and its head is still blank.
	blocks  []byte
	lastAt  int
	journal io.WriteCloser
	written int64
	seq     int64
	closed  bool
	flusher *time.Timer

	// filled has no room, so a writer that gets a whole journal file ahead of the sealing waits.
	filled chan struct{}
	// manifest and group belong to the sealing goroutine until it closes stopped.
	stopped  chan struct{}
	manifest Manifest
	group    *table.Group[Exchange]

	failOnce sync.Once
	failed   chan struct{}
	err      error
}

// disk is what tests replace to make journals small, slow or full.
type disk struct {
	journalBytes int64
	create       func(path string) (io.WriteCloser, error)
}

func createJournal(path string) (io.WriteCloser, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
}

// Begin starts a run at dir, marked as cut short until Close. With Force, the run that was there is
// removed at once.
func Begin(dir string, o Options, source Source) (*LiveWriter, error) {
	return disk{journalBytes, createJournal}.begin(dir, o, source)
}

func (d disk) begin(dir string, o Options, source Source) (*LiveWriter, error) {
	if err := mayWrite(dir, o.Force); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	lock, err := lockRun(dir)
	if err != nil {
		return nil, err
	}
	w := &LiveWriter{
		folder: folder{dir, o.Scratch}, lock: lock, disk: d, blocks: make([]byte, blockHead, 2*writeBytes),
		filled: make(chan struct{}), stopped: make(chan struct{}), failed: make(chan struct{}),
		group: table.NewGroup(columns()),
	}
	if err := w.prepare(o, source); err != nil {
		if w.journal != nil {
			_ = w.journal.Close()
		}
		_ = lock.Close()
		return nil, err
	}
	w.flusher = time.AfterFunc(flushEvery, w.flushIdle)
	go w.sealFilled(o.Sealing)
	return w, nil
}

func (w *LiveWriter) prepare(o Options, source Source) (err error) {
	dir := w.folder.dir
	// Another capture may have come and gone since the first look.
	if err := mayReplace(dir, o.Force); err != nil {
		return err
	}
	old, err := contents(dir)
	for _, entry := range old {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	// A mounted folder may belong to someone else; the files inside are private all the same.
	_ = os.Chmod(dir, dirMode)
	if err = errors.Join(err, os.Mkdir(filepath.Join(dir, segmentsDir), dirMode), os.Mkdir(filepath.Join(dir, journalDir), dirMode)); err != nil {
		return err
	}
	if w.manifest, err = w.folder.begin(o); err != nil {
		return err
	}
	journal, err := w.disk.create(journalPath(dir, 1))
	if err != nil {
		return err
	}
	w.journal, w.manifest.Source, w.manifest.CutShort, w.manifest.Journal = journal, source, true, true
	return w.folder.writeManifest(&w.manifest)
}

// Add copies x into the run and sets its Seq. The caller has already masked it. Add waits for a
// slow disk. Once it has failed, it fails for good.
func (w *LiveWriter) Add(x *Exchange) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return fmt.Errorf("%s: %w", w.folder.dir, os.ErrClosed)
	}
	if err := w.Err(); err != nil {
		return err
	}
	w.seq++
	x.Seq = w.seq
	waiting := len(w.blocks) > blockHead
	if last := w.blocks[w.lastAt:]; len(last) >= blockBytes {
		fillHead(last)
		w.blocks, w.lastAt = append(w.blocks, make([]byte, blockHead)...), len(w.blocks)
	}
	if w.blocks = appendRecord(w.blocks, x); int64(len(w.blocks)) >= min(max(blockBytes, w.written), writeBytes) {
		w.flush()
		return w.Err()
	}
	if !waiting {
		w.flusher.Reset(flushEvery)
	}
	return nil
}

func (w *LiveWriter) flushIdle() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		w.flush()
	}
}

// flush appends the blocks to the journal, and starts another file if this one is full.
func (w *LiveWriter) flush() {
	if len(w.blocks) == blockHead || w.journal == nil {
		return
	}
	fillHead(w.blocks[w.lastAt:])
	n, err := w.journal.Write(w.blocks)
	if w.blocks, w.lastAt = w.blocks[:blockHead], 0; cap(w.blocks) > 4*writeBytes {
		w.blocks = make([]byte, blockHead, 2*writeBytes)
	}
	if w.written += int64(n); err == nil && (w.written < w.disk.journalBytes || w.closed) {
		return
	}
	// Nothing may follow a block that was written in part.
	err = errors.Join(err, w.journal.Close())
	w.journal, w.written = nil, 0
	var next io.WriteCloser
	if err == nil {
		next, err = w.disk.create(journalPath(w.folder.dir, w.seq+1))
	}
	if err != nil {
		w.fail(err)
		return
	}
	w.journal = next
	select {
	case w.filled <- struct{}{}:
	case <-w.stopped:
	}
}

func (w *LiveWriter) sealFilled(sealing func(bool)) {
	defer close(w.stopped)
	if sealing == nil {
		sealing = func(bool) {}
	}
	for range w.filled {
		sealing(true)
		err := w.sealNext(func(*Manifest) {})
		if sealing(false); err != nil {
			w.fail(err)
			return
		}
	}
}

// sealNext turns the oldest journal file into a segment. The file goes only once the manifest lists
// the segment, so at every moment each exchange is in exactly one place that a reader looks at.
func (w *LiveWriter) sealNext(amend func(*Manifest)) error {
	m := w.manifest
	in, err := os.Open(journalPath(w.folder.dir, m.rows()+1))
	if err != nil {
		return err
	}
	if err := errors.Join(w.folder.sealJournal(in, &m, w.group), in.Close()); err != nil {
		return err
	}
	amend(&m)
	if err := w.folder.writeManifest(&m); err != nil {
		return err
	}
	w.manifest = m
	// Windows refuses while a reader has it open. Readers pass over a file that is already sealed.
	_ = os.Remove(in.Name())
	return nil
}

func (w *LiveWriter) fail(cause error) {
	w.failOnce.Do(func() {
		w.err = writeFailure{w.folder.dir, cause}
		close(w.failed)
	})
}

// Failed is closed when the run can take no more, as when the disk is full. Err then says why.
func (w *LiveWriter) Failed() <-chan struct{} { return w.failed }

// Err is nil until Failed is closed.
func (w *LiveWriter) Err() error {
	select {
	case <-w.failed:
		return w.err
	default:
		return nil
	}
}

// Close seals the journal and marks the run as complete, unless cutShort. If it fails, the run stays
// as a killed process would leave it: readable, and cut short.
func (w *LiveWriter) Close(cutShort bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return w.Err()
	}
	w.closed = true
	defer func() { _ = w.lock.Close() }()
	w.flusher.Stop()
	if w.flush(); w.journal != nil {
		if err := w.journal.Close(); err != nil {
			w.fail(err)
		}
	}
	close(w.filled)
	if <-w.stopped; w.Err() != nil {
		return w.err
	}
	if err := w.sealNext(func(m *Manifest) { m.CutShort, m.Journal = cutShort, false }); err != nil {
		w.fail(err)
		return w.err
	}
	_ = os.RemoveAll(filepath.Join(w.folder.dir, journalDir))
	return nil
}

type writeFailure struct {
	dir   string
	cause error
}

func (f writeFailure) Error() string {
	return fmt.Sprintf("recording stopped: %v; what %s holds so far can be read, lacks the last exchanges, and is marked as cut short", f.cause, f.dir)
}

func (f writeFailure) Unwrap() error { return f.cause }

// OwnFailure marks the error as no fault of the user's input.
func (writeFailure) OwnFailure() {}
