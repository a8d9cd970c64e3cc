package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/proof"
)

type replayFlags struct {
	judging judgeFlags
	send    sendFlags
	proof.Options
	failOn, format string
}

func replayCommand() *cobra.Command {
	f := replayFlags{Options: proof.Options{OneCore: true}}
	c := &cobra.Command{
		Use:   "replay RUN --target URL",
		Short: "Send a run's requests again, and say what changed and which problems are fixed",
		Example: `  rejudge replay runs/a --target http://localhost:8080 --findings
  rejudge replay runs/good --target http://localhost:8080 --fail-on change -o runs/b
  rejudge replay runs/a --target http://localhost:8080 --where "status = 500" --auth "1=$TOKEN"`,
		Args: cobra.MatchAll(atLeast(1, "a run"), cobra.MaximumNArgs(1)),
		RunE: f.run,
	}
	f.judging.add(c)
	f.send.add(c)
	flags := c.Flags()
	flags.StringVarP(&f.Dir, "output", "o", "", "keep the new run in this `folder`")
	flags.BoolVar(&f.Force, "force", false, "replace the run that is there")
	flags.BoolVar(&f.judging.KeepSecrets, "keep-secrets", false,
		"send the credentials that a recording file holds, and store credentials as they are sent")
	flags.StringVar(&f.Where, "where", "", "send the exchanges that meet this SQL `condition`")
	flags.BoolVar(&f.Findings, "findings", false, "send a few examples of each problem, with what they need")
	flags.StringArrayVar(&f.Problems, "problem", nil, "do as --findings for the problem with this `id` alone")
	flags.BoolVar(&f.SendOnly, "send-only", false, "send the requests, and give no verdicts")
	flags.IntVar(&f.send.options.Concurrency, "concurrency", 1, "how many `connections` send at once")
	flags.BoolVar(&f.send.options.Paced, "paced", false, "keep the recorded times between requests")
	flags.StringVar(&f.failOn, "fail-on", "error",
		"exit with 1 on a reproduced or new `error`, on a warning too, on an error or a change, or never")
	flags.StringVar(&f.format, "format", "text", "text or json")
	offer(c, "format", "text", "json")
	offer(c, "fail-on", "error", "warning", "change", "never")
	return c
}

func (f *replayFlags) run(c *cobra.Command, args []string) (err error) {
	if err := checkTextOrJSON(f.format); err != nil {
		return err
	}
	f.FailOnChange = f.failOn == "change"
	if !f.FailOnChange && f.judging.FailOn.Set(f.failOn) != nil {
		return errors.New("--fail-on takes error, warning, change or never")
	}
	if f.Send, err = f.send.sending(); err != nil {
		return err
	}
	result, err := f.replay(c, args[0])
	if err != nil {
		return err
	}
	if err := printResult(c, f.format, result); err != nil {
		return err
	}
	return exitCode(result.ExitCode())
}

func (f *replayFlags) replay(c *cobra.Command, path string) (result *proof.Result, err error) {
	shrunk, err := proof.ReadCase(path)
	if err != nil {
		return nil, err
	}
	if shrunk == nil {
		err = f.judging.open(c, path, func(r *analyse.Judged) (err error) {
			result, err = proof.Replay(c.Context(), r, f.Options)
			return err
		})
		return result, err
	}
	options, err := f.judging.options(c)
	if err != nil {
		return nil, err
	}
	judge, err := analyse.NewJudge(c.Context(), shrunk.Judging(options))
	if err != nil {
		return nil, err
	}
	return shrunk.Replay(c.Context(), judge, f.Options)
}
