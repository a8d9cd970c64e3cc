package wire

import (
	"cmp"
	"io"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// readsWorthWatching is how many reads show that a connection is being kept alive.
const readsWorthWatching = 4

// readEach spares each piece the further read that finds nothing. It has to stay within one call of
// raw.Read for that, since Go forgets at the start of each whether bytes have come meanwhile.
func (q *quickConn) readEach(b []byte, use func([]byte) bool) (err error) {
	peer, in, reads := &watched{conn: q.raw}, newInbox(b), 0
	var forget func()
	waitErr := q.raw.Read(func(fd uintptr) (done bool) {
		for {
			switch n, errno := in.receive(fd); {
			case errno == syscall.EAGAIN:
				return false
			case errno == syscall.EINTR:
				continue
			case errno != 0:
				err = os.NewSyscallError("read", errno)
				return true
			case n == 0:
				err = io.EOF
				return true
			case !use(b[:n]):
				return true
			}
			if forget != nil && in.emptied() && !peer.hungUp.Load() {
				return false
			}
			if reads++; reads == readsWorthWatching && unix.SetsockoptInt(int(fd), unix.SOL_TCP, unix.TCP_INQ, 1) == nil {
				forget = theHangUps().watch(fd, peer)
			}
		}
	})
	if forget != nil {
		forget()
	}
	return cmp.Or(waitErr, err)
}

// inbox receives bytes and, under TCP_INQ, how many are left. A short read does not show that none
// are, since it also stops at an urgent byte.
type inbox struct {
	message unix.Msghdr
	into    unix.Iovec
	control struct {
		unix.Cmsghdr
		left, _ int32
	}
}

func newInbox(b []byte) *inbox {
	in := &inbox{into: unix.Iovec{Base: unsafe.SliceData(b)}}
	in.into.SetLen(len(b))
	in.message = unix.Msghdr{Iov: &in.into, Iovlen: 1, Control: (*byte)(unsafe.Pointer(&in.control))}
	return in
}

func (in *inbox) receive(fd uintptr) (int, syscall.Errno) {
	in.message.SetControllen(int(unsafe.Sizeof(in.control)))
	n, _, errno := syscall.RawSyscall(unix.SYS_RECVMSG, fd, uintptr(unsafe.Pointer(&in.message)), 0)
	return int(n), errno
}

func (in *inbox) emptied() bool {
	return in.message.Controllen > 0 && in.control.Type == unix.TCP_CM_INQ && in.control.left == 0
}
