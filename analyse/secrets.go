package analyse

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/queries"
	"github.com/rejudge/rejudge/report"
)

// firstSealedFormat is the first run format whose bodies are masked.
const firstSealedFormat = 2

// mayHoldSecrets is false for a run that was masked to its end under the document in use.
func (r *Judged) mayHoldSecrets() bool {
	m := &r.Run.Manifest
	// A recording is masked under the document that was given, though its run holds no copy of that.
	maskedUnderGiven := r.Input.Recording && r.judge.Options.Spec != ""
	otherDocument := !maskedUnderGiven && r.DocumentHash != r.Run.DocumentHash()
	return m.Format < firstSealedFormat || m.Journal || m.Source.KeepsSecrets() || otherDocument
}

// study returns a Masker that knows every secret that the run still holds, unless it is to keep them.
func (r *Judged) study(keep bool) (*mask.Masker, error) {
	document, err := r.Document()
	if err != nil {
		return nil, err
	}
	masker := mask.New(document.Masking(keep))
	if keep {
		return masker, nil
	}
	return masker, masker.Study(r.Run)
}

// cleaner makes an exchange, and sentences about it, what they would be in a sealed run. The run
// itself is judged as it was stored, so that its counts stay the same.
type cleaner struct {
	// masker is nil if the run is sealed.
	masker *mask.Masker
}

// cleaner masks even for a command that keeps secrets, since facts and counts are kept for later ones.
func (r *Judged) cleaner() (cleaner, error) {
	if r.clean.masker != nil || !r.mayHoldSecrets() {
		return r.clean, nil
	}
	masker, err := r.study(false)
	if err == nil {
		r.clean.masker = masker
	}
	return r.clean, err
}

// exchange returns a copy, which may share bytes with x.
func (c cleaner) exchange(x *run.Exchange) *run.Exchange {
	clean := *x
	if c.masker != nil {
		c.masker.Exchange(&clean)
		clean.Caller = x.Caller
	}
	return &clean
}

func (c cleaner) sentence(text string) string {
	if c.masker == nil {
		return text
	}
	return string(c.masker.ReviseText([]byte(text)))
}

// details masks, in place, lines that quote x as it is stored.
func (c cleaner) details(x *run.Exchange, lines []string) {
	if c.masker != nil && len(lines) > 0 {
		c.masker.Quotations(x, lines)
	}
}

func (c cleaner) examined(e *report.Examined) {
	for _, conclusion := range e.Conclusions {
		c.details(e.Exchange, conclusion.Details)
	}
	e.Exchange = c.exchange(e.Exchange)
	for i := range e.Facts {
		e.Facts[i].Value = c.sentence(e.Facts[i].Value)
	}
	for i := range e.Conclusions {
		e.Conclusions[i].Why = c.sentence(e.Conclusions[i].Why)
	}
}

// recordedText lists the columns of the view exchanges that take their text from the segments.
var recordedText = []string{
	"url", "origin", "target", "path", "status_text", "ending_text", "mutation", "series", "labels",
	"request_headers", "request_body", "request_bytes", "response_headers", "response_body", "response_bytes",
}

// prepareClean is Prepare for a user's query. Where that reads recorded text from a run that was not
// sealed, it is given a masked copy. A run that keeps its secrets on purpose shows them.
func (s *Session) prepareClean(ctx context.Context, statement queries.Statement) error {
	views, err := s.derive(ctx, statement)
	if err != nil {
		return err
	}
	quotes := statement.ReadsTable("exchanges") && slices.ContainsFunc(recordedText, statement.Reads)
	for i, r := range s.runs {
		if !quotes || !r.mayHoldSecrets() || r.Run.Manifest.Source.KeepsSecrets() {
			continue
		}
		if err := r.showClean(ctx, &views.Runs[i]); err != nil {
			return err
		}
	}
	return s.Provide(ctx, views, statement)
}

// showClean points a run's views at a masked copy of its exchanges. Its facts and verdicts are masked already.
func (r *Judged) showClean(ctx context.Context, shown *queries.Run) error {
	copied, err := r.cleanCopy(ctx)
	if err != nil {
		return err
	}
	shown.Segments = copied.SegmentPaths()
	return copied.Close()
}

// cleanCopy writes a masked copy of the exchanges, which lasts until Close.
func (r *Judged) cleanCopy(ctx context.Context) (*run.Run, error) {
	clean, err := r.cleaner()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(r.scratch, "masked")
	w, err := run.Create(dir, run.Options{Scratch: true, Force: true})
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	for x, err := range r.Run.All() {
		if err == nil {
			err = w.Add(clean.exchange(x))
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	if err := w.Close(r.Run.Manifest.Source); err != nil {
		return nil, err
	}
	return run.Open(dir)
}
