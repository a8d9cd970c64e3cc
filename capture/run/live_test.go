package run

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

const smallJournal = 128 << 10

func begun(t *testing.T, d disk) (*LiveWriter, string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "run")
	w, err := d.begin(dir, Options{Scratch: true}, Source{Format: "test"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close(false) })
	return w, dir
}

func numbered(n int64) *Exchange {
	return &Exchange{Method: "GET", Target: "/" + strconv.FormatInt(n, 10), Reply: Message{Body: make([]byte, 1000), BodyState: Whole}}
}

// openNumbered opens a run of numbered exchanges and demands that none is missing or repeated.
func openNumbered(t *testing.T, dir string) *Run {
	t.Helper()
	r, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	var n int64
	for x, err := range r.All("seq", "target") {
		if n++; err != nil || x.Seq != n || x.Target != "/"+strconv.FormatInt(n, 10) {
			t.Fatalf("exchange %d is %+v: %v", n, x, err)
		}
	}
	if err := r.Verify(); err != nil || n != r.Len() {
		t.Fatalf("read %d exchanges of %d: %v", n, r.Len(), err)
	}
	return r
}

func TestEveryFieldPassesThroughTheJournal(t *testing.T) {
	w, dir := begun(t, disk{1 << 20, createJournal})
	rng := rand.New(rand.NewPCG(3, 4))
	want := make([]*Exchange, 5000)
	for i := range want {
		want[i] = varied(rng)
		if err := w.Add(want[i]); err != nil {
			t.Fatal(err)
		}
	}
	w.flushIdle()
	for _, live := range []bool{true, false} {
		r, err := Open(dir)
		if err != nil || r.Len() != 5000 || r.Live != live || r.Manifest.CutShort != live || r.Manifest.EndedAt.IsZero() {
			t.Fatalf("got %+v, %v", r, err)
		}
		for x, err := range r.All() {
			if err != nil || !reflect.DeepEqual(x, want[x.Seq-1]) {
				t.Fatalf("got %+v, %v", x, err)
			}
		}
		paths := r.SegmentPaths()
		if err := errors.Join(r.Close(), w.Close(false)); err != nil {
			t.Fatal(err)
		}
		if _, err := os.Stat(paths[len(paths)-1]); (err != nil) != live {
			t.Errorf("the last segment after Close: %v", err)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, journalDir)); err == nil {
		t.Error("the journal outlived an orderly end")
	}
}

func TestARunIsReadWhileItGrows(t *testing.T) {
	w, dir := begun(t, disk{smallJournal, createJournal})
	const total = 10_000
	go func() {
		for n := range int64(total) {
			_ = w.Add(numbered(n + 1))
		}
	}()
	// The last exchanges reach the disk with no further call.
	for seen := int64(0); seen < total; time.Sleep(5 * time.Millisecond) {
		n := openNumbered(t, dir).Len()
		if n < seen {
			t.Fatalf("the run shrank from %d to %d", seen, n)
		}
		seen = n
	}
}

func TestOneWriterToARun(t *testing.T) {
	w, dir := begun(t, disk{journalBytes, createJournal})
	_, live := Begin(dir, Options{Force: true}, Source{})
	_, whole := Create(dir, Options{Force: true})
	for _, err := range []error{live, whole} {
		if err == nil || !strings.Contains(err.Error(), "being recorded") {
			t.Errorf("a second writer got %v", err)
		}
	}
	if err := errors.Join(w.Add(numbered(1)), w.Close(false)); err != nil {
		t.Fatal(err)
	}
	if _, err := Begin(dir, Options{}, Source{}); err == nil || !strings.Contains(err.Error(), "--force") {
		t.Errorf("without force: %v", err)
	}
	again, err := Begin(dir, Options{Force: true}, Source{})
	if err != nil || again.Close(false) != nil || openNumbered(t, dir).Len() != 0 {
		t.Errorf("with force: %v", err)
	}
}

// poorFile is a journal file on a disk that makes each write wait, or has only so much room.
type poorFile struct {
	journalFile
	room *int
}

func (f poorFile) Write(b []byte) (int, error) {
	time.Sleep(3 * time.Millisecond)
	n, err := f.journalFile.Write(b[:min(len(b), *f.room)])
	if *f.room -= n; n < len(b) {
		err = syscall.ENOSPC
	}
	return n, err
}

func poorDisk(room int) disk {
	return disk{4 * smallJournal, func(path string) (journalFile, error) {
		f, err := createJournal(path)
		return poorFile{f, &room}, err
	}}
}

func TestASlowDiskDropsNothing(t *testing.T) {
	w, dir := begun(t, poorDisk(1<<30))
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for range 500 {
				if err := w.Add(numbered(0)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if err := w.Close(false); err != nil {
		t.Fatal(err)
	}
	if r, err := Open(dir); err != nil || r.Len() != 4000 || r.Manifest.CutShort {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestAFullDiskLeavesAReadableRun(t *testing.T) {
	w, dir := begun(t, poorDisk(1_000_000))
	var err error
	for n := int64(1); err == nil; n++ {
		err = w.Add(numbered(n))
	}
	<-w.Failed()
	if !errors.Is(err, syscall.ENOSPC) || !errors.Is(w.Close(false), syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
	if r := openNumbered(t, dir); !r.Manifest.CutShort || r.Live || r.Len() < 800 {
		t.Errorf("got %d exchanges and %+v", r.Len(), r)
	}
}

func TestAWriteThatIsCutOffKeepsItsWholeExchanges(t *testing.T) {
	const room = 3*writeBytes - smallJournal
	d := poorDisk(room)
	d.journalBytes = journalBytes
	w, dir := begun(t, d)
	for n := int64(1); w.Err() == nil; n++ {
		_ = w.Add(numbered(n))
	}
	_ = w.Close(false)
	last := numbered(room / 1000)
	last.Seq = room / 1000
	longest := len(appendBlock(nil, columns(), last))
	if kept := openNumbered(t, dir).Len(); kept < int64(room/longest)-1 {
		t.Errorf("%d exchanges of up to %d bytes are kept in %d", kept, longest, room)
	}
}

// watchedFile tells how many bytes each Sync forces to the disk.
type watchedFile struct {
	journalFile
	written *atomic.Int64
	synced  chan int64
}

func (f watchedFile) Write(b []byte) (int, error) {
	f.written.Add(int64(len(b)))
	return f.journalFile.Write(b)
}

func (f watchedFile) Sync() error {
	f.synced <- f.written.Load()
	return nil
}

func TestTheJournalIsForcedToTheDiskWithNoFurtherCall(t *testing.T) {
	synced := make(chan int64, 8)
	d := disk{journalBytes, func(path string) (journalFile, error) {
		f, err := createJournal(path)
		return watchedFile{f, new(atomic.Int64), synced}, err
	}}
	w, err := d.begin(t.TempDir(), Options{}, Source{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = w.Close(false) }()
	for n := int64(1); n <= 2; n++ {
		if err := w.Add(numbered(n)); err != nil {
			t.Fatal(err)
		}
		if bytes := <-synced; bytes < n*1000 {
			t.Errorf("%d bytes were forced to the disk after %d exchanges", bytes, n)
		}
	}
}

func TestAnAmendmentIsWrittenAtOnceAndOutlivesSealing(t *testing.T) {
	w, dir := begun(t, disk{smallJournal, createJournal})
	for n := int64(1); n <= 500; n++ {
		err := w.Add(numbered(n))
		if n%50 == 0 {
			err = errors.Join(err, w.Amend(func(m *Manifest) { m.Source.Skipped++ }))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, when := range []string{"while recording", "once closed"} {
		if got := openNumbered(t, dir).Manifest.Source.Skipped; got != 10 || w.Close(false) != nil {
			t.Errorf("%s, %d amendments of 10 show", when, got)
		}
	}
	if err := w.Amend(func(*Manifest) {}); !errors.Is(err, os.ErrClosed) {
		t.Errorf("amending a closed run gave %v", err)
	}
}

func TestALostJournalFileIsNamed(t *testing.T) {
	w, dir := begun(t, poorDisk(0))
	_, _ = w.Add(numbered(1)), w.Close(false)
	for _, c := range []struct {
		files []int64
		want  string
	}{{nil, "is missing"}, {[]int64{4}, "is missing"}, {[]int64{1, 7}, "has no exchange 4"}} {
		_ = os.Remove(journalPath(dir, 1))
		_ = os.Remove(journalPath(dir, 4))
		for _, first := range c.files {
			if err := os.WriteFile(journalPath(dir, first), threeExchanges(), fileMode); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with files %v: %v", c.files, err)
		}
	}
}
