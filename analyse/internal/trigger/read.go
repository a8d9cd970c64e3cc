package trigger

import (
	"context"
	"iter"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rejudge/rejudge/analyse/internal/message"
	"github.com/rejudge/rejudge/capture/run"
)

var (
	requestColumns = []string{
		"seq", "method", "target", "status", "request_headers", "request_headers_state", "request_body", "request_body_state",
	}
	// Replies show which things exist and which inputs are echoed. Only the search asks that.
	replyColumns = []string{"response_headers", "response_body"}
)

// read shows use the requests of some groups, one at a time and in no set order. Unless every is nil, it is shown every
// exchange of the run on the way, from several goroutines. If it is nil, no reply is read.
func (f *finder) read(ctx context.Context, groups []Group, every func(*run.Exchange), use func(Key, request)) error {
	// An exchange with two problems is in two groups.
	wanted := map[int64][]*Group{}
	for i, g := range groups {
		if f.inputs[g.Operation] == nil {
			continue
		}
		for _, seq := range g.Seqs {
			wanted[seq] = append(wanted[seq], &groups[i])
		}
	}
	var mu sync.Mutex
	visit := func(x *run.Exchange) {
		if every != nil {
			every(x)
		}
		own := wanted[x.Seq]
		if len(own) == 0 {
			return
		}
		r := f.request(own[0].Operation, x)
		mu.Lock()
		defer mu.Unlock()
		for _, g := range own {
			use(g.Key, r)
		}
	}
	if every != nil {
		return f.scan(ctx, slices.Concat(requestColumns, replyColumns), run.Part.All, visit)
	}
	seqs := slices.Sorted(maps.Keys(wanted))
	return f.scan(ctx, requestColumns, func(p run.Part) exchanges { return p.Among(seqs) }, visit)
}

type exchanges = iter.Seq2[*run.Exchange, error]

// scan visits some exchanges of each part of the run, several parts at once.
func (f *finder) scan(ctx context.Context, columns []string, of func(run.Part) exchanges, visit func(*run.Exchange)) error {
	for parts, err := range f.Run.Parts(columns...) {
		if err != nil {
			return err
		}
		var readers errgroup.Group
		readers.SetLimit(runtime.GOMAXPROCS(0))
		for _, part := range parts {
			readers.Go(func() error {
				for x, err := range of(part) {
					if err != nil {
						return err
					}
					visit(x)
				}
				return ctx.Err()
			})
		}
		if err := readers.Wait(); err != nil {
			return err
		}
	}
	return nil
}

func (f *finder) request(operation string, x *run.Exchange) request {
	values := f.inputs[operation].read(x, f.Router.RouteExchange(x))
	r := request{seq: x.Seq, references: references(values), echoed: echoes(values, x)}
	r.met = make([]condition, 0, 2*len(values))
	for _, v := range values {
		r.met = slices.AppendSeq(r.met, v.conditions)
	}
	return r
}

// shortestEcho is the length from which a name or value is not likely to be in a message by chance.
const shortestEcho = 3

// echoes lists the inputs whose name or value is in the message of a server error.
func echoes(values []value, x *run.Exchange) (inputs []string) {
	if x.Status < 500 {
		return nil
	}
	said := message.Text(x.Reply.Body)
	for _, v := range values {
		for _, text := range []string{v.input.own, v.text} {
			if len(text) >= shortestEcho && strings.Contains(said, text) {
				inputs = append(inputs, v.input.name)
			}
		}
	}
	return inputs
}
