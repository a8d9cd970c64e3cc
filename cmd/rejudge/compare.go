package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/analyse/study"
	"github.com/rejudge/rejudge/report/comparison"
)

type compareFlags struct {
	judging                  judgeFlags
	study                    study.Options
	writing                  comparison.Options
	specs                    []string
	restgym, output, figures string
	force                    bool
}

func compareCommand() *cobra.Command {
	var f compareFlags
	c := &cobra.Command{
		Use:   "compare PATH...",
		Short: "Compare tools over many runs, or set two runs side by side",
		Long: `Judges every run with the same rules, and compares the tools on each API. A PATH is a run, a recording,
a tool's own report, or a folder of them. Labels come from a run's manifest, else from its path as
<api>/<tool>/<repetition>, or as --layout says.`,
		Example: `  rejudge compare runs/before runs/after
  rejudge compare study/ --checks restest --budget 10m
  rejudge compare study/ -o study.html --figures figures/
  rejudge compare study/ --by tool,version --metric faults,F100 -o tables.tex
  rejudge compare --values published.csv`,
		Args: func(c *cobra.Command, paths []string) error {
			if f.study.Values != "" {
				return nil
			}
			return atLeast(1, "two runs, a folder of runs, or --values")(c, paths)
		},
		RunE: f.run,
	}
	f.judging.add(c)
	f.judging.addLayout(c)
	flags := c.Flags()
	flags.Lookup("spec").Usage = "judge against this OpenAPI `document`, a file or URL, " +
		"or a folder that has API.json or API.yaml for each API"
	flags.StringArrayVar(&f.specs, "api-spec", nil, "judge one API's runs against a document, as `API=DOC`")
	flags.StringSliceVar(&f.study.By, "by", nil, "compare, on each API, what these `labels` tell apart (default tool)")
	flags.Var(&f.study.Budget, "budget", `cut every run to a time (10m) or a number of requests (5000); "time" or "requests" takes each API's shortest run`)
	flags.StringSliceVar(&f.study.Focus, "metric", nil, "show the tests and plots of these `metrics`, or all (default: the main ones)")
	flags.StringVar(&f.study.Values, "values", "", "add the numeric columns of this CSV `file`, which has a row for each run, as metrics")
	flags.StringVar(&f.restgym, "restgym", "later", "follow this `version` of RESTgym: 2.0.1 or later")
	flags.StringVar(&f.study.From, "from", "", "the catalogue `version` of reports that do not show their own")
	flags.StringVar(&f.writing.Format, "format", "", strings.Join(comparison.Formats(), ", ")+" (default: by the output's extension, else text)")
	flags.StringVar(&f.writing.Table, "table", "", "what the CSV holds: "+strings.Join(comparison.Tables(), ", ")+" (default runs)")
	flags.StringVarP(&f.output, "output", "o", "", "write the comparison to this `file`")
	flags.StringVar(&f.figures, "figures", "",
		"also write each plot as SVG and PDF, and each table as LaTeX, in this `folder`")
	flags.BoolVar(&f.force, "force", false, "replace files that exist")
	for name, values := range map[string][]string{"format": comparison.Formats(), "table": comparison.Tables(), "restgym": {"2.0.1", "later"}} {
		offer(c, name, values...)
	}
	return c
}

func (f *compareFlags) settle(c *cobra.Command) (err error) {
	f.writing.Format = cmp.Or(f.writing.Format, comparison.FormatOf(f.output), "text")
	if f.study.OldRESTgym = f.restgym == "2.0.1"; !f.study.OldRESTgym && f.restgym != "later" {
		return fmt.Errorf("--restgym %s: use 2.0.1 or later", f.restgym)
	}
	switch f.writing.Table {
	case "faults", "curves", "share2xx", "kinds":
		f.study.OnlyFocus = true
	case "league":
		f.study.Focus = append(f.study.Focus, "errorsRestgym")
	}
	f.study.Layout = f.judging.finding.Layout
	f.study.Specs = map[string]string{}
	for _, spec := range f.specs {
		api, document, _ := strings.Cut(spec, "=")
		if f.study.Specs[api] = document; document == "" {
			return fmt.Errorf("--api-spec %s: write it as API=DOC", spec)
		}
	}
	f.study.Judging, err = f.judging.options(c)
	return cmp.Or(err, f.writing.Check(), checkOutput(c, f.output, f.force))
}

func (f *compareFlags) run(c *cobra.Command, paths []string) error {
	if err := f.settle(c); err != nil {
		return err
	}
	result, err := study.Compare(c.Context(), paths, f.study)
	if errors.Is(err, study.ErrNothingAnswered) {
		statusOf(c).note("rejudge: " + err.Error())
		return exitNothingAnswered
	}
	if err == nil && f.figures != "" {
		err = f.writeFigures(c, result)
	}
	if err != nil {
		return err
	}
	if f.writing.Format == "csv" {
		// Every other format has a place for them.
		for _, note := range result.Notes {
			statusOf(c).note(note)
		}
	}
	return writeOutput(c, f.output, f.force, func(w io.Writer) error { return result.Write(w, f.writing) })
}

// writeFigures writes none of the files unless all of them may be written.
func (f *compareFlags) writeFigures(c *cobra.Command, result *comparison.Comparison) error {
	files := result.Files()
	for _, file := range files {
		if err := checkOutput(c, filepath.Join(f.figures, file.Name), f.force); err != nil {
			return err
		}
	}
	for _, file := range files {
		if err := writeOutput(c, filepath.Join(f.figures, file.Name), f.force, file.Write); err != nil {
			return err
		}
	}
	return nil
}
