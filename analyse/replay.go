package analyse

import (
	"context"

	"github.com/rejudge/rejudge/analyse/internal/contract"
)

// Judge returns the judge that opened the run.
func (r *Judged) Judge() *Judge { return r.judge }

// BasePath is the prefix that the run's API was served under: the one given, or else the one that the
// document and the traffic show.
func (r *Judged) BasePath(ctx context.Context) (string, error) {
	if r.DocumentHash == "" && r.basePath != nil {
		return contract.CleanBasePath(*r.basePath), nil
	}
	overview, err := r.overview(ctx)
	return overview.BasePath, err
}

// OpenReplay opens a run that a replay has made. It keeps the base path that it was stored with, since
// Options.BasePath describes the recording and the target may have another.
func (j *Judge) OpenReplay(ctx context.Context, dir string) (*Judged, error) {
	r, err := j.Open(ctx, Input{Path: dir})
	if err != nil {
		return nil, err
	}
	r.basePath = r.Run.Manifest.BasePath
	return r, nil
}
