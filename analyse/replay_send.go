package analyse

import (
	"context"
	"errors"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
)

// send tells the player what it needs to know of the run, and has it play into the new one.
func (r *Judged) send(ctx context.Context, sequence *replay.Sequence, o ReplayOptions, c *replayCheck) error {
	document, err := r.Document()
	if err != nil {
		return err
	}
	format := r.Run.Manifest.Source.Format
	o.Send.Recording = replay.Recording{Verbatim: format == "capture" || format == "replay", Schemes: document.MaskSchemes()}
	// A whole run that goes where it went before has the same base path, whatever that is.
	if hasPath := strings.Count(strings.TrimRight(o.Send.Target.URL, "/"), "/") > 2; hasPath || sequence.Len() < r.Run.Len() {
		if err := errors.Join(r.establish(ctx, facts.Core), r.Release()); err != nil {
			return err
		}
	}
	if document == nil && r.basePath != nil {
		o.Send.BasePath = contract.CleanBasePath(*r.basePath)
	} else if r.facts != nil {
		o.Send.BasePath = r.facts.BasePath
	}
	if len(o.Send.Headers) > 0 {
		callers, err := r.acceptedCallers()
		if err != nil {
			return err
		}
		if o.Send.HadCallers = callers > 0; callers > 1 && len(o.Send.Auth) == 0 {
			c.remarks = append(c.remarks, "the run has several callers; a credential given with --header makes them one, and --auth keeps them apart")
		}
	}
	player, err := replay.New(sequence, o.Send)
	if err != nil {
		return err
	}
	stored := run.Options{Labels: map[string]string{"tool": "replay"}, Force: o.Force}
	if api := r.Run.Manifest.Labels["api"]; api != "" {
		stored.Labels["api"] = api
	}
	if document != nil {
		stored.Document, stored.BasePath = document.Source, r.basePath
	}
	// A few requests could suggest another base path than the whole run did.
	if document != nil && r.facts != nil {
		stored.BasePath = new(player.BasePath())
	}
	masking := mask.Options{Schemes: o.Send.Schemes, Keep: r.judge.Options.KeepSecrets}
	recorder, err := record.Begin(o.Dir, record.Options{Run: stored, Mask: masking, Format: "replay", OneCore: o.OneCore})
	if err != nil {
		return err
	}
	var done int64
	err = player.Play(ctx, recorder, func(result replay.Result) {
		if c.see(result); done%64 == 0 || o.Send.Concurrency <= 1 {
			r.judge.Options.Progress("replaying "+r.Input.Path, done, sequence.Len())
		}
		done++
	})
	if c.counts = recorder.Counts(); err == nil {
		return recorder.Close()
	}
	closeErr := recorder.CloseCutShort()
	// What was answered before the target went down is still worth a verdict.
	if _, down := errors.AsType[*replay.UnreachableError](err); down && closeErr == nil {
		c.remarks, c.stopped = append(c.remarks, err.Error()), true
		return nil
	}
	return err
}

// acceptedCallers counts, up to two, the callers that were not always answered 401.
func (r *Judged) acceptedCallers() (int, error) {
	callers := map[string]bool{}
	for x, err := range r.Run.All("caller", "status") {
		if err != nil {
			return 0, err
		}
		if x.Caller != "" && x.Caller != run.Anonymous && x.Status != 401 {
			if callers[x.Caller] = true; len(callers) == 2 {
				break
			}
		}
	}
	return len(callers), nil
}
