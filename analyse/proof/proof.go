// Package proof sends a run's requests again and says what that proves of each fault: that it is
// reproduced, that it is fixed, or nothing. Package replay does the sending and package analyse the
// judging; this one chooses what to send, and decides when a missing fault is a fix.
package proof

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
)

// Options say which exchanges are sent again, how, and where the new run goes.
type Options struct {
	// Where is a condition on the view exchanges. Findings narrows that to a few faults of each kind
	// on each operation, and adds the exchanges that they need.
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

// Replay sends exchanges of the run again, stores what comes back as a new run, judges that alike,
// and says what became of each fault.
func Replay(ctx context.Context, r *analyse.Judged, o Options) (*Result, error) {
	if discover.Within(r.Input.Path, o.Dir) {
		return nil, fmt.Errorf("%s is, or holds, what is to be replayed; store the replay in another folder", o.Dir)
	}
	source, err := describe(ctx, r)
	if err != nil {
		return nil, err
	}
	p, err := makePlan(ctx, r, o)
	if err != nil {
		return nil, err
	}
	// DuckDB's memory is of no use while requests go out.
	if err := r.Release(); err != nil {
		return nil, err
	}
	sequence, err := replay.InOrder(r.Run, p.seqs)
	if err != nil {
		return nil, err
	}
	patience := time.Duration(r.Judge().Selection.Thresholds["no_reply_seconds"] * float64(time.Second))
	t := newTrial(p, patience)
	if err := source.send(ctx, sequence, o, t); err != nil {
		return nil, err
	}
	result := newResult(r, o, t)
	if !o.SendOnly {
		if err := source.judge(ctx, sequence, o.Dir, t); err != nil {
			return nil, err
		}
		result.Groups = t.conclude(r.Judge())
	}
	result.Notes = t.notes()
	result.NothingShown = t.whyNothingShown(result.Groups, o)
	return result, nil
}

// judge gives the trial what the rules say of the new run, which is in dir.
func (s *source) judge(ctx context.Context, sequence *replay.Sequence, dir string, t *trial) error {
	found, unchecked, err := findingsIn(ctx, s.Judge(), dir)
	if err != nil {
		return err
	}
	t.learn(found, unchecked)
	if t.counts.Total() == s.Run.Len() || !t.anyFixed() {
		return nil
	}
	t.remarks = append(t.remarks, "only a part of the run was sent, so a fault that needs what the rest "+
		"left behind can look fixed; a whole replay settles it")
	t.inExcerpt, err = s.judgeExcerpt(ctx, sequence, t.sent)
	return err
}

// judgeExcerpt judges the recorded exchanges that were sent again, without the rest, and returns their
// findings. A rule may have needed the rest to see a fault, and then its silence shows no fix.
func (s *source) judgeExcerpt(
	ctx context.Context, sequence *replay.Sequence, sent []bool,
) (_ map[charge]bool, err error) {
	scratch, err := os.MkdirTemp("", "rejudge-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	dir := filepath.Join(scratch, "excerpt")
	w, err := run.Create(dir, run.Options{Scratch: true, Document: s.document, BasePath: &s.recording.BasePath})
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	var recordedSeqs []int64
	for x, err := range sequence.All() {
		if err == nil && sent[x.Seq] {
			recordedSeqs = append(recordedSeqs, x.Seq)
			err = w.Add(x)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := w.Close(s.Run.Manifest.Source); err != nil {
		return nil, err
	}
	found, _, err := findingsIn(ctx, s.Judge(), dir)
	charges := map[charge]bool{}
	for _, f := range found {
		charges[charge{recordedSeqs[f.seq-1], f.id}] = true
	}
	return charges, err
}
