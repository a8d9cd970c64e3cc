package analyse

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
)

// findingsPerGroup is how many faults of each kind on each operation a replay of findings tries.
const findingsPerGroup = 3

// ReplayOptions say which exchanges are sent again, how, and where the new run goes.
type ReplayOptions struct {
	// Where is a condition on the view exchanges. Findings narrows that to a few faults of each kind
	// on each operation, and adds the exchanges that they need and one sound read.
	Where    string
	Findings bool
	// SendOnly stores the new run and gives no verdicts.
	SendOnly bool
	// Send is complete but for its Recording, which comes from the run.
	Send replay.Options

	Dir   string
	Force bool
	// OneCore is as in record.Options.
	OneCore bool
}

// fault is one row of the view findings.
type fault struct {
	seq           int64
	id, operation string
	status        int
	// evidence holds Seq, with spaces between.
	evidence string
}

func (f fault) group() faultGroup { return faultGroup{f.id, f.operation} }

type faultGroup struct{ id, operation string }

// exchanges lists the one charged, then those that prove it.
func (f fault) exchanges() []int64 {
	seqs := []int64{f.seq}
	for word := range strings.FieldsSeq(f.evidence) {
		if seq, err := strconv.ParseInt(word, 10, 64); err == nil {
			seqs = append(seqs, seq)
		}
	}
	return seqs
}

func (r *Judged) faults(ctx context.Context) ([]fault, error) {
	s, err := r.SQL(ctx)
	if err != nil {
		return nil, err
	}
	return Select(ctx, s, ownSQL("replay-findings"), func(f *fault) []any { return []any{&f.seq, &f.id, &f.operation, &f.status, &f.evidence} })
}

// Replay sends exchanges of the run again, stores what comes back as a new run, judges that alike,
// and says what became of each fault.
func (r *Judged) Replay(ctx context.Context, o ReplayOptions) (*Replayed, error) {
	if importer.Within(r.Input.Path, o.Dir) {
		return nil, fmt.Errorf("%s is, or holds, what is to be replayed; store the replay in another folder", o.Dir)
	}
	var all []fault
	var err error
	if o.Findings || !o.SendOnly {
		if all, err = r.faults(ctx); err != nil {
			return nil, err
		}
	}
	sequence, tried, err := r.chooseForReplay(ctx, o, all)
	if err != nil {
		return nil, err
	}
	c := newReplayCheck(r.Run.Len(), all, tried, time.Duration(r.judge.Selection.Thresholds["no_reply_seconds"]*float64(time.Second)))
	if err := r.send(ctx, sequence, o, c); err != nil {
		return nil, err
	}
	replayed := &Replayed{
		Run: r.Input.Path, Replay: o.Dir, Chosen: sequence.Len(), Sent: c.counts.Total(), Answered: c.counts.Replies(),
		Changes: c.statusChanges(), Notes: c.notes(), Stopped: c.stopped, counts: c.counts, failOn: r.judge.Options.FailOn,
	}
	if o.SendOnly {
		return replayed, nil
	}
	found, unchecked, err := r.judge.faultsIn(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	if c.learn(found, unchecked); replayed.Sent < r.Run.Len() && c.anyFixed() {
		c.inControl, err = r.control(ctx, sequence, c)
		replayed.Notes = append(replayed.Notes, "only a part of the run was sent, so a fault that needs what the rest left behind can look fixed; a whole replay settles it")
	}
	replayed.Groups = c.conclude(r.judge)
	return replayed, err
}

// faultsIn judges a run that a replay has made.
func (j *Judge) faultsIn(ctx context.Context, dir string) (found []fault, unchecked []charge, err error) {
	r, err := j.Open(ctx, Input{Path: dir})
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	// Not --base-path, which is the first run's.
	r.basePath = r.Run.Manifest.BasePath
	if found, err = r.faults(ctx); err != nil {
		return nil, nil, err
	}
	s, err := r.SQL(ctx)
	if err != nil {
		return nil, nil, err
	}
	unchecked, err = Select(ctx, s, ownSQL("replay-unchecked"), func(c *charge) []any { return []any{&c.seq, &c.id} })
	return found, unchecked, err
}

// control judges the recorded exchanges that were sent again, without the rest, and returns their
// faults. A rule may have needed the rest to see a fault, and then its silence shows no fix.
func (r *Judged) control(ctx context.Context, sequence *replay.Sequence, c *replayCheck) (map[charge]bool, error) {
	dir := filepath.Join(r.scratch, "control")
	stored := run.Options{Scratch: true, Force: true}
	if document, err := r.Document(); err != nil {
		return nil, err
	} else if document != nil {
		stored.Document, stored.BasePath = document.Source, &r.facts.BasePath
	}
	w, err := run.Create(dir, stored)
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	original := []int64{0}
	for x, err := range sequence.All() {
		if err == nil && c.sent[x.Seq] {
			original = append(original, x.Seq)
			err = w.Add(x)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := w.Close(r.Run.Manifest.Source); err != nil {
		return nil, err
	}
	found, _, err := r.judge.faultsIn(ctx, dir)
	charges := map[charge]bool{}
	for _, f := range found {
		charges[charge{original[f.seq], f.id}] = true
	}
	return charges, err
}

// chooseForReplay returns what to send, and the faults that get a verdict.
func (r *Judged) chooseForReplay(ctx context.Context, o ReplayOptions, all []fault) (_ *replay.Sequence, tried []fault, err error) {
	seqs, err := r.meeting(ctx, o.Where)
	if err != nil {
		return nil, nil, err
	}
	taken := map[faultGroup]int{}
	for _, f := range all {
		if _, chosen := slices.BinarySearch(seqs, f.seq); chosen && (!o.Findings || taken[f.group()] < findingsPerGroup) {
			taken[f.group()]++
			tried = append(tried, f)
		}
	}
	if o.Findings {
		seqs, err = r.neededFor(ctx, tried)
	}
	if err = errors.Join(err, r.Release()); err != nil {
		return nil, nil, err
	}
	sequence, err := replay.InOrder(r.Run, seqs)
	return sequence, tried, err
}

// meeting is Where, without starting DuckDB to learn that every exchange is wanted.
func (r *Judged) meeting(ctx context.Context, condition string) ([]int64, error) {
	if condition != "" || r.Run.Manifest.Source.Browser {
		return r.Where(ctx, condition)
	}
	seqs := make([]int64, r.Run.Len())
	for i := range seqs {
		seqs[i] = int64(i) + 1
	}
	return seqs, r.verify()
}

// soundRead returns one exchange, or none.
func (r *Judged) soundRead(ctx context.Context) ([]int64, error) {
	s, err := r.SQL(ctx)
	if err != nil {
		return nil, err
	}
	return Select(ctx, s, ownSQL("replay-sound"), func(seq *int64) []any { return []any{seq} })
}

func (r *Judged) neededFor(ctx context.Context, faults []fault) ([]int64, error) {
	every, err := r.meeting(ctx, "")
	if err != nil {
		return nil, err
	}
	whole, err := replay.InOrder(r.Run, every)
	if err != nil {
		return nil, err
	}
	var wanted []int64
	if len(faults) > 0 {
		if wanted, err = r.soundRead(ctx); err != nil {
			return nil, err
		}
	}
	for _, f := range faults {
		wanted = append(wanted, f.exchanges()...)
	}
	return whole.Needs(slices.DeleteFunc(wanted, func(seq int64) bool { _, known := slices.BinarySearch(every, seq); return !known }))
}
