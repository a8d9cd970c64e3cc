package proxy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/rejudge/rejudge/capture/record"
)

// Capture is one whole recording through a proxy.
type Capture struct {
	Proxy Options
	// Dir is the run's folder.
	Dir    string
	Record record.Options
	// Duration, if set, ends the capture.
	Duration time.Duration
	// Command, if set, is started once the proxy listens, with the proxy's URL in REJUDGE_URL. The
	// capture ends when it does.
	Command        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Listening, if set, is called when clients may connect, with a way to count what is stored.
	Listening func(url string, counts func() record.Counts)
}

// Summary is what came of a capture.
type Summary struct {
	Counts record.Counts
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
	recorder, err := record.Begin(c.Dir, c.Record)
	if err != nil {
		_ = p.Close()
		return Summary{}, err
	}
	// The proxy outlasts ctx, so that a command that is told to stop can finish what it is doing.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan struct{})
	go func() {
		defer close(served)
		p.Serve(serving, recorder.Add)
	}()
	if c.Listening != nil {
		c.Listening(p.URL(), recorder.Counts)
	}
	code, startErr := c.await(ctx, p, recorder, stopServing)
	stopServing()
	<-served
	err = cmp.Or(recorder.Close(), startErr, p.Err())
	return Summary{recorder.Counts(), code}, err
}

// await returns when the capture is over, with the command's exit code.
func (c Capture) await(ctx context.Context, p *Proxy, recorder *record.Recorder, stopServing func()) (int, error) {
	var timeUp <-chan time.Time
	if c.Duration > 0 {
		timeUp = time.After(c.Duration)
	}
	child, err := c.start(p.URL())
	if err != nil {
		return 0, err
	}
	select {
	case <-child.ended:
		return child.code, nil
	case <-ctx.Done():
		if p.Cut(); !child.endsWithin(interruptGrace) {
			child.stop()
		}
		return child.code, nil
	case <-recorder.Failed():
		stopServing()
	case <-timeUp:
	}
	p.Cut()
	child.stop()
	return 0, nil
}
