package rules

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/queries"
)

// Settings is a settings file. Its zero value changes nothing.
type Settings struct {
	// Catalogue is the one to report under, and the one whose numbers the file uses.
	Catalogue  string                  `yaml:"catalogue"`
	Checks     words                   `yaml:"checks"`
	Rules      words                   `yaml:"rules"`
	Thresholds map[string]placedNumber `yaml:"thresholds"`
	Severity   map[string]placedText   `yaml:"severity"`
	Suppress   []suppression           `yaml:"suppress"`
	Coverage   coverageSettings        `yaml:"coverage"`

	file string
}

// words is a list, or one item by itself.
type words struct {
	Items []string
	line  int
}

func (w *words) UnmarshalYAML(node *yaml.Node) error {
	if w.line = node.Line; node.Kind == yaml.ScalarNode {
		w.Items = []string{node.Value}
		return nil
	}
	return node.Decode(&w.Items)
}

type placedNumber struct {
	value float64
	line  int
}

func (n *placedNumber) UnmarshalYAML(node *yaml.Node) error {
	n.line = node.Line
	return node.Decode(&n.value)
}

type placedText struct {
	value string
	line  int
}

func (t *placedText) UnmarshalYAML(node *yaml.Node) error {
	t.line = node.Line
	return node.Decode(&t.value)
}

// ReadSettings reads a settings file. Paths in it are relative to the file.
func ReadSettings(path string) (*Settings, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return parseSettings(path, text)
}

func parseSettings(path, text string) (*Settings, error) {
	s := &Settings{file: path}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(s); err != nil && !errors.Is(err, io.EOF) {
		message := regexp.MustCompile(`field (\S+) not found in type \S+`).ReplaceAllString(err.Error(), "there is no setting $1")
		return nil, fmt.Errorf("%s: %s", path, strings.TrimPrefix(strings.TrimPrefix(message, "yaml: "), "unmarshal errors:\n  "))
	}
	beside := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(filepath.Dir(path), name)
	}
	for i, rule := range s.Rules.Items {
		s.Rules.Items[i] = beside(rule)
	}
	if _, release := catalogue.Release(s.Catalogue); !release && s.Catalogue != "" {
		s.Catalogue = beside(s.Catalogue)
	}
	return s, nil
}

// Apply chooses and sets the rules. Checks from the command line, numbered by the catalogue c, take
// the place of the file's or, if they begin with + or -, follow them.
func (s *Settings) Apply(all []*Rule, checks []string, c *catalogue.Catalogue) (*Selection, []queries.Suppression, error) {
	// Reporting under another catalogue must not change what the file's numbers mean.
	own, err := catalogue.Load(s.Catalogue)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", s.file, err)
	}
	if all, err = s.withSeverities(all, own); err != nil {
		return nil, nil, err
	}
	items := splitItems(s.Checks.Items)
	for i, item := range items {
		name := strings.TrimLeft(item, "+-")
		if _, err := resolve(all, name, own); err != nil {
			return nil, nil, fmt.Errorf("%s:%d: %w", s.file, s.Checks.line, err)
		}
		if r, err := Find(all, name, own); err == nil {
			items[i] = strings.TrimSuffix(item, name) + r.ID
		}
	}
	if checks = splitItems(checks); len(checks) > 0 && !adjusts(checks[0]) {
		items = nil
	}
	selection, err := Select(all, append(items, checks...), c)
	if err != nil {
		return nil, nil, err
	}
	for name, number := range s.Thresholds {
		// YAML hands no blank to UnmarshalYAML.
		if number.line == 0 {
			return nil, nil, fmt.Errorf("%s: the threshold %s has no value; give it a number", s.file, name)
		}
		if err := selection.SetThreshold(name, number.value); err != nil {
			return nil, nil, fmt.Errorf("%s:%d: %w", s.file, number.line, err)
		}
	}
	suppressions, err := s.suppressions(all, own)
	return selection, suppressions, err
}
