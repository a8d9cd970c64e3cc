package proof

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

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

// send plays the sequence into a new run, shows the trial each result, and returns where the run is.
func (s *source) send(
	ctx context.Context, sequence *replay.Sequence, o Options, t *trial, scratch string,
) (dir string, err error) {
	if len(o.Send.Headers) > 0 && len(o.Send.Auth) == 0 && s.callers > 1 {
		t.remarks = append(t.remarks,
			"the run has several callers; a credential given with --header makes them one, and --auth keeps them apart")
	}
	player, err := s.player(sequence, o.Send)
	if err != nil {
		return "", err
	}
	// A case has only some of its run's labels, and all the cases of a run are replayed with the same flags.
	if t.ofCase == nil {
		if err := player.CheckAuth(); err != nil {
			return "", err
		}
	}
	t.users = player.Users()
	options := s.recordOptions(player)
	options.Run.Force, options.Run.Scratch = o.Force, o.Dir == ""
	options.OneCore = o.OneCore
	dir = cmp.Or(o.Dir, filepath.Join(scratch, "replay"))
	recorder, err := record.Begin(dir, options)
	if err != nil {
		return "", err
	}
	return dir, s.play(ctx, player, recorder, t)
}

func (s *source) player(sequence *replay.Sequence, o replay.Options) (*replay.Player, error) {
	o.Recording = s.recording
	return replay.New(sequence, o)
}

func (s *source) play(ctx context.Context, player *replay.Player, recorder *record.Recorder, t *trial) error {
	var done int64
	err := player.Play(ctx, recorder, func(result replay.Result) {
		t.see(result)
		s.Judge().Options.Progress("replaying "+s.Input.Path, done, int64(len(t.seqs)))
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

// recordOptions describe the new run. It is told its base path, since a few requests could suggest another
// than the whole recording did.
func (s *source) recordOptions(player *replay.Player) record.Options {
	stored := run.Options{Labels: map[string]string{"tool": "replay"}}
	if api := s.Run.Manifest.Labels["api"]; api != "" {
		stored.Labels["api"] = api
	}
	if s.document != nil {
		stored.Document, stored.BasePath = s.document, new(player.BasePath())
	}
	masking := s.masking
	masking.Schemes = player.Schemes()
	return record.Options{Run: stored, Mask: masking, Format: "replay"}
}
