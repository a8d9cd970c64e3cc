package wire

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Quick returns a cheaper way to read and write a plain TCP connection, and any other as it is. It
// is for one reader and one writer at a time. Deadlines and Close on conn still apply.
//
// The net package tells the scheduler of each system call, in case it blocks. These never do, and
// the telling keeps a monitoring thread awake that costs as much as parsing and masking together.
func Quick(conn net.Conn) io.ReadWriter {
	tcp, plain := conn.(*net.TCPConn)
	if !plain {
		return conn
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return conn
	}
	q := &quickConn{raw: raw}
	q.read, q.write = q.in.read, q.out.write
	return q
}

type quickConn struct {
	raw     syscall.RawConn
	in, out transfer
	// These are made once, to spare an allocation in each call.
	read, write func(fd uintptr) bool
}

type transfer struct {
	buffer []byte
	done   int
	errno  syscall.Errno
}

func (t *transfer) call(trap, fd, flags uintptr) {
	rest := t.buffer[t.done:]
	var n uintptr
	for t.errno = syscall.EINTR; t.errno == syscall.EINTR; {
		n, _, t.errno = syscall.RawSyscall6(trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(rest))), uintptr(len(rest)), flags, 0, 0)
	}
	if t.errno == 0 {
		t.done += int(n)
	}
}

func (t *transfer) read(fd uintptr) bool {
	t.call(unix.SYS_RECVFROM, fd, 0)
	return t.errno != syscall.EAGAIN
}

func (t *transfer) write(fd uintptr) bool {
	for {
		if t.call(unix.SYS_SENDTO, fd, syscall.MSG_NOSIGNAL); t.errno != 0 || t.done == len(t.buffer) {
			return t.errno != syscall.EAGAIN
		}
	}
}

func (t *transfer) result(verb string, err error) (int, error) {
	if t.buffer = nil; err == nil && t.errno != 0 {
		err = os.NewSyscallError(verb, t.errno)
	}
	return t.done, err
}

func (q *quickConn) Read(b []byte) (int, error) {
	q.in = transfer{buffer: b}
	n, err := q.in.result("read", q.raw.Read(q.read))
	if n == 0 && err == nil && len(b) > 0 {
		err = io.EOF
	}
	return n, err
}

func (q *quickConn) Write(b []byte) (int, error) {
	q.out = transfer{buffer: b}
	return q.out.result("write", q.raw.Write(q.write))
}
