package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rejudge/rejudge/report/escape"
)

// exitCode ends a command with that code and no message.
type exitCode int

const (
	exitErrorsFound     exitCode = 1
	exitBadInput        exitCode = 2
	exitNothingAnswered exitCode = 3
	exitFailed          exitCode = 4
	exitInterrupted     exitCode = 130
	exitPipeClosed      exitCode = 141
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// ownFailure marks an error that is no fault of the user's input.
type ownFailure interface {
	error
	OwnFailure()
}

// execute runs the command line and returns the exit code.
func execute(ctx context.Context, root *cobra.Command) (code int) {
	defer func() {
		if cause := recover(); cause != nil {
			root.PrintErrf("rejudge: internal failure: %v\n%s", cause, debug.Stack())
			code = int(exitFailed)
		}
	}()
	err := root.ExecuteContext(ctx)
	statusOf(root).wipe()
	if err == nil {
		return 0
	}
	if quiet, ok := errors.AsType[exitCode](err); ok {
		return int(quiet)
	}
	if ctx.Err() != nil {
		root.PrintErrln("rejudge: interrupted")
		return int(exitInterrupted)
	}
	if _, onFile := errors.AsType[*fs.PathError](err); onFile && errors.Is(err, syscall.EPIPE) {
		return int(exitPipeClosed)
	}
	root.PrintErrln("rejudge:", escape.Lines(err.Error()))
	if _, own := errors.AsType[ownFailure](err); own || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EIO) {
		return int(exitFailed)
	}
	return int(exitBadInput)
}
