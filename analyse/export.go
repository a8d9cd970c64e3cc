package analyse

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"path"

	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
	"github.com/rejudge/rejudge/report/export"
)

// Export writes the exchanges that meet a condition on the view exchanges, or all if it is empty, as
// "har", "ndjson" or "curl". They are masked for sharing unless the Judge keeps secrets.
func (r *Judged) Export(ctx context.Context, w io.Writer, format, condition string) error {
	traffic, err := r.traffic(ctx, condition)
	if err != nil {
		return err
	}
	return export.Write(w, format, traffic)
}

// ExportRun is Export to a new run, which has the document that r is judged against.
func (r *Judged) ExportRun(ctx context.Context, dir, condition string, force bool) error {
	if discover.Within(r.Input.Path, dir) {
		return fmt.Errorf("%s is, or holds, what is being exported; choose another name for the copy", dir)
	}
	traffic, err := r.traffic(ctx, condition)
	if err != nil {
		return err
	}
	o := run.Options{Labels: r.Run.Manifest.Labels, BasePath: r.basePath, Force: force}
	if !r.judge.Options.KeepSecrets {
		o.Labels = report.ShareLabels(o.Labels)
	}
	if document, err := r.Document(); err != nil {
		return err
	} else if document != nil {
		o.Document = document.Source
	}
	w, err := run.Create(dir, o)
	if err != nil {
		return err
	}
	defer w.Abort()
	for x, err := range traffic.Exchanges {
		if err == nil {
			err = w.Add(x)
		}
		if err != nil {
			return err
		}
	}
	if condition == "" {
		w.SourceHashes = r.Run.Manifest.SourceHashes
		if err := r.copyAttachments(w); err != nil {
			return err
		}
	}
	w.CutShort = r.Run.Manifest.CutShort
	return w.Close(traffic.Source)
}

// copyAttachments leaves a tool's own report out of a masked copy: it quotes bodies.
func (r *Judged) copyAttachments(w *run.Writer) error {
	for _, file := range r.Run.Manifest.Attachments {
		name := path.Base(file.Name)
		if name == importer.ReportAttachment && !r.judge.Options.KeepSecrets {
			continue
		}
		data, err := r.Run.Attachment(name)
		if err == nil {
			err = w.Attach(name, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Judged) traffic(ctx context.Context, condition string) (export.Traffic, error) {
	options, traffic := r.judge.Options, export.Traffic{Source: r.Run.Manifest.Source, Version: Version()}
	var chosen []int64
	var err error
	total := r.Run.Len()
	if condition != "" {
		if chosen, err = r.Where(ctx, condition); err != nil {
			return traffic, err
		}
		if total = int64(len(chosen)); total == 0 {
			options.Note("No exchange meets the condition.")
		}
	}
	source := &traffic.Source
	if total < r.Run.Len() {
		source.Incomplete, source.Excerpt = true, true
	}
	if !options.KeepSecrets {
		source.Command = mask.ShareText(source.Command)
		source.SecretsKept = false
		if source.Credentials == run.CredentialsKept {
			source.Credentials = run.CredentialsMasked
		}
	} else if !source.KeepsSecrets() {
		options.Note("The run was stored without its secrets, so they stay masked.")
	}
	masker, err := r.study(options.KeepSecrets)
	if err != nil {
		return traffic, err
	}
	source.Command = string(masker.ReviseText([]byte(source.Command)))
	traffic.Exchanges = func(yield func(*run.Exchange, error) bool) {
		var done int64
		for x, err := range r.exchanges(chosen, condition == "") {
			if err = cmp.Or(err, ctx.Err()); err == nil {
				x = new(*x) // the reader's own is used again
				masker.Share(x)
			}
			if done++; done%1024 == 0 {
				options.Progress("exporting "+r.Input.Path, done, total)
			}
			if !yield(x, err) || err != nil {
				return
			}
		}
	}
	return traffic, nil
}

// exchanges yields all, or those of the rising seqs. It reads only the parts that hold one.
func (r *Judged) exchanges(seqs []int64, all bool) iter.Seq2[*run.Exchange, error] {
	if all {
		return r.Run.All()
	}
	return func(yield func(*run.Exchange, error) bool) {
		for parts, err := range r.Run.Parts() {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, part := range parts {
				for x, err := range part.Among(seqs) {
					if !yield(x, err) {
						return
					}
				}
			}
		}
	}
}
