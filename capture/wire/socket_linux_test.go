package wire

import (
	"syscall"
	"testing"
	"time"
)

// A read stops short at an urgent byte, though more is there.
func TestBytesBehindAnUrgentOneAreRead(t *testing.T) {
	near, far := connected(t)
	_ = near.SetDeadline(time.Now().Add(20 * time.Second))
	raw, err := far.SyscallConn()
	if err != nil {
		t.Fatal(err)
	}
	pieces := make(chan string, 64)
	go func() {
		defer close(pieces)
		_ = ReadEach(Quick(near), make([]byte, 64), func(b []byte) bool { pieces <- string(b); return true })
	}()
	expect := func(want string) {
		t.Helper()
		for got := ""; got != want; {
			piece, open := <-pieces
			if got += piece; !open {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	}
	for range 2 {
		for range 2 * readsWorthWatching {
			_, _ = far.Write([]byte("a"))
			expect("a")
		}
		// Corked, the three arrive together.
		_ = raw.Control(func(fd uintptr) {
			_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_CORK, 1)
			_ = syscall.Sendto(int(fd), []byte("b!"), syscall.MSG_OOB, nil)
			_ = syscall.Sendto(int(fd), []byte("c"), 0, nil)
			_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_CORK, 0)
		})
		expect("bc")
	}
}
