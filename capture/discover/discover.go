// Package discover turns the paths on a command line into runs and recordings, labels them with their
// API, tool and repetition, and keeps results from being written over them. What a single file or a
// tool's folder holds is for package importer to say.
package discover

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/internal/disk"
)

// Input is a run, a recording or a tool's report.
type Input struct {
	// Path is as the user gave it, or below a folder that they gave. "-" is standard input.
	Path      string
	Recording bool
	Report    bool
	// Labels are those that the path gives. A run's own labels come before them.
	Labels map[string]string
	// Notes are set on the first input of a study folder, and name the files there that were left out.
	Notes []Note

	// found is the recording as the walk of a folder found it, if one did.
	found importer.Recording
	// source is the recording that lies beside a run and that the run was made from, if there is one.
	source string
	// folders gives the path that each label was read from.
	folders map[string]string
	// tool is the test tool as the input's own content names it.
	tool string
	// own are the labels that the input has itself.
	own map[string]string
	// foundIn is the folder that the user gave, if the input was found in one.
	foundIn string
	// layout is what Labels were read by.
	layout Layout
}

// AsRecording is what to import for an input that is a recording.
func (in Input) AsRecording() importer.Recording {
	if in.found.Path == in.Path {
		return in.found
	}
	return importer.Recording{Path: in.Path}
}

// Source is the recording that a run was made from, if it was found beside the run in a study's folder.
func (in Input) Source() string { return in.source }

// Note says why a file was left out.
type Note struct{ Text, Path string }

func (n Note) String() string { return n.Text + ": " + n.Path + "." }

// Options say how inputs are found. The zero value finds runs and recordings, in the usual layout.
type Options struct {
	Layout Layout
	// Comparing finds the runs of a comparison. Cassettes in numbered folders then stay apart, where otherwise
	// all those below a folder are one run, and a study's control runs are left out.
	Comparing bool
	// Report, if not nil, tells whether a file is a tool's report, and what it is about. Reports are then found too.
	Report func(path string) (about Subject, isReport bool)
}

// Subject is what a report says of the run that it is about. Either part may be empty.
type Subject struct {
	Tool   string
	Labels map[string]string
}

// Find lists the inputs that paths, globs and study folders name, each once.
func Find(ctx context.Context, patterns []string, o Options) ([]Input, error) {
	var inputs []Input
	for _, pattern := range patterns {
		matches, err := expand(pattern)
		if err != nil {
			return nil, err
		}
		for _, path := range matches {
			found, err := o.under(ctx, path)
			if err != nil {
				return nil, err
			}
			inputs = append(inputs, found...)
		}
	}
	inputs = eachOnce(inputs)
	label(inputs, o.Layout)
	return inputs, nil
}

// One is Find for a command that takes a single run.
func One(ctx context.Context, path string) (Input, error) {
	inputs, err := Find(ctx, []string{path}, Options{})
	if err != nil {
		return Input{}, err
	}
	if len(inputs) > 1 {
		return Input{}, fmt.Errorf("%s holds %d runs; name one, such as %s", path, len(inputs), inputs[0].Path)
	}
	return inputs[0], nil
}

// expand returns a path that exists or, failing that, what it matches as a glob.
func expand(pattern string) ([]string, error) {
	_, missing := os.Stat(pattern)
	if missing == nil || pattern == importer.Stdin {
		return []string{pattern}, nil
	}
	// Glob passes over a folder that it may not read, and a whole tool could be in it.
	for part := pattern; strings.ContainsAny(part, "*?["); part = filepath.Dir(part) {
		folders, _ := filepath.Glob(filepath.Dir(part))
		for _, folder := range folders {
			if !disk.IsFolder(folder) {
				continue
			}
			if err := checkPermission(folder); err != nil {
				return nil, err
			}
		}
	}
	matches, _ := filepath.Glob(pattern)
	if len(matches) == 0 {
		return nil, fmt.Errorf("%s: %w", pattern, errors.Unwrap(missing))
	}
	return matches, nil
}

// eachOnce leaves one input for each real path.
func eachOnce(all []Input) (inputs []Input) {
	seen := map[string]int{}
	for _, in := range all {
		real := disk.RealPath(in.Path)
		at, known := seen[real]
		if !known {
			seen[real] = len(inputs)
			inputs = append(inputs, in)
			continue
		}
		// A link such as "latest" would give the wrong labels.
		name := filepath.Base(real)
		if filepath.Base(in.Path) == name && filepath.Base(inputs[at].Path) != name {
			inputs[at].Path = in.Path
		}
	}
	return inputs
}

// under lists the inputs at or below a path, with no traffic in them twice.
func (o Options) under(ctx context.Context, path string) ([]Input, error) {
	if !disk.IsFolder(path) {
		if report, isReport := o.report(path); isReport {
			return []Input{report}, nil
		}
		// If it is no recording, the importer says what is wrong with it.
		return []Input{{Path: path, Recording: true}}, nil
	}
	found, err := o.walkDown(filepath.Clean(path))
	if err != nil {
		return nil, err
	}
	sources, err := found.dropImported(ctx)
	if err != nil {
		return nil, err
	}
	incidental := found.dropIncidental()
	if err := found.checkDistinct(o.Layout); err != nil {
		return nil, err
	}
	var inputs []Input
	for _, dir := range found.runs {
		inputs = append(inputs, Input{Path: dir, source: sources[dir]})
	}
	for _, r := range found.recordings {
		inputs = append(inputs, Input{Path: r.Path, Recording: true, found: r})
	}
	slices.SortFunc(inputs, func(a, b Input) int { return strings.Compare(a.Path, b.Path) })
	reports, notes := o.reportsApartFrom(inputs, found.otherJSON)
	inputs = append(inputs, reports...)
	if o.Comparing {
		inputs = slices.DeleteFunc(inputs, func(in Input) bool {
			isControl := isControlRun(in)
			if isControl {
				notes = append(notes, Note{controlNote, in.Path})
			}
			return isControl
		})
	}
	if len(inputs) == 0 && o.Report != nil {
		return nil, fmt.Errorf("%s is not a run, and holds no run, recording or report", path)
	}
	if len(inputs) == 0 {
		return nil, fmt.Errorf("%s is not a run, and holds no run or recording", path)
	}
	for _, file := range found.remains {
		notes = append(notes, Note{remainsNote, file})
	}
	for _, file := range incidental {
		notes = append(notes, Note{incidentalNote, file})
	}
	for i := range inputs {
		inputs[i].foundIn = path
	}
	inputs[0].Notes = notes
	return inputs, nil
}

const (
	remainsNote = "A file that is empty or damaged lies in a folder with no run or recording; " +
		"if it was one, the study lacks that run"
	incidentalNote = "A log, trace, export or cassette that lies beside a run or another recording " +
		"is left out unless it is named"
	controlNote = "The control run, in which no tool tested the API, is left out unless it is named"
	reportNote  = "A report that lies beside runs is taken to be about them, and is left out unless it is named"
)

func (o Options) report(path string) (Input, bool) {
	if o.Report == nil || !disk.IsFile(path) {
		return Input{}, false
	}
	about, isReport := o.Report(path)
	return Input{Path: path, Report: true, tool: about.Tool, own: about.Labels}, isReport
}

// reportsApartFrom picks the reports among some files, except those that have an input in or below their folder.
func (o Options) reportsApartFrom(inputs []Input, files []string) (reports []Input, notes []Note) {
	var paths []string
	for _, in := range inputs {
		paths = append(paths, in.Path)
	}
	holdsInput := foldersAbove(paths)
	for _, file := range files {
		report, isReport := o.report(file)
		switch {
		case !isReport:
		case holdsInput[filepath.Dir(file)]:
			notes = append(notes, Note{reportNote, file})
		default:
			reports = append(reports, report)
		}
	}
	return reports, notes
}
