// Package proof sends a run's requests again and says what that proves: which problems are reproduced,
// fixed or new, what changed in the replies, and what the smallest case of a problem is. Package replay
// does the sending and package analyse the judging; this one chooses what to send, and draws the conclusions.
package proof

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
)

// Options say which exchanges are sent again, how, and where the new run goes.
type Options struct {
	// Where is a condition on the view exchanges. Findings narrows that to a few examples of each problem,
	// and adds the exchanges that they need. Problems does the same for the problems with these ids.
	Where    string
	Findings bool
	Problems []string
	// SendOnly stores the new run and gives no verdicts.
	SendOnly bool
	// FailOnChange fails a replay in which a status, a media type or a shape has changed.
	FailOnChange bool
	// Send is complete but for its Recording, which comes from the run.
	Send replay.Options

	// Dir is where the new run is kept. If it is empty, the run is not kept.
	Dir   string
	Force bool
	// OneCore is as in record.Options.
	OneCore bool
}

func (o Options) sendsExamples() bool { return o.Findings || len(o.Problems) > 0 }

// Replay sends exchanges of the run again, judges what comes back as the run is judged, and says what
// changed and what became of each problem.
func Replay(ctx context.Context, r *analyse.Judged, o Options) (*Result, error) {
	if o.Dir != "" && discover.Within(r.Input.Path, o.Dir) {
		return nil, fmt.Errorf("%s is, or holds, what is to be replayed; store the replay in another folder", o.Dir)
	}
	s, err := describe(ctx, r)
	if err != nil {
		return nil, err
	}
	p, err := makePlan(ctx, r, o)
	if err != nil {
		return nil, err
	}
	var result *Result
	err = inScratch(func(scratch string) error {
		t, err := s.try(ctx, p, o, scratch)
		if err == nil {
			result = t.result(r, o)
		}
		return err
	})
	return result, err
}

// inScratch lends a temporary folder.
func inScratch(use func(dir string) error) error {
	dir, err := os.MkdirTemp("", "rejudge-")
	if err != nil {
		return err
	}
	return errors.Join(use(dir), os.RemoveAll(dir))
}

// try carries out a plan, and has the new run judged.
func (s *source) try(ctx context.Context, p *plan, o Options, scratch string) (*trial, error) {
	patience := time.Duration(s.Judge().Selection.Thresholds["no_reply_seconds"] * float64(time.Second))
	t := newTrial(p, patience)
	changes, err := newChangeLog(ctx, s.Judged)
	if err != nil {
		return nil, err
	}
	t.changes, t.severalCallers = changes, s.callers > 1
	// DuckDB's memory is of no use while requests go out.
	if err := s.Release(); err != nil {
		return nil, err
	}
	sequence, err := replay.InOrder(s.Run, p.seqs)
	if err != nil {
		return nil, err
	}
	dir, err := s.send(ctx, sequence, o, t, scratch)
	if err != nil || o.SendOnly {
		return t, err
	}
	found, unchecked, err := findingsIn(ctx, s.Judge(), dir)
	if err != nil {
		return nil, err
	}
	t.learn(found, unchecked)
	if err := t.traceSetup(sequence, o.Send); err != nil {
		return nil, err
	}
	if t.counts.Total() == s.Run.Len() || !t.anyFixed() {
		return t, nil
	}
	t.remarks = append(t.remarks, "only a part of the run was sent, so a fault that needs what the rest "+
		"left behind can look fixed; a whole replay settles it")
	t.inExcerpt, err = s.judgeExcerpt(ctx, sequence, t.recordedSeqs, filepath.Join(scratch, "excerpt"))
	return t, err
}

// judgeExcerpt judges the recorded exchanges that were sent again, without the rest, and returns their
// findings. A rule may have needed the rest to see a fault, and then its silence shows no fix.
func (s *source) judgeExcerpt(
	ctx context.Context, sequence *replay.Sequence, sent []int64, dir string,
) (map[charge]bool, error) {
	w, err := run.Create(dir, run.Options{Scratch: true, Document: s.document, BasePath: &s.recording.BasePath})
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	sent = slices.Sorted(slices.Values(sent))
	var recordedSeqs []int64
	for x, err := range sequence.All() {
		if err != nil {
			return nil, err
		}
		if _, wasSent := slices.BinarySearch(sent, x.Seq); !wasSent {
			continue
		}
		recordedSeqs = append(recordedSeqs, x.Seq)
		if err := w.Add(x); err != nil {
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
