package proof

import (
	"context"
	"errors"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
)

// source is the run that is replayed, with what a player has to know of it.
type source struct {
	*analyse.Judged
	// document is nil if the run is judged against none.
	document  *run.Document
	recording replay.Recording
	masking   mask.Options
	// callers counts, up to two, the callers that were not always answered 401.
	callers int
}

func describe(ctx context.Context, r *analyse.Judged) (*source, error) {
	s := &source{Judged: r}
	document, err := r.Document()
	if err != nil {
		return nil, err
	}
	if document != nil {
		s.document = document.Source
	}
	s.masking = document.Masking(r.Judge().Options.KeepSecrets)
	basePath, err := r.BasePath(ctx)
	if err != nil {
		return nil, err
	}
	s.callers, err = acceptedCallers(r.Run)
	format := r.Run.Manifest.Source.Format
	s.recording = replay.Recording{
		Verbatim:   format == "capture" || format == "replay",
		HadCallers: s.callers > 0,
		BasePath:   basePath,
		Schemes:    document.MaskSchemes(),
	}
	return s, err
}

func acceptedCallers(r *run.Run) (int, error) {
	callers := map[string]bool{}
	for x, err := range r.All("caller", "status") {
		if err != nil {
			return 0, err
		}
		if x.Caller != "" && x.Caller != run.Anonymous && x.Status != 401 {
			callers[x.Caller] = true
		}
		if len(callers) == 2 {
			break
		}
	}
	return len(callers), nil
}

// send plays the sequence into a new run, and shows the trial each result.
func (s *source) send(ctx context.Context, sequence *replay.Sequence, o Options, t *trial) error {
	o.Send.Recording = s.recording
	if len(o.Send.Headers) > 0 && len(o.Send.Auth) == 0 && s.callers > 1 {
		t.remarks = append(t.remarks,
			"the run has several callers; a credential given with --header makes them one, and --auth keeps them apart")
	}
	player, err := replay.New(sequence, o.Send)
	if err != nil {
		return err
	}
	recorder, err := s.begin(o, player.BasePath())
	if err != nil {
		return err
	}
	var done int64
	err = player.Play(ctx, recorder, func(result replay.Result) {
		t.see(result)
		s.Judge().Options.Progress("replaying "+s.Input.Path, done, sequence.Len())
		done++
	})
	t.counts = recorder.Counts()
	if err == nil {
		return recorder.Close()
	}
	closeErr := recorder.CloseCutShort()
	// What was answered before the target went down is still worth a verdict.
	if _, down := errors.AsType[*replay.UnreachableError](err); down && closeErr == nil {
		t.remarks = append(t.remarks, err.Error())
		t.stopped = true
		return nil
	}
	return err
}

// begin starts the new run. It is told its base path, since a few requests could suggest another than
// the whole recording did.
func (s *source) begin(o Options, basePath string) (*record.Recorder, error) {
	stored := run.Options{Labels: map[string]string{"tool": "replay"}, Force: o.Force}
	if api := s.Run.Manifest.Labels["api"]; api != "" {
		stored.Labels["api"] = api
	}
	if s.document != nil {
		stored.Document, stored.BasePath = s.document, &basePath
	}
	return record.Begin(o.Dir, record.Options{Run: stored, Mask: s.masking, Format: "replay", OneCore: o.OneCore})
}
