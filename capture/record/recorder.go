// Package record writes live exchanges to a run: it decodes each reply, masks the secrets and
// stores the result so that it outlives a crash. The proxy and replay record through it, and a Go
// test suite can too, with Transport or Handler. It links no database.
package record

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/wire"
)

// Options describe a recording. The zero value makes a run with no document, and masks the usual credentials.
type Options struct {
	Run  run.Options
	Mask mask.Options
	// Format and Command go into the run's source. Format is "record" if empty; Command is masked.
	Format, Command string
	// OneCore sets GOMAXPROCS until Close, to spend less CPU time. It is for a process that does nothing else.
	OneCore bool
}

// Recorder writes one run. It is safe for concurrent use.
type Recorder struct {
	writer       *run.LiveWriter
	masker       *mask.Masker
	fingerprints *os.File
	restoreCores func()
	counts       [len(Counts{})]atomic.Int64
	// shortage is the first that kept a request of Transport's from its server.
	shortage atomic.Pointer[wire.ShortageError]

	// turn makes exchanges reach the run in the order in which they were masked.
	turn sync.Mutex

	mu sync.Mutex
	// unread are the replies that Transport has handed out and not yet recorded.
	unread map[*replyBody]struct{}
}

// Begin starts a run in the folder dir. It can be analysed at any time, and is complete after Close.
func Begin(dir string, o Options) (*Recorder, error) {
	masker := mask.New(o.Mask)
	o.Run.Reviser = masker
	source := run.Source{
		Format: cmp.Or(o.Format, "record"), Creator: "rejudge", Command: masker.Text(o.Command),
		ClockStep: time.Microsecond, Credentials: masker.Credentials(),
	}
	if o.Format == "" {
		source.Gaps = []string{"Exchanges were recorded inside Go's net/http, which does not keep the case and order of the headers it receives."}
	}
	restoreCores := func() {}
	if o.OneCore {
		o.Run.Sealing, restoreCores = oneCore()
	}
	writer, err := run.Begin(dir, o.Run, source)
	if err != nil {
		restoreCores()
		return nil, err
	}
	r := &Recorder{writer: writer, masker: masker, restoreCores: restoreCores, unread: map[*replyBody]struct{}{}}
	if r.fingerprints, err = writer.CreateFingerprints(); err != nil {
		return nil, errors.Join(err, r.CloseCutShort())
	}
	masker.WriteFingerprints(r.fingerprints)
	return r, nil
}

// Add decodes and masks x in place, sets its Seq and stores a copy. It waits for a slow disk. If the
// run cannot be written, Failed is closed and Close says why.
func (r *Recorder) Add(x *run.Exchange) {
	run.DecodeReply(x)
	r.AddDecoded(x)
}

// AddDecoded is Add for an exchange that run.DecodeReply has been applied to.
func (r *Recorder) AddDecoded(x *run.Exchange) {
	r.turn.Lock()
	defer r.turn.Unlock()
	r.masker.Exchange(x)
	if r.writer.Add(x) == nil {
		r.counts[class(x.Status)].Add(1)
	}
}

// Know has a secret masked wherever it stands, whatever it is called there.
func (r *Recorder) Know(secret string) { r.masker.Know(secret) }

// Failed is closed when the run can take no more, as when the disk is full.
func (r *Recorder) Failed() <-chan struct{} { return r.writer.Failed() }

// Err is nil until Failed is closed.
func (r *Recorder) Err() error { return r.writer.Err() }

// Close completes the run. It also fails if this machine could not send a request, for want of descriptors or ports.
func (r *Recorder) Close() error { return r.close(false) }

// CloseCutShort ends a run that did not get to the end that was meant for it.
func (r *Recorder) CloseCutShort() error { return r.close(true) }

func (r *Recorder) close(cutShort bool) error {
	r.mu.Lock()
	unread := slices.Collect(maps.Keys(r.unread))
	r.mu.Unlock()
	var closing sync.WaitGroup
	for _, body := range unread {
		closing.Go(func() { _ = body.Close() })
	}
	closing.Wait()
	defer r.restoreCores()
	r.turn.Lock()
	defer r.turn.Unlock()
	_ = r.fingerprints.Close() // It is about to be removed.
	err := r.writer.Close(cutShort)
	if shortage := r.shortage.Load(); err == nil && shortage != nil {
		return fmt.Errorf("some requests were not sent, and are not in the run: %w", shortage)
	}
	return err
}

// Counts are exchanges by status class: 1xx to 5xx at 1 to 5, then NoReply and Other.
type Counts [7]int64

// The places in Counts of the exchanges with no status, and of those with one above 599.
const (
	NoReply = 0
	Other   = 6
)

func class(status int) int { return min(max(status/100, NoReply), Other) }

// Counts says how many exchanges have been stored so far.
func (r *Recorder) Counts() (c Counts) {
	for i := range c {
		c[i] = r.counts[i].Load()
	}
	return c
}

// Total is the number of exchanges.
func (c Counts) Total() (n int64) {
	for _, count := range c {
		n += count
	}
	return n
}

// Replies is the number of exchanges with a status.
func (c Counts) Replies() int64 { return c.Total() - c[NoReply] }

// String gives the total and each class that has any: "12 exchanges (10 2xx, 2 no reply)".
func (c Counts) String() string {
	var classes []string
	for i, name := range []string{"1xx", "2xx", "3xx", "4xx", "5xx", "other", "no reply"} {
		if n := c[(i+1)%len(c)]; n > 0 {
			classes = append(classes, fmt.Sprint(n, " ", name))
		}
	}
	switch c.Total() {
	case 0:
		return "no exchanges"
	case 1:
		return "1 exchange (" + classes[0] + ")"
	}
	return fmt.Sprintf("%d exchanges (%s)", c.Total(), strings.Join(classes, ", "))
}
