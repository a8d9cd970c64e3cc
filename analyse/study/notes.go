package study

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/report/comparison"
)

// notes says each thing once, with what it is said of.
type notes struct {
	order    []string
	subjects map[string][]string
}

func (n *notes) add(text, subject string) {
	if n.subjects == nil {
		n.subjects = map[string][]string{}
	}
	if n.subjects[text] == nil {
		n.order = append(n.order, text)
	}
	if !slices.Contains(n.subjects[text], subject) {
		n.subjects[text] = append(n.subjects[text], subject)
	}
}

// unknown takes the metrics that a run lacks, by the reason.
func (n *notes) unknown(metrics map[string][]string, path string) {
	for _, why := range slices.Sorted(maps.Keys(metrics)) {
		n.add(fmt.Sprintf("There is no value for %s: %s", strings.Join(metrics[why], ", "), why), path)
	}
}

// namedSubjects is how many of its subjects a note names.
const namedSubjects = 3

func (n *notes) sentences() []string {
	sentences := []string{}
	for _, text := range n.order {
		subjects := n.subjects[text]
		named := strings.Join(subjects[:min(len(subjects), namedSubjects)], ", ")
		if more := len(subjects) - namedSubjects; more > 0 {
			named += fmt.Sprintf(" and %d more", more)
		}
		sentences = append(sentences, fmt.Sprintf("%s (%s).", text, named))
	}
	return sentences
}

// remark notes what could make the runs of one API look better or worse than they are.
func (s *study) remark(api string, c *comparison.Comparison, entries []*entry) {
	for _, tool := range c.Tools {
		if !slices.ContainsFunc(entries, func(e *entry) bool { return e.Tool == tool }) {
			s.notes.add("A tool with no run on an API has no value there, and that API is left out of the ranks and scores", tool+" on "+api)
		}
	}
	hashes := map[string]bool{}
	for _, e := range entries {
		m := e.measures
		if m == nil {
			continue
		}
		if hashes[e.Hash] && m.Answered {
			s.notes.add("A run has the very same traffic as another, and is still counted as a run of its own", e.Path)
		}
		if hashes[e.Hash] = true; !m.Answered {
			s.notes.add("A run with no reply at all counts as having found nothing; leave it out if the fault was not the tool's", e.Path)
		} else if m.CutShort {
			s.notes.add("A recording was cut short", e.Path)
		}
		if e.ToolCrashed {
			s.notes.add("A tool "+e.crash+", so it may have crashed; its run counts with what it had found", e.Path)
		}
		if m.HasUnplaced && e.kinds != nil {
			s.notes.add("Faults on requests that fit no operation are not among the distinct (operation, kind); `rejudge analyse` lists them", e.Path)
		}
		for _, note := range m.Notes {
			s.notes.add(strings.TrimSuffix(note, "."), e.Path)
		}
	}
}

// remarkOnVersions notes each tool whose runs were made by different releases.
func (s *study) remarkOnVersions(tools []string) {
	for _, tool := range tools {
		versions := map[string]bool{}
		for _, e := range s.entries {
			if version := e.labels["version"]; e.Tool == tool && version != "" {
				versions[version] = true
			}
		}
		if len(versions) > 1 {
			listed := strings.Join(slices.Sorted(maps.Keys(versions)), " and ")
			s.notes.add("Several versions of a tool are pooled; --by tool,version keeps them apart", tool+" "+listed)
		}
	}
}

func (s *study) remarkOnTests(c *comparison.Comparison) {
	for _, m := range c.Metrics {
		for _, p := range m.Pairs {
			if m.Focus && p.TooFew {
				s.notes.add("There are too few repetitions to conclude: no outcome could reach p < 0.05 in an exact test, which takes four for each tool", p.API)
			}
		}
		if m.Focus && m.Ranking != nil && m.Ranking.TooFew {
			s.notes.add("There are too few APIs to conclude from Friedman's test", m.ID)
		}
	}
}

func (s *study) methods(c *comparison.Comparison) []string {
	methods := []string{}
	if c.IsJudged() {
		methods = s.judgingMethods()
	}
	if c.SideBySide {
		return methods
	}
	return append(methods,
		"Pairs: two-sided Mann-Whitney U test, exact if there are no ties and under 50 runs each, else by the normal approximation with the corrections for ties and continuity. "+
			"A12 is Vargha and Delaney's; above 0.5 the first tool tends higher. Holm's correction is over all APIs and pairs of one metric. A verdict goes by Holm's p at 0.05.",
		"Ranks: by mean on each API, 1 the highest, ties sharing their average. Friedman's test has the tie term; Nemenyi's test and critical difference are at 0.05.")
}

func (s *study) judgingMethods() []string {
	version := "RESTgym's metrics follow its versions after 2.0.1"
	if s.OldRESTgym {
		version = "RESTgym's metrics follow its version 2.0.1"
	}
	return []string{
		"Every run is judged by the same rules from its traffic alone, whatever the tool meant by a request.",
		version + ", with the rule that the api label names. " +
			`"By message" counts messages with timestamps, ids and echoed input removed. ` +
			"Coverage is by Restats' criteria; any status counts.",
		"A mean over time or requests is the area under the curve over its length, which is the budget or else the " +
			"API's longest run. A run keeps its last value once it has ended.",
	}
}
