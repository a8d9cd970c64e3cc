package main

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// freeAddress returns an address that nothing listens on.
func freeAddress() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return l.Addr().String(), l.Close()
}

// server is a running program that listens on Address.
type server struct {
	Address string

	cmd     *exec.Cmd
	output  bytes.Buffer
	startup time.Duration
}

// launch runs a command and returns once it listens on address.
func launch(address string, command ...string) (*server, error) {
	s := &server{Address: address, cmd: exec.Command(command[0], command[1:]...)}
	s.cmd.Stdout, s.cmd.Stderr = &s.output, &s.output
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			s.startup = s.cpu()
			return s, conn.Close()
		}
	}
	s.Stop()
	return nil, fmt.Errorf("%s did not listen on %s:\n%s", command[0], address, &s.output)
}

// Stop ends the program and returns the CPU time that it used once it was listening, its shutdown included.
func (s *server) Stop() time.Duration {
	if s.cmd.ProcessState == nil {
		_, _ = s.cmd.Process.Signal(syscall.SIGTERM), s.cmd.Wait()
	}
	return s.cmd.ProcessState.UserTime() + s.cmd.ProcessState.SystemTime() - s.startup
}

func (s *server) proc(name string) string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", s.cmd.Process.Pid, name))
	return string(data)
}

func (s *server) cpu() (used time.Duration) {
	const userTicks, tick = 11, 10 * time.Millisecond
	_, stat, _ := strings.Cut(s.proc("stat"), ") ")
	if fields := strings.Fields(stat); len(fields) > userTicks+1 {
		for _, field := range fields[userTicks : userTicks+2] {
			ticks, _ := strconv.Atoi(field)
			used += time.Duration(ticks) * tick
		}
	}
	return used
}

// PeakMiB is the most memory that the program has held so far.
func (s *server) PeakMiB() int {
	var kib int
	_, rest, _ := strings.Cut(s.proc("status"), "VmHWM:")
	_, _ = fmt.Sscan(rest, &kib)
	return kib >> 10
}
