package main

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/capture/scratch"
)

// grace is how long a command has to end by itself after a signal.
const grace = 2 * time.Second

// unfinished holds the file that will become the result, while it is being written.
var unfinished atomic.Pointer[scratch.Folder]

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

	var temporary *scratch.Folder
	defer func() { _ = temporary.Remove() }()
	root.PersistentPreRun = func(c *cobra.Command, _ []string) {
		// capture makes no temporary files, and the tool that it starts must keep its own temporary folder.
		if c.Name() == "capture" {
			scratch.Sweep(os.TempDir())
			return
		}
		temporary = takeTemporaryFolder()
		// Like capture, replay stores what it has when it is stopped, however long that takes.
		if c.Name() == "replay" {
			return
		}
		// No context ends a read or write that is waiting on a pipe.
		context.AfterFunc(ctx, func() {
			time.Sleep(grace)
			_ = temporary.Remove()
			_ = unfinished.Load().Remove()
			os.Exit(int(exitInterrupted))
		})
	}
	return execute(ctx, root)
}

// takeTemporaryFolder makes every temporary file of this process go to one folder, which the next command
// clears if this one is killed. Where none can be made, a command that needs one fails later and says why.
func takeTemporaryFolder() *scratch.Folder {
	folder, err := scratch.New(os.TempDir())
	if err != nil {
		return nil
	}
	_ = os.Setenv("TMPDIR", folder.Path)
	_ = os.Setenv("TMP", folder.Path) // the name on Windows
	return folder
}
