package proof

import (
	"context"
	"fmt"
	"slices"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/wire"
)

// plan says what a replay sends, and which findings get a verdict.
type plan struct {
	// seqs are the exchanges to send, rising.
	seqs       []int64
	all, tried []finding
	// sound gives a request that each route served with no fault, for the routes that have one.
	sound map[string]int64
	// settings are those before each tried finding in the whole run. It is nil unless examples are sent.
	settings map[int64][]replay.Setting
	// ofCase is set when the run is a case that shrink wrote.
	ofCase *Case
}

func makePlan(ctx context.Context, r *analyse.Judged, o Options) (*plan, error) {
	seqs, err := r.Where(ctx, o.Where)
	if err != nil {
		return nil, err
	}
	p := &plan{seqs: seqs}
	if o.SendOnly && !o.sendsExamples() {
		return p, nil
	}
	if err := p.chooseFindings(ctx, r, o); err != nil {
		return nil, err
	}
	if !o.sendsExamples() && o.Where == "" {
		return p, nil
	}
	whole, err := wholeRun(ctx, r)
	if err != nil {
		return nil, err
	}
	var wanted []int64
	if len(p.tried) > 0 {
		if wanted, err = control(ctx, r, o.Send); err != nil {
			return nil, err
		}
	}
	if o.sendsExamples() {
		p.seqs = nil
		var faulty []int64
		for _, f := range p.tried {
			faulty = append(faulty, f.exchanges()...)
			wanted = append(wanted, p.sound[f.route])
		}
		p.settings, err = whole.Settings(faulty)
		if err != nil {
			return nil, err
		}
		wanted = slices.Concat(wanted, faulty, settingsToSend(p.settings, faulty, o.Send))
	} else if mayWrite(o.Send) {
		logins, err := whole.Logins(p.seqs, o.Send)
		if err != nil {
			return nil, err
		}
		p.seqs = union(logins, p.seqs)
	}
	needs, err := whole.Needs(wanted, o.Send)
	p.seqs = slices.Compact(slices.Sorted(slices.Values(append(p.seqs, union(needs, wanted)...))))
	return p, err
}

// settingsOf lists the settings before any of the wanted exchanges. One may come several times.
func settingsOf(settings map[int64][]replay.Setting, wanted []int64) (all []replay.Setting) {
	for _, seq := range wanted {
		all = append(all, settings[seq]...)
	}
	return all
}

// settingsToSend gives the Seq of those settings before the wanted exchanges that may go to the target.
func settingsToSend(settings map[int64][]replay.Setting, wanted []int64, o replay.Options) (seqs []int64) {
	// A fault that reads can show should still be tried where writes may not go.
	if !mayWrite(o) {
		return nil
	}
	for _, setting := range settingsOf(settings, wanted) {
		if !setting.MayChangePassword {
			seqs = append(seqs, setting.Seq)
		}
	}
	return seqs
}

func seqsOf(settings []replay.Setting) (seqs []int64) {
	for _, setting := range settings {
		seqs = append(seqs, setting.Seq)
	}
	return seqs
}

// union lists, rising, all that the wanted exchanges need.
func union(needs map[int64][]int64, wanted []int64) (seqs []int64) {
	for _, seq := range wanted {
		seqs = append(seqs, needs[seq]...)
	}
	slices.Sort(seqs)
	return slices.Compact(seqs)
}

func (p *plan) chooseFindings(ctx context.Context, r *analyse.Judged, o Options) (err error) {
	p.all, err = findingsOf(ctx, r)
	if err != nil {
		return err
	}
	if err := checkProblems(r, p.all, o.Problems); err != nil {
		return err
	}
	for _, f := range p.all {
		_, chosen := slices.BinarySearch(p.seqs, f.seq)
		if chosen && (len(o.Problems) == 0 || slices.Contains(o.Problems, f.problem)) {
			p.tried = append(p.tried, f)
		}
	}
	if o.sendsExamples() {
		p.tried = examples(p.tried)
	}
	p.sound, err = soundRequests(ctx, r)
	return err
}

func checkProblems(r *analyse.Judged, all []finding, problems []string) error {
	for _, problem := range problems {
		if !slices.ContainsFunc(all, func(f finding) bool { return f.problem == problem }) {
			return fmt.Errorf("--problem %s: %s has no such problem under these rules; `rejudge analyse` lists them",
				problem, r.Input.Path)
		}
	}
	return nil
}

// examples takes the first, the middle and the last finding of each problem on each operation. Neighbours
// in a fuzzer's run tend to be alike, and so would show less.
func examples(findings []finding) (chosen []finding) {
	type key struct{ problem, operation string }
	total, seen := map[key]int{}, map[key]int{}
	for _, f := range findings {
		total[key{f.problem, f.operation}]++
	}
	for _, f := range findings {
		k := key{f.problem, f.operation}
		if slices.Contains([]int{0, total[k] / 2, total[k] - 1}, seen[k]) {
			chosen = append(chosen, f)
		}
		seen[k]++
	}
	return chosen
}

func soundRequests(ctx context.Context, r *analyse.Judged) (map[string]int64, error) {
	type request struct {
		route string
		seq   int64
	}
	rows, err := selectRows(ctx, r, "sound", func(s *request) []any { return []any{&s.route, &s.seq} })
	sound := map[string]int64{}
	for _, row := range rows {
		sound[row.route] = row.seq
	}
	return sound, err
}

// control returns the run's control request, or none if it has none that may go to this target.
func control(ctx context.Context, r *analyse.Judged, o replay.Options) ([]int64, error) {
	type request struct {
		seq    int64
		method string
	}
	best, err := selectRows(ctx, r, "control", func(q *request) []any { return []any{&q.seq, &q.method} })
	if err != nil || len(best) == 0 || best[0].method != "GET" && !mayWrite(o) {
		return nil, err
	}
	return []int64{best[0].seq}, nil
}

func mayWrite(o replay.Options) bool {
	target, err := wire.NewTarget(o.Target)
	return o.AllowWrites || err == nil && wire.Loopback(target.Host)
}

// wholeRun is every exchange that is not set aside.
func wholeRun(ctx context.Context, r *analyse.Judged) (*replay.Sequence, error) {
	every, err := r.Where(ctx, "")
	if err != nil {
		return nil, err
	}
	return replay.InOrder(r.Run, every)
}
