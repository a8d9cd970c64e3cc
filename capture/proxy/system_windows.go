package proxy

import (
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// descriptorLimit is how many files and sockets the process may have open. Windows sets no limit.
func descriptorLimit() int { return math.MaxInt32 }

// exitOf gives a process's exit code, and says whether an exception ended it.
func exitOf(state *os.ProcessState) (code int, killed bool) {
	const exceptionBits = 0xC0000000
	return state.ExitCode(), state.ExitCode()&0xF0000000 == exceptionBits
}

// family is a command and all that it has started, which Windows keeps together in a job.
type family struct {
	command *os.Process
	job     windows.Handle
}

func newFamily(command *os.Process) *family {
	job, err := windows.CreateJobObject(nil, nil)
	if err == nil {
		_ = command.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	}
	return &family{command: command, job: job}
}

// terminate kills, since Windows has no signal that asks one console program to end.
func (f *family) terminate() { f.kill() }

func (f *family) kill() {
	_ = windows.TerminateJobObject(f.job, 1)
	_ = f.command.Kill()
}
