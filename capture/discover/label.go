package discover

import (
	"cmp"
	"fmt"
	"maps"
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
		layout.read(&inputs[i], repetitionOf(path, layout.toOwnName || hasNeighbours))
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
func repetitionOf(path string, byOwnName bool) string {
	folder := filepath.Dir(path)
	name := filepath.Base(path)
	isFolder := disk.IsFolder(path)
	if !isFolder {
		name = extensions.ReplaceAllString(name, "")
	}
	own := filepath.Join(folder, name)
	switch {
	case byOwnName, number.MatchString(name):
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

// readContent notes what a run or a recording says of itself.
func (in *Input) readContent() {
	var labels map[string]string
	switch {
	case in.Report:
	case in.Recording:
		labels = NamedLabels(in.Path)
		in.tool = importer.ToolOf(in.Path)
	default:
		// A run that cannot be opened is refused when it is judged.
		m, _ := manifestOf(in.Path)
		labels = m.Labels
		in.tool = importer.ToolIn(m.Source.Creator)
	}
	in.tool = cmp.Or(labels["tool"], in.tool)
	in.ownTool = labels["tool"] != ""
	in.ownAPI = labels["api"] != ""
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

// CheckLabels refuses the labels that paths gave, if they contradict each other or what the inputs say.
func CheckLabels(inputs []Input) error {
	inputs = slices.DeleteFunc(slices.Clone(inputs), func(in Input) bool { return in.ownAPI && in.ownTool })
	return cmp.Or(checkDepths(inputs), checkTools(inputs))
}

// checkDepths refuses a folder that would be an API for one input and a tool for another, and the like.
func checkDepths(inputs []Input) error {
	type reading struct{ label, path string }
	first := map[string]reading{}
	for _, in := range inputs {
		for _, label := range slices.Sorted(maps.Keys(in.folders)) {
			folder := in.folders[label]
			other, known := first[folder]
			if !known {
				first[folder] = reading{label, in.Path}
			} else if other.label != label {
				return fmt.Errorf("the paths do not fit one layout: the folder %s would be the %s of %s, "+
					"but the %s of %s; move the runs to one depth, or say where the labels are, "+
					"as in --layout api/tool/repetition.har or --layout 'api/tool/repetition/*'",
					filepath.Base(folder), other.label, other.path, label, in.Path)
			}
		}
	}
	return nil
}

// checkTools refuses a layout that was assumed, if it pools what different tools made or takes a tool for an API.
func checkTools(inputs []Input) error {
	const remedy = "say where the labels are, as in --layout tool/api/repetition or --layout api/tool/repetition"
	first := map[string]Input{}
	for _, in := range inputs {
		if in.tool == "" || !in.assumed {
			continue
		}
		if !in.ownAPI && hasToolFor("api")(in) {
			return fmt.Errorf("%s was made by %s, which its path gives as the API; %s", in.Path, in.tool, remedy)
		}
		if in.ownTool {
			continue
		}
		other, known := first[in.Labels["tool"]]
		if !known {
			first[in.Labels["tool"]] = in
		} else if lettersOf(other.tool) != lettersOf(in.tool) {
			return fmt.Errorf("%s was made by %s and %s by %s, but their paths give both the tool %s; %s",
				other.Path, other.tool, in.Path, in.tool, in.Labels["tool"], remedy)
		}
	}
	return nil
}
