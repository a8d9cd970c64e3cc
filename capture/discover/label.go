package discover

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rejudge/rejudge/capture/importer"
	"github.com/rejudge/rejudge/capture/internal/disk"
)

var (
	// extensions begin at the first dot that is not within a version, as in schemathesis-4.1.har.gz.
	extensions     = regexp.MustCompile(`(?s)\.(\D.*)?$`)
	number         = regexp.MustCompile(`^\d+$`)
	repetitionName = regexp.MustCompile(`(?i)^(run|rep|repetition|seed|trial)?[-_]?\d+$`)
)

// label gives each input the labels of its path.
func label(inputs []Input, layout Layout) {
	if len(inputs) > 1 {
		for i := range inputs {
			inputs[i].readContent()
		}
	}
	if layout.Given() {
		readPaths(inputs, layout)
		// In pets/cats/3/20260101.har either number could be the repetition. The first is, if it would else be a name.
		if slices.ContainsFunc(inputs, func(in Input) bool { return in.isNumbered("api") || in.isNumbered("tool") }) {
			layout.toNumberedFolder = true
			readPaths(inputs, layout)
		}
		return
	}
	readPaths(inputs, apiFirst)
	if slices.ContainsFunc(inputs, hasToolFor("api")) && !slices.ContainsFunc(inputs, hasToolFor("tool")) {
		readPaths(inputs, toolFirst)
	}
}

func readPaths(inputs []Input, layout Layout) {
	paths := make([]string, len(inputs))
	inFolder := map[string]int{}
	for i, in := range inputs {
		paths[i], _ = filepath.Abs(labelledPath(in))
		inFolder[filepath.Dir(paths[i])]++
	}
	for i, path := range paths {
		if inputs[i].Path == importer.Stdin {
			continue
		}
		hasNeighbours := inFolder[filepath.Dir(path)] > 1
		layout.read(&inputs[i], layout.repetitionOf(path, hasNeighbours))
	}
}

// labelledPath is the recording beside a run, so that importing it changed no label. A run that is
// named by a number keeps that name, unless its folder is a repetition already.
func labelledPath(in Input) string {
	isNumbered := number.MatchString(filepath.Base(in.Path))
	if in.source == "" || isNumbered && !repetitionName.MatchString(filepath.Base(filepath.Dir(in.Path))) {
		return in.Path
	}
	return in.source
}

// repetitionOf returns the path whose last name is an input's repetition: its own path, as for
// pets/cats/3.har, or its folder's, as for pets/cats/3/traffic.har.
func (l *Layout) repetitionOf(path string, hasNeighbours bool) string {
	folder := filepath.Dir(path)
	name := filepath.Base(path)
	isFolder := disk.IsFolder(path)
	if !isFolder {
		name = extensions.ReplaceAllString(name, "")
	}
	own := filepath.Join(folder, name)
	switch {
	case l.toOwnName, hasNeighbours:
		return own
	case number.MatchString(name) && !l.toNumberedFolder:
		return own
	case repetitionName.MatchString(filepath.Base(folder)):
		return folder
	case isFolder, repetitionName.MatchString(name):
		return own
	}
	return folder
}

// pathLabels are the API, tool and repetition of a path by itself, unless they are among the given labels.
func pathLabels(path string, given map[string]string) map[string]string {
	alone := []Input{{Path: path}}
	readPaths(alone, apiFirst)
	labels := alone[0].Labels
	for key, value := range labels {
		labels[key] = cmp.Or(given[key], value)
	}
	return labels
}

// readContent notes what a run or a recording says of itself. A report has said it when it was found.
func (in *Input) readContent() {
	switch {
	case in.Report:
	case in.Recording:
		in.own = NamedLabels(in.Path)
		in.tool = importer.ToolOf(in.Path)
	default:
		// A run that cannot be opened is refused when it is judged.
		m, _ := manifestOf(in.Path)
		in.own = m.Labels
		in.tool = importer.ToolIn(m.Source.Creator)
	}
	in.tool = cmp.Or(in.own["tool"], in.tool)
}

// has reports whether the input has a label itself, so that its path does not give it.
func (in Input) has(label string) bool { return in.own[label] != "" }

func (in Input) label(name string) string { return cmp.Or(in.own[name], in.Labels[name]) }

// isNumbered reports whether the path gives a label that looks like a repetition.
func (in Input) isNumbered(label string) bool {
	return !in.has(label) && repetitionName.MatchString(in.Labels[label])
}

// hasToolFor returns a test of whether the folder that gives a label is named after an input's tool,
// as evomaster_bb is after EvoMaster. The API "cats" may be tested by CATS, so the other folder must not be.
func hasToolFor(label string) func(Input) bool {
	return func(in Input) bool {
		tool := lettersOf(in.tool)
		isAfterTool := func(label string) bool {
			return tool != "" && strings.HasPrefix(lettersOf(in.Labels[label]), tool)
		}
		return isAfterTool(label) && isAfterTool("api") != isAfterTool("tool")
	}
}

func lettersOf(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.Join(words, "")
}
