package run

import "time"

// ToolRun says when a capture started its command, and how that ended.
type ToolRun struct {
	StartedAt time.Time `json:"startedAt"`
	// EndedAt and Ending are unset while the command runs, and so if the capture was killed.
	EndedAt time.Time  `json:"endedAt,omitzero"`
	Ending  ToolEnding `json:"ending,omitempty"`
	// ExitCode is as a shell gives it: after a signal, 128 and the signal's number.
	ExitCode int `json:"exitCode,omitempty"`
}

// ToolEnding is what ended a captured command.
type ToolEnding string

// The endings of a command.
const (
	// ToolExited means that it ended by itself. Many tools exit with 1 when they have found a fault.
	ToolExited ToolEnding = "exited"
	// ToolKilled means a signal that did not come from the capture, or an exception on Windows.
	ToolKilled ToolEnding = "killed"
	// ToolTimeUp means that the capture stopped it when its duration was over.
	ToolTimeUp ToolEnding = "timeUp"
	// ToolInterrupted means that the capture was interrupted, or could not write the run.
	ToolInterrupted ToolEnding = "interrupted"
)
