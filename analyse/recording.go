package analyse

import (
	"context"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/run"
)

// importRecording stores the recording as a run that is quick to write.
func (r *Judged) importRecording(ctx context.Context, dir string, document *contract.Document) (err error) {
	options, stored := r.judge.Options, run.Options{Scratch: true, Labels: discover.NamedLabels(r.Input.Path)}
	if document == nil {
		if beside := discover.DocumentBeside(r.Input.Path); beside != "" {
			if document, err = contract.Load(ctx, beside, contract.Options{AllowOutside: options.AllowOutsideRefs}); err != nil {
				return err
			}
			stored.Document = document.Source
		}
	}
	summary, err := importer.Store(ctx, []importer.Recording{r.Input.AsRecording()}, dir, importer.Options{
		Run:      stored,
		Mask:     document.Masking(options.KeepSecrets),
		Progress: func(p importer.Progress) { options.Progress("reading "+r.Input.Path, p.Exchanges, 0) },
	})
	for _, skip := range summary.Skips {
		options.Note(r.Input.Path + ": " + skip.String())
	}
	return err
}
