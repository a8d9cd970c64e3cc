package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/capture/proxy"
	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/run"
)

type captureFlags struct {
	storing runFlags
	proxy.Capture
	maxBody string
}

func captureCommand() *cobra.Command {
	var f captureFlags
	c := &cobra.Command{
		Use:   "capture --target URL -o RUN [-- COMMAND...]",
		Short: "Record a test tool's traffic through a proxy that changes nothing",
		Example: `  rejudge capture --target http://localhost:9093 --listen 127.0.0.1:8080 --spec openapi.yaml -o runs/a
  rejudge capture --target http://localhost:9093 --tool mytool -o runs/a -- sh -c 'mytool --url "$REJUDGE_URL"'`,
		RunE: f.run,
	}
	f.storing.add(c)
	addTargetFlags(c, &f.Proxy.Target)
	flags := c.Flags()
	flags.StringVar(&f.Proxy.Listen, "listen", "127.0.0.1:0", "the `address` for clients; port 0 takes a free one")
	flags.StringVar((*string)(&f.Proxy.Host), "host", "", "`keep` the Host header, or send the target's (default: the target's if that is a DNS name other than localhost)")
	flags.BoolVar(&f.Proxy.TLS, "tls", false, "take TLS from clients, who must trust the file that REJUDGE_CA names")
	flags.StringArrayVar(&f.Proxy.Headers, "header", nil, "add this `'NAME: VALUE'` to each request that lacks it")
	flags.StringVar(&f.maxBody, "max-body", "16MiB", "store at most this `size` of each body")
	flags.StringVar(&f.CodeCoverage, "code-coverage", "", "when the capture ends, store this JaCoCo or LCOV `report` with the run")
	flags.DurationVar(&f.Duration, "duration", 0, "end the capture, and the command, after this long")
	return c
}

func (f *captureFlags) run(c *cobra.Command, args []string) error {
	if len(args) > 0 && c.ArgsLenAtDash() != 0 {
		return errors.New("put -- before the command that is to be captured")
	}
	size, err := humanize.ParseBytes(f.maxBody)
	if err != nil || size < 1 || size > run.MaxBody {
		return fmt.Errorf("--max-body %s: give a size from 1B to 16MiB", f.maxBody)
	}
	stored, err := f.storing.newRun(c)
	if err != nil {
		return err
	}
	if f.Record.Run, f.Record.Mask, err = stored.Options(c.Context()); err != nil {
		return err
	}
	status := statusOf(c)
	f.Dir, f.Command, f.Proxy.MaxBody, f.Proxy.Note = stored.Dir, args, int(size), status.note
	f.Record.OneCore = true
	f.Stdin, f.Stdout, f.Stderr = c.InOrStdin(), c.OutOrStdout(), c.ErrOrStderr()
	counting, stopCounting := context.WithCancel(c.Context())
	var counter sync.WaitGroup
	f.Listening = func(url string, counts func() record.Counts) {
		status.note(fmt.Sprintf("Listening on %s for %s", url, f.Proxy.Target.URL))
		if len(args) == 0 && !isTerminal(f.Stdout) {
			_, _ = fmt.Fprintln(f.Stdout, url)
		}
		counter.Go(func() { showCounts(counting, status, counts, len(args) > 0) })
	}
	summary, err := f.Run(c.Context())
	stopCounting()
	counter.Wait()
	if summary.Stored {
		status.note(fmt.Sprintf("Stored %s in %s", summary.Counts, f.Dir))
	}
	for _, sentence := range summary.Unrecorded {
		status.note(sentence)
	}
	if err != nil {
		status.wipe()
		return err
	}
	if summary.ExitCode == 0 && summary.Counts.Replies() == 0 {
		return exitNothingAnswered
	}
	return exitCode(summary.ExitCode)
}

// showCounts keeps to a whole line now and then if a command shares the terminal, since a line
// that is redrawn would wipe the command's own.
func showCounts(ctx context.Context, s *status, counts func() record.Counts, shared bool) {
	every := 250 * time.Millisecond
	if shared {
		every = 10 * time.Second
	}
	for tick, shown := time.Tick(every), (record.Counts{}); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		switch now := counts(); {
		case now == shown:
		case shared:
			shown = now
			s.note("rejudge: " + now.String())
		default:
			s.show(func() string { shown = now; return now.String() })
		}
	}
}
