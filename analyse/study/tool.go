package study

import (
	"fmt"

	"github.com/rejudge/rejudge/capture/run"
)

// startWithTool counts a run's time from when its tool was started, so that a slow start is not free.
func (m *measures) startWithTool(tool run.ToolRun) {
	if !m.Timed || tool.StartedAt.IsZero() || m.Whole.Requests == 0 {
		return
	}
	if wait := m.Start - tool.StartedAt.UnixMicro(); wait > 0 {
		m.Start -= wait
		m.Whole.Micros += wait
	}
}

// crashOf says how a tool crashed, or nothing if it did not. Test tools end with a small code when they find a
// fault. Shells keep those from 126 on for a program that could not start, or that a signal ended.
func crashOf(tool run.ToolRun) string {
	const firstShellCode = 126
	switch {
	case tool.Ending == run.ToolKilled:
		return "was killed by a signal"
	case tool.Ending == run.ToolExited && tool.ExitCode >= firstShellCode:
		return fmt.Sprintf("ended with the code %d", tool.ExitCode)
	}
	return ""
}

// markEnding records how the run's tool ended, if `capture` ran it.
func (e *entry) markEnding(tool run.ToolRun) {
	e.crash = crashOf(tool)
	e.ToolCrashed = e.crash != ""
	if tool.Ending == run.ToolExited {
		e.ToolExitCode = &tool.ExitCode
	}
}
