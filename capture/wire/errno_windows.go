package wire

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// The system's errors that say how a connection ended. Those of package syscall do not match Winsock's.
const (
	errRefused  = windows.WSAECONNREFUSED
	errTimedOut = windows.WSAETIMEDOUT
	// ErrReset is the error of a connection that its peer has reset.
	ErrReset = windows.WSAECONNRESET
)

// shortages are the system's errors for running out of something, with a name for each thing.
var shortages = map[syscall.Errno]string{
	windows.WSAEMFILE:                 "sockets",
	windows.WSAEADDRNOTAVAIL:          "local ports",
	windows.WSAEADDRINUSE:             "local ports",
	windows.WSAENOBUFS:                "local ports or memory",
	windows.ERROR_NOT_ENOUGH_MEMORY:   "memory",
	windows.ERROR_NO_SYSTEM_RESOURCES: "memory",
}
