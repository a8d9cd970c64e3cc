package main

import (
	"os"
	"os/exec"
	"testing"

	"github.com/rejudge/rejudge/capture/fixture"
)

// Each case stops an export that has filled its pipe, and so cannot look at its context.
func TestAStoppedCommandEndsAndLeavesNothing(t *testing.T) {
	for _, want := range []exitCode{exitInterrupted, exitPipeClosed} {
		temporary := t.TempDir()
		export := exec.CommandContext(t.Context(), "rejudge", "export", fixture.Path(t, "testdata", "demo", "traffic.har"), "--format", "har")
		export.Env = append(os.Environ(), "TMPDIR="+temporary)
		out, err := export.StdoutPipe()
		if err != nil || export.Start() != nil {
			t.Fatal("the export did not start: ", err)
		}
		if _, err := out.Read(make([]byte, 1)); err != nil {
			t.Fatal(err)
		}
		if want == exitInterrupted {
			_ = export.Process.Signal(os.Interrupt)
		} else {
			_ = out.Close()
		}
		_ = export.Wait()
		if left, _ := os.ReadDir(temporary); export.ProcessState.ExitCode() != int(want) || len(left) > 0 {
			t.Errorf("got %v and the files %v, want %v and none", export.ProcessState, left, want)
		}
	}
}
