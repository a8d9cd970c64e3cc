//go:build unix

package proxy

import (
	"math"
	"os"
	"slices"
	"syscall"
)

// descriptorLimit is how many files and sockets the process may have open.
func descriptorLimit() int {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}

// exitOf gives a process's exit code as a shell would, and says whether a signal ended it.
func exitOf(state *os.ProcessState) (code int, killed bool) {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), true
	}
	return state.ExitCode(), false
}

// family is a command and all that it has started. A shell passes no signal on to the tool that it runs.
type family struct {
	members []*os.Process
}

func newFamily(command *os.Process) *family { return &family{members: []*os.Process{command}} }

// terminate asks each member to end. The descendants are listed first, while they still have their parents.
func (f *family) terminate() {
	children := childrenByParent()
	left := children[f.members[0].Pid]
	for len(left) > 0 {
		if descendant, err := os.FindProcess(left[0]); err == nil {
			f.members = append(f.members, descendant)
		}
		left = slices.Concat(left[1:], children[left[0]])
	}
	f.signal(syscall.SIGTERM)
}

func (f *family) kill() { f.signal(syscall.SIGKILL) }

func (f *family) signal(s os.Signal) {
	for _, member := range f.members {
		_ = member.Signal(s)
	}
}
