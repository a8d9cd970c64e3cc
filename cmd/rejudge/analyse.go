package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/report"
)

func analyseCommand() *cobra.Command {
	var (
		judging      judgeFlags
		format, path string
		force        bool
	)
	c := &cobra.Command{
		Use:     "analyse RUN...",
		Aliases: []string{"analyze"},
		Short:   "Judge runs or recordings, and report their faults",
		Example: `  rejudge analyse traffic.har --spec openapi.yaml
  rejudge analyse runs/a --catalogue 0.8.0 --format json -o report.json
  rejudge analyse runs/a --checks default,-F920 --fail-on warning`,
		Args: atLeast(1, "a run, a recording or a folder of them"),
		RunE: func(c *cobra.Command, paths []string) error {
			inputs, err := analyse.Find(paths)
			if err != nil {
				return err
			}
			if err := report.CheckFormat(format, len(inputs)); err != nil {
				return err
			}
			if err := checkOutput(path, force); err != nil {
				return err
			}
			judge, err := judging.judge(c)
			if err != nil {
				return err
			}
			reports, err := judge.Reports(c.Context(), inputs)
			if err != nil {
				return err
			}
			err = writeOutput(c, path, force, func(w io.Writer) error {
				return report.WriteAll(w, format, reports, report.Options{Colour: colourFor(c, path)})
			})
			if err != nil {
				return err
			}
			return worstExit(reports)
		},
	}
	judging.add(c)
	judging.FailOn = report.FailOnError
	c.Flags().Var(&judging.FailOn, "fail-on", "exit with 1 on an error, on a warning too, or never")
	c.Flags().StringVar(&format, "format", "text", "the report's format")
	c.Flags().StringVarP(&path, "output", "o", "", "write the report to this `file`")
	c.Flags().BoolVar(&force, "force", false, "replace the file if it exists")
	return c
}

func worstExit(reports []*report.Report) error {
	worst := 0
	for _, r := range reports {
		worst = max(worst, r.ExitCode())
	}
	if worst == 0 {
		return nil
	}
	return exitCode(worst)
}
