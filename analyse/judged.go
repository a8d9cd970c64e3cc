package analyse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/derived"
	"github.com/rejudge/rejudge/analyse/internal/facts"
	"github.com/rejudge/rejudge/analyse/internal/overlay"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/queries"
)

// Input is a run or a recording to judge, as package discover finds it.
type Input = discover.Input

// Judged is one run under one Judge. Each thing is worked out when it is first asked for, and kept
// in the run's cache. It is for one goroutine, and must be closed.
type Judged struct {
	Input Input
	Run   *run.Run
	// Labels are the manifest's, and then those that the run's path gives.
	Labels map[string]string
	// DocumentHash is empty if there is no document.
	DocumentHash string
	Cache        *derived.Cache

	judge    *Judge
	scratch  string
	basePath *string
	facts    *established
	verdicts string
	coverage string
	verified bool
	clean    cleaner
	// errorBuckets is the file behind the view error_buckets, once it has been asked for.
	errorBuckets string
	// db is nil until DuckDB is wanted, and then waits for it to start.
	db   func() (*queries.DB, error)
	work *queries.Workspace
}

// Open opens a run and checks its files, or imports a recording into a run that lasts until Close.
func (j *Judge) Open(ctx context.Context, in Input) (*Judged, error) {
	for _, note := range in.Notes {
		j.Options.Note(note.Text + ": " + note.Path + ".")
	}
	scratch, err := os.MkdirTemp("", "rejudge-")
	if err != nil {
		return nil, err
	}
	r := &Judged{Input: in, judge: j, scratch: scratch, verified: in.Recording, Cache: &derived.Cache{Dir: scratch}}
	if err := r.open(ctx); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// OpenAll opens several runs at once. It closes them all if one fails.
func (j *Judge) OpenAll(ctx context.Context, inputs []Input) ([]*Judged, error) {
	runs := make([]*Judged, len(inputs))
	var openers errgroup.Group
	openers.SetLimit(runtime.GOMAXPROCS(0))
	failures := make([]error, len(inputs))
	for i, in := range inputs {
		openers.Go(func() error {
			if runs[i], failures[i] = j.Open(ctx, in); failures[i] == nil && len(inputs) > 1 {
				failures[i] = runs[i].Release()
			}
			return nil
		})
	}
	_ = openers.Wait()
	if err := cmp.Or(failures...); err != nil {
		return nil, errors.Join(err, CloseAll(runs))
	}
	return runs, nil
}

// CloseAll closes what OpenAll opened.
func CloseAll(runs []*Judged) (err error) {
	for _, r := range runs {
		if r != nil {
			err = errors.Join(err, r.Close())
		}
	}
	return err
}

func (r *Judged) open(ctx context.Context) (err error) {
	options, dir := r.judge.Options, r.Input.Path
	if r.Input.Recording {
		dir = filepath.Join(r.scratch, "run")
	}
	if r.Input.Recording && !options.NoSQL {
		r.startDB(ctx)
	}
	var spec *contract.Document
	if options.Spec != "" {
		if spec, err = r.judge.spec(); err != nil {
			return err
		}
	}
	if r.Input.Recording {
		if err := r.importRecording(ctx, dir, spec); err != nil {
			return err
		}
	}
	if r.Run, err = run.Open(dir); err != nil {
		return err
	}
	if !r.Input.Recording {
		// What is derived from a run that is still growing would be stale at once.
		if !r.Run.Live {
			r.Cache = derived.Open(dir, r.Run.Hash(), r.scratch)
		}
		if err := r.verifyIfTouched(); err != nil {
			return err
		}
	}
	r.Labels = map[string]string{}
	maps.Copy(r.Labels, r.Input.Labels)
	maps.Copy(r.Labels, r.Run.Manifest.Labels)
	r.DocumentHash = r.Run.DocumentHash()
	if len(options.Overlays) > 0 {
		if spec, err = r.Document(); err != nil {
			return err
		}
		if spec == nil {
			return fmt.Errorf("%s has no document for --overlay to change: give one with --spec", r.Input.Path)
		}
	}
	if spec != nil {
		r.DocumentHash = spec.Source.Hash()
	}
	if r.basePath = options.BasePath; r.basePath == nil {
		r.basePath = r.Run.Manifest.BasePath
	}
	return nil
}

// Document returns what the run is judged against, or nil.
func (r *Judged) Document() (*contract.Document, error) {
	if r.judge.Options.Spec != "" {
		return r.judge.spec()
	}
	if r.DocumentHash == "" {
		return nil, nil
	}
	parse, _ := r.judge.documents.LoadOrStore(r.Run.DocumentHash(), sync.OnceValues(func() (*contract.Document, error) {
		source, err := r.Run.Document()
		if err != nil {
			return nil, err
		}
		document, err := contract.Parse(source)
		if err != nil {
			return nil, fmt.Errorf("the document in %s: %w", r.Input.Path, err)
		}
		return overlay.Apply(document, r.judge.overlay, r.judge.Options.Note)
	}))
	return parse.(func() (*contract.Document, error))()
}

// Key identifies everything that the findings depend on. What is derived from them can be kept in Cache under it.
func (r *Judged) Key() string {
	var severities []string
	for _, rule := range r.judge.Selection.Chosen {
		severities = append(severities, string(rule.Severity))
	}
	return derived.Key(r.verdictsKey(), fmt.Sprintf("%q %q", r.judge.Suppressions, severities))
}

func (r *Judged) evidenceKey() string {
	basePath := "none"
	if r.basePath != nil {
		basePath = "given " + *r.basePath
	}
	return derived.Key(r.Run.Hash(), r.DocumentHash, basePath, fmt.Sprintf("%q", r.judge.Options.Origins))
}

func (r *Judged) verdictsKey() string {
	parts := []string{r.evidenceKey(), r.judge.Selection.Hash()}
	for _, rule := range r.judge.Selection.Chosen {
		// A user's rule can read the labels, the run's name and the catalogue's numbers.
		if rule.File != "" {
			return derived.Key(append(parts, r.Input.Path, fmt.Sprintf("%q", r.Labels), fmt.Sprint(r.judge.kinds()))...)
		}
	}
	return derived.Key(parts...)
}

// The ordered view of a run of more than largeRun exchanges would be spilt several times over in the usual memory.
const largeRun = 4_000_000

func (r *Judged) access() queries.Access {
	access := queries.Access{Folders: append(r.Cache.Folders(), r.scratch), Memory: r.judge.Options.Memory}
	if r.Run != nil {
		if access.Files = r.Run.SegmentPaths(); access.Memory == 0 && r.Run.Len() > largeRun && r.rulesTier() > facts.Core {
			access.Memory = 2 * queries.UsualMemory
		}
	}
	return access
}

// startDB starts DuckDB beside other work, since that takes as long as reading a small run.
func (r *Judged) startDB(ctx context.Context) {
	if r.db != nil {
		return
	}
	access := r.access()
	open := sync.OnceValues(func() (*queries.DB, error) { return queries.Open(ctx, access) })
	r.db = open
	go func() { _, _ = open() }()
}

// Release frees DuckDB and its memory until they are next wanted.
func (r *Judged) Release() error {
	if r.db == nil {
		return nil
	}
	db, err := r.db()
	r.db, r.work = nil, nil
	if err != nil {
		return nil //nolint:nilerr // Whoever wanted the connection was told.
	}
	return db.Close()
}

// Close deletes whatever was temporary.
func (r *Judged) Close() error {
	err := r.Release()
	if r.Run != nil {
		err = errors.Join(err, r.Run.Close())
	}
	return errors.Join(err, os.RemoveAll(r.scratch))
}
