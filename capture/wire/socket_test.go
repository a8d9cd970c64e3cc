package wire

import (
	"errors"
	"io"
	"net"
	"syscall"
	"testing"
	"time"
)

func connected(t *testing.T) (near net.Conn, far *net.TCPConn) {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	if near, err = net.Dial("tcp", listener.Addr().String()); err == nil {
		far, err = listener.AcceptTCP()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	return near, far
}

// The last bytes and the end are both there before the reader looks, however long the connection has lasted.
func TestAnEndRightBehindTheBytesIsSeen(t *testing.T) {
	for want, end := range map[error]func(*net.TCPConn) error{
		io.EOF:             (*net.TCPConn).CloseWrite,
		syscall.ECONNRESET: func(c *net.TCPConn) error { return errors.Join(c.SetLinger(0), c.Close()) },
	} {
		for pieces := 2; pieces < 12; pieces++ {
			for _, pause := range []time.Duration{0, 2 * time.Millisecond} {
				near, far := connected(t)
				_ = near.SetDeadline(time.Now().Add(20 * time.Second))
				_, _ = far.Write([]byte{1})
				got := 0
				err := ReadEach(Quick(near), make([]byte, 64), func(b []byte) bool {
					if got += len(b); got < pieces {
						_, _ = far.Write([]byte{1})
					}
					if got == pieces-1 {
						_ = end(far)
						time.Sleep(pause)
					}
					return true
				})
				if got != pieces || !errors.Is(err, want) {
					t.Fatalf("%d of %d bytes, then %v; want %v", got, pieces, err, want)
				}
			}
		}
	}
}

func TestMoreThanABufferIsReadWithoutMoreComing(t *testing.T) {
	near, far := connected(t)
	_ = near.SetDeadline(time.Now().Add(20 * time.Second))
	_, _ = far.Write(make([]byte, 1000))
	got := 0
	if err := ReadEach(Quick(near), make([]byte, 10), func(b []byte) bool { got += len(b); return got < 1000 }); err != nil {
		t.Errorf("after %d bytes: %v", got, err)
	}
}
