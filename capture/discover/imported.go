package discover

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/internal/disk"
	"github.com/rejudge/rejudge/capture/run"
)

// dropImported leaves one of each recording and the run that was made from it, which would count twice.
// That is the run, unless it lies within the recording's folder. It returns the source that lies beside
// each run, by the run's path.
func (f *contents) dropImported(ctx context.Context) (beside map[string]string, err error) {
	if len(f.runs) == 0 || len(f.recordings) == 0 {
		return nil, nil
	}
	candidates := sourceIndex{recordings: f.recordings}
	beside = map[string]string{}
	dropped := map[string]bool{}
	for _, dir := range f.runs {
		m, err := manifestOf(dir)
		if err != nil {
			return nil, err
		}
		sources, err := candidates.sourcesOf(ctx, dir, m)
		if err != nil {
			return nil, err
		}
		for _, source := range sources {
			if Within(dir, source.Path) {
				dropped[dir] = true
				continue
			}
			dropped[source.Path] = true
			if len(sources) == 1 && filepath.Dir(source.Path) == filepath.Dir(dir) {
				beside[dir] = source.Path
			}
		}
	}
	f.runs = slices.DeleteFunc(f.runs, func(dir string) bool { return dropped[dir] })
	f.recordings = slices.DeleteFunc(f.recordings, func(r importer.Recording) bool { return dropped[r.Path] })
	return beside, nil
}

func manifestOf(dir string) (run.Manifest, error) {
	r, err := run.Open(dir)
	if err != nil {
		return run.Manifest{}, err
	}
	return r.Manifest, r.Close()
}

// sourceIndex finds the recordings that a run was made from. It reads them when a run first needs that.
type sourceIndex struct {
	recordings []importer.Recording
	byHash     map[string][]importer.Recording
	byName     map[string][]importer.Recording
}

func (s *sourceIndex) sourcesOf(ctx context.Context, dir string, m run.Manifest) ([]importer.Recording, error) {
	if len(m.SourceHashes) == 0 {
		return s.sourcesByName(dir, m)
	}
	if s.byHash == nil {
		s.byHash = map[string][]importer.Recording{}
		for _, r := range s.recordings {
			hashes, err := r.Hashes(ctx)
			if err != nil {
				return nil, err
			}
			for _, hash := range hashes {
				s.byHash[hash] = append(s.byHash[hash], r)
			}
		}
	}
	var alike []importer.Recording
	for _, hash := range m.SourceHashes {
		alike = append(alike, s.byHash[hash]...)
	}
	alike = eachRecordingOnce(alike)
	// Repetitions of a log with no times can be the same byte for byte, so its place must tell them apart.
	if near := inPlaceOf(dir, m, alike); len(near) > 0 && len(m.SourceHashes) == 1 {
		return near, nil
	}
	if m.Source.ClockStep == 0 {
		api := pathLabels(dir, m.Labels)["api"]
		alike = slices.DeleteFunc(alike, func(r importer.Recording) bool { return isRepetitionOn(api, r.Path) })
	}
	return alike, nil
}

// isRepetitionOn reports whether a recording's path plainly makes it a repetition on an API.
func isRepetitionOn(api, path string) bool {
	labels := pathLabels(path, NamedLabels(path))
	return labels["api"] == api && repetitionName.MatchString(labels["repetition"])
}

// sourcesByName serves older runs, which hold only the names and the size of what they were made from.
// Every repetition of a tool writes the same name, so only a recording in the run's place is accepted.
func (s *sourceIndex) sourcesByName(dir string, m run.Manifest) ([]importer.Recording, error) {
	if len(m.Source.Files) == 0 || m.Source.Excerpt {
		return nil, nil
	}
	if s.byName == nil {
		s.byName = map[string][]importer.Recording{}
		for _, r := range s.recordings {
			for _, name := range r.Names() {
				plain := importer.PlainName(name)
				s.byName[plain] = append(s.byName[plain], r)
			}
		}
	}
	var namesakes []importer.Recording
	for _, name := range m.Source.Files {
		namesakes = append(namesakes, s.byName[importer.PlainName(name)]...)
	}
	namesakes = slices.DeleteFunc(eachRecordingOnce(namesakes), func(r importer.Recording) bool {
		sameFiles := slices.Equal(m.Source.Files, []string{filepath.Base(r.Path)})
		return sameFiles && m.Imported.Bytes > 0 && m.Imported.Bytes != r.Size()
	})
	near := inPlaceOf(dir, m, namesakes)
	if len(near) == 0 && len(namesakes) > 0 {
		return nil, fmt.Errorf("%s may have been imported from %s, and is too old to hold the hash that would tell; "+
			"import it again, or move one of the two out of the study", dir, namesakes[0].Path)
	}
	return near, nil
}

func eachRecordingOnce(all []importer.Recording) []importer.Recording {
	slices.SortFunc(all, func(a, b importer.Recording) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(all, func(a, b importer.Recording) bool { return a.Path == b.Path })
}

// inPlaceOf picks the recordings that have a run's labels or hold it, or else those that lie beside
// it under the names of its files.
func inPlaceOf(dir string, m run.Manifest, recordings []importer.Recording) (near []importer.Recording) {
	own := []map[string]string{pathLabels(dir, nil), pathLabels(dir, m.Labels)}
	for _, r := range recordings {
		labels := pathLabels(r.Path, NamedLabels(r.Path))
		if maps.Equal(labels, own[0]) || maps.Equal(labels, own[1]) || Within(dir, r.Path) {
			near = append(near, r)
		}
	}
	if len(near) > 0 {
		return near
	}
	for _, name := range m.Source.Files {
		at := slices.IndexFunc(recordings, func(r importer.Recording) bool {
			isNamesake := slices.ContainsFunc(r.Names(), func(own string) bool {
				return importer.PlainName(own) == importer.PlainName(name)
			})
			return isNamesake && filepath.Dir(r.Path) == filepath.Dir(dir)
		})
		if at >= 0 {
			near = append(near, recordings[at])
		}
	}
	return eachRecordingOnce(near)
}

// dropIncidental leaves out a server's log, or the like, that has a run or a real recording in or below
// its folder. It returns their paths.
func (f *contents) dropIncidental() (dropped []string) {
	real := slices.Clone(f.runs)
	for _, r := range f.recordings {
		if !r.IsIncidental() {
			real = append(real, r.Path)
		}
	}
	holdsReal := foldersAbove(real)
	f.recordings = slices.DeleteFunc(f.recordings, func(r importer.Recording) bool {
		folder := r.Path
		if !disk.IsFolder(folder) {
			folder = filepath.Dir(folder)
		}
		isBeside := r.IsIncidental() && holdsReal[folder]
		if isBeside {
			dropped = append(dropped, r.Path)
		}
		return isBeside
	})
	return dropped
}

// foldersAbove has each folder in or below which one of the paths lies.
func foldersAbove(paths []string) map[string]bool {
	folders := map[string]bool{}
	for _, path := range paths {
		for dir := filepath.Dir(path); !folders[dir]; dir = filepath.Dir(dir) {
			folders[dir] = true
		}
	}
	return folders
}

// checkDistinct refuses what may be of the same traffic: several recordings in one folder, or a run
// within a folder that is itself a recording.
func (f *contents) checkDistinct(layout Layout) error {
	type place struct{ dir, labels string }
	var places []place
	files := map[place][]string{}
	folders := map[string]importer.Recording{}
	for _, r := range f.recordings {
		if !disk.IsFile(r.Path) {
			folders[r.Path] = r
			continue
		}
		// Files whose names give them different labels are different runs.
		at := place{filepath.Dir(r.Path), fmt.Sprint(NamedLabels(r.Path))}
		files[at] = append(files[at], filepath.Base(r.Path))
		if len(files[at]) == 2 {
			places = append(places, at)
		}
	}
	for _, at := range places {
		if !layout.tellsApart(files[at]) {
			return fmt.Errorf("%s holds several recordings (%s), which may be of the same traffic; "+
				"name the files, or use a glob", at.dir, strings.Join(files[at], ", "))
		}
	}
	for _, path := range f.runs {
		for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if r, isRecording := folders[filepath.Dir(dir)]; isRecording {
				return holdsAnother(r, path)
			}
		}
	}
	return nil
}
