package proof

import (
	"context"
	"slices"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/wire"
)

// findingsPerGroup is how many faults of each kind on each operation a replay of findings tries.
const findingsPerGroup = 3

// plan says what a replay sends, and which findings get a verdict.
type plan struct {
	// exchanges is the length of the run, and seqs are those to send, rising.
	exchanges  int64
	seqs       []int64
	all, tried []finding
	// sound gives a request that each route served with no fault, for the routes that have one.
	sound map[string]int64
}

func makePlan(ctx context.Context, r *analyse.Judged, o Options) (*plan, error) {
	seqs, err := r.Where(ctx, o.Where)
	if err != nil {
		return nil, err
	}
	p := &plan{exchanges: r.Run.Len(), seqs: seqs}
	if o.SendOnly && !o.Findings {
		return p, nil
	}
	if err := p.chooseFindings(ctx, r, o); err != nil {
		return nil, err
	}
	if o.Findings {
		p.seqs = nil
	}
	if len(p.tried) == 0 || !o.Findings && o.Where == "" {
		return p, nil
	}
	wanted, err := control(ctx, r, o.Send)
	if err != nil {
		return nil, err
	}
	if o.Findings {
		for _, f := range p.tried {
			wanted = append(wanted, f.exchanges()...)
			wanted = append(wanted, p.sound[f.route])
		}
	}
	needed, err := withNeeds(ctx, r, wanted)
	p.seqs = slices.Compact(slices.Sorted(slices.Values(append(p.seqs, needed...))))
	return p, err
}

func (p *plan) chooseFindings(ctx context.Context, r *analyse.Judged, o Options) (err error) {
	p.all, err = findingsOf(ctx, r)
	if err != nil {
		return err
	}
	taken := map[group]int{}
	for _, f := range p.all {
		_, chosen := slices.BinarySearch(p.seqs, f.seq)
		if chosen && (!o.Findings || taken[f.group()] < findingsPerGroup) {
			taken[f.group()]++
			p.tried = append(p.tried, f)
		}
	}
	type soundRequest struct {
		route string
		seq   int64
	}
	rows, err := selectRows(ctx, r, "sound", func(s *soundRequest) []any { return []any{&s.route, &s.seq} })
	p.sound = map[string]int64{}
	for _, row := range rows {
		p.sound[row.route] = row.seq
	}
	return err
}

// control returns the run's control request, or none if it has none that may go to this target.
func control(ctx context.Context, r *analyse.Judged, o replay.Options) ([]int64, error) {
	type request struct {
		seq    int64
		method string
	}
	best, err := selectRows(ctx, r, "control", func(q *request) []any { return []any{&q.seq, &q.method} })
	if err != nil || len(best) == 0 {
		return nil, err
	}
	target, err := wire.NewTarget(o.Target)
	if err != nil {
		return nil, err
	}
	if best[0].method != "GET" && !o.AllowWrites && !wire.Loopback(target.Host) {
		return nil, nil
	}
	return []int64{best[0].seq}, nil
}

// withNeeds adds the exchanges that the wanted ones build on, and drops those that are set aside.
func withNeeds(ctx context.Context, r *analyse.Judged, wanted []int64) ([]int64, error) {
	every, err := r.Where(ctx, "")
	if err != nil {
		return nil, err
	}
	whole, err := replay.InOrder(r.Run, every)
	if err != nil {
		return nil, err
	}
	return whole.Needs(slices.DeleteFunc(wanted, func(seq int64) bool {
		_, known := slices.BinarySearch(every, seq)
		return !known
	}))
}
