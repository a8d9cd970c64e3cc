//go:build unix

package wire

import "syscall"

// The system's errors that say how a connection ended.
const (
	errRefused  = syscall.ECONNREFUSED
	errTimedOut = syscall.ETIMEDOUT
	// ErrReset is the error of a connection that its peer has reset.
	ErrReset = syscall.ECONNRESET
)

// shortages are the system's errors for running out of something, with a name for each thing.
var shortages = map[syscall.Errno]string{
	syscall.EMFILE:        "file descriptors",
	syscall.ENFILE:        "file descriptors",
	syscall.EADDRNOTAVAIL: "local ports",
	syscall.EADDRINUSE:    "local ports",
	syscall.EAGAIN:        "local ports",
	syscall.ENOBUFS:       "memory",
	syscall.ENOMEM:        "memory",
	// Linux says this when it may watch no more sockets.
	syscall.ENOSPC: "memory",
}
