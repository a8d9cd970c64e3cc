package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rejudge/rejudge/report"
)

// coverageSettings is what a settings file has under coverage.
type coverageSettings struct {
	Least              leastCoverage `yaml:"least"`
	FailOnUndocumented bool          `yaml:"failOnUndocumented"`
}

// leastCoverage is a percentage for each of some totals, or one by itself for the operations.
type leastCoverage map[string]float64

func (l *leastCoverage) UnmarshalYAML(node *yaml.Node) error {
	*l = leastCoverage{}
	if node.Kind != yaml.MappingNode {
		return l.set("operations", node)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if err := l.set(pair[0].Value, pair[1]); err != nil {
			return err
		}
	}
	return nil
}

func (l *leastCoverage) set(key string, value *yaml.Node) error {
	if keys := report.CoverageKeys(); !slices.Contains(keys, key) {
		return fmt.Errorf("line %d: there is no coverage of %q; use one of %s",
			value.Line, key, strings.Join(keys, ", "))
	}
	number, hasSign := strings.CutSuffix(value.Value, "%")
	least, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if inRange := 0 <= least && least <= 100; err != nil || !inRange {
		return fmt.Errorf("line %d: the least coverage of %s must be a percentage from 0 to 100", value.Line, key)
	}
	if !hasSign && 0 < least && least <= 1 {
		return fmt.Errorf("line %d: %s could be a share or a percentage; write %.4g%% or %[2]s%%",
			value.Line, number, 100*least)
	}
	(*l)[key] = least
	return nil
}

// CoverageDemands is what the settings ask of a run's coverage.
func (s *Settings) CoverageDemands() report.CoverageDemands {
	return report.CoverageDemands{Least: s.Coverage.Least, NoUndocumented: s.Coverage.FailOnUndocumented}
}
