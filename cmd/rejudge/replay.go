package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/proof"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/report"
)

type replayFlags struct {
	judging judgeFlags
	proof.Options
	host, format string
}

func replayCommand() *cobra.Command {
	f := replayFlags{Options: proof.Options{OneCore: true}}
	c := &cobra.Command{
		Use:   "replay RUN --target URL -o RUN",
		Short: "Send a run's requests again, and say which faults are reproduced or fixed",
		Example: `  rejudge replay runs/a --target http://localhost:8080 -o runs/b --findings
  rejudge replay runs/a --target http://localhost:8080 -o runs/b --where "status = 500" --auth "1=$TOKEN"`,
		Args: cobra.MatchAll(atLeast(1, "a run"), cobra.MaximumNArgs(1)),
		RunE: f.run,
	}
	f.judging.add(c)
	addTargetFlags(c, &f.Send.Target)
	flags := c.Flags()
	flags.StringVarP(&f.Dir, "output", "o", "", "store the new run in this `folder`")
	flags.BoolVar(&f.Force, "force", false, "replace the run that is there")
	flags.BoolVar(&f.judging.KeepSecrets, "keep-secrets", false, "send the credentials that a recording file holds, and store credentials as they are sent")
	flags.StringVar(&f.Where, "where", "", "send only the exchanges that meet this SQL `condition`")
	flags.BoolVar(&f.Findings, "findings", false, "send only a few faults of each kind on each operation, with the requests that they need")
	flags.BoolVar(&f.SendOnly, "send-only", false, "store the new run, and do not judge it")
	flags.StringArrayVar(&f.Send.Auth, "auth", nil, "give the secret behind a mask, as `LABEL=VALUE`, such as 1=$TOKEN")
	flags.StringArrayVarP(&f.Send.Headers, "header", "H", nil, "set a `header`, such as \"Authorization: Bearer $TOKEN\"")
	flags.BoolVar(&f.Send.AllowWrites, "allow-writes", false, "let methods that write go to a target that is not on loopback")
	flags.StringVar(&f.host, "host", "target", "send the Host header of the `target`, or keep the stored one")
	flags.IntVar(&f.Send.Concurrency, "concurrency", 1, "how many `connections` send at once")
	flags.Float64Var(&f.Send.Rate, "rate", 0, "send at most this many `requests` a second")
	flags.BoolVar(&f.Send.Paced, "paced", false, "keep the recorded times between requests")
	flags.DurationVar(&f.Send.Timeout, "timeout", replay.DefaultTimeout, "how long a reply may take")
	flags.DurationVar(&f.Send.MaxWait, "max-wait", replay.DefaultMaxWait, "the longest wait that a 429 or Retry-After can ask for")
	f.judging.FailOn = report.FailOnError
	flags.Var(&f.judging.FailOn, "fail-on", "exit with 1 if a fault of this severity is reproduced or new: error, warning or never")
	flags.StringVar(&f.format, "format", "text", "text or json")
	offer(c, "format", "text", "json")
	offer(c, "fail-on", "error", "warning", "never")
	_ = c.MarkFlagRequired("output")
	return c
}

func (f *replayFlags) run(c *cobra.Command, args []string) error {
	if err := checkTextOrJSON(f.format); err != nil {
		return err
	}
	if f.Send.KeepHost = f.host == "keep"; !f.Send.KeepHost && f.host != "target" {
		return fmt.Errorf("--host is %q, and must be keep or target", f.host)
	}
	var replayed *proof.Result
	err := f.judging.open(c, args[0], func(r *analyse.Judged) (err error) {
		replayed, err = proof.Replay(c.Context(), r, f.Options)
		return err
	})
	if err == nil {
		err = printResult(c, f.format, replayed)
	}
	if err != nil {
		return err
	}
	return exitCode(replayed.ExitCode())
}
