package wire

import (
	"cmp"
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
	return q.received(q.raw.Read(q.read))
}

func (q *quickConn) received(waitErr error) (int, error) {
	wanted := len(q.in.buffer) > 0
	n, err := q.in.result("read", waitErr)
	if n == 0 && err == nil && wanted {
		err = io.EOF
	}
	return n, err
}

// readsWorthWatching is how many reads show that a connection is being kept alive.
const readsWorthWatching = 4

// readEach spares each piece the further read that finds nothing. It has to stay within one call of
// raw.Read for that, since Go forgets at the start of each whether bytes have come meanwhile.
func (q *quickConn) readEach(b []byte, use func([]byte) bool) (err error) {
	peer := &watched{conn: q.raw}
	var forget func()
	reads := 0
	waitErr := q.raw.Read(func(fd uintptr) (done bool) {
		for q.in = (transfer{buffer: b}); q.in.read(fd); q.in = (transfer{buffer: b}) {
			var n int
			if n, err = q.received(nil); err != nil || !use(b[:n]) {
				return true
			}
			if reads++; reads == readsWorthWatching {
				forget = theHangUps().watch(fd, peer)
			}
			if forget != nil && n < len(b) && !peer.mayHoldMore.Load() {
				break
			}
		}
		return false
	})
	if forget != nil {
		forget()
	}
	return cmp.Or(waitErr, err)
}

func (q *quickConn) Write(b []byte) (int, error) {
	q.out = transfer{buffer: b}
	return q.out.result("write", q.raw.Write(q.write))
}
