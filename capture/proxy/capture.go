package proxy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rejudge/rejudge/capture/record"
	"github.com/rejudge/rejudge/capture/run"
)

const (
	// authorityFile holds the certificate of a capture with TLS, in the run's folder, while the capture lasts.
	authorityFile = "ca.pem"
	gapsEvery     = 500 * time.Millisecond
)

// Capture is one whole recording through a proxy.
type Capture struct {
	Proxy Options
	// Dir is the run's folder.
	Dir    string
	Record record.Options
	// Duration, if set, ends the capture.
	Duration time.Duration
	// CodeCoverage, if set, is a JaCoCo or LCOV report that is stored with the run when the capture ends.
	CodeCoverage string
	// Command, if set, is started once the proxy listens, with REJUDGE_URL, REJUDGE_PROXY and, with TLS,
	// REJUDGE_CA in its environment. The capture ends when it does.
	Command        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Listening, if set, is called when clients may connect, with a way to count what is stored.
	Listening func(url string, counts func() record.Counts)
}

// Summary is what came of a capture.
type Summary struct {
	// Stored means that the run is complete, even if there is an error.
	Stored bool
	Counts record.Counts
	// Unrecorded has a sentence for each kind of traffic that is not in the run.
	Unrecorded []string
	// ExitCode is the command's, as a shell would give it. It is 0 if the duration ended the command.
	ExitCode int
}

// Run records until ctx, the duration or the command ends, or the run cannot be written.
func (c Capture) Run(ctx context.Context) (Summary, error) {
	if c.Duration < 0 {
		return Summary{}, fmt.Errorf("--duration is %v, and cannot be negative", c.Duration)
	}
	// What can go wrong is tried first, since Begin may replace a run.
	if err := findCommand(c.Command); err != nil {
		return Summary{}, err
	}
	p, err := Listen(c.Proxy)
	if err != nil {
		return Summary{}, err
	}
	c.Record.Format, c.Record.Command = "capture", commandLine(c.Command)
	c.Record.Mask.Schemes = slices.Concat(c.Record.Mask.Schemes, p.credentials())
	recorder, err := record.Begin(c.Dir, c.Record)
	if err != nil {
		_ = p.Close()
		return Summary{}, err
	}
	// The proxy outlasts ctx, so that a command that is told to stop can finish what it is doing.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		defer close(served)
		p.Serve(serving, recorder.Add)
	})
	running.Go(func() { reportGaps(p, recorder, served) })
	reportChanged := lastChange(c.CodeCoverage)
	code, startErr := c.supervise(ctx, p, recorder, stopServing)
	stopServing()
	running.Wait()
	attachErr := c.attachCodeCoverage(recorder, reportChanged)
	closeErr := recorder.Close()
	summary := Summary{Stored: closeErr == nil, Counts: recorder.Counts(), Unrecorded: p.Unrecorded(), ExitCode: code}
	return summary, cmp.Or(closeErr, startErr, p.Err(), attachErr)
}

// supervise runs the command, if there is one, and returns its exit code when the capture is over.
func (c Capture) supervise(ctx context.Context, p *Proxy, recorder *record.Recorder, stopServing func()) (int, error) {
	environment := []string{"REJUDGE_URL=" + p.URL(), "REJUDGE_PROXY=" + p.ProxyURL()}
	if c.Proxy.TLS {
		path, err := c.writeAuthority(p)
		if err != nil {
			return 0, err
		}
		defer func() { _ = os.Remove(path) }()
		environment = append(environment, "REJUDGE_CA="+path)
		p.note(fmt.Sprintf("Clients must trust %s; for HTTPS_PROXY, the proxy is %s", path, p.ProxyURL()))
	}
	if c.Listening != nil {
		c.Listening(p.URL(), recorder.Counts)
	}
	child, err := c.start(environment)
	if err != nil {
		return 0, err
	}
	recorder.AmendSource(func(s *run.Source) { s.ToolRun.StartedAt = child.startedAt })
	ending := c.await(ctx, child, p, recorder.Failed(), stopServing)
	recorder.AmendSource(func(s *run.Source) { s.ToolRun = child.toolRun(ending) })
	if ending == run.ToolTimeUp {
		return 0, nil
	}
	return child.code, nil
}

// writeAuthority puts the certificate in the run's folder, where a script can find it without being told.
func (c Capture) writeAuthority(p *Proxy) (path string, err error) {
	path, err = filepath.Abs(filepath.Join(c.Dir, authorityFile))
	if err != nil {
		return "", err
	}
	return path, os.WriteFile(path, p.Authority(), 0o644)
}

// await returns when the capture is over and the command has ended, and says what ended it.
func (c Capture) await(ctx context.Context, child *child, p *Proxy, failed <-chan struct{}, stop func()) run.ToolEnding {
	var timeUp <-chan time.Time
	if c.Duration > 0 {
		timeUp = time.After(c.Duration)
	}
	ending := run.ToolInterrupted
	select {
	case <-child.ended:
		// A Ctrl-C may end the command before it reaches this process.
		if child.killed && waitFor(ctx.Done(), cutSlack) {
			return run.ToolInterrupted
		}
		return run.ToolExited
	case <-ctx.Done():
		p.Cut()
		if child.endsWithin(interruptGrace) {
			return ending
		}
	case <-failed:
		stop()
	case <-timeUp:
		ending = run.ToolTimeUp
	}
	p.Cut()
	child.stop()
	return ending
}

// reportGaps keeps the manifest's word on what is unrecorded up to date, so that a killed capture has it too.
// It returns after a last look, once served is closed.
func reportGaps(p *Proxy, recorder *record.Recorder, served <-chan struct{}) {
	var stored []string
	for last := false; !last; {
		last = waitFor(served, gapsEvery)
		if gaps := p.Unrecorded(); !slices.Equal(gaps, stored) {
			recorder.AmendSource(func(s *run.Source) { s.Gaps = gaps })
			stored = gaps
		}
	}
}

// waitFor reports whether event is closed within the limit.
func waitFor(event <-chan struct{}, limit time.Duration) bool {
	select {
	case <-event:
		return true
	case <-time.After(limit):
		return false
	}
}
