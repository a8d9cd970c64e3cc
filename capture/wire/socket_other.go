//go:build !linux

package wire

import (
	"io"
	"net"
)

// Quick returns conn. On Linux it returns a cheaper way to read and write it.
func Quick(conn net.Conn) io.ReadWriter { return conn }
