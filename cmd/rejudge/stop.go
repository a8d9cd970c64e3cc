package main

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// grace is how long a command has to end by itself after a signal.
const grace = 2 * time.Second

// unfinished is the file that will become the result, while it is being written.
var unfinished atomic.Pointer[string]

// runUntilStopped runs the command line so that a signal always ends it, and leaves no temporary
// files: they can hold a whole recording.
func runUntilStopped(root *cobra.Command) int {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// A closed terminal is an ending too, but under nohup the work goes on.
	if !signal.Ignored(syscall.SIGHUP) {
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	// With this, `rejudge export | head` fails a write, where it would have killed the program.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	var scratch string
	defer func() { _ = os.RemoveAll(scratch) }()
	root.PersistentPreRun = func(c *cobra.Command, _ []string) {
		// These two store what they have when they are stopped, however long that takes.
		if c.Name() == "capture" || c.Name() == "replay" {
			return
		}
		if dir, err := os.MkdirTemp("", "rejudge-"); err == nil {
			scratch = dir
			_ = os.Setenv("TMPDIR", dir)
			_ = os.Setenv("TMP", dir) // the name on Windows
		}
		// No context ends a read or write that is waiting on a pipe.
		context.AfterFunc(ctx, func() {
			time.Sleep(grace)
			_ = os.RemoveAll(scratch)
			if path := unfinished.Load(); path != nil {
				_ = os.Remove(*path)
			}
			os.Exit(int(exitInterrupted))
		})
	}
	return execute(ctx, root)
}
