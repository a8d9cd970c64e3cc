package analyse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/overlay"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// NewRun describes a run that is to be made.
type NewRun struct {
	Dir    string
	Labels map[string]string
	// Spec is the document's file or URL, if there is one.
	Spec string
	// Overlays are the files of OpenAPI Overlays to apply to it before it is stored.
	Overlays []string
	// AllowOutsideRefs lets the document's $ref reach the network, and files outside its folder.
	AllowOutsideRefs bool
	BasePath         *string
	Force            bool
	KeepSecrets      bool
	// Note is given sentences for the user, and may be nil.
	Note func(sentence string)
}

// Options loads the document, and returns what the store and the masker need to know.
func (n NewRun) Options(ctx context.Context) (run.Options, mask.Options, error) {
	store, masking := run.Options{Labels: n.Labels, BasePath: n.BasePath, Force: n.Force}, mask.Options{Keep: n.KeepSecrets}
	if n.Spec == "" && len(n.Overlays) > 0 {
		return store, masking, errors.New("there is no document for --overlay to change: give one with --spec")
	}
	if n.Spec == "" {
		return store, masking, nil
	}
	document, err := n.document(ctx)
	if err != nil {
		return store, masking, err
	}
	if unread := document.Unread(); len(unread) > 0 && n.Note != nil {
		n.Note(fmt.Sprintf("The run's document lacks files that it refers to, since they could not be read: %s. `rejudge analyse` says why, and takes a whole document with --spec.",
			mask.ShareText(strings.Join(unread[:min(len(unread), 5)], ", "))))
	}
	store.Document = document.Source
	return store, document.Masking(n.KeepSecrets), nil
}

func (n NewRun) document(ctx context.Context) (*contract.Document, error) {
	actions, err := overlay.Read(n.Overlays)
	if err != nil {
		return nil, err
	}
	document, err := contract.Load(ctx, n.Spec, contract.Options{AllowOutside: n.AllowOutsideRefs})
	if err != nil {
		return nil, err
	}
	return overlay.Apply(document, actions, n.Note)
}

// Import stores a recording as the run n, and calls stored. A study that another tool recorded
// becomes a run each below n.Dir, and there one that fails does not stop the others. The Run and
// Mask of o are made from n.
func Import(ctx context.Context, paths []string, n NewRun, o importer.Options, stored func(importer.Summary) error) error {
	members, err := studyMembers(paths, n.Spec)
	if err != nil {
		return err
	}
	one := func(paths []string, n NewRun) error {
		recordings, err := n.recordings(paths, o.From)
		if err != nil {
			return err
		}
		if len(paths) == 1 {
			n.Spec = cmp.Or(n.Spec, discover.DocumentBeside(recordings[0].Path))
			labels := map[string]string{}
			maps.Copy(labels, discover.NamedLabels(recordings[0].Path))
			maps.Copy(labels, n.Labels)
			n.Labels = labels
		}
		if o.Run, o.Mask, err = n.Options(ctx); err != nil {
			return err
		}
		summary, err := importer.Store(ctx, recordings, n.Dir, o)
		if err != nil {
			return err
		}
		return stored(summary)
	}
	if len(members) == 0 {
		return one(paths, n)
	}
	if o.CodeCoverage != "" {
		return errors.New("--code-coverage is about one run, and this is a study; put each report beside its recording")
	}
	var failures []error
	for _, m := range members {
		each := n
		each.Dir = filepath.Join(n.Dir, m.Dir)
		if err := one([]string{m.Path}, each); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) > 0 {
		return fmt.Errorf("%d of %d runs were not stored:\n%w", len(failures), len(members), errors.Join(failures...))
	}
	return nil
}

// recordings returns the one that each path is or holds, and refuses one that the run would replace.
func (n NewRun) recordings(paths []string, format string) ([]importer.Recording, error) {
	if err := importer.CheckFormat(format); err != nil {
		return nil, err
	}
	note := func(left discover.Note) {
		if n.Note != nil {
			n.Note(left.String())
		}
	}
	var recordings []importer.Recording
	for _, path := range paths {
		recording, err := discover.Recording(path, format, note)
		if err != nil {
			return nil, err
		}
		if discover.Within(recording.Path, n.Dir) {
			return nil, fmt.Errorf("%s lies inside %s, which the run would replace; choose another folder",
				recording.Path, n.Dir)
		}
		recordings = append(recordings, recording)
	}
	return recordings, nil
}

// studyMembers is empty unless the paths are a study's folder, or the recordings of its runs.
func studyMembers(paths []string, spec string) ([]discover.Member, error) {
	members, err := discover.Study(paths)
	if spec != "" && slices.ContainsFunc(members, func(m discover.Member) bool { return m.API != members[0].API }) {
		return nil, errors.New("the study has several APIs and --spec names one document; import each API's folder with its own")
	}
	return members, err
}
