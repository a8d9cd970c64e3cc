package run

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/table"
)

// Reviser changes what was written before the run is complete. Masking needs one, because a late
// exchange can show that a value in an early one is a secret.
type Reviser interface {
	// Stale lists the Seq of each exchange that must change, in rising order.
	Stale(written *Run) ([]int64, error)
	// Revise changes one of those exchanges. It must not write to the bytes that x points to.
	Revise(x *Exchange)
	// ReviseText returns the tool's command line, a label or an attachment as it should be stored.
	ReviseText(text []byte) []byte
}

// revisedEnding gives a revised segment a name of its own, so that the manifest on the disk is
// true at every moment.
const revisedEnding = ".revised.parquet"

// commitManifest writes the manifest that completes a run, after the reviser, if there is one, has
// had its turn. The segments that were replaced are removed last.
func (f folder) commitManifest(m *Manifest, reviser Reviser) error {
	if reviser == nil {
		return f.writeManifest(m)
	}
	written := &Run{Dir: f.dir, Manifest: *m, sealed: len(m.Segments)}
	stale, err := reviser.Stale(written)
	if err != nil {
		return err
	}
	m.Segments = slices.Clone(m.Segments)
	var replaced []string
	for i, path := range written.SegmentPaths() {
		old := m.Segments[i]
		if from, to := span(stale, old.FirstSeq, old.Rows); from == to {
			continue
		}
		alone := &Run{Dir: f.dir, Manifest: Manifest{Segments: []Segment{old}}, sealed: 1}
		if m.Segments[i], err = f.reviseSegment(alone, stale, reviser); err != nil {
			return err
		}
		replaced = append(replaced, path)
	}
	if err := f.reviseTexts(m, written, reviser); err != nil {
		return err
	}
	if err := f.writeManifest(m); err != nil {
		return err
	}
	for _, path := range replaced {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

// reviseSegment copies the only segment of a run.
func (f folder) reviseSegment(old *Run, stale []int64, reviser Reviser) (Segment, error) {
	s, err := f.createSegment(old.Manifest.Segments[0].FirstSeq)
	if err != nil {
		return Segment{}, err
	}
	s.segment.Name = strings.TrimSuffix(s.segment.Name, ".parquet") + revisedEnding
	s.out.final = filepath.Join(filepath.Dir(s.out.final), s.segment.Name)
	if err := copyRevised(s, old, stale, reviser); err != nil {
		s.out.discard()
		return Segment{}, err
	}
	return s.seal()
}

func copyRevised(s *segmentWriter, old *Run, stale []int64, reviser Reviser) error {
	group := table.NewGroup(columns())
	for x, err := range old.All() {
		if err != nil {
			return err
		}
		if _, isStale := slices.BinarySearch(stale, x.Seq); isStale {
			x = new(*x) // The reader uses its own again.
			reviser.Revise(x)
		}
		group.Add(x)
		if !full(group) {
			continue
		}
		if err := s.write(group); err != nil {
			return err
		}
		group.Reset()
	}
	if group.Rows() == 0 {
		return nil
	}
	return s.write(group)
}

func (f folder) reviseTexts(m *Manifest, written *Run, reviser Reviser) error {
	m.Source.Command = string(reviser.ReviseText([]byte(m.Source.Command)))
	for key, value := range m.Labels {
		m.Labels[key] = string(reviser.ReviseText([]byte(value)))
	}
	for i, file := range m.Attachments {
		data, err := written.Attachment(file.Name)
		if err != nil {
			return err
		}
		if revised := reviser.ReviseText(data); !slices.Equal(revised, data) {
			if m.Attachments[i], err = f.write(attachmentsDir, file.Name, revised); err != nil {
				return err
			}
		}
	}
	return nil
}
