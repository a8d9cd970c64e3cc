package discover

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Layout says which label each of the last names in a path gives, as in tool/api/repetition. It is a
// command-line flag. The zero value is api/tool/repetition, unless the inputs show that the tool comes first.
type Layout struct {
	// labels has passOver for a name that gives none.
	labels []string
	// toOwnName means that the last label is read from an input's own name, never from its folder's.
	toOwnName bool
	// toNumberedFolder means that what is alone in a numbered folder stands for it, even if it has a number for a name.
	toNumberedFolder bool
	text             string
}

const passOver = "*"

var (
	apiFirst  = Layout{labels: []string{"api", "tool", "repetition"}}
	toolFirst = Layout{labels: []string{"tool", "api", "repetition"}}
)

// Set reads a layout such as <tool>/<api>/<repetition>, api/tool/repetition.har or api/tool/repetition/*.
func (l *Layout) Set(text string) error {
	bare := strings.NewReplacer("<", "", ">", "", "{", "", "}", "", `\`, "/").Replace(text)
	labels := strings.Split(strings.Trim(bare, "/ "), "/")
	last, _, hasExtension := strings.Cut(labels[len(labels)-1], ".")
	labels[len(labels)-1] = last
	for i, name := range labels {
		if name == "" || strings.ContainsAny(name, ", ") {
			return errors.New("write it as labels between slashes, such as tool/api/repetition")
		}
		if name != passOver && slices.Contains(labels[:i], name) {
			return fmt.Errorf("it has the label %s twice", name)
		}
	}
	if !slices.Contains(labels, "api") && !slices.Contains(labels, "tool") {
		return errors.New("it has neither api nor tool; write the words themselves, as in tool/api/repetition")
	}
	*l = Layout{labels: labels, toOwnName: hasExtension || last == passOver, text: text}
	return nil
}

func (l *Layout) String() string { return l.text }

// Type names the value in a flag's help.
func (*Layout) Type() string { return "layout" }

// Given is false for the zero value.
func (l *Layout) Given() bool { return l.text != "" }

// tellsApart reports whether the names of a folder's files show each to be a run of its own: they are numbered,
// as run-1.har and run-2.har are, or the layout reads a label from them.
func (l *Layout) tellsApart(files []string) bool {
	givesLabel := l.toOwnName && l.labels[len(l.labels)-1] != passOver
	seen := map[string]bool{}
	for _, file := range files {
		name := extensions.ReplaceAllString(file, "")
		if seen[name] || !givesLabel && !repetitionName.MatchString(name) {
			return false
		}
		seen[name] = true
	}
	return true
}

// read gives an input the labels of a path.
func (l *Layout) read(in *Input, path string) {
	in.Labels = map[string]string{}
	in.folders = map[string]string{}
	in.layout = *l
	for _, label := range slices.Backward(l.labels) {
		if path == filepath.Dir(path) {
			return
		}
		if label != passOver {
			in.Labels[label] = filepath.Base(path)
			in.folders[label] = path
		}
		path = filepath.Dir(path)
	}
	in.folders[wholeStudy] = path
}

// wholeStudy stands among an input's folders for the one above all of its labels.
const wholeStudy = "whole study"
