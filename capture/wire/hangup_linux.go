package wire

import (
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// hangUps finds the peers that have closed or reset. Go wakes a reader once for all that came together,
// so a reader that stops when no bytes are left would miss a reset right behind them.
type hangUps struct {
	epoll int

	mu      sync.Mutex
	last    int32
	watched map[int32]*watched
}

type watched struct {
	conn   syscall.RawConn
	hungUp atomic.Bool
}

// theHangUps is nil if the system refuses.
var theHangUps = sync.OnceValue(func() *hangUps {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil || unix.SetNonblock(epoll, true) != nil {
		return nil
	}
	file := os.NewFile(uintptr(epoll), "hang-ups")
	raw, err := file.SyscallConn()
	// Only a file that Go can wait for takes a deadline.
	if err != nil || file.SetDeadline(time.Time{}) != nil {
		return nil
	}
	h := &hangUps{epoll: epoll, watched: map[int32]*watched{}}
	go func() { _ = raw.Read(h.tell) }()
	return h
})

// watch has w told of a hang-up, past or future, until forget is called. It returns nil if it cannot.
func (h *hangUps) watch(fd uintptr, w *watched) (forget func()) {
	if h == nil {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.last++
	key := h.last
	if unix.EpollCtl(h.epoll, unix.EPOLL_CTL_ADD, int(fd), &unix.EpollEvent{Events: unix.EPOLLRDHUP | unix.EPOLLONESHOT, Fd: key}) != nil {
		return nil
	}
	h.watched[key] = w
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.watched, key)
	}
}

// tell deals with each hang-up so far, and is never done.
func (h *hangUps) tell(uintptr) (done bool) {
	var events [64]unix.EpollEvent
	for {
		// With no time to wait, it is never interrupted.
		n, _ := unix.EpollWait(h.epoll, events[:], 0)
		if n <= 0 {
			return false
		}
		h.mu.Lock()
		for _, event := range events[:n] {
			if w := h.watched[event.Fd]; w != nil {
				w.hungUp.Store(true)
				// Nothing more can come, so all that this does is wake the reader.
				_ = w.conn.Control(func(fd uintptr) { _ = unix.Shutdown(int(fd), unix.SHUT_RD) })
			}
		}
		h.mu.Unlock()
	}
}
