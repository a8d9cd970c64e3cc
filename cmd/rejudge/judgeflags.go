package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/catalogue"
)

// judgeFlags are the flags of every command that judges a run.
type judgeFlags struct {
	analyse.Options
	basePath, memory string
	thresholds       []string
	finding          discover.Options
}

// leastMemory is what the program needs with the smallest useful share for DuckDB.
const leastMemory = 256 << 20

// addDocument adds only the flags that say what the traffic is set beside.
func (f *judgeFlags) addDocument(c *cobra.Command) {
	flags := c.Flags()
	flags.StringVar(&f.Spec, "spec", "", "judge against this OpenAPI `document`, a file or URL, in place of the run's own")
	flags.StringArrayVar(&f.Overlays, "overlay", nil, "apply the OpenAPI Overlay in this `file` to the document")
	flags.BoolVar(&f.AllowOutsideRefs, "allow-outside-refs", false, "let the document's $ref reach the network and files outside its folder")
	flags.StringVar(&f.basePath, "base-path", "", "the `prefix` that the API was served under, in place of the document's")
	flags.StringArrayVar(&f.Origins, "origin", nil, "judge only the traffic to this `origin`, and to any other that is given")
}

func (f *judgeFlags) add(c *cobra.Command) {
	flags := c.Flags()
	f.addDocument(c)
	f.addRules(c)
	flags.StringArrayVar(&f.Checks, "checks", nil, "a `list` of sets (default, restest, all), codes and ids, each with - to switch it off")
	flags.StringArrayVar(&f.thresholds, "threshold", nil, "change a rule's threshold, as `NAME=NUMBER`")
	flags.StringVar(&f.memory, "memory", "", "keep to about this `size` of memory, such as 512MB, by spilling to disk")
	offer(c, "checks", "default", "restest", "all")
}

// addLayout adds the flag of the commands that take a study.
func (f *judgeFlags) addLayout(c *cobra.Command) {
	c.Flags().Var(&f.finding.Layout, "layout", "the labels that a run's path ends in (default api/tool/repetition)")
	offer(c, "layout", "api/tool/repetition", "tool/api/repetition")
}

// addRules adds only the flags that say which rules there are and how they are numbered.
func (f *judgeFlags) addRules(c *cobra.Command) {
	flags := c.Flags()
	flags.StringVar(&f.Catalogue, "catalogue", "", "number faults by this `version` or fault_categories.json (default "+catalogue.Default+")")
	flags.StringArrayVar(&f.Rules, "rule", nil, "add the rule in this SQL `file`, or those in this folder")
	flags.StringVar(&f.Settings, "settings", "", "read checks, thresholds and suppressions from this YAML `file`")
	_ = c.RegisterFlagCompletionFunc("catalogue", cobra.FixedCompletions(catalogue.Versions(), cobra.ShellCompDirectiveDefault))
}

// judge returns a judge that shows its progress and notes on standard error.
func (f *judgeFlags) judge(c *cobra.Command) (*analyse.Judge, error) {
	o, err := f.options(c)
	if err != nil {
		return nil, err
	}
	return analyse.NewJudge(c.Context(), o)
}

func (f *judgeFlags) options(c *cobra.Command) (analyse.Options, error) {
	o := f.Options
	if c.Flags().Changed("base-path") {
		o.BasePath = &f.basePath
	}
	o.Thresholds = map[string]float64{}
	for _, setting := range f.thresholds {
		name, text, _ := strings.Cut(setting, "=")
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return o, fmt.Errorf("--threshold %s: write it as NAME=NUMBER, such as no_reply_seconds=10", setting)
		}
		o.Thresholds[name] = value
	}
	if f.memory != "" {
		size, err := humanize.ParseBytes(f.memory)
		if err != nil || size < leastMemory*9/10 || size > 1<<60 {
			return o, fmt.Errorf("--memory %s: give a size of at least 256MB", f.memory)
		}
		o.Memory = analyse.LimitMemory(int64(size))
	}
	status := statusOf(c)
	o.Progress, o.Note = status.progress, status.note
	return o, nil
}

// open hands use the one run or recording that path names, and closes it.
func (f *judgeFlags) open(c *cobra.Command, path string, use func(*analyse.Judged) error) error {
	in, err := discover.One(c.Context(), path)
	if err != nil {
		return err
	}
	judge, err := f.judge(c)
	if err != nil {
		return err
	}
	r, err := judge.Open(c.Context(), in)
	if err != nil {
		return err
	}
	defer statusOf(c).wipe()
	return errors.Join(use(r), r.Close())
}
