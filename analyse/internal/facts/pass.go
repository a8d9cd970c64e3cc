package facts

import (
	"bufio"
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/capture/table"
)

// read lists the columns of a segment that the probes look at.
func read(tier Tier) []string {
	names := []string{
		"seq", "sent_at", "elapsed_nanos", "method", "origin", "target", "outcome", "status", "ending", "timed_out_waiting_for",
		"recorded_operation", "intent", "mutation", "source_file",
	}
	for _, side := range []string{"request", "response"} {
		names = append(names, side+"_headers", side+"_headers_state", side+"_body", side+"_body_state", side+"_full_length")
	}
	if tier > Core {
		names = append(names, "caller")
	}
	return names
}

// tally is what a pass learns about the run as a whole.
type tally struct {
	exchanges, routed int64
	named, intent     bool
	textBytes         int64
	// fitsLoosely means that the server took a request that fits the document only under some habit.
	fitsLoosely bool
}

func (t *tally) add(other *tally) {
	t.exchanges, t.routed, t.named, t.intent = t.exchanges+other.exchanges, t.routed+other.routed, t.named || other.named, t.intent || other.intent
	t.textBytes += other.textBytes
	t.fitsLoosely = t.fitsLoosely || other.fitsLoosely
}

// pass is one reading of a run.
type pass struct {
	setting
	operations *operations
	tier       Tier
	setAside   []string
	progress   func(done int64)
	loose      func() *contract.Router
	secrets    *mask.Masker
}

// worker has its own probes, and holds the facts of some parts until it is their turn to be written.
type worker struct {
	tally
	columns   []column
	observers []func(*subject)
	group     *table.Group[row]
}

func (p *pass) newWorker() *worker {
	w := &worker{}
	for _, probe := range probes() {
		if probe.tier <= p.tier {
			columns, observe := probe.start(&p.setting)
			w.columns, w.observers = append(w.columns, columns...), append(w.observers, observe)
		}
	}
	w.group = table.NewGroup(p.hideSecrets(w))
	return w
}

// Each rule pays for every row group that it scans, so the facts of several parts share one, for as
// long as that leaves enough of them to keep the cores busy.
const (
	groupRows   = 48 << 10
	leastGroups = 24
)

// write puts the facts of a run in a Parquet file, in the run's order.
func (p *pass) write(ctx context.Context, r *run.Run, path string) (total tally, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return total, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	// One worker more than there are cores keeps them busy while one waits its turn.
	idle := make(chan *worker, runtime.GOMAXPROCS(0)+1)
	for range cap(idle) {
		idle <- p.newWorker()
	}
	buffered := bufio.NewWriterSize(file, 256<<10)
	out, err := table.NewWriter(buffered, layout(p.newWorker().columns), table.Quick)
	if err != nil {
		return total, err
	}
	var done atomic.Int64
	for parts, err := range r.Parts(read(p.tier)...) {
		if err == nil && len(parts) > 0 {
			err = p.writeParts(ctx, parts, min(r.Len()/leastGroups, groupRows), idle, out, &done)
		}
		if err != nil {
			return total, err
		}
	}
	for range cap(idle) {
		total.add(&(<-idle).tally)
	}
	return total, errors.Join(out.Close(), buffered.Flush())
}

func (p *pass) writeParts(ctx context.Context, parts []run.Part, most int64, idle chan *worker, out *table.Writer[struct{}], done *atomic.Int64) error {
	workers, ctx := errgroup.WithContext(ctx)
	turn := make(chan struct{})
	close(turn)
	for stretch := range slices.Chunk(parts, max(1, int(most/max(1, parts[0].Rows)))) {
		w, mine, next := <-idle, turn, make(chan struct{})
		turn = next
		workers.Go(func() error {
			defer func() { w.group.Reset(); close(next); idle <- w }()
			var err error
			var read int64
			for i := 0; i < len(stretch) && err == nil; i++ {
				err, read = p.look(ctx, w, stretch[i]), read+stretch[i].Rows
			}
			if err != nil || w.group.Rows() == 0 {
				<-mine
				return err
			}
			w.textBytes += int64(w.group.Bytes())
			<-mine
			p.progress(done.Add(read))
			return out.Write(w.group)
		})
	}
	return workers.Wait()
}

func (p *pass) subjectOf(x *run.Exchange) subject {
	s := subject{Exchange: x}
	s.path, _, _ = strings.Cut(x.Target, "?")
	if p.router != nil {
		s.route = p.router.RouteExchange(x)
	}
	s.operation, s.name = p.operations.of(x, s.route)
	return s
}

// count notes how well an exchange fits the document.
func (p *pass) count(t *tally, x *run.Exchange, route contract.Route) {
	t.exchanges++
	if route.Operation != nil {
		t.routed++
	}
	if p.router != nil && (route.Path == nil || route.Spans()) && x.Succeeded() && !t.fitsLoosely {
		loosely := p.loose().RouteExchange(x).Operation
		t.fitsLoosely = loosely != nil && loosely != route.Operation
	}
}

func (p *pass) look(ctx context.Context, w *worker, part run.Part) error {
	var s subject
	if err := ctx.Err(); err != nil {
		return err
	}
	for x, err := range part.All() {
		if err == nil && x.Seq%256 == 0 {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
		if len(p.setAside) > 0 && slices.Contains(p.setAside, x.Origin) {
			continue
		}
		s = p.subjectOf(x)
		p.count(&w.tally, x, s.route)
		for _, observe := range w.observers {
			observe(&s)
		}
		w.group.Add(&row{})
		w.named, w.intent = w.named || s.name != "", w.intent || x.Intent != ""
	}
	return nil
}
