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

	"github.com/rejudge/rejudge/capture/scratch"
	"github.com/rejudge/rejudge/capture/table"
)

const (
	// flushEvery bounds what a killed process loses.
	flushEvery = 200 * time.Millisecond
	// syncAfter is how long after a write the journal is forced to the disk. With flushEvery, it leaves the
	// disk half of the second that a power cut may lose.
	syncAfter = 300 * time.Millisecond
	// Each write keeps the scheduler's monitoring thread awake for a while, so as a journal file
	// grows, more blocks go out at once: from firstWriteBytes up to writeBytes.
	firstWriteBytes = 128 << 10
	writeBytes      = 1 << 20
	// journalBytes makes segments large enough to compress well, and keeps a cut-short run quick to open.
	journalBytes = 64 << 20
)

// LiveWriter makes a run that can be read while it grows, and that outlives the process being
// killed. Exchanges go to a journal, which is sealed into segments in the background. It is safe
// for concurrent use.
type LiveWriter struct {
	folder  folder
	lock    *flock.Flock
	disk    disk
	columns []table.Column[Exchange]
	reviser Reviser

	mu sync.Mutex
	// blocks are yet to be written.
	blocks  []byte
	journal journalFile
	written int64
	seq     int64
	closed  bool
	flusher *time.Timer
	// syncDue is true from a write until the sync that it asked for begins.
	syncDue bool

	manifestMu sync.Mutex
	manifest   Manifest

	// filled has no room, so a writer that gets a whole journal file ahead of the sealing waits.
	filled chan struct{}
	// group belongs to the sealing goroutine until it closes stopped.
	stopped chan struct{}
	group   *table.Group[Exchange]

	failOnce sync.Once
	failed   chan struct{}
	err      error
}

// disk is what tests replace to make journals small, slow or full.
type disk struct {
	journalBytes int64
	create       func(path string) (journalFile, error)
}

type journalFile interface {
	io.WriteCloser
	Sync() error
}

func createJournal(path string) (journalFile, error) {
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
		folder: folder{dir: dir, fleeting: o.Scratch}, lock: lock, disk: d, columns: columns(), reviser: o.Reviser,
		filled: make(chan struct{}), stopped: make(chan struct{}), failed: make(chan struct{}),
		group: table.NewGroup(columns()),
	}
	if err := w.prepare(o, source); err != nil {
		if w.journal != nil {
			_ = w.journal.Close()
		}
		_ = w.folder.pending.Remove()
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
	if w.folder.pending, err = scratch.New(dir); err != nil {
		return err
	}
	if w.manifest, err = w.folder.begin(o); err != nil {
		return err
	}
	if err := w.startJournal(); err != nil {
		return err
	}
	w.manifest.Source = source
	w.manifest.CutShort, w.manifest.Journal = true, true
	w.folder.syncNames(filepath.Join(dir, ".."))
	return w.folder.writeManifest(&w.manifest)
}

// startJournal begins the file that the next exchange will be the first of.
func (w *LiveWriter) startJournal() error {
	path := journalPath(w.folder.dir, w.seq+1)
	journal, err := w.disk.create(path)
	if err != nil {
		return err
	}
	w.folder.syncNames(filepath.Dir(path))
	w.journal, w.written = journal, 0
	return nil
}

// closeJournal forces the file to the disk, so that after a power cut only the newest file can be torn.
func (w *LiveWriter) closeJournal() error {
	journal := w.journal
	w.journal = nil
	return errors.Join(w.folder.sync(journal), journal.Close())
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
	if err := checkTime(x, w.seq+1); err != nil {
		w.fail(err)
		return w.err
	}
	w.seq++
	x.Seq = w.seq
	if len(w.blocks) == 0 {
		w.flusher.Reset(flushEvery)
		if w.written == 0 {
			w.blocks = append(w.blocks, headingBlock(w.columns)...)
		}
	}
	w.blocks = appendBlock(w.blocks, w.columns, x)
	if int64(len(w.blocks)) >= min(max(firstWriteBytes, w.written), writeBytes) {
		w.flush()
	}
	return w.Err()
}

// Amend changes the manifest and writes it at once, so that the change outlives the process being killed.
func (w *LiveWriter) Amend(change func(*Manifest)) error {
	w.manifestMu.Lock()
	defer w.manifestMu.Unlock()
	if err := w.Err(); err != nil {
		return err
	}
	if !w.manifest.Journal {
		return fmt.Errorf("%s: %w", w.folder.dir, os.ErrClosed)
	}
	change(&w.manifest)
	if err := w.folder.writeManifest(&w.manifest); err != nil {
		w.fail(err)
	}
	return w.Err()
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
	if len(w.blocks) == 0 || w.journal == nil {
		return
	}
	n, err := w.journal.Write(w.blocks)
	w.written += int64(n)
	w.blocks = w.blocks[:0]
	if cap(w.blocks) > 4*writeBytes {
		w.blocks = nil
	}
	if err == nil && (w.written < w.disk.journalBytes || w.closed) {
		w.syncSoon()
		return
	}
	// Nothing may follow a block that was written in part.
	err = errors.Join(err, w.closeJournal())
	if err == nil {
		err = w.startJournal()
	}
	if err != nil {
		w.fail(err)
		return
	}
	select {
	case w.filled <- struct{}{}:
	case <-w.stopped:
	}
}

func (w *LiveWriter) syncSoon() {
	if !w.syncDue && !w.closed {
		w.syncDue = true
		time.AfterFunc(syncAfter, w.syncJournal)
	}
}

// syncJournal waits for the disk without the lock, so that exchanges are added meanwhile.
func (w *LiveWriter) syncJournal() {
	w.mu.Lock()
	journal := w.journal
	w.syncDue = false
	w.mu.Unlock()
	if journal == nil {
		return
	}
	// A file that has been closed meanwhile was forced to the disk then.
	if err := w.folder.sync(journal); err != nil && !errors.Is(err, os.ErrClosed) {
		w.fail(err)
	}
}

func (w *LiveWriter) sealFilled(sealing func(bool)) {
	defer close(w.stopped)
	if sealing == nil {
		sealing = func(bool) {}
	}
	for range w.filled {
		sealing(true)
		err := w.sealNext(w.folder.writeManifest)
		sealing(false)
		if err != nil {
			w.fail(err)
			return
		}
	}
}

// sealNext turns the oldest journal file into a segment. The file goes only once the manifest lists
// the segment, so at every moment each exchange is in exactly one place that a reader looks at.
func (w *LiveWriter) sealNext(writeManifest func(*Manifest) error) error {
	w.manifestMu.Lock()
	sealed := w.manifest
	w.manifestMu.Unlock()
	in, err := os.Open(journalPath(w.folder.dir, sealed.rows()+1))
	if err != nil {
		return err
	}
	torn, err := w.folder.sealJournal(in, &sealed, w.group)
	if err := errors.Join(err, in.Close()); err != nil {
		return err
	}
	if torn > 0 {
		return fmt.Errorf("%s does not hold what was written to it", in.Name())
	}

	w.manifestMu.Lock()
	defer w.manifestMu.Unlock()
	w.manifest.Segments = sealed.Segments
	w.manifest.widen(sealed.StartedAt, sealed.EndedAt)
	if err := writeManifest(&w.manifest); err != nil {
		return err
	}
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
	defer func() { _ = errors.Join(w.folder.pending.Remove(), w.lock.Close()) }()
	w.flusher.Stop()
	w.flush()
	if w.journal != nil {
		if err := w.closeJournal(); err != nil {
			w.fail(err)
		}
	}
	close(w.filled)
	<-w.stopped
	if w.Err() != nil {
		return w.err
	}
	complete := func(m *Manifest) error {
		m.CutShort, m.Journal = cutShort, false
		return w.folder.commitManifest(m, w.reviser)
	}
	if err := w.sealNext(complete); err != nil {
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

// Attach stores evidence that is not traffic, such as code coverage.
func (w *LiveWriter) Attach(name string, data []byte) error {
	file, err := w.folder.write(attachmentsDir, name, data)
	if err != nil {
		return err
	}
	return w.Amend(func(m *Manifest) { m.Attachments = append(m.Attachments, file) })
}
