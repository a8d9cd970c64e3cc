package discover

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// CheckLabels refuses the labels that paths gave, if they contradict each other or what the inputs say,
// or if the layout was assumed and the paths suggest another.
func CheckLabels(inputs []Input) error {
	if len(inputs) < 2 {
		return nil
	}
	inputs = slices.DeleteFunc(slices.Clone(inputs), func(in Input) bool { return in.has("api") && in.has("tool") })
	return cmp.Or(
		checkDepths(inputs), checkNames(inputs), checkTools(inputs), checkOutputFolders(inputs), checkRepeats(inputs),
	)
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
		if in.tool == "" || in.layout.Given() {
			continue
		}
		if !in.has("api") && hasToolFor("api")(in) {
			return fmt.Errorf("%s was made by %s, which its path gives as the API; %s", in.Path, in.tool, remedy)
		}
		if in.has("tool") {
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

// checkNames refuses to take a name such as 3 or run-3 for a tool or an API, unless the layout accounts for
// every name up to the input's own. With any other, where the labels end is a guess.
func checkNames(inputs []Input) error {
	labels := []string{"tool"}
	// The name of the only API divides nothing, and is often just that of the folder which the study lies in.
	if slices.ContainsFunc(inputs, func(in Input) bool { return in.label("api") != inputs[0].label("api") }) {
		labels = append(labels, "api")
	}
	for _, in := range inputs {
		for _, label := range labels {
			if !in.layout.toOwnName && in.isNumbered(label) {
				return numberedName(in, label)
			}
		}
	}
	return nil
}

func numberedName(in Input, label string) error {
	name := in.Labels[label]
	below := in.namesBelow(in.folders[label])
	examples := "--layout " + quoted("api/tool/repetition", below)
	if below > 1 {
		examples += " or --layout " + quoted("api/repetition/tool", below-1)
	}
	return fmt.Errorf("%s would have the label %s=%s, which looks like a repetition; say where the labels are, "+
		"as in %s, or with --layout %s if that label is right", in.Path, label, name, examples, in.layoutAsRead())
}

// checkOutputFolders refuses a layout that was assumed, if it seems to take a tool's own output folder for the
// repetition, as in pets/cats/monday/out. Then no tool has two repetitions, none is numbered, and the real API
// is left over at the start of the path.
func checkOutputFolders(inputs []Input) error {
	type group struct{ api, tool string }
	repetitions := map[group]string{}
	for _, in := range inputs {
		own := group{in.label("api"), in.label("tool")}
		repetition := in.label("repetition")
		other, known := repetitions[own]
		isRepeated := known && other != repetition
		if in.layout.Given() || isRepeated || strings.ContainsAny(repetition, "0123456789") || !in.hasNameLeftOver() {
			return nil
		}
		repetitions[own] = repetition
	}
	if len(inputs) == 0 {
		return nil
	}
	in := inputs[0]
	return fmt.Errorf("%s would be the only run of the tool %s on the API %s, but %s may be a tool's output folder; "+
		"say where the labels are, as in --layout %s, or with --layout %s if those names are right",
		in.Path, in.label("tool"), in.label("api"), in.Labels["repetition"],
		quoted("api/tool/repetition", in.namesBelow(in.folders["tool"])), in.layoutAsRead())
}

// checkRepeats refuses two inputs with the same labels. What tells their paths apart may be their API or their tool.
func checkRepeats(inputs []Input) error {
	first := map[string]Input{}
	for _, in := range inputs {
		// A layout with no repetition says that the runs of a tool need no names.
		if in.Labels["repetition"] == "" {
			continue
		}
		labels := maps.Clone(in.Labels)
		maps.Copy(labels, in.own)
		key := fmt.Sprintf("%q", labels)
		if other, known := first[key]; known {
			return fmt.Errorf("%s and %s would both be repetition %s of %s on %s; leave one out, or give a label "+
				"to the name that tells them apart, as in --layout batch/api/tool/repetition",
				other.Path, in.Path, labels["repetition"], labels["tool"], labels["api"])
		}
		first[key] = in
	}
	return nil
}

// hasNameLeftOver reports whether a name between the folder that the user gave and the labels gives no label.
func (in Input) hasNameLeftOver() bool {
	above := in.folders[wholeStudy]
	return in.foundIn != "" && Within(above, in.foundIn) && !Within(in.foundIn, above)
}

// namesBelow counts the names of the input's path that come after one of its folders.
func (in Input) namesBelow(folder string) int {
	path, _ := filepath.Abs(in.Path)
	separator := string(filepath.Separator)
	return strings.Count(path, separator) - strings.Count(folder, separator)
}

// layoutAsRead spells out how the input's path was read, to its last name, so that the user can confirm it.
func (in Input) layoutAsRead() string {
	names := in.layout.labels
	labels := strings.Join(names, "/")
	below := in.namesBelow(in.folders[names[len(names)-1]])
	if below == 0 {
		return "'" + labels + ".har'"
	}
	return quoted(labels, below)
}

// quoted writes for a shell a layout that passes over some names after its labels.
func quoted(labels string, passedOver int) string {
	return "'" + labels + strings.Repeat("/"+passOver, passedOver) + "'"
}
