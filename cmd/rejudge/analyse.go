package main

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/study"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/report"
)

func analyseCommand() *cobra.Command {
	var (
		judging  judgeFlags
		baseline analyse.Baseline
		shard    study.Shard
		format   string
		outputs  []string
		force    bool
	)
	c := &cobra.Command{
		Use:     "analyse RUN...",
		Aliases: []string{"analyze"},
		Short:   "Judge runs or recordings, and report their faults",
		Example: `  rejudge analyse traffic.har --spec openapi.yaml
  rejudge analyse runs/a --catalogue 0.8.0 --format json -o report.json
  rejudge analyse runs/a --checks default,-F920 --fail-on warning
  rejudge analyse runs/b --baseline runs/a -o - -o report.html -o junit.xml -o report.sarif`,
		Args: atLeast(1, "a run, a recording or a folder of them"),
		RunE: func(c *cobra.Command, paths []string) error {
			inputs, err := discover.Find(c.Context(), paths, judging.finding)
			if err != nil {
				return err
			}
			if inputs = shard.Of(inputs); len(inputs) == 0 {
				statusOf(c).note("There are fewer runs than shards, and this one has none.")
				return nil
			}
			destinations, err := report.Destinations(format, outputs, len(inputs))
			if err != nil {
				return err
			}
			for _, d := range destinations {
				if err := checkOutput(c, d.Path, force); err != nil {
					return err
				}
			}
			judging.Coverage = slices.ContainsFunc(destinations, func(d report.Destination) bool { return d.Format == "html" })
			judge, err := judging.judge(c)
			if err != nil {
				return err
			}
			reports, err := judge.ReportsAgainst(c.Context(), inputs, baseline)
			if err == nil && shard.N > 0 {
				err = study.Prepare(c.Context(), inputs, judge.Options)
			}
			if err != nil {
				return err
			}
			if err := writeReports(c, destinations, force, reports); err != nil {
				return err
			}
			// In a study, a run that tested nothing is a result like any other, and the next job must start.
			if shard.N > 0 && judging.FailOn == report.FailNever {
				return nil
			}
			return worstExit(reports)
		},
	}
	judging.add(c)
	judging.addLayout(c)
	judging.FailOn = report.FailOnError
	c.Flags().Var(&judging.FailOn, "fail-on", "exit with 1 on an error, on a warning too, or never")
	offer(c, "fail-on", "error", "warning", "never")
	c.Flags().StringVar(&baseline.Path, "baseline", "", "fail only on what is new since this `run` or report")
	c.Flags().StringVar(&baseline.Spec, "baseline-spec", "", "judge the baseline, or else the same run, against this older `document`")
	c.Flags().Var(&shard, "shard", "judge only share K of N of the runs, and keep all that compare needs of them")
	c.Flags().StringVar(&format, "format", "", "one of "+strings.Join(report.Formats(), ", ")+" (default: by the ending of -o, else text)")
	c.Flags().StringArrayVarP(&outputs, "output", "o", nil, "write a report to this `file`, or FORMAT=FILE; repeat it for several, with - for standard output")
	offer(c, "format", report.Formats()...)
	c.Flags().BoolVar(&force, "force", false, "replace the file if it exists")
	return c
}

func writeReports(c *cobra.Command, destinations []report.Destination, force bool, reports []*report.Report) error {
	for _, d := range destinations {
		err := writeOutput(c, d.Path, force, func(w io.Writer) error {
			return report.WriteAll(w, d.Format, reports, report.Options{Colour: colourFor(c, d.Path)})
		})
		if err != nil {
			return err
		}
	}
	// A log should say why a step failed, even when every report went to a file.
	if !slices.ContainsFunc(destinations, func(d report.Destination) bool { return d.Path == "-" }) {
		for _, r := range reports {
			statusOf(c).note(r.Run.Path + ": " + r.Headline())
		}
	}
	return nil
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
