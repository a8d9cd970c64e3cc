package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/importer"
)

func importCommand() *cobra.Command {
	var (
		making  runFlags
		options importer.Options
	)
	c := &cobra.Command{
		Use:   "import FILE... -o RUN",
		Short: "Store another tool's recording as a run",
		Long: `Store another tool's recording as a run. The format is told from the content. FILE may be
compressed, a folder that holds one recording or many cassettes, or - for standard input.
Several files are the parts of one run.
A RESTgym results tree becomes a run each, at RUN/<api>/<tool>/<repetition>.`,
		Example: `  rejudge import traffic.har.gz --spec openapi.yaml -o runs/a
  rejudge import restest-out --spec openapi.yaml --tool restest --api petclinic -o runs/b
  rejudge import tests/cassettes --spec openapi.yaml -o runs/c
  rejudge import restgym/results -o study`,
		Args: atLeast(1, "a recording"),
		RunE: func(c *cobra.Command, paths []string) error {
			newRun, err := making.newRun(c)
			if err != nil {
				return err
			}
			status, exchanges := statusOf(c), int64(0)
			defer status.wipe()
			options.Stdin = c.InOrStdin()
			options.Progress = func(p importer.Progress) { status.progress("Exchanges stored", p.Exchanges, 0) }
			err = analyse.Import(c.Context(), paths, newRun, options, func(s importer.Summary) error {
				exchanges += s.Stored
				status.wipe()
				s.Write(c.OutOrStdout())
				recount, err := analyse.RecountOf(c.Context(), s.Dir, analyse.Options{Progress: status.progress})
				if status.wipe(); err != nil {
					status.note("The run is stored, but its counts could not be set beside those of report.json: " + err.Error())
					return c.Context().Err()
				}
				return recount.Write(c.OutOrStdout())
			})
			if err == nil && exchanges == 0 {
				return exitNothingAnswered
			}
			return err
		},
	}
	making.add(c)
	c.Flags().StringVar(&options.CodeCoverage, "code-coverage", "", "store this JaCoCo or LCOV `report` with the run")
	c.Flags().StringVar(&options.From, "from", "", "read the recording as this `format`: "+strings.Join(importer.Formats(), ", "))
	c.Flags().BoolVar(&options.Partial, "partial", false, "keep the exchanges before a cut or damaged place, as a run that was cut short")
	offer(c, "from", importer.Formats()...)
	return c
}
