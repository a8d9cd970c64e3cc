package main

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/report"
)

func coverageCommand() *cobra.Command {
	var (
		judging        judgeFlags
		format, output string
		total, force   bool
	)
	c := &cobra.Command{
		Use:   "coverage RUN...",
		Short: "Show what a run left untested, and what its traffic has that the document lacks",
		Example: `  rejudge coverage traffic.har --spec openapi.yaml
  rejudge coverage runs/a runs/b --total --format json`,
		Args: atLeast(1, "a run, a recording or a folder of them"),
		RunE: func(c *cobra.Command, paths []string) error {
			format = cmp.Or(format, report.FormatOf(output), "text")
			if err := cmp.Or(checkTextOrJSON(format), checkOutput(c, output, force)); err != nil {
				return err
			}
			inputs, err := discover.Find(c.Context(), paths, judging.finding)
			if err != nil {
				return err
			}
			judge, err := judging.judge(c)
			if err != nil {
				return err
			}
			all, err := judge.Coverage(c.Context(), inputs, total)
			if err != nil {
				return err
			}
			err = writeOutput(c, output, force, func(w io.Writer) error {
				return report.WriteCoverage(w, format, all, report.Options{Colour: colourFor(c, output)})
			})
			if err != nil {
				return err
			}
			return coverageExit(c, all, format == "text" && cmp.Or(output, "-") == "-")
		},
	}
	judging.addDocument(c)
	judging.NoSQL = true
	c.Flags().StringVar(&judging.Settings, "settings", "", "read the least coverage from this YAML `file`")
	c.Flags().BoolVar(&total, "total", false, "add the runs up, where each would have its own coverage")
	c.Flags().StringVar(&format, "format", "", "text or json (default: by the ending of -o, else text)")
	offer(c, "format", "text", "json")
	c.Flags().StringVarP(&output, "output", "o", "", "write to this `file`")
	c.Flags().BoolVar(&force, "force", false, "replace the file if it exists")
	return c
}

// coverageExit says in the log why a step fails, unless the console already shows that.
func coverageExit(c *cobra.Command, all []*report.Coverage, shown bool) error {
	worst := 0
	for _, coverage := range all {
		worst = max(worst, coverage.ExitCode())
		if coverage.ExitCode() != 0 && !shown {
			statusOf(c).note(coverage.Runs[0] + ": " + coverage.Verdict())
		}
	}
	if worst == 0 {
		return nil
	}
	return exitCode(worst)
}
